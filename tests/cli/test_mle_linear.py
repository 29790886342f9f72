import itertools
import math
import random
from fractions import Fraction

from fits import FitTest, log_likelihood, rank, value_of

SEQUENCE = "CTCACGTGATGAGAGCATTCTCAGACCGTGACGCGTGTAGCAGCGGCTC"
DICE = [[0.15, 0.33, 0.36, 0.16], [0.27, 0.24, 0.23, 0.26], [0.25] * 4]
DROP = 3.841458820694124 / 2
TRIALS = 25


def random_counts(rng, size):
    while True:
        top = rng.choice([3, 50, 10**4, 5 * 10**9])
        counts = [rng.choice([0, 1, rng.randint(0, top), rng.randint(0, top)]) for _ in range(size)]
        if any(counts):
            return counts


def random_forms(rng, unknowns, outcomes, spread):
    """Affine forms with a constant sum, which are all positive at 0."""
    while True:
        forms = [
            [rng.randint(-spread, spread) for _ in range(unknowns)] for _ in range(outcomes - 1)
        ]
        forms.append([-sum(column) for column in zip(*forms)])
        if rank(forms) == unknowns:
            return [[*form, rng.randint(1, spread + 1)] for form in forms]


def text_of(form):
    return " + ".join([f"({a})*x{j}" for j, a in enumerate(form[:-1])] + [str(form[-1])])


def bounded_regions(forms):
    """Zaslavsky's theorem, with Whitney's sum over the sets of hyperplanes that meet."""
    total = 0
    for size in range(len(forms) + 1):
        for chosen in itertools.combinations(forms, size):
            if rank(chosen) == rank([form[:-1] for form in chosen]):
                total += (-1) ** size
    return abs(total)


class DiaNA(FitTest):
    """The values of Pachter and Sturmfels (2005), section 1.1."""

    def test_maximum_and_critical_points(self):
        fit = self.fit_file("diana", "-", "--all", stdin=f">diana\n{SEQUENCE}\n")
        self.assert_close(fit["theta"], [0.5191263945, 0.2172513326], 1e-10)
        self.assert_close(fit["p"], [0.202432, 0.289358, 0.302759, 0.205451], 1e-6)
        self.assertAlmostEqual(fit["log_likelihood"], -67.08253037, 8)
        self.assertEqual(
            fit["critical_points"],
            {"complex": 3, "real": 3, "positive": 1, "local_maxima": 1, "certified": 3},
        )
        self.assertEqual(
            fit["elimination_polynomials"],
            [
                "13003050*t1 + 2744*t2^2 - 2116125*t2 - 6290625",
                "134456*t2^3 - 10852275*t2^2 - 4304728125*t2 + 935718750",
            ],
        )

    def test_statistics(self):
        counts = [10, 14, 15, 10]
        fit = self.fit("diana", counts)
        slopes = [[die[i] - DICE[2][i] for i in range(4)] for die in DICE[:2]]
        (a, b), (_, c) = [
            [sum(u * x * y / p**2 for u, x, y, p in zip(counts, s, t, fit["p"])) for t in slopes]
            for s in slopes
        ]
        errors = [math.sqrt(c / (a * c - b * b)), math.sqrt(a / (a * c - b * b))]
        self.assert_close(fit["standard_errors"], errors, 1e-9)
        pearson = sum((u - 49 * p) ** 2 / (49 * p) for u, p in zip(counts, fit["p"]))
        g = 2 * sum(u * math.log(u / (49 * p)) for u, p in zip(counts, fit["p"]))
        self.assertEqual(fit["degrees_of_freedom"], 1)
        self.assertAlmostEqual(fit["kl_divergence"], g / 98, 12)
        for test, statistic in ((fit["chi_squared"], pearson), (fit["g_test"], g)):
            tail = math.erfc(math.sqrt(statistic / 2))
            self.assert_close([test["statistic"], test["p_value"]], [statistic, tail], 1e-10)

    def test_boundary(self):
        for scale in (1, 10**9):
            fit = self.fit("diana", [10 * scale, 14 * scale, 16 * scale, 9 * scale])
            self.assert_close(fit["theta"], [0.647021, 0.352979], 1e-6)
            self.assertEqual(fit["boundary"], ["fair >= 0"])
            self.assertIsNone(fit["chi_squared"]["p_value"])
            self.assertNotIn("standard_errors", fit)
            self.assertEqual(fit["bootstrap"]["p_value"] < 0.01, scale > 1)

    def test_maximum_at_a_die_itself(self):
        for die, weights in zip(DICE, ([1, 0], [0, 1], [0, 0])):
            fit = self.fit("diana", [round(100 * x) for x in die])
            self.assertEqual((fit["theta"], len(fit["boundary"])), (weights, 2))

    def test_profile_interval_against_a_grid(self):
        counts = [1000, 1400, 1600, 900]
        fit = self.fit("diana", counts)
        for t1 in fit["profile_intervals"][0]:
            weights = [(t1, (1 - t1) * k / 2000, (1 - t1) * (1 - k / 2000)) for k in range(2001)]
            mixes = [[sum(w * d[i] for w, d in zip(ws, DICE)) for i in range(4)] for ws in weights]
            best = max(log_likelihood(counts, p) for p in mixes)
            self.assertAlmostEqual(fit["log_likelihood"] - best, DROP, 5)

    def test_description(self):
        model = self.describe("diana")
        self.assertEqual((model["dimension"], model["ml_degree"]), (2, 3))
        self.assertEqual(model["invariants"], ["11*pA - 17*pC + 15*pG - 9*pT"])
        self.assertEqual(
            [" ".join(vertex) for vertex in model["vertices"]],
            ["0 0 3/8 5/8", "0 15/32 17/32 0", "9/20 0 0 11/20", "17/28 11/28 0 0"],
        )

    def test_threads_change_nothing(self):
        words = ("mle", "diana", "--counts", "10,14,16,9", "--all", "--json")
        self.assertEqual(self.output(*words, "-t", 1), self.output(*words, "-t", 3))


