"""Times whole processes with one thread and two, best of three, and beside another build if given.

Usage: commands.py DNADICE [OTHER] < COMMANDS
Each line of COMMANDS has the arguments of one run, such as `decode chr20.fa -m durbin`.
"""

import shlex
import sys

from reading import best_of_three


def main(program, other=None):
    print("| Command | CPU ms | Peak MB | Gain from a second thread | Speed over the other build |")
    print("|---" * 5 + "|")
    for line in sys.stdin.read().splitlines():
        words = [*shlex.split(line), "-q"]
        cpu, wall, peak = best_of_three([program, *words, "-t1"])
        gain = wall / best_of_three([program, *words, "-t2"])[1]
        over = f"{best_of_three([other, *words, '-t1'])[0] / cpu:.2f}×" if other else ""
        print(f"| `{line}` | {cpu * 1e3:,.0f} | {peak:.0f} | {gain:.2f}× | {over} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
