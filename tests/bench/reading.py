"""Times whole processes on the bases of one plain FASTA record, in each format, beside other readers.

Usage: reading.py DNADICE GENOME.fa [--long]
Needs tabix, samtools, seqkit, isal and time. --long instead times a piped genome of 3.1 Gb and a
record longer than 2^32 bases.
"""

import os
import struct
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
        last = out.read().decode().strip().split("\n")[-1]
        return usage.ru_utime + usage.ru_stime, wall, int(peak.read()) / 1024, last


def best_of_three(command):
    runs = [run_once(command) for _ in range(3)]
    return [min(run[column] for run in runs) for column in range(3)]


def pieces_of(bases, size):
    return (bases[at : at + size] for at in range(0, len(bases) - size + 1, size))


def as_fasta(bases):
    return b">x\n" + b"\n".join(pieces_of(bases, 60))


def as_two_bit(bases):
    digits = bases[: len(bases) // 4 * 4].translate(bytes.maketrans(b"TCAG", b"0123"))
    head = struct.pack("<4IBc5I", 0x1A412743, 0, 1, 0, 1, b"x", 22, len(digits), 0, 0, 0)
    return head + int(digits, 4).to_bytes(len(digits) // 4, "big")


def spellings(genome, bases):
    """Yields a label, the content, and options of dnadice."""
    yield "FASTA", Path(genome).read_bytes(), []
    for label, tool in (("gzip", "gzip"), ("BGZF", "bgzip")):
        yield label, subprocess.check_output([tool, "-c", genome]), []
    yield "2bit", as_two_bit(bases), []
    masked = b"".join(each[:300] + each[300:].lower() for each in pieces_of(bases, 600))
    yield "Half masked in runs of 300, `--skip-masked`", as_fasta(masked), ["--skip-masked"]
    ambiguous = b"R".join(pieces_of(bases, 99))
    yield "Every 100th letter ambiguous", as_fasta(ambiguous), []
    for size in (200, 60):
        records = [b">r%d\n%s\n" % each for each in enumerate(pieces_of(bases, size))]
        yield f"{len(records):,} records of {size} b", b"".join(records), []
    read = b"@r%d\n%s\n+\n" + b"F" * 150 + b"\n"
    yield "FASTQ of 150 b", b"".join(read % each for each in enumerate(pieces_of(bases, 150))), []
    yield "1 kb", as_fasta(bases[:1020]), []


def time_formats(program, genome, lines, folder):
    print("| Input | `score`, CPU ms | Peak MB | `seqkit stats`, CPU ms |\n|---|---|---|---|")
    score, path = [program, "score", "--model", "durbin", "-t1"], folder / "input"
    for label, content, options in spellings(genome, lines.upper().translate(None, b"N\n")):
        path.write_bytes(content)
        cpu, _, peak = best_of_three([*score, path, *options])
        peer = "" if label == "2bit" else milliseconds(["seqkit", "stats", "-j1", path])
        print(f"| {label} | {cpu * 1e3:.0f} | {peak:.0f} | {peer} |", flush=True)
        if label in ("gzip", "BGZF"):
            path.rename(folder / f"{label}.gz")
    indexed = folder / "BGZF.gz"
    subprocess.check_call(["samtools", "faidx", indexed])
    region = Path(f"{indexed}.fai").read_text().split()[0] + ":30,000,001-30,010,000"
    print("\n10 kb of indexed BGZF:", milliseconds([*score, indexed, "-r", region]))
    print("samtools faidx:", milliseconds(["samtools", "faidx", indexed, region]))
    print("md5sum:", milliseconds(["md5sum", genome]))
    print("igzip -t:", milliseconds(["igzip", "-t", folder / "gzip.gz"]))


def milliseconds(command):
    return f"{best_of_three(command)[0] * 1e3:.0f}"


def report(label, command, feed):
    cpu, wall, peak, last = run_once(command, feed)
    print(f"| {label} | {cpu:.1f} | {wall:.1f} | {peak:.0f} |", flush=True)
    return last


def time_long_inputs(program, lines):
    print("| Run | CPU s | Wall s | Peak MB |\n|---|---|---|---|")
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
    if "--long" in sys.argv:
        time_long_inputs(program, lines)
    else:
        with tempfile.TemporaryDirectory() as folder:
            time_formats(program, genome, lines, Path(folder))


if __name__ == "__main__":
    main()
