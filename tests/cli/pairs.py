"""Plain ways to check alignments, which share nothing with the program."""

import functools
import random
import re

from harness import ROOT

TRNA = ROOT / "test_data" / "trna.fa"
RRNA = ROOT / "test_data" / "rrna.fa"


def fasta(pairs):
    return "".join(f">q{k}\n{query}\n>t{k}\n{target}\n" for k, (query, target) in enumerate(pairs))


def pairs_in(text):
    letters = ["".join(record.split("\n")[1:]) for record in text.split(">")[1:]]
    return list(zip(letters[::2], letters[1::2]))


def table(text):
    header, *rows = (line.split("\t") for line in text.splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


def reverse_complement(letters):
    return letters[::-1].translate(str.maketrans("ACGTRY", "TGCAYR"))


def random_pairs(seed, count, longest, letters="ACGT"):
    """Queries, and copies with one change in five letters."""
    draw = random.Random(seed)
    queries = ["".join(draw.choices(letters, k=draw.randint(1, longest))) for _ in range(count)]

    def changed(letter):
        other = "".join(draw.choices(letters, k=draw.randint(0, 2)))
        return other if draw.random() < 0.2 else letter

    return [(query, "".join(map(changed, query)) or "A") for query in queries]


def equal(a, b):
    return a == b and a in "ACGT"


def gapped(cigar, query, target):
    """The two rows of a CIGAR, which must use every letter and tell = from X rightly."""
    upper, lower = iter(query), iter(target)
    kinds = "".join(kind * int(length) for length, kind in re.findall(r"(\d+)([=XID])", cigar))
    top = "".join("-" if kind == "D" else next(upper) for kind in kinds)
    bottom = "".join("-" if kind == "I" else next(lower) for kind in kinds)
    assert not [*upper, *lower], cigar
    assert [kind == "=" for kind in kinds] == list(map(equal, top, bottom)), cigar
    return top, bottom


def counts_of(top, bottom):
    paired = [(a, b) for a, b in zip(top, bottom, strict=True) if "-" not in (a, b)]
    matches = sum(equal(a, b) for a, b in paired)
    transitions = sum(a + b in ("AG", "GA", "CT", "TC") for a, b in paired)
    return {
        "match": matches,
        "mismatch": len(paired) - matches,
        "transition": transitions,
        "transversion": len(paired) - matches - transitions,
        "space": len(top) - len(paired),
        "gap": len(re.findall("-+", f"{top} {bottom}")),
    }


def score_of(counts, scores):
    return sum(
        value * counts[name] * (1 if name == "match" else -1) for name, value in scores.items()
    )


@functools.cache
def all_alignments(query, target):
    if not query or not target:
        return [(query + "-" * len(target), target + "-" * len(query))]
    return [
        (top + a, bottom + b)
        for a, b in [(query[-1], target[-1]), (query[-1], "-"), ("-", target[-1])]
        for top, bottom in all_alignments(
            query if a == "-" else query[:-1], target if b == "-" else target[:-1]
        )
    ]


def best_score(query, target, scores, mode="global"):
    """Gotoh's recurrence."""
    pair = {(a, b): score_of(counts_of(a, b), scores) for a in set(query) for b in set(target)}
    space, gap, never = scores["space"], scores["gap"], -(10**18)
    floor = 0 if mode == "local" else never
    row = [-gap - space * j if j and mode == "global" else 0 for j in range(len(target) + 1)]
    inserted = [never] * len(row)
    peak = last_column = 0
    for i, a in enumerate(query, 1):
        above, row, deleted = row, [0 if mode in ("local", "overlap") else -gap - space * i], never
        for j, b in enumerate(target, 1):
            inserted[j] = max(inserted[j], above[j] - gap) - space
            deleted = max(deleted, row[-1] - gap) - space
            row.append(max(floor, above[j - 1] + pair[a, b], inserted[j], deleted))
        peak = max(peak, *row)
        last_column = max(last_column, row[-1])
    overlap = max(last_column, *row)
    return {"global": row[-1], "semiglobal": max(row), "local": peak, "overlap": overlap}[mode]


def options_of(scores):
    return [f"--{name}={value}" for name, value in scores.items()]
