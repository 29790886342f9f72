"""Times the search for critical points, beside PHCpack, and checks the counts of the long cases.

Usage: critical.py BUILD_FOLDER [peer] [seeds] [models] [regions] [threads] [long] [nudged]
Needs phcpack, NumPy, time and the target bench_critical. The last two take minutes,
and run only if named.
"""

import json
import random
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from reading import run_once

HUMAN_GIBBON = "241,8,21,3,18,236,5,37,18,2,75,1,7,40,1,182"
# Example 7 of Hauenstein, Rodriguez and Sturmfels (2014).
DIAGONAL = "2864,6,6,3,3,2,7577,2,2,5,4,1,7543,2,4,5,1,2,3809,4,6,2,6,3,5685"
KINDS = "complex", "real", "positive", "local_maxima"
UNKNOWNS = [f"{matrix}{i}{j}" for matrix in "lrcz" for i in range(2) for j in range(2)]


def timed(command, **options):
    """CPU seconds and standard output."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([*map(str, command)], stdout=subprocess.PIPE, check=False, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout


def solving(build, model, counts, *more):
    return [str(build / "dnadice"), "mle", model, "--counts", counts, "--all", "-q", *more]


def solve(build, model, counts, *more):
    seconds, text = timed(solving(build, model, counts, "--no-points", "--json", "-t1", *more))
    return seconds, json.loads(text)


def weights(count):
    rng = random.Random(count)
    return ",".join(str(rng.randint(1, 9999)) for _ in range(count))


def phc_system(counts):
    """P ⋆ (1 + Λ) = U, with P = [I; L]·C·[I; R]ᵀ and Λ = [−Lᵀ; I]·Z·[−Rᵀ; I]ᵀ.

    These are our equations without their rotations, which would give PHCpack more monomials.
    """

    def space(name, i):
        return [(i, "")] if i < 2 else [(k, f"*{name}{i - 2}{k}") for k in range(2)]

    def kernel(name, i):
        return [(i - 2, "")] if i >= 2 else [(k, f"*(-{name}{k}{i})") for k in range(2)]

    def entry(middle, left, right):
        return " + ".join(f"{middle}{a}{b}{x}{y}" for a, x in left for b, y in right)

    return "16\n" + "".join(
        f"({entry('c', space('l', i), space('r', j))})\n"
        f"*(1 + {entry('z', kernel('l', i), kernel('r', j))})\n"
        f"+ ({-u.real:.17e} {-u.imag:+.17e}*i);\n"
        for (i, j), u in np.ndenumerate(counts)
    )


def phc_solutions(counts, tables):
    text = f"\nTHE SOLUTIONS :\n{len(tables)} 16\n{'=' * 75}\n"
    for number, table in enumerate(tables, 1):
        p = table * counts.sum()
        inverse = np.linalg.inv(p[:2, :2])
        parts = p[2:, :2] @ inverse, (inverse @ p[:2, 2:]).T, p[:2, :2], (counts / p - 1)[2:, 2:]
        text += f"solution {number} :\nt : 0.0 0.0\nm : 1\nthe solution for t :\n"
        for name, value in zip(UNKNOWNS, np.ravel(parts)):
            text += f" {name} : {value.real:.17E} {value.imag:.17E}\n"
        text += "== err : 0.0 = rco : 1.0 = res : 0.0 ==\n"
    return text


def time_peer(build):
    """Both follow the same 191 solutions to the same table."""
    ours = json.loads(timed([build / "tests/bench_critical", "paths", *HUMAN_GIBBON.split(",")])[1])
    start, target, tables = (
        (np.array(ours[key]) @ [1, 1j]).reshape(-1, 4, 4) for key in ("start", "target", "tables")
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "target").write_text(phc_system(target[0]))

        def follow(solutions, seed):
            (folder / "start").write_text(phc_system(start[0]) + phc_solutions(start[0], solutions))
            menus = b"n\nstart\n0\n0\n0\n"  # The defaults, and no output along the paths.
            command = ["phc", "-p", f"-0{seed}", "target", f"paths{seed}"]
            seconds, _ = timed(command, cwd=folder, input=menus)
            report = (folder / f"paths{seed}").read_text()
            return seconds, int(re.findall(r"regular solutions +: (\d+)", report)[-1])

        seconds, found = min(follow(tables, seed) for seed in (1, 2, 3))
        seconds -= follow(tables[:1], 4)[0]  # Its time to start and to read the system.
        cold, _ = timed(
            ["phc", "-b", "target", "all"],
            cwd=folder,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (30, 30)),
        )
        finished = "THE SOLUTIONS" in (folder / "target").read_text()
    whole, fit = solve(build, "rank:4x4:2", HUMAN_GIBBON)
    print("| 4 × 4, rank 2 | dnadice | PHCpack | Ratio |\n|---|---|---|---|")
    print(
        f"| A path | {ours['seconds'] / 0.191:.3f} ms, {ours['found']:.0f} certified "
        f"| {seconds / 0.191:.1f} ms, {found} regular | {seconds / ours['seconds']:.0f}× |"
    )
    print(
        f"| From nothing | {whole:.2f} s, {fit['critical_points']['certified']} certified "
        f"| {'unfinished after ' * (not finished)}{cold:.0f} s | |"
    )


def time_seeds(build):
    runs = [solve(build, "rank:4x4:2", HUMAN_GIBBON, "--seed", str(seed)) for seed in range(100)]
    full = sum(fit["complete"] == "proved" for _, fit in runs)
    seconds = sorted(run[0] for run in runs)
    print(
        f"All 191 on {full} seeds of 100: median {seconds[50]:.2f} s, slowest {seconds[-1]:.2f} s"
    )


def time_cases(build, cases):
    print("| Model | Complex, real, positive, maxima | `complete` | CPU s |\n|---|---|---|---|")
    for model, counts, expected in cases:
        seconds, fit = solve(build, model, counts)
        found = [fit["critical_points"][kind] for kind in KINDS]
        print(f"| `{model}` | {found} | {fit['complete']} | {seconds:.2f} |", flush=True)
        if found[: len(expected)] != expected or fit["critical_points"]["certified"] != found[0]:
            sys.exit(f"expected {expected}, all certified")


def time_models(build):
    time_cases(
        build,
        [
            ("jukes-cantor", "690,113,44,37,11", [23, 15]),
            ("two-coins", "51,18,73,25,75", [12]),
            ("rank:4x5:2", weights(20), [843]),
            ("cegm:3:7", weights(35), [1272]),
            ("rank:4x6:2", weights(24), [3119]),
            ("rank:5x5:2", DIAGONAL, [6776, 1774, 90, 15]),
            ("rank:5x5:4", DIAGONAL, [6776, 1774, 90, 10]),
        ],
    )


def time_long(build):
    time_cases(
        build,
        [("cegm:3:8", weights(56), [188112]), ("rank:5x5:3", DIAGONAL, [61230, 15370, 362, 25])],
    )


def time_nudged(build):
    """The published counts at rank 3 are those of a table without DIAGONAL's equal block sums."""
    seconds, text = timed([build / "tests/bench_critical", "nudged", *DIAGONAL.split(",")])
    print(f"Nudged, at rank 3: {text.decode()} in {seconds:.0f} s")
    if json.loads(text) != {"complex": 61326, "real": 15450}:
        sys.exit("expected 61,326 and 15,450")


