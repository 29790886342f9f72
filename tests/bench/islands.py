"""Trains the recipe of the built-in `human` model on each of two sets, and scores it on the other.

Usage: islands.py DNADICE GENOME LABELS GENOME LABELS
Each LABELS is a folder with labelled-regions.bed and a BED file for each experiment. The score is
the mean per-base F1 against the experiments.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

EXPERIMENTS = ("cap-seq", "bisulfite", "h3k4me3")
RECIPE = (
    "--model human-start --method conditional --label island --unlabelled background --votes 2"
    " --label-cost 0.003 --anchor 1000 --symmetric --iterations 60"
)


def bases(bed):
    rows = (line.split() for line in bed.splitlines())
    return {(row[0], base) for row in rows for base in range(int(row[1]), int(row[2]))}


def islands(program, genome, labels, *options):
    command = [program, "islands", genome, "-R", Path(labels, "labelled-regions.bed"), *options]
    return subprocess.check_output(command, text=True)


def train(program, genome, labels, model):
    searched = model.with_suffix(".bed")
    islands(program, genome, labels, "--model", "human-start", "--searched", searched)
    files = [word for name in EXPERIMENTS for word in ("--labels", Path(labels, f"{name}.bed"))]
    command = [program, "train", genome, "-R", searched, "-o", model]
    subprocess.check_call([*command, *files, *RECIPE.split()])


def score(program, genome, labels, model):
    called = bases(islands(program, genome, labels, "--model", model))
    truths = (bases(Path(labels, f"{name}.bed").read_text()) for name in EXPERIMENTS)
    scores = [2 * len(called & truth) / (len(called) + len(truth)) for truth in truths]
    return sum(scores) / len(scores)


def main():
    program, *sets = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "model.toml")
        for seen, unseen in ((sets[:2], sets[2:]), (sets[2:], sets[:2])):
            train(program, *seen, model)
            print(
                f"trained on {seen[0]}, scored on {unseen[0]}: {score(program, *unseen, model):.4f}"
            )


if __name__ == "__main__":
    main()
