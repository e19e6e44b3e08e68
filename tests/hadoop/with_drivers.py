#!/usr/bin/env python3
"""Runs and checks the mrjob and luigi programs of testdata/drivers, with no set-up but `mr ... script`.
luigi also runs by itself, in a shell that `mr hadoop-home` has set up.

with_drivers.py MR_BINARY, under a Python that has mrjob and luigi.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

MR = Path(sys.argv.pop(1)).resolve()
DRIVERS = Path(__file__).resolve().parents[2] / "testdata/drivers"
MRJOB = ["script", "python", "mean_use.py", "--no-conf", "-r", "hadoop", "words.txt"]
LUIGI = ["script", "python", "-m", "luigi", "--local-scheduler", "--module", "mean_tasks"]
MEANS = ["1\t2.0", "2\t1.5", "3\t2.0", "4\t1.0"]


class WithDrivers(unittest.TestCase):
    def setUp(self):
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.folder = shutil.copytree(DRIVERS, root / "work")
        self.hdfs = root / "home/hdfs"
        self.environment = os.environ | {
            "MR_HOME": str(root / "home"),
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        self.environment.pop("HADOOP_CONF_DIR", None)
        self.mr("fs", "-put", "words.txt", "words")

    def mr(self, *words, code=0):
        done = subprocess.run([MR, *words], cwd=self.folder, env=self.environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done.stdout

    def files(self):
        paths = [*self.folder.rglob("*"), *self.hdfs.rglob("*")]
        return {path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}

    def faults(self, *words, code):
        """The rule and the job of each fault. The check must leave no trace."""
        before = self.files()
        report = json.loads(self.mr("check", "--json", *words, code=code))
        self.assertEqual(self.files(), before)
        self.assertEqual(json.loads(self.mr("job", "list", "--json"))["jobs"], [])
        self.assertEqual([(job["state"], job["repeats"]) for job in report["jobs"]], [("succeeded", None)] * 2)
        return [(fault["rule"], fault["job"]["number"]) for fault in report["findings"] if fault["severity"] == "fault"]

    def test_mrjob_runs(self):
        self.assertEqual(sorted(self.mr("run", *MRJOB).splitlines()), MEANS)

    def test_mrjob_with_and_without_a_bug_in_its_second_step(self):
        self.assertEqual(self.faults(*MRJOB, "--combine", code=1), [("combiner-changes-answer", 2)])
        self.assertEqual(self.faults(*MRJOB, code=0), [])

    def test_luigi_runs(self):
        before = sorted(self.folder.iterdir())
        self.mr("run", *LUIGI, "Means")
        self.assertEqual(sorted(self.mr("fs", "-cat", "means/part-*").splitlines()), MEANS)
        self.assertEqual(sorted(self.folder.iterdir()), before)

    def test_luigi_runs_with_its_defaults_in_a_hadoop_home(self):
        # This is the one setting that luigi has no default for.
        jar = "$HADOOP_HOME/share/hadoop/tools/lib/hadoop-streaming-*.jar"
        script = f"""
            eval "$("$1" hadoop-home ../hadoop)"
            printf '[hadoop]\\nstreaming-jar = %s\\n' {jar} > luigi.cfg
            {" ".join(LUIGI[1:])} Means
        """
        words = ["bash", "-ec", script, "bash", MR]
        done = subprocess.run(words, cwd=self.folder, env=self.environment, capture_output=True, text=True)
        self.assertIn("2 ran successfully", done.stderr)
        self.assertEqual(sorted(self.mr("fs", "-cat", "means/part-*").splitlines()), MEANS)

    def test_luigi_with_and_without_a_bug_in_its_second_step(self):
        self.assertEqual(self.faults(*LUIGI, "CombinedMeans", code=1), [("combiner-changes-answer", 2)])
        self.assertEqual(self.faults(*LUIGI, "Means", code=0), [])


if __name__ == "__main__":
    unittest.main(verbosity=2)
