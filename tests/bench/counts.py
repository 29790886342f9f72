"""Times count, mle and the EM of dice as whole processes on one thread, the last beside NumPy.

Usage: counts.py DNADICE GENOME.fa [count] [em] [regions]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from reading import run_once


def cpu_seconds(command, runs):
    return min(run_once([*map(str, command), "-q", "-t1"])[0] for _ in range(runs))


def time_counting(program, genome, _):
    # With so long a step, everything is read and one letter is counted.
    reading = cpu_seconds([program, "count", genome, "--words", 1, "--step", 10**12], 15)
    print(
        f"| Run | CPU ms | Over reading |\n|---|---|---|\n| reading alone | {reading * 1e3:.1f} | |"
    )
    for words in (
        "mle diana",
        "mle markov:2",
        "count",
        "count --words 2",
        "count --words 6",
        "count --words 8",
        "count --words 11",
        "count --pairs 10",
        "count --window 1000",
        "count --words 3 --window 1000",
    ):
        seconds = cpu_seconds([program, *words.split(), genome], 15 if words == "mle diana" else 5)
        print(f"| `{words}` | {seconds * 1e3:.1f} | {seconds / reading:.2f} |", flush=True)


def usual_step(counts, weights, dice):
    """A row for each window, as in scikit-learn's mixtures."""
    scores = counts @ np.log(dice).T + np.log(weights)
    largest = scores.max(axis=1, keepdims=True)
    shares = np.exp(scores - largest)
    totals = shares.sum(axis=1, keepdims=True)
    shares /= totals
    uses = (shares.T @ counts).reshape(len(weights), -1, 4)
    dice = (uses / uses.sum(axis=2, keepdims=True)).reshape(len(weights), -1)
    return shares.mean(axis=0), dice, largest.sum() + np.log(totals).sum()


def tuned_step(counts, weights, dice):
    """A column for each window, and no temporary arrays: the fastest that we found."""
    shares = np.log(dice) @ counts
    shares += np.log(weights)[:, None]
    largest = shares.max(axis=0)
    shares -= largest
    np.exp(shares, out=shares)
    totals = shares.sum(axis=0)
    shares /= totals
    uses = (shares @ counts.T).reshape(len(weights), -1, 4)
    dice = (uses / uses.sum(axis=2, keepdims=True)).reshape(len(weights), -1)
    return shares.mean(axis=1), dice, largest.sum() + np.log(totals).sum()


def time_steps(step, counts, weights, dice):
    """The least time of ten steps, and the dice after them."""
    times = []
    for _ in range(10):
        before = time.process_time()
        weights, dice, _ = step(counts, weights, dice)
        times.append(time.process_time() - before)
    return min(times), dice


def read_dice(text):
    dice = tomllib.loads(text)["die"]
    rows = [
        die["emit"] if isinstance(die["emit"], list) else list(die["emit"].values()) for die in dice
    ]
    return np.array([die["weight"] for die in dice]), np.array(rows).reshape(len(dice), -1)


def time_em(program, genome, folder):
    print("| Order | dnadice ms | Usual NumPy ms | Tuned NumPy ms | Greatest difference |")
    print("|---|---|---|---|---|")
    for order, steps in ((0, 600), (1, 300), (2, 100), (3, 30)):
        table = subprocess.check_output(
            [program, "count", genome, "-k", f"{order + 1}", "--window", "1000"]
        )
        rows = np.loadtxt(table.splitlines()[1:], usecols=range(3, 3 + 4 ** (order + 1)))
        counts = np.ascontiguousarray(rows.T)
        start = folder / "start.toml"
        words = f"--dice 8 --window 1000 --order {order} --iterations 0 -q".split()
        start.write_bytes(subprocess.check_output([program, "train", genome, *words]))
        usual, _ = time_steps(usual_step, rows, *read_dice(start.read_text()))
        tuned, dice = time_steps(tuned_step, counts, *read_dice(start.read_text()))
        plain = f"--model {start} --method baum-welch --tolerance 0 --pseudocount 0 -q --iterations"
        train = [program, "train", genome, *plain.split()]
        ours = (cpu_seconds([*train, steps + 1], 3) - cpu_seconds([*train, 1], 3)) / steps
        found = read_dice(subprocess.check_output([*train, "10"], text=True))[1]
        print(
            f"| {order} | {ours * 1e3:.2f} | {usual * 1e3:.2f} ({usual / ours:.1f}×) "
            f"| {tuned * 1e3:.2f} ({tuned / ours:.1f}×) | {np.abs(found - dice).max():.0e} |",
            flush=True,
        )


def time_regions(program, _, folder):
    print("| Linear model | Regions | CPU s | Peak MB |\n|---|---|---|---|")
    rng = random.Random(1)
    for unknowns, outcomes in ((2, 10), (3, 64), (5, 20), (17, 21)):
        slopes = [[rng.randint(-999, 999) for _ in range(unknowns)] for _ in range(outcomes - 1)]
        slopes.append([-sum(column) for column in zip(*slopes)])
        p = [
            " + ".join(f"{a}*x{j}" for j, a in enumerate(row)) + f" + {rng.randint(1, 999)}"
            for row in slopes
        ]
        names = [f"x{j}" for j in range(unknowns)]
        model = folder / "linear.toml"
        model.write_text(f'format = 1\nkind = "polynomial"\nparameters = {names}\np = {p}\n')
        counts = ",".join(str(rng.randint(1, 99)) for _ in p)
        command = [
            program,
            "mle",
            str(model),
            "--counts",
            counts,
            "--all",
            "--no-points",
            "--json",
            "-t1",
        ]
        cpu, _, peak, _ = run_once(command)
        regions = json.loads(subprocess.check_output(command))["critical_points"]["certified"]
        print(
            f"| {unknowns} parameters, {outcomes} outcomes | {regions:,} | {cpu:.2f} | {peak:.0f} |",
            flush=True,
        )


def main():
    program, genome, *chosen = sys.argv[1:]
    parts = {"count": time_counting, "em": time_em, "regions": time_regions}
    with tempfile.TemporaryDirectory() as folder:
        for name in chosen or parts:
            parts[name](program, genome, Path(folder))
            print()


if __name__ == "__main__":
    main()
