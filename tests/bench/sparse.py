"""Times random models with two moves a state, beside GHMM where they have order 0.

Usage: sparse.py BUILD GENOME.fa
BUILD is a build folder with the target bench_chain. Needs libghmm-dev. Rates are million bases a
CPU second, for likelihood, Viterbi and Baum-Welch. GHMM takes 20,000 random bases.
"""

import itertools
import random
import subprocess
import sys
import tempfile
from pathlib import Path


def random_row():
    row = [random.gammavariate(20, 1) for _ in range(4)]
    return [p / sum(row) for p in row]


def write_model(path, moves, order):
    text = f'format = 1\nkind = "hmm"\norder = {order}\n'
    for i, (j, k) in enumerate(moves):
        text += f'[[state]]\nname = "s{i}"\nstart = {1 / len(moves)}\n'
        text += f"next = {{ s{j} = 0.5, s{k} = 0.5 }}\n"
        for context in itertools.product("ACGT", repeat=order):
            text += f"emit{'.' * bool(order)}{''.join(context)} = {random_row()}\n"
    path.write_text(text)


def ghmm_rates(program, moves):
    letters = random.choices(range(4), k=20_000)
    numbers = [len(moves), 2 * len(moves), len(letters)]
    numbers += [p for _ in moves for p in random_row()]
    numbers += [x for i, targets in enumerate(moves) for j in targets for x in (i, j, 0.5)]
    text = " ".join(map(str, numbers + letters))
    return subprocess.check_output([program], input=text, text=True).split()


def main(build, genome):
    random.seed(1)
    with tempfile.TemporaryDirectory() as folder:
        file, peer = Path(folder, "model.toml"), Path(folder, "ghmm")
        source = Path(__file__).with_name("ghmm.c")
        # Its matrix code, which discrete models never call, wants ATLAS.
        libraries = [
            "-l:libghmm.a",
            "-l:libxml2.so.2",
            "-lm",
            "-Wl,--unresolved-symbols=ignore-all",
        ]
        subprocess.check_call(["cc", "-O2", "-no-pie", source, "-o", peer, *libraries])
        for states, order in [(250, 0), (250, 2), (2000, 0)]:
            moves = [
                ((i + 1) % states, (i + random.randrange(2, states)) % states)
                for i in range(states)
            ]
            write_model(file, moves, order)
            jobs = "likelihood,viterbi,baum-welch"
            table = subprocess.check_output(
                [Path(build, "tests/bench_chain"), genome, "1", jobs, file]
            )
            rates = [line.split()[2] for line in table.decode().splitlines()]
            others = ghmm_rates(peer, moves) if order == 0 else []
            print(states, "states, order", order, *rates, "GHMM:", *others, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
