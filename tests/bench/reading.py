"""Times whole processes on one plain FASTA file, in each format, beside md5sum.

Usage: reading.py DNADICE GENOME.fa [--long]
Needs bgzip and samtools. --long instead times a piped genome of 3.1 Gb and a record longer than 2^32 bases.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def run_once(command, feed=None):
    """CPU seconds, wall seconds, peak megabytes and the last line of output."""
    with tempfile.TemporaryFile() as out, tempfile.NamedTemporaryFile("r") as peak:
        # A child of Python starts with Python's peak memory, and a child of `time` does not.
        timed = ["/usr/bin/time", "-f", "%M", "-o", peak.name, *command]
        start = time.perf_counter()
        process = subprocess.Popen(timed, stdin=subprocess.PIPE, stdout=out)
        process.stdin.writelines(feed or [])
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        if status != 0:
            sys.exit(f"{command} failed")
        out.seek(max(0, out.tell() - 200))
        last = out.read().decode().splitlines()[-1]
        return usage.ru_utime + usage.ru_stime, wall, int(peak.read()) / 1024, last


def report(label, command, feed=None):
    runs = [run_once(command, feed) for _ in range(1 if feed else 7)]
    cpu, wall, peak = (min(run[column] for run in runs) for column in range(3))
    print(f"| {label} | {cpu * 1e3:.1f} | {wall * 1e3:.1f} | {peak:.0f} |", flush=True)
    return runs[0][3]


def time_formats(program, genome, lines, folder):
    score = [program, "score", "--model", "durbin"]
    copies = {"gzip": folder / "g.gz", "BGZF": folder / "g.bgz"}
    for tool, path in zip(("gzip", "bgzip"), copies.values()):
        path.write_bytes(subprocess.check_output([tool, "-c", genome]))
    subprocess.check_call(["samtools", "faidx", copies["BGZF"]])
    name = Path(f"{copies['BGZF']}.fai").read_text().split()[0]
    bases = lines.replace(b"\n", b"").replace(b"N", b"")
    (folder / "1kb").write_bytes(b">x\n" + bases[:1000])
    (folder / "many").write_bytes(
        b"".join(b">r%d\n%s\n" % (i, bases[20 * i : 20 * i + 100]) for i in range(1_000_000))
    )
    report("`md5sum`", ["md5sum", genome])
    report("`score`, plain", [*score, "-t1", genome])
    report("`decode`, plain", [program, "decode", "--model", "durbin", "-t1", genome])
    for kind, path in copies.items():
        report(f"`score`, {kind}", [*score, "-t1", path])
        report(f"`score`, {kind}, two threads", [*score, "-t2", path])
    report("`score`, 10 kb of indexed BGZF", [*score, copies["BGZF"], "-r", f"{name}:30M-30.01M"])
    report("`score`, a file of 1 kb", [*score, folder / "1kb"])
    report("`score`, a million records of 100 b", [*score, "-t1", folder / "many"])


def time_long_inputs(program, lines):
    decode = [program, "decode", "--model", "durbin", "-"]
    size = len(lines) - lines.count(b"\n")
    per_record = round(250e6 / size)
    records = -(-3_100_000_000 // (per_record * size))
    pieces = [piece for i in range(records) for piece in [b">%d\n" % i, *[lines] * per_record]]
    report(f"`decode`, {records} records of {per_record * size:,} b, piped", decode, pieces)
    copies = 2**32 // size + 2
    pieces = [b">long\n", *[lines] * copies]
    last = report(f"`decode`, one record of {copies * size:,} b, piped", decode, pieces)
    end = (copies - 1) * size + len(lines.replace(b"\n", b"").rstrip(b"N"))
    print(f"\nLast line: {last}\nLast base outside a gap: {end}")
    if int(last.split("\t")[2]) != end:
        sys.exit("wrong coordinates")


def main():
    program, genome = sys.argv[1:3]
    lines = Path(genome).read_bytes().split(b"\n", 1)[1]
    print("| Run | CPU ms | Wall ms | Peak MB |\n|---|---|---|---|")
    if "--long" in sys.argv:
        time_long_inputs(program, lines)
    else:
        with tempfile.TemporaryDirectory() as folder:
            time_formats(program, genome, lines, Path(folder))


if __name__ == "__main__":
    main()
