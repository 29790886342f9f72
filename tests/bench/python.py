"""Times the Python module on one thread, conversions included, beside its peers.

Usage: python.py fit|questions|short|tiny|sizes|align|chromhmm...
The first five need hmmlearn, which runs as its faster implementation, "scaling". The others need
Biopython, and Debian's chromhmm and chromhmm-example. BENCH_AVX2=1 keeps dnadice to AVX2.
"""

import ctypes
import itertools
import logging
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import dnadice
import numpy as np

SIZES = (4, 4), (6, 20), (15, 600)
CALLS = "fit", "score", "predict", "decode", "predict_proba", "sample"
HWY_AVX2 = 1 << 9


def seconds(call, repeats=3, calls=1):
    best = np.inf
    for _ in range(repeats):
        start = time.process_time()
        for _ in range(calls):
            call()
        best = min(best, (time.process_time() - start) / calls)
    return best


def show(name, ours, theirs):
    print(
        f"{name:44} {ours * 1e3:9.4g} ms {theirs * 1e3:9.4g} ms {theirs / ours:6.1f}x", flush=True
    )


def model(kind, states, symbols):
    random = np.random.default_rng(1)
    made = kind(states, n_iter=5, tol=-np.inf, init_params="", implementation="scaling")
    made.startprob_ = np.full(states, 1 / states)
    made.transmat_ = 0.9 * np.eye(states) + 0.1 * random.dirichlet(np.ones(states), states)
    made.emissionprob_ = random.dirichlet(np.ones(symbols), states)
    return made


def beside_hmmlearn(methods, sizes, length, records=1, calls=1, their_repeats=1):
    from hmmlearn.hmm import CategoricalHMM

    for states, symbols in sizes:
        X = model(dnadice.CategoricalHMM, states, symbols).sample(length * records, 1)[0]
        lengths = np.full(records, length)
        for method in methods:

            def timed(kind, repeats):
                made = model(kind, states, symbols)
                made.n_features = symbols
                made.transmat_prior = made.emissionprob_prior = 2
                arguments = (length,) if method == "sample" else (X, lengths)
                return seconds(lambda: getattr(made, method)(*arguments), repeats, calls)

            name = f"{method}, {states} x {symbols}, {records:,} of {length:,}"
            show(name, timed(dnadice.CategoricalHMM, 3), timed(CategoricalHMM, their_repeats))


def fit():
    beside_hmmlearn(["fit"], SIZES, 2_000_000)


def questions():
    beside_hmmlearn(CALLS[1:5], SIZES, 2_000_000, their_repeats=2)


def short():
    beside_hmmlearn(["fit", "predict", "predict_proba"], SIZES[1:2], 50, 100_000)


def tiny():
    beside_hmmlearn(CALLS, [*SIZES, (50, 50), (100, 10_000)], 10, calls=10, their_repeats=3)


def sizes():
    """Looks for a call that is slower than hmmlearn's."""
    grid = itertools.product((10, 100, 1000, 10_000), (2, 15, 100, 400), (4, 50, 10_000))
    for length, states, symbols in grid:
        if length * states**2 <= 1e8:
            methods = CALLS if length <= 100 else CALLS[:-1]
            beside_hmmlearn(methods, [(states, symbols)], length, their_repeats=3)


def align():
    from Bio.Align import PairwiseAligner

    pair = dnadice.Model.load("pair").simulate(105)[0]
    query, target = pair.letters(0, 0, 100), pair.letters(1, 0, 100)
    peer = PairwiseAligner(match_score=2, mismatch_score=-3, open_gap_score=-7, extend_gap_score=-2)
    assert peer.score(query, target) == dnadice.align(query, target).score
    ours = seconds(lambda: dnadice.align(query, target), calls=300)
    show("align, 100 bases", ours, seconds(lambda: peer.align(query, target)[0], calls=300))


def chromhmm():
    """Times the manual's recipe, and ChromHMM's iterations after the first by its own clock."""
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    recipes = {"np": np}
    exec("".join(re.findall(r"^```python\n(.*?)^```$", manual, re.S | re.M)), recipes)
    example = Path("/usr/share/doc/chromhmm/examples/SAMPLEDATA_HG18")
    files = [np.loadtxt(file, np.uint8, skiprows=2) for file in sorted(example.iterdir())]
    given = np.concatenate(files), 15, [len(file) for file in files]
    first, eleven = (seconds(lambda: recipes["fit_chromatin"](*given, n), 2) for n in (1, 11))
    with tempfile.TemporaryDirectory() as folder:
        options = "-r 5 -nobed -noenrich -noimage -nobrowser -noautoopen".split()
        log = subprocess.check_output(
            ["ChromHMM", "LearnModel", *options, example, folder, "15", "hg18"], text=True
        )
    clock = [float(time) for time in re.findall(r"^ +\d+ .* ([\d.]+)$", log, re.M)]
    show("chromatin, 15 states, an iteration", (eleven - first) / 10, np.diff(clock).mean())


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    dnadice.set_threads(1)
    if "BENCH_AVX2" in os.environ:
        hold_to_targets = ctypes.CDLL(dnadice._core.__file__)._ZN3hwy26SetSupportedTargetsForTestEl
        hold_to_targets(ctypes.c_int64(HWY_AVX2))
    for name in sys.argv[1:]:
        globals()[name]()
