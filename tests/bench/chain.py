"""Times dnadice, hmmlearn and a textbook loop in one run, and checks that the first two agree.

Usage: chain.py BUILD GENOME.fa [--check] [STATES...]
BUILD is a build folder with the target bench_chain. Needs hmmlearn. Rates are million bases a CPU
second, best of three. dnadice takes the whole genome, and the others its first bases. --check
instead compares likelihoods and trained parameters on the whole genome.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import tomllib
from hmmlearn.hmm import CategoricalHMM

JOBS = ("likelihood", "viterbi", "posterior", "baum-welch")


def random_model(states):
    random = np.random.default_rng(states)
    moves = random.uniform(0.5, 1.5, (states, states)) * (1 - np.eye(states))
    moves = 0.001 * moves / moves.sum(axis=1, keepdims=True) + 0.999 * np.eye(states)
    return np.full(states, 1 / states), moves, random.dirichlet([20] * 4, states)


def write_model(path, start, moves, emit):
    text = 'format = 1\nkind = "hmm"\n'
    for i, row in enumerate(moves):
        onward = ", ".join(f"s{j} = {float(p)}" for j, p in enumerate(row))
        text += f'[[state]]\nname = "s{i}"\nstart = {float(start[i])}\nnext = {{ {onward} }}\n'
        text += f"emit = {json.dumps(emit[i].tolist())}\n"
    path.write_text(text)


def peer(model, iterations=1):
    hmm = CategoricalHMM(
        len(model[0]), n_features=4, implementation="scaling", n_iter=iterations, init_params=""
    )
    hmm.startprob_, hmm.transmat_, hmm.emissionprob_ = (part.copy() for part in model)
    return hmm


def read_chains(path):
    """The pieces between gaps, as columns of 0 to 3."""
    text = re.sub(rb">.*", b"N", Path(path).read_bytes()).replace(b"\n", b"").upper()
    codes = text.translate(bytes.maketrans(b"ACGT", bytes(range(4))))
    return [np.frombuffer(piece, np.uint8)[:, None] for piece in codes.split(b"N") if piece]


def peer_rate(model, job, bases):
    method = dict(zip(JOBS, ("score", "decode", "predict_proba", "fit")))[job]
    times = []
    for _ in range(3):
        work = getattr(peer(model), method)
        start = time.process_time()
        work(bases)
        times.append(time.process_time() - start)
    return len(bases) / min(times) / 1e6


def compare_rates(build, genome, chains, model, file):
    jobs = ",".join(JOBS + tuple(f"textbook-{job}" for job in JOBS))
    table = subprocess.check_output([build / "tests/bench_chain", genome, "1", jobs, file])
    rates = {row[1]: float(row[2]) for row in map(str.split, table.decode().splitlines())}
    states = len(model[0])
    bases = max(chains, key=len)[: 4_000_000 // max(states, states**2 // 8)].astype(int)
    for job in JOBS:
        other = peer_rate(model, job, bases)
        print(
            f"| {states} | {job} | {rates[job]:.0f} | {other:.3g} |"
            f" {rates.get('textbook-' + job, '')} | {rates[job] / other:.0f}× |",
            flush=True,
        )


def compare_results(build, genome, chains, model, file):
    def run(*words):
        return subprocess.check_output([build / "dnadice", *words, genome, "-qm", file], text=True)

    bases, lengths = np.concatenate(chains), [len(chain) for chain in chains]
    own = sum(float(line.split()[2]) for line in run("score").splitlines()[1:])
    likelihood = abs(own / peer(model).score(bases, lengths) - 1)
    plain = "train --method baum-welch --iterations 2 --tolerance 0 --pseudocount 0"
    states = tomllib.loads(run(*plain.split()))["state"]
    fitted = peer(model, 2).fit(bases, lengths)
    found = [[each["start"], *each["next"].values(), *each["emit"]] for each in states]
    wanted = np.column_stack([fitted.startprob_, fitted.transmat_, fitted.emissionprob_])
    parameters = np.abs(found - wanted).max()
    print(f"{len(states)} states: likelihoods {likelihood:.1e} apart, parameters {parameters:.1e}")
    if likelihood > 1e-9 or parameters > 1e-6:
        sys.exit("dnadice and hmmlearn disagree")


def main():
    build, genome, *sizes = (word for word in sys.argv[1:] if word != "--check")
    compare = compare_results if "--check" in sys.argv else compare_rates
    chains = read_chains(genome)
    with tempfile.TemporaryDirectory() as folder:
        for states in map(int, sizes or (2, 4, 8, 16, 32)):
            model = random_model(states)
            write_model(Path(folder, "model.toml"), *model)
            compare(Path(build), genome, chains, model, Path(folder, "model.toml"))


if __name__ == "__main__":
    main()
