"""What is installed and packaged, tried from outside the checkout.

DNADICE_BUILD names the build folder. CTest runs all but FetchedAndRebuilt, which compiles the whole
library again: `python3 tests/package/test_package.py FetchedAndRebuilt`.
"""

import itertools
import json
import math
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("DNADICE_BUILD", ROOT / "build")).resolve()
SAMPLE = ROOT / "test_data" / "chr20-sample.fa.gz"
MANUAL = (ROOT / "docs" / "library.md").read_text()
ISLANDS = ("islands", SAMPLE)


def documented(name):
    """The block of docs/library.md that begins with a comment of this name."""
    return re.search(rf"```\w+\n(?:#|//) {name}\n(.*?)```", MANUAL, re.DOTALL)[1]


def expected_letters_by_brute_force(letters):
    emit = [dict(zip("ACGT", (0.1, 0.4, 0.4, 0.1))), dict.fromkeys("ACGT", 0.25)]
    total = weighted = 0
    for path in itertools.product((0, 1), repeat=len(letters)):
        p = math.prod(emit[state][letter] for state, letter in zip(path, letters))
        p *= math.prod(0.9 if a == b else 0.1 for a, b in itertools.pairwise(path))
        total, weighted = total + p, weighted + p * path.count(0)
    return weighted / total


class ScratchTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def call(self, *words):
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def configure_example(self, kind, *options):
        (self.folder / "CMakeLists.txt").write_text(documented(f"{kind}/CMakeLists.txt"))
        (self.folder / "example.cpp").write_text(documented("example.cpp"))
        self.call("cmake", "-S", ".", "-B", "build", "-G", "Unix Makefiles", *options)

    def fetch_example(self):
        """From a repository of the working tree, which may have changes or no history."""
        shutil.copytree(ROOT / "lib", self.folder / "origin/lib")
        shutil.copy(ROOT / "CMakeLists.txt", self.folder / "origin")
        git = ("git", "-C", "origin", "-c", "user.name=Test", "-c", "user.email=test@example.org")
        for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
            self.call(*git, *words)
        self.configure_example("fetched", f"-DDNADICE_URL={(self.folder / 'origin').as_uri()}")

    def check_example(self, target="example"):
        self.call("cmake", "--build", "build", "--target", target)
        printed = self.call("build/example", SAMPLE)
        self.assertEqual(printed, re.search(r"```text\n(.*?)```", MANUAL, re.DOTALL)[1])
        self.assertIn(f"{expected_letters_by_brute_force('ATCGCGGCGTTA'):.4f} letters", printed)


