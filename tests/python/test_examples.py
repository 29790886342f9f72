"""Runs the examples of the docstrings and of the manual."""

import doctest
import importlib
import os
import pkgutil
import re

import dnadice
from harness import ROOT, CommandTest


class Examples(CommandTest):
    def setUp(self):
        super().setUp()
        (self.folder / "test_data").symlink_to(ROOT / "test_data")
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)

    def test_docstrings(self):
        names = [each.name for each in pkgutil.iter_modules(dnadice.__path__, "dnadice.")]
        results = [doctest.testmod(importlib.import_module(name)) for name in ["dnadice", *names]]
        self.assertEqual(sum(result.failed for result in results), 0)
        self.assertGreater(sum(result.attempted for result in results), 20)

    def test_manual(self):
        """The blocks of a page share their names. `pycon` ones are compared with their output."""
        names = {}
        runner = doctest.DocTestRunner()
        text = (ROOT / "docs" / "python.md").read_text()
        for language, block in re.findall(r"^```(py\w+)\n(.*?)^```$", text, re.S | re.M):
            if language == "python":
                exec(block, names)
                continue
            example = doctest.DocTestParser().get_doctest(block, names, "python.md", None, 0)
            runner.run(example, clear_globs=False)
            names = example.globs
        self.assertEqual(runner.failures, 0)
        self.assertGreater(runner.tries, 10)