class LinearModels(FitTest):
    def linear(self, forms, **keys):
        names = [f"x{j}" for j in range(len(forms[0]) - 1)]
        return self.model("polynomial", parameters=names, p=[text_of(f) for f in forms], **keys)

    def assert_maximum(self, fit, corners):
        """By concavity, it is enough that no corner of the domain lies uphill."""
        self.assertAlmostEqual(sum(fit["p"]), 1, 12)
        self.assertGreaterEqual(min(fit["p"]), 0)
        for corner in corners:
            terms = zip(fit["counts"], corner, fit["p"])
            slope = sum(u * float(Fraction(x)) / p for u, x, p in terms if u)
            self.assertLessEqual(slope / sum(fit["counts"]), 1 + 1e-9, fit)

    def test_random_domains(self):
        rng = random.Random(1)
        for _ in range(TRIALS):
            unknowns = rng.randint(1, 4)
            forms = random_forms(rng, unknowns, unknowns + rng.randint(1, 4), rng.choice([1, 9]))
            cuts = [[rng.randint(-9, 9) for _ in range(unknowns)] + [1] for _ in range(3)]
            model = self.linear(forms, constraints=[f"{text_of(cut)} >= 0" for cut in cuts])
            fit = self.fit(model, random_counts(rng, len(forms)), "--bootstrap", 20)
            self.assert_maximum(fit, self.describe(model)["domain_vertices"])
            values = [sum(a * x for a, x in zip(f, [*fit["theta"], 1])) for f in forms + cuts]
            self.assertGreaterEqual(min(values), -1e-11)
            total = sum(form[-1] for form in forms)
            self.assert_close([x / total for x in values[: len(forms)]], fit["p"])

    def test_random_mixtures(self):
        rng = random.Random(2)
        for _ in range(TRIALS):
            cuts = [sorted(rng.randint(0, 20) for _ in range(3)) for _ in range(rng.randint(1, 7))]
            dice = [[(b - a) / 20 for a, b in zip([0, *c], [*c, 20])] for c in cuts] + [[0.25] * 4]
            tables = [f'[[die]]\nname = "d{k}"\nemit = {die}\n' for k, die in enumerate(dice)]
            model = self.write("dice.toml", 'format = 1\nkind = "dice"\n' + "".join(tables))
            fit = self.fit(model, random_counts(rng, 4), "--bootstrap", 20)
            self.assert_maximum(fit, dice)
            weights = fit["theta"] + fit["derived"]["theta"]
            self.assertGreaterEqual(min(weights), 0)
            mix = [sum(w * die[i] for w, die in zip(weights, dice)) for i in range(4)]
            self.assert_close(mix, fit["p"])

    def test_one_critical_point_in_each_bounded_region(self):
        rng = random.Random(3)
        for _ in range(TRIALS):
            unknowns = rng.randint(1, 4)
            forms = random_forms(
                rng, unknowns, rng.randint(unknowns + 1, 7), rng.choice([1, 2, 50])
            )
            counts = [rng.choice([1, 1, rng.randint(1, 99)]) for _ in forms]
            model = self.linear(forms)
            fit = self.fit(model, counts, "--all")
            signs = {tuple(p > 0 for p in point["p"]) for point in fit["points"]}
            regions = bounded_regions(forms)
            self.assertEqual((len(signs), len(fit["points"])), (regions, regions), forms)
            self.assertEqual(
                (self.describe(model)["ml_degree"], fit["complete"]), (regions, "proved")
            )
            for point in fit["points"]:
                self.assert_critical(forms, counts, point["theta"], fit)

    def assert_critical(self, forms, counts, theta, fit):
        values = [sum(a * x for a, x in zip(form, [*theta, 1])) for form in forms]
        for j in range(len(theta)):
            terms = [u * form[j] / value for u, form, value in zip(counts, forms, values)]
            self.assertLessEqual(abs(sum(terms)), 1e-6 * sum(map(abs, terms)))
        self.assertEqual("elimination_polynomials" in fit, len(theta) <= 2)
        for equation in fit.get("elimination_polynomials", []):
            exact = {f"x{j}": Fraction(x) for j, x in enumerate(theta)}
            sizes = {name: abs(x) + 1 for name, x in exact.items()}
            size = value_of(equation.replace("-", "+"), **sizes)
            self.assertLessEqual(abs(value_of(equation, **exact)), size / 10**9)

    def test_many_points_are_streamed(self):
        forms = random_forms(random.Random(4), 4, 25, 10**6)
        model, counts = self.linear(forms), range(1, 26)
        fit = self.fit(model, counts, "--all", "-t", 3)
        self.assertEqual(len({tuple(p["theta"]) for p in fit["points"]}), math.comb(24, 4))
        self.assertEqual(fit["critical_points"]["certified"], math.comb(24, 4))
        self.assertEqual(fit, self.fit(model, counts, "--all", "-t", 1))

    def test_implicit_model(self):
        model = self.model("polynomial", outcomes=4, equations=["11*p0 + 15*p2 = 17*p1 + 9*p3"])
        self.assert_close(
            self.fit(model, [10, 14, 15, 10])["p"], self.fit("diana", [10, 14, 15, 10])["p"]
        )

    def test_sum_that_varies(self):
        model = self.model("polynomial", parameters=["s"], p=["1", "s", "2*s"])
        fit = self.fit(model, [10, 20, 40], "--all")
        self.assert_close(fit["theta"] + fit["p"], [2, 1 / 7, 2 / 7, 4 / 7])
        self.assert_close(fit["standard_errors"], [2 * math.sqrt(1 / 10 + 1 / 60)])
        model = self.model(
            "polynomial", parameters=["s"], p=["1", "s", "2*s"], constraints=["s <= 1"]
        )
        fit = self.fit(model, [10, 20, 40])
        self.assertEqual((fit["theta"], fit["boundary"]), ([1], ["s <= 1"]))
        s = fit["profile_intervals"][0][0]
        low = log_likelihood([10, 20, 40], [x / (1 + 3 * s) for x in (1, s, 2 * s)])
        self.assertAlmostEqual(fit["log_likelihood"] - low, DROP, 6)

    def test_ties(self):
        model = self.model("polynomial", parameters=["a", "b"], p=["a", "b", "1/2 - a - b", "1/2"])
        self.assertNotIn("ties", self.fit(model, [3, 0, 0, 1]))
        for ends in self.fit(model, [0, 0, 0, 1])["ties"]:
            self.assert_close(ends, [0, 0.5])

    def test_bad_models(self):
        for keys, message in (
            ({"p": ["s", "1 - t"]}, "model.toml:4: p: 't' is not one of s"),
            ({"p": ["s", "2s"]}, "expected + - * / or ^, at character 2"),
            ({"p": ["s", "1/s"]}, "only a number other than 0 can divide"),
            ({"p": ["s", "(1 - s)^99999"]}, "whole exponent"),
            ({"p": ["s", "-s"]}, "sum to 0"),
            ({"p": ["s", "1 - s"], "constraints": ["s >= 2"]}, "no probability distribution"),
            ({"p": ["s", "1 - s"], "constraints": ["s <= 0"]}, "p0 was seen"),
        ):
            model = self.model("polynomial", parameters=["s"], **keys)
            self.assertIn(message, self.failure("mle", model, "--counts", "1,2"))