class Installed(ScratchTest):
    def setUp(self):
        super().setUp()
        # The tree must work wherever it is moved.
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "staged")
        self.prefix = (self.folder / "staged").rename(self.folder / "prefix")
        self.program = self.prefix / "bin" / "dnadice"

    def complete(self, *words):
        script = """source "$0"; COMP_WORDS=(dnadice "$@"); COMP_CWORD=$#
            _dnadice dnadice "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        installed = self.prefix / "share/bash-completion/completions/dnadice"
        return self.call("bash", "-c", script, installed, *words).split()

    def test_the_documented_example(self):
        self.configure_example("installed", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.check_example()

    def test_the_headers_that_the_manual_names_are_installed_and_no_kernels(self):
        headers = self.prefix / "include/dnadice"
        for name in re.findall(r"`(\w+/\w+\.hpp)`", MANUAL):
            self.assertTrue((headers / name).is_file(), name)
        self.assertEqual(list(headers.rglob("*-inl.hpp")), [])

    def test_the_man_page_and_completion_have_every_option(self):
        page = self.prefix / "share/man/man1/dnadice.1"
        shown = subprocess.run(
            ["groff", "-man", "-ww", "-Tutf8", "-P-cbou", page], capture_output=True, text=True
        )
        self.assertEqual((shown.returncode, shown.stderr), (0, ""))
        common, *sections = re.split(r"^   dnadice +(?=\w)", shown.stdout, flags=re.MULTILINE)
        commands = re.findall(r"^  (\w+) ", self.call(self.program, "--help"), re.MULTILINE)
        self.assertEqual([section.split()[0] for section in sections], commands)
        for command, section in zip(commands, sections):
            usage = self.call(self.program, command, "--help")
            options = re.findall(r"^  (?:-\w \[ )?(--[\w-]+)", usage, re.MULTILINE)
            self.assertEqual(self.complete(command, "--"), options)
            listed = re.findall(r"^ {7}(?:-\w, )?(--[\w-]+)", common + section, re.MULTILINE)
            self.assertLessEqual(set(options), set(listed))
        self.assertEqual(self.complete("isl"), ["islands"])
        self.assertEqual(self.complete("islands", "--format", "g"), ["gff3"])
        self.assertEqual(self.complete("islands", "--format", "=", "g"), ["gff3"])
        self.assertEqual(self.complete("islands", "-o", ""), [])


class Debian(ScratchTest):
    def test_the_unpacked_package_finds_islands(self):
        only_program = "CPACK_COMPONENTS_ALL=program"
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-D", only_program)
        [package] = self.folder.glob("dnadice_*.deb")
        self.call("dpkg-deb", "--extract", package, "root")
        islands = self.call("root/usr/bin/dnadice", *ISLANDS)
        self.assertGreater(len(islands.splitlines()), 10)
        self.assertEqual(islands, self.call(BUILD / "dnadice", *ISLANDS))
        self.assertTrue((self.folder / "root/usr/share/dnadice/workflow/Snakefile").is_file())
        depends = self.call("dpkg-deb", "--field", package, "Depends")
        for library in ("libflint", "libhts", "libhwy", "libisal", "libtbb"):
            self.assertIn(library, depends)
        self.assertNotIn("-dev", depends)


class WithoutAvx2(ScratchTest):
    """On an emulated x86-64 of 2006, which has neither AVX nor SSE4."""

    def both(self, *words):
        program = BUILD / "dnadice"
        return self.call(program, *words), self.call(
            "qemu-x86_64", "-cpu", "core2duo", program, *words
        )

    def test_exact_results_are_the_same(self):
        letters = self.call(BUILD / "dnadice", "simulate", "--model", "durbin", "--length", "60")
        bases = "".join(letters.splitlines()[1:])
        (self.folder / "pair.fa").write_text(f">a\n{bases}\n>b\n{bases[5:30]}GG{bases[36:]}\n")
        for words in (
            ("decode", SAMPLE, "--model", "durbin"),
            ("align", "pair.fa"),
            ("parametric", "pair.fa"),
        ):
            with self.subTest(words[0]):
                self.assertEqual(*self.both(*words))

    def test_sums_agree(self):
        scores = self.both("score", SAMPLE, "--model", "durbin")
        native, emulated = (float(table.split()[-1]) for table in scores)
        self.assertAlmostEqual(native / emulated, 1, delta=1e-12)
        fits = self.both("mle", "diana", "--counts", "10,14,15,10", "--all", "--json")
        native, emulated = map(json.loads, fits)
        self.assertEqual(native["critical_points"], emulated["critical_points"])
        self.assertAlmostEqual(native["log_likelihood"], emulated["log_likelihood"], delta=1e-9)


class Fetched(ScratchTest):
    def test_the_documented_example_with_the_archive_that_is_built_already(self):
        self.fetch_example()
        shutil.copy(BUILD / "lib/libdnadice.a", self.folder / "build/_deps/dnadice-build/lib")
        self.check_example("example/fast")  # This target leaves out what it depends on.


class FetchedAndRebuilt(ScratchTest):
    def test_the_documented_example(self):
        self.fetch_example()
        self.check_example()


if __name__ == "__main__":
    unittest.main()
