"""Measures the page of `islands` for a chromosome, and for a genome of 49 copies of it.

Usage: reports.py DNADICE CHROMOSOME.fa
"""

import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "cli"))

from browser import Browser
from reading import run_once

COPIES_IN_EACH_RECORD = [4] * 3 + [3] * 5 + [2] * 6 + [1] * 10


def seconds_to_open(page):
    browser = Browser()
    start = time.monotonic()
    browser.open(page)
    browser.wait("document.querySelector('.view').children.length")
    seconds = time.monotonic() - start
    browser.close()
    return seconds


def write_genome(chromosome, path):
    letters = Path(chromosome).read_bytes().split(b"\n", 1)[1]
    with open(path, "wb") as genome:
        for number, copies in enumerate(COPIES_IN_EACH_RECORD, 1):
            genome.writelines([b">chr%d\n" % number, *[letters] * copies])


def main():
    program, chromosome = sys.argv[1:]
    print(
        "| Input | CPU s | With the page | Peak MB | Page MB | Opens in, s |\n" + "|---" * 6 + "|"
    )
    with tempfile.TemporaryDirectory() as folder:
        genome, page = Path(folder, "genome.fa"), Path(folder, "page.html")
        write_genome(chromosome, genome)
        for name, path in (("chromosome", chromosome), ("genome", genome)):
            command = [program, "islands", str(path), "-q"]
            plain = run_once(command)[0]
            cpu, _, peak, _ = run_once([*command, "--report", str(page)])
            opening = min(seconds_to_open(page) for _ in range(3))
            size = page.stat().st_size / 1e6
            print(f"| {name} | {plain:.2f} | {cpu:.2f} | {peak:.0f} | {size:.1f} | {opening:.2f} |")


if __name__ == "__main__":
    main()
