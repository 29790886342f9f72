"""Cross-validates the recipe of the built-in `human` model, and prints the held-out calls as BED.

Usage: islands.py DNADICE CHR20.fa LABELS [TRAINING OPTION...]
LABELS is a folder with labelled-regions.bed and a BED file for each experiment. Each third of the
regions is called by a model trained on the other two. The score, the mean per-base F1 against the
experiments, goes to standard error.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

EXPERIMENTS = ("cap-seq", "bisulfite", "h3k4me3")
FOLDS = 3
RECIPE = (
    "--model human-start --method conditional --label island --unlabelled background --votes 2"
    " --label-cost 0.01 --anchor 100 --pseudocount 0.01 --symmetric --iterations 150"
)


def bases(bed):
    rows = (line.split() for line in bed.splitlines())
    return {(row[0], base) for row in rows for base in range(int(row[1]), int(row[2]))}


def held_out_calls(program, genome, labels, options):
    regions = (labels / "labelled-regions.bed").read_text().splitlines(keepends=True)
    recipe = RECIPE.split()
    settings = [word for name in EXPERIMENTS for word in ("--labels", labels / f"{name}.bed")]
    for name in options[::2]:
        if name in recipe:
            del recipe[recipe.index(name) : recipe.index(name) + 2]
    with tempfile.TemporaryDirectory() as scratch:
        seen, unseen, model = (Path(scratch, name) for name in ("a.bed", "b.bed", "model.toml"))
        for fold in range(FOLDS):
            seen.write_text("".join(line for k, line in enumerate(regions) if k % FOLDS != fold))
            unseen.write_text("".join(regions[fold::FOLDS]))
            train = [program, "train", genome, "-r", seen, "-o", model]
            subprocess.check_call([*train, *settings, *recipe, *options])
            call = [program, "islands", genome, "-r", unseen, "--model", model]
            yield subprocess.check_output(call, text=True)


def main():
    program, genome, labels, *options = sys.argv[1:]
    calls = "".join(held_out_calls(program, genome, Path(labels), options))
    print(calls, end="")
    called = bases(calls)
    truths = [bases(Path(labels, f"{name}.bed").read_text()) for name in EXPERIMENTS]
    scores = [2 * len(called & truth) / (len(called) + len(truth)) for truth in truths]
    print(f"score {sum(scores) / len(scores):.3f}", file=sys.stderr)


if __name__ == "__main__":
    main()