def time_regions(build):
    stages = json.loads(timed([build / "tests/bench_critical", "regions", 13])[1])
    command = solving(build, "cegm:2:13", weights(65), "-t1")
    counted, printed = run_once([*command, "--no-points"]), run_once([*command, "-o", "/dev/null"])
    print(
        f"M(0,13), {stages['certified']:,} certified: solving {stages['solving']:.1f} s, "
        f"certifying {stages['certifying']:.1f} s, printing {printed[0] - counted[0]:.1f} s; "
        f"the whole command {printed[0]:.1f} s and {printed[2]:.0f} MB"
    )


def time_threads(build):
    for model, counts, listing in (
        ("rank:5x5:2", DIAGONAL, "--no-points"),
        ("cegm:2:13", weights(65), "--output=/dev/null"),
        ("cegm:2:13", weights(65), "--no-points"),
    ):
        command = solving(build, model, counts, listing)
        one, two = (run_once([*command, f"-t{threads}"])[1] for threads in (1, 2))
        print(f"{model} {listing}: {one:.2f} s on one thread, {two:.2f} s on two, {one / two:.2f}×")


def main():
    build, *chosen = sys.argv[1:]
    parts = {
        "peer": time_peer,
        "seeds": time_seeds,
        "models": time_models,
        "regions": time_regions,
        "threads": time_threads,
    }
    for name in chosen or parts:
        (parts | {"long": time_long, "nudged": time_nudged})[name](Path(build).resolve())
        print(flush=True)


if __name__ == "__main__":
    main()
