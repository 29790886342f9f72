"""Runs the built program in a scratch folder, as a user would."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = str(Path(os.environ.get("DNADICE", ROOT / "build" / "dnadice")).resolve())


class CommandTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def read(self, name):
        return (self.folder / name).read_text()

    def call(self, *words, stdin=b"", status=0):
        """Checks the exit status, and returns standard output and standard error."""
        done = subprocess.run(
            [PROGRAM, *map(str, words)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            cwd=self.folder,
            timeout=300,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout.decode(), done.stderr.decode()

    def output(self, *words, stdin=b""):
        return self.call(*words, stdin=stdin)[0]

    def rows(self, *words, stdin=b""):
        return [line.split("\t") for line in self.output(*words, stdin=stdin).splitlines()]

    def failure(self, *words, stdin=b"", status=1):
        return self.call(*words, stdin=stdin, status=status)[1]
