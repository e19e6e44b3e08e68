#!/usr/bin/env python3
"""Runs mrjob's own example jobs with `-r hadoop` on mr, and holds them against its inline runner.

with_mrjob.py MR_BINARY, under a Python that has mrjob.
"""

import importlib
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import mrjob.examples

MR = Path(sys.argv.pop(1)).resolve()
TEXT = [str(path) for path in sorted((Path(__file__).resolve().parents[2] / "testdata/text").iterdir())]
FRAMEWORK = ("Map-Reduce Framework", "File Input Format Counters", "File Output Format Counters")


def run(module, name, runner, *options, inputs=TEXT):
    """The job's sorted output, and its own counters for each step."""
    job_class = getattr(importlib.import_module(f"mrjob.examples.{module}"), name)
    job = job_class(["--no-conf", "-r", runner, *options, *inputs])
    with job.make_runner() as running:
        running.run()
        # Sums of floats differ in their last digits with the order of their terms.
        rounded = {"parse_float": lambda text: round(float(text), 6)}
        output = sorted(
            (json.loads(json.dumps(pair), **rounded) for pair in job.parse_output(running.cat_output())), key=repr
        )
        steps = running.counters()
    return output, [{group: own for group, own in step.items() if group not in FRAMEWORK} for step in steps]


class WithMrjob(unittest.TestCase):
    def setUp(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        os.environ |= {"MR_HOME": str(folder / "home"), "HADOOP_HOME": str(folder / "hadoop")}
        os.environ.pop("HADOOP_CONF_DIR", None)
        subprocess.run([MR, "hadoop-home", folder / "hadoop"], check=True, capture_output=True)

    def compare(self, module, name, *options, inputs=TEXT):
        ours = run(module, name, "hadoop", "--python-bin", sys.executable, *options, inputs=inputs)
        self.assertTrue(ours[0])
        self.assertEqual(ours, run(module, name, "inline", inputs=inputs))
        return ours

    def test_two_steps_with_a_shipped_file(self):
        self.compare("mr_most_used_word", "MRMostUsedWord")

    def test_two_steps_with_sorted_values(self):
        self.compare("mr_next_word_stats", "MRNextWordStats", "-D", "mapreduce.job.reduces=3")

    def test_many_steps_with_counters(self):
        documents = Path(mrjob.examples.__file__).parent / "docs-to-classify"
        inputs = [str(path) for path in sorted(documents.glob("*.txt"))]
        _, counters = self.compare(
            "mr_text_classifier", "MRTextClassifier", inputs=["--max-df=8", "--max-ngram-size=1", *inputs]
        )
        self.assertTrue(any(counters))

    def test_the_input_file_in_the_environment(self):
        output, _ = run("mr_count_lines_by_file", "MRCountLinesByFile", "hadoop", "--python-bin", sys.executable)
        self.assertEqual([(Path(uri).name, lines) for uri, lines in output], [("laptop.txt", 2), ("mapreduce.txt", 4)])

    def test_a_failure_reaches_its_probable_cause(self):
        words = [sys.executable, "-m", "mrjob.examples.mr_boom", "--no-conf", "-r", "hadoop", *TEXT]
        failed = subprocess.run([*words, "--python-bin", sys.executable], capture_output=True, text=True)
        self.assertIn("BOOM", failed.stderr.partition("Probable cause of failure")[2])


if __name__ == "__main__":
    unittest.main(verbosity=2)
