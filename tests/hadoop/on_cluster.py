#!/usr/bin/env python3
"""Submits jobs to real HDFS and YARN, and holds each part against `mr run --cluster`.

with_cluster.sh on_cluster.py TARGET_FOLDER [TEST...], where the folder holds `mr` and `examples/`.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import tomllib
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
TARGET = Path(sys.argv.pop(1)).resolve()
MR, READINGS = TARGET / "mr", TARGET / "examples/readings"
ONE_ATTEMPT = ["-D", "mapreduce.map.maxattempts=1"]


class OnCluster(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.env = {**os.environ, "MR_HOME": str(self.folder / ".home")}
        self.output = self.id().rpartition(".")[2]
        shutil.copy(PROJECT / "testdata/text/mapreduce.txt", self.folder / "in")
        for name in ("lookup/map.py", "lookup/stop.txt"):
            shutil.copy(PROJECT / "examples/python" / name, self.folder)

    def call(self, *words, code=0):
        done = subprocess.run(words, cwd=self.folder, env=self.env, capture_output=True, text=True, timeout=600)
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done

    def parts(self, folder):
        return [part.read_bytes() for part in sorted((self.folder / folder).glob("part-*"))]

    def compare(self, program, job):
        """`job` makes the job's words from the name of its output. Returns the cluster's and our summary."""
        there = self.call(program, "submit", "--json", "--upload", "--fetch", *job(self.output))
        here = self.call(program, "run", "--json", "--cluster", *job("here"))
        self.assertTrue(any(self.parts("here")))
        self.assertEqual(self.parts(self.output), self.parts("here"))
        there, here = json.loads(there.stdout), json.loads(here.stdout)
        self.assertEqual(there["maps"], here["maps"])
        return there, here

    def lookup(self, files):
        job = ["streaming", *ONE_ATTEMPT, "-files", files, "-input", "in", "-mapper", "map.py", "-reducer", "aggregate"]
        return lambda output: [*job, "-numReduceTasks", "2", "-output", output]

    def test_python_with_a_shipped_file(self):
        there, _ = self.compare(MR, self.lookup("map.py,stop.txt"))
        self.assertRegex(there["cluster"]["id"], r"^job_\d{13}_\d{4}$")
        shown = self.call(MR, "job", "show", there["cluster"]["id"]).stdout
        self.assertIn(there["cluster"]["link"], shown)
        self.assertIn("Launched map tasks", shown)

    def test_word_count(self):
        self.compare(MR, lambda output: ["wordcount", "--reducers", "3", "in", output])

    def test_chain_of_jobs(self):
        (self.folder / "in").write_text("a b a c a b\n")
        self.compare(MR, lambda output: ["grep", "in", output, "[a-c]"])

    def test_library_job_with_secondary_sort(self):
        (self.folder / "in").write_text("".join(f"s{n * 7 % 13} {n * 31 % 101 - 50}.5\n" for n in range(500)))
        settings = ["-D", "readings.kept=3", "--reducers", "2"]
        there, here = self.compare(READINGS, lambda output: ["highest", *settings, "in", output])
        self.assertEqual(there["counters"]["Readings"], here["counters"]["Readings"])

    def test_an_unshipped_file_fails_here_and_there(self):
        job = self.lookup("map.py")(self.output)
        self.assertIn("unshipped-file", self.call(MR, "check", *job, code=1).stdout)
        self.assertIn("FileNotFoundError", self.call(MR, "submit", "--upload", *job, code=1).stderr)
        self.assertIn("stop.txt", self.call(MR, "job", "logs").stdout)
        self.assertNotIn(" mr-", self.call("hadoop", "fs", "-ls").stdout)

    def test_a_shipped_python_module_needs_the_path(self):
        (self.folder / "helper.py").write_text("")
        (self.folder / "user.py").write_text("#!/usr/bin/env python3\nimport helper\n")
        job = ["streaming", *ONE_ATTEMPT, "-files", "user.py,helper.py", "-input", "in", "-output", self.output]
        failed = self.call(MR, "submit", "--upload", *job, "-mapper", "user.py", "--maps", "1", code=1)
        self.assertIn("python-import-path", failed.stderr)
        self.assertIn("No module named 'helper'", failed.stderr)

    def faulty_java_job(self, name):
        """Lays out a case of testdata/check/java, and runs it here. Returns check's fault, and the words to submit."""
        case = tomllib.loads((PROJECT / f"testdata/check/java/{name}.toml").read_text())
        (self.folder / "in").unlink()
        (self.folder / "in").mkdir()
        for file, text in case["files"].items():
            (self.folder / file).write_text(text)
        source = next(file for file in case["files"] if file.endswith(".java"))
        arguments = case["job"].partition(" in out")[2].split()
        self.call(MR, "run", source, "in", "here", *arguments)
        checked = self.call(MR, "check", "--json", source, "in", "checked", *arguments, code=1)
        [fault] = [found for found in json.loads(checked.stdout)["findings"] if found["severity"] == "fault"]
        self.assertEqual(fault["rule"], case["rule"])
        self.call("hadoop", "fs", "-put", "in", f"/{name}")
        return fault, [source, f"/{name}", f"/{name}-out", *arguments]

    def lines_on_cluster(self, name):
        return self.call("hadoop", "fs", "-cat", f"/{name}-out/part-*").stdout.splitlines()

    def test_a_static_field_of_the_driver_is_lost(self):
        fault, job = self.faulty_java_job("static-from-driver")
        self.call(MR, "submit", *job)
        quoted = ", ".join(json.dumps(line) for line in self.lines_on_cluster("static-from-driver"))
        self.assertIn(f"on a cluster:  {quoted}", fault["evidence"])

    def test_a_jar_that_is_not_set_is_missed(self):
        fault, job = self.faulty_java_job("jar-not-set")
        self.assertIn("WordCount$WordMapper", fault["summary"])
        self.assertIn("Class WordCount$WordMapper not found", self.call(MR, "submit", *job, code=1).stderr)

    def test_a_file_of_this_machine_is_missed(self):
        fault, job = self.faulty_java_job("file-by-relative-name")
        self.assertIn("stop.txt", fault["summary"])
        self.assertRegex(self.call(MR, "submit", *job, code=1).stderr, r"Exception: stop\.txt")

    def test_fsck_predicts_the_maps(self):
        (self.folder / "in").write_text("0123456789\n" * 290)
        self.call("hadoop", "fs", "-D", "dfs.blocksize=1024", "-put", "in", "/blocks")
        fsck = self.call("hdfs", "fsck", "/blocks", "-files", "-blocks", "-racks").stdout
        (self.folder / "fsck").write_text(fsck)
        predicted = json.loads(self.call(MR, "splits", "--json", "--listing", "fsck").stdout)["maps"]
        job = ["streaming", "-D", "mapreduce.map.speculative=false", "-input", "/blocks", "-output", self.output]
        ran = json.loads(self.call(MR, "submit", "--json", *job, "-mapper", "cat", "-numReduceTasks", "0").stdout)
        self.assertEqual([predicted, ran["maps"], ran["counters"]["Job Counters"]["Launched map tasks"]], [4, 4, 4])

    def test_ctrl_c_kills_the_job(self):
        job = ["streaming", "-input", "in", "-output", self.output, "-mapper", "sleep 500"]
        words = [MR, "submit", "--json", "--upload", *job]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(words, cwd=self.folder, env=self.env, **pipes) as submit:
            next(line for line in submit.stderr if "map 0%" in line)
            submit.send_signal(signal.SIGINT)
            summary = json.loads(submit.communicate()[0])
        self.assertEqual([submit.returncode, summary["state"]], [130, "killed"])
        self.assertIn("KILLED", self.call("mapred", "job", "-status", summary["cluster"]["id"]).stdout)


if __name__ == "__main__":
    unittest.main(verbosity=2)
