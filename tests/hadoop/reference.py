"""Real Hadoop's answers to many small jobs: one JVM runs them all, and each answer is cached."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import conform

CACHE = conform.ROOT / "target" / "hadoop"
# These change how long a tiny job takes, never its result.
SITE = {
    "mapreduce.client.completion.pollinterval": 10,
    "mapreduce.client.progressmonitor.pollinterval": 10,
    "mapreduce.task.io.sort.mb": 2,
}


def cache_path(kind, question):
    jars = sorted(Path(entry).name for entry in conform.classpath().split(os.pathsep))
    (CACHE / kind).mkdir(parents=True, exist_ok=True)
    return CACHE / kind / hashlib.sha256(f"{jars}{question}".encode()).hexdigest()[:24]


def store(path, text):
    """Whole or absent, so that an interrupted run leaves no bad answer."""
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_bytes(text.encode())
    draft.replace(path)


class Hadoop:
    """A JVM that starts with its first job. It cannot change folder, so every job is laid out in the same one."""

    def __enter__(self):
        self.scratch = Path(tempfile.mkdtemp()).resolve()
        self.folder, self.log = self.scratch / "work", self.scratch / "log"
        self.folder.mkdir()
        self.jvm = None
        return self

    def __exit__(self, *_):
        if self.jvm:
            self.jvm.kill()
            self.jvm.communicate()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def start(self):
        site = self.scratch / "conf"
        site.mkdir()
        settings = SITE | {
            "mapreduce.cluster.local.dir": self.scratch / "local",
            "mapreduce.jobtracker.staging.root.dir": self.scratch / "staging",
        }
        rows = "".join(f"<property><name>{k}</name><value>{v}</value></property>" for k, v in settings.items())
        (site / "mapred-site.xml").write_text(f"<configuration>{rows}</configuration>")
        flags = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx3g", "-Djava.security.manager=allow"]
        with open(self.log, "ab") as log:
            self.jvm = subprocess.Popen(
                ["java", *flags, "-cp", f"{conform.classpath()}{os.pathsep}{site}", conform.HERE / "RunJobs.java"],
                cwd=self.folder,
                env={**os.environ, "LC_ALL": "C.UTF-8"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )

    def run(self, case):
        """The same result as conform.on_hadoop gives."""
        if not self.jvm:
            self.start()
        for entry in self.folder.iterdir():
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry)
            else:
                entry.unlink()
        conform.lay_out(case, self.folder)
        self.log.write_bytes(b"")
        _, job, *args = case["args"]
        self.jvm.stdin.write("\0".join([conform.JOB_CLASSES[job], *args]).encode() + b"\n")
        self.jvm.stdin.flush()
        status = self.jvm.stdout.readline()
        log = self.log.read_bytes().decode(errors="replace")
        if not status or "OutOfMemoryError" in log:
            raise RuntimeError(f"Hadoop's JVM broke down:\n{log[-2000:]}")
        return {"success": False, "log": log} if int(status) else conform.finished(case, self.folder, log)
