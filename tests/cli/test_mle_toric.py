import collections
import itertools
import math
import random
from fractions import Fraction

from fits import FitTest, log_likelihood, rank, value_of

DROP = -math.log(0.05)  # For sparse counts.
TRIALS = 30
COIN = [[2, 1, 0], [0, 1, 1], [-2, -2, -1]]


def margins(shape, faces):
    """The matrix of the hierarchical model with these margins."""
    cells = list(itertools.product(*map(range, shape)))
    return [
        [int(tuple(cell[way] for way in face) == levels) for cell in cells]
        for face in faces
        for levels in itertools.product(*(range(shape[way]) for way in face))
    ]


def fractions(texts):
    return [Fraction(text) for text in texts]


class Toric(FitTest):
    def test_a_counted_outcome_whose_probability_underflows(self):
        fit = self.fit(self.model("toric", matrix=[[0, 1, 200]]), [10**10, 3, 1])
        total = 10**10 + 4
        theta = 203 / (total - 203)
        wanted = 203 * math.log(theta) - total * math.log1p(theta)
        self.assertAlmostEqual(fit["log_likelihood"], wanted, places=3)

    def test_birch_conditions_on_random_models(self):
        rng = random.Random(1)
        for _ in range(TRIALS):
            size = rng.randint(2, 9)
            matrix = [[rng.randint(-1, 3) for _ in range(size)] for _ in range(rng.randint(1, 5))]
            top = rng.choice([4, 100, 5 * 10**9])
            counts = [rng.choice([0, 1, rng.randint(1, top)]) for _ in range(size - 1)] + [top]
            fit = self.fit(self.model("toric", matrix=matrix), counts, "--bootstrap", 20)
            for row in matrix:
                observed = sum(a * u for a, u in zip(row, counts)) / sum(counts)
                self.assertAlmostEqual(sum(a * p for a, p in zip(row, fit["p"])), observed, 12)
            self.assertEqual(fit["dimension"], rank([*matrix, [1] * size]) - 1)
            self.assertEqual(fit["on_boundary"], 0 in fit["p"])
            if not fit["on_boundary"]:
                logs = [sum(a * math.log(t) for a, t in zip(c, fit["theta"])) for c in zip(*matrix)]
                shifts = [x - math.log(p) for x, p in zip(logs, fit["p"]) if p > 1e-300]
                self.assertLess(max(shifts) - min(shifts), 1e-9)

    def test_hardy_weinberg(self):
        model = self.model("toric", matrix=[[2, 1, 0], [0, 1, 2]], weights=[1, 2, 1])
        fit = self.fit(model, [30, 20, 50])
        self.assert_close(fit["p"] + fit["theta"], [0.16, 0.48, 0.36, 2 / 3, 1])
        self.assert_close(fit["standard_errors"][:1], [2 / 3 * math.sqrt(1 / 80 + 1 / 120)])
        self.assertEqual(self.describe(model)["invariants"], ["4*p0*p2 - p1^2"])

    def test_maximum_that_is_a_limit(self):
        # Haberman's table: every margin is positive, and yet no maximum exists.
        model = self.model("toric", matrix=margins([2, 2, 2], [(0, 1), (0, 2), (1, 2)]))
        counts = [0, 3, 4, 5, 6, 7, 8, 0]
        fit = self.fit(model, counts)
        self.assertEqual(fit["boundary"], ["p0 >= 0", "p7 >= 0"])
        self.assert_close(fit["p"], [u / 33 for u in counts])
        self.assertFalse(self.fit(model, [0, 3, 4, 5, 6, 7, 0, 8])["on_boundary"])

    def test_profile_interval(self):
        fit = self.fit(self.model("toric", matrix=[[1, 0]]), [0, 10])
        low, high = fit["profile_intervals"][0]
        self.assertEqual((fit["theta"], low), ([0], 0))
        self.assertAlmostEqual(10 * math.log(1 + high), DROP, 6)

    def test_profiles_of_sparse_tables(self):
        """Holding a parameter at an end of its interval costs the right likelihood."""
        rng = random.Random(2)
        ends = 0
        for _ in range(8):
            matrix = [[rng.randint(-2, 3) for _ in range(9)] for _ in range(4)]
            counts = [2, 1, 5, 0, 0, 0, 0, 0, 0]
            fit = self.fit(self.model("toric", matrix=matrix), counts, "--bootstrap", 0)
            for j, interval in enumerate(fit.get("profile_intervals", [])):
                for end in filter(None, interval):
                    weights = [end**a for a in matrix[j]]
                    held = self.model("toric", matrix=matrix[:j] + matrix[j + 1 :], weights=weights)
                    rest = self.fit(held, counts, "--bootstrap", 0)["log_likelihood"]
                    self.assertAlmostEqual(fit["log_likelihood"] - rest, DROP, 5)
                    ends += 1
        self.assertGreater(ends, 8)

    def test_face_of_a_sparse_table(self):
        matrix = margins([4] * 4, itertools.combinations(range(4), 2))
        seen = random.Random(1).sample(range(256), 30)
        counts = [int(cell in seen) for cell in range(256)]
        fit = self.fit(self.model("toric", matrix=matrix), counts, "--bootstrap", 0)
        self.assertEqual(len(fit["boundary"]), fit["p"].count(0))
        for row in matrix:
            observed = sum(row[cell] for cell in seen) / 30
            self.assertAlmostEqual(sum(a * p for a, p in zip(row, fit["p"])), observed, 12)
            self.assertTrue(observed or not any(a * p for a, p in zip(row, fit["p"])))

    def test_overlapping_words_get_no_tests(self):
        letters = "".join(random.Random(1).choices("ACGT", k=9000))
        sequence = self.write("a.fa", f">a\n{letters}\n")
        fit = self.fit_file("independence:4x4x4", sequence)
        self.assertIsNone(fit["g_test"]["p_value"])
        self.assertNotIn("standard_errors", fit)
        self.assertIn("--step", fit["notes"][-1])
        for words in (("independence:4x4x4", "--words", 3, "--step", 3), ("markov:1",)):
            self.assertGreater(self.fit_file(*words, sequence)["g_test"]["p_value"], 0.01)

    def test_numbers_of_generators(self):
        for matrix, degree, expected in (
            ([[3, 2, 1, 0], [0, 1, 2, 3]], 4, 3),  # The twisted cubic.
            (margins([3, 4], [(0,), (1,)]), 3, 18),  # The 2 x 2 minors.
            (margins([2, 2, 2], [(0, 1), (0, 2), (1, 2)]), 3, 0),
            (margins([2, 3, 3], [(0, 1), (0, 2), (1, 2)]), 6, 15),  # Diaconis and Sturmfels 1998.
        ):
            found = self.describe(self.model("toric", matrix=matrix), "--degree", degree)
            self.assertEqual(len(found["invariants"]), expected)
            point = {
                f"p{j}": math.prod((i + 2) ** a for i, a in enumerate(column))
                for j, column in enumerate(zip(*matrix))
            }
            self.assertFalse(any(value_of(text, **point) for text in found["invariants"]))


