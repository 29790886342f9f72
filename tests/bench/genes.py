"""Measures `genes` beside Prodigal, or prints the codon usage of the built-in model.

Usage: genes.py whole|pieces|drafts DNADICE FOLDER [NAME...]
       genes.py usage FOLDER [NAME...]
FOLDER holds NAME.fa.gz, the annotation NAME.cds.bed, and any NAME.verified.bed of starts. `pieces`
gives each program 25 pieces of 20 kb one by one, and `drafts` the genome in contigs of 5 kb.
A gene is found if its stop codon is, and exact if its start is too.
"""

import gzip
import itertools
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

COMPLEMENT = str.maketrans("ACGT", "TGCA")


def read_records(path):
    entries = (entry.splitlines() for entry in gzip.open(path, "rt").read().split(">")[1:])
    return {title.split()[0]: "".join(lines).upper() for title, *lines in entries}


def read_bed(path):
    rows = map(str.split, path.read_text().splitlines() if path.exists() else [])
    return [(row[0], int(row[1]), int(row[2]), row[5]) for row in rows]


def stop_and_start(record, start, end, strand):
    return ((record, end, strand), start) if strand == "+" else ((record, start, strand), end)


def cut(records, mode):
    """The inputs, each a list of (record, start, end)."""
    size = {"whole": sys.maxsize, "pieces": 20_000, "drafts": 5_000}[mode]
    parts = [
        (name, at, min(at + size, len(letters)))
        for name, letters in records.items()
        for at in range(0, len(letters), size)
    ]
    return (
        [[part] for part in parts[:: max(1, len(parts) // 25)][:25]]
        if mode == "pieces"
        else [parts]
    )


def call(command, records, inputs):
    """The start and attributes of each gene that has a stop codon, and the CPU seconds."""
    genes, seconds = {}, 0.0
    for parts in inputs:
        with tempfile.NamedTemporaryFile("w", suffix=".fa") as file:
            file.writelines(f">{k}\n{records[n][a:b]}\n" for k, (n, a, b) in enumerate(parts))
            file.flush()
            seconds -= sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            text = subprocess.check_output([*command, file.name], text=True)
            seconds += sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        for row in (line.split("\t") for line in text.splitlines() if "\tCDS\t" in line):
            tags = dict(pair.split("=") for pair in row[8].split(";") if pair) | {"score": row[5]}
            name, at, _ = parts[int(row[0])]
            stop, start = stop_and_start(name, at + int(row[3]) - 1, at + int(row[4]), row[6])
            if tags["partial"][row[6] == "+"] == "0":
                genes[stop] = start, tags
    return genes, seconds


def known_in(path, inputs):
    """The start of each gene whose stop codon is in the inputs."""
    parts = list(itertools.chain(*inputs))
    return {
        (record, at, strand): start
        for (record, at, strand), start in (stop_and_start(*gene) for gene in read_bed(path))
        if any(record == name and first <= at <= end for name, first, end in parts)
    }


def show(title, tally):
    pairs = ("found", "known"), ("found", "called"), ("exact", "known"), ("right", "verified")
    shares = (f"{100 * tally[a] / tally[b]:.1f}" if tally[b] else "-" for a, b in pairs)
    print(*title, *shares, f"{tally['seconds']:.2f}", sep="\t", flush=True)


def show_calibration(title, claims):
    print(f"\n{title}\tgenes\tmean\tshare right")
    for low, high in itertools.pairwise((0, 0.5, 0.7, 0.9, 0.97, 1.01)):
        if own := [claim for claim in claims if low <= claim[0] < high]:
            means = (f"{sum(column) / len(own):.3f}" for column in zip(*own))
            print(f"from {low}", len(own), *means, sep="\t")


def measure(mode, program, folder, names):
    procedure = "meta" if mode == "pieces" else "single"
    commands = {
        "dnadice": [program, "genes", "--threads", "1"],
        "prodigal": ["prodigal", "-q", "-f", "gff", "-p", procedure, "-i"],
    }
    totals = {caller: Counter() for caller in commands}
    gene_claims, start_claims = [], []
    print("genome\tcaller\tsensitivity\tprecision\texact\tverified starts\tCPU s")
    for name in names:
        records = read_records(folder / f"{name}.fa.gz")
        inputs = cut(records, mode)
        known, verified = (
            known_in(folder / f"{name}.{k}.bed", inputs) for k in ("cds", "verified")
        )
        for caller, command in commands.items():
            genes, seconds = call(command, records, inputs)
            tally = Counter(known=len(known), verified=len(verified), seconds=seconds)
            for stop, (start, tags) in genes.items():
                exact, right = known.get(stop) == start, verified.get(stop) == start
                tally.update(called=1, found=stop in known, exact=exact, right=right)
                if caller == "dnadice":
                    gene_claims.append((float(tags["score"]), stop in known))
                if stop in verified and "start_confidence" in tags:
                    start_claims.append((float(tags["start_confidence"]), right))
            show((name, caller), tally)
            totals[caller] += tally
    for caller, tally in totals.items():
        show(("all", caller), tally)
    show_calibration("confidence", gene_claims)
    show_calibration("start_confidence", start_claims)


def print_usage(folder, names):
    usage = Counter()
    for name in names:
        records, counts = read_records(folder / f"{name}.fa.gz"), Counter()
        for record, start, end, strand in read_bed(folder / f"{name}.cds.bed"):
            gene = records[record][start:end]
            gene = gene if strand == "+" else gene.translate(COMPLEMENT)[::-1]
            counts.update(gene[at : at + 3] for at in range(3, len(gene) - 3, 3))
        total = counts.total()
        for codon, length in itertools.product(counts, (1, 2, 3)):
            usage[codon[:length]] += counts[codon] / total
    for order in range(3):
        for context in map("".join, itertools.product("ACGT", repeat=order)):
            row = [usage[context + base] for base in "ACGT"]
            cells = ", ".join(f"{share / sum(row):.3f}" for share in row)
            print(f"emit{'.' * (order > 0)}{context} = [{cells}]")


def main():
    mode, *words = sys.argv[1:]
    program = None if mode == "usage" else words.pop(0)
    folder = Path(words[0])
    names = words[1:] or sorted(path.name.split(".")[0] for path in folder.glob("*.cds.bed"))
    if program:
        measure(mode, program, folder, names)
    else:
        print_usage(folder, names)


if __name__ == "__main__":
    main()