class ClosedForms(FitTest):
    def test_independence(self):
        a, b, c, d = counts = [3_000_000_007, 5, 0, 4_000_000_011]
        margin_products = [
            (a + b) * (a + c),
            (a + b) * (b + d),
            (c + d) * (a + c),
            (c + d) * (b + d),
        ]
        expected = [Fraction(x, sum(counts) ** 2) for x in margin_products]
        self.assertEqual(fractions(self.fit("independence:2x2", counts)["p_exact"]), expected)
        horn = [[1, 1, 0, 0], [0, 0, 1, 1], [1, 0, 1, 0], [0, 1, 0, 1], [-2] * 4]
        fit = self.fit(self.model("horn", matrix=horn), counts)
        self.assertEqual((fractions(fit["p_exact"]), fit["degrees_of_freedom"]), (expected, 1))
        self.assertEqual(self.describe("model.toml")["coefficients"], [["4"] * 4])

    def test_three_ways_agree_with_the_toric_model(self):
        counts = [random.Random(k).randint(0, 30) for k in range(24)]
        toric = self.fit(self.model("toric", matrix=margins([2, 3, 4], [(0,), (1,), (2,)])), counts)
        named = self.fit("independence:2x3x4", counts)
        self.assert_close(named["p"], toric["p"])
        self.assertEqual((named["degrees_of_freedom"], toric["degrees_of_freedom"]), (17, 17))

    def test_coin_tree(self):
        for u0, u1, u2 in ([3, 5, 7], [0, 0, 4], [2, 0, 0]):
            s = Fraction(2 * u0 + u1, 2 * u0 + 2 * u1 + u2)
            for model in ("coin-tree", self.model("horn", matrix=COIN)):
                fit = self.fit(model, [u0, u1, u2], "--all")
                self.assertEqual(fractions(fit["p_exact"]), [s * s, s * (1 - s), 1 - s])
                self.assertEqual(fit["on_boundary"], s in (0, 1))
        for model in ("coin-tree", "model.toml"):
            self.assertEqual(self.describe(model)["invariants"], ["p0*p1 - p0*p2 + p1^2"])

    def test_horn_errors_and_profiles_agree_with_the_tree(self):
        horn = self.model("horn", matrix=COIN)
        tails, heads = self.fit(horn, [30, 50, 70]), self.fit("coin-tree", [30, 50, 70])
        self.assertAlmostEqual(tails["standard_errors"][2] / heads["standard_errors"][0], 1, 1)
        tails, heads = self.fit(horn, [0, 0, 9]), self.fit("coin-tree", [0, 0, 9])
        low, high = heads["profile_intervals"][0]
        self.assertAlmostEqual(-log_likelihood([9], [1 - high]), DROP, 6)
        self.assert_close(tails["profile_intervals"][2], [1 - high, 1 - low], 1e-6)
        self.assert_close(tails["profile_intervals"][0], [low**2, high**2], 1e-6)

    def test_horn_matrix_that_is_no_model(self):
        for matrix, message in (
            ([[1, 0], [0, 1]], "column 1 sums to 1"),
            ([[2, 0], [0, 1], [-2, -1]], "found no coefficients"),
        ):
            self.assertIn(message, self.failure("describe", self.model("horn", matrix=matrix)))
        model = self.model("horn", matrix=COIN, coefficients=[1, 1, 1])
        self.assertIn("model.toml:4: coefficients", self.failure("describe", model))

    def test_markov_chain(self):
        rng = random.Random(2)
        letters = "".join(rng.choices("ACGT", [4, 1, 2, 3], k=60000))
        for order in (0, 1, 2):
            fit = self.fit_file(f"markov:{order}", "-", stdin=f">a\n{letters}\n")
            words = collections.Counter(letters[i : i + order + 1] for i in range(len(letters)))
            expected = [
                Fraction(words[context + x], sum(words[context + y] for y in "ACGT"))
                for context in map("".join, itertools.product("ACGT", repeat=order))
                for x in "ACGT"
            ]
            self.assertEqual(fractions(fit["theta_exact"]), expected)
            self.assertEqual(fit["degrees_of_freedom"], 9 * 4**order)
            self.assertGreater(fit["g_test"]["p_value"], 0.01)

    def test_markov_chain_of_separate_words(self):
        fit = self.fit_file("markov:1:3", "-", stdin=">a\nAACACACAAAAA\n")
        p = dict(zip(fit["outcomes"], fractions(fit["p_exact"])))
        self.assertEqual(p["AAC"], Fraction(3, 4) * Fraction(4, 6) * Fraction(2, 6))
        self.assertEqual(fit["dimension"], 15)
