"""Critical points of tables, polynomial models and CEGM models, beside published values."""

import itertools
import json
import math
import random
from fractions import Fraction

from fits import FitTest, log_likelihood
from harness import ROOT

PRIMATES = ROOT / "test_data" / "primates.fa"
SWISS_FRANCS = [4, 2, 2, 2, 2, 4, 2, 2, 2, 2, 4, 2, 2, 2, 2, 4]
HUMAN_GIBBON = [241, 8, 21, 3, 18, 236, 5, 37, 18, 2, 75, 1, 7, 40, 1, 182]


def kinds(fit):
    return [fit["critical_points"][key] for key in ("complex", "real", "positive", "local_maxima")]


def maxima(fit):
    return [point["log_likelihood"] for point in fit["points"] if point["local_maximum"]]


def complex_p(point):
    imaginary = point.get("p_imaginary", itertools.repeat(0))
    return [complex(*parts) for parts in zip(point["p"], imaginary)]


class Tables(FitTest):
    def test_degrees_of_hauenstein_rodriguez_and_sturmfels(self):
        degrees = {"3x3:2": 10, "4x3:2": 26, "4x4:1": 1, "4x4:3": 191, "4x5:2": 843, "3x5:3": 1}
        degrees |= {f"3x{n}:2": 2 ** (n + 1) - 6 for n in range(4, 8)}
        for shape, degree in degrees.items():
            found = self.describe(f"rank:{shape}")
            self.assertEqual((found["ml_degree"], found["complete"]), (degree, "proved"), shape)

    def test_large_models_are_refused_with_their_size(self):
        self.assertIn("378,477 critical points", self.failure("describe", "rank:6x6:2"))
        self.assertIn("6,776 ", self.failure("describe", "rank:5x5:4", "--max-points", 100))
        self.assertIn("74,570,400", self.failure("describe", "cegm:3:9"))
        self.assertIn("estimated", self.failure("describe", "covariance:4:6", "--max-points", 20))

    def test_swiss_francs(self):
        fit = self.fit("rank:4x4:2", SWISS_FRANCS, "--all")
        self.assertEqual((kinds(fit), fit["complete"]), ([191, 25, 25, 7], "proved"))
        # Zhu, Jiang and Gao (2011): blocks of 3/40 and 2/40.
        self.assert_close(sorted(fit["p"]), [2 / 40] * 8 + [3 / 40] * 8)
        dual = self.fit("rank:4x4:3", SWISS_FRANCS, "--all")
        self.assertEqual((kinds(dual)[0], dual["lower_rank_solutions"]), (179, 12))

    def test_human_and_gibbon_from_fasta_with_any_seed(self):
        for seed in range(5):
            chosen = ["-r", "human", "-r", "gibbon", "--all", "--seed", seed]
            fit = self.fit_file("rank:4x4:2", PRIMATES, *chosen)
            self.assertEqual(fit["counts"], HUMAN_GIBBON)
            self.assertEqual(kinds(fit), [191, 27, 11, 3])
            self.assertEqual((fit["complete"], fit["maximum"]), ("proved", "proved"))
            self.assert_close(
                maxima(fit), [-1923.8957134580633, -2122.1298165881, -2126.38765345823]
            )
            self.assert_close([fit["mixture_log_likelihood"]], [fit["log_likelihood"]])
        self.assertIn("--region", self.failure("mle", "rank:4x4:2", PRIMATES))

    def test_threads_change_no_byte(self):
        words = ["mle", "rank:4x4:2", "--counts", ",".join(map(str, HUMAN_GIBBON)), "--all"]
        self.assertEqual(self.output(*words, "--json", "-t1"), self.output(*words, "--json", "-t3"))

    def test_duality_point_by_point(self):
        u = HUMAN_GIBBON
        omega = [
            u[at] * sum(u[at - at % 4 :][:4]) * sum(u[at % 4 :: 4]) / sum(u) ** 3
            for at in range(16)
        ]
        low, high = (self.fit(f"rank:4x4:{rank}", u, "--all")["points"] for rank in (2, 3))
        unmatched = [complex_p(point) for point in high]
        for point in low:
            image = [a / b for a, b in zip(omega, complex_p(point))]
            (match,) = (
                q for q in unmatched if all(abs(a / b - 1) < 1e-9 for a, b in zip(q, image))
            )
            unmatched.remove(match)
        self.assertEqual((len(low), unmatched), (191, []))

    def test_a_table_of_rank_three_that_is_no_mixture(self):
        counts = [100, 100, 20, 20, 100, 20, 100, 20, 20, 100, 20, 100, 20, 20, 100, 100]
        fit = self.fit("rank:4x4:3", counts)
        self.assert_close(fit["p"], [count / sum(counts) for count in counts])
        self.assertFalse(fit["is_mixture"])
        self.assert_close([fit["mixture_log_likelihood"]], [-2445.883724043326], 1e-10)

    def test_zero_cells_give_the_maximum_that_em_reaches(self):
        rng = random.Random(1)
        for _ in range(6):
            counts = [rng.choice([0, rng.randint(1, 9), rng.randint(1, 99)]) for _ in range(12)]
            fit = self.fit("rank:3x4:2", counts, "--all", "--bootstrap", 0)
            self.assertNotEqual(fit["maximum"], "unproved")
            self.assertNotEqual(fit["complete"], "proved")
            self.assert_close([fit["mixture_log_likelihood"]], [fit["log_likelihood"]], 1e-9)

    def test_identical_records_put_the_maximum_on_the_boundary(self):
        fit = self.fit("rank:3x3:2", [9, 0, 0, 0, 5, 0, 0, 0, 3], "--all")
        block = [x / (8 * 17) for x in (25, 15, 15, 9)]
        self.assert_close(fit["p"], [9 / 17, 0, 0, 0, *block[:2], 0, *block[2:]], 1e-9)
        self.assertTrue(fit["on_boundary"])

    def test_the_export_holds_the_critical_tables(self):
        counts = [9, 2, 3, 1, 8, 2, 4, 1, 7]
        self.fit("rank:3x3:2", counts, "--all", "--export", "proof.json")
        (system,) = json.loads(self.read("proof.json"))["systems"]
        code = compile("\n".join(system["assignments"]), "", "exec")
        q = {f"q{i}": value for i, value in enumerate(system["q"])}
        tables = set()
        for solution in system["solutions"]:
            values = q | {f"x{i}": complex(*disc[:2]) for i, disc in enumerate(solution["x"])}
            exec(code, {}, values)
            self.assertLess(max(abs(values[name]) for name in system["equations"]), 1e-7)
            a, b, c, d, e, f, g, h, i = p = [values[name] for name in system["p"]]
            self.assertLess(
                abs(a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)), 1e-9
            )
            # The likelihood is critical if u/p − N is orthogonal to the rows and the columns of p.
            slopes = [u / x - sum(counts) for u, x in zip(counts, p)]
            for j, k in itertools.product(range(3), repeat=2):
                self.assertLess(abs(sum(slopes[3 * j + n] * p[3 * k + n] for n in range(3))), 1e-6)
                self.assertLess(abs(sum(slopes[3 * n + j] * p[3 * n + k] for n in range(3))), 1e-6)
            tables.add((round(a.real, 6), round(a.imag, 6)))
        self.assertEqual(len(tables), 10)


class Polynomials(FitTest):
    def parametrised(self, parameters, p, **more):
        return self.model("polynomial", parameters=list(parameters), p=p, **more)

    def implicit(self, outcomes, *equations, **more):
        return self.model("polynomial", outcomes=outcomes, equations=equations, **more)

    def test_generic_complete_intersections_attain_the_bound(self):
        rng = random.Random(1)
        cases = (
            (2, [2], 6),
            (2, [3], 12),
            (3, [3], 39),
            (3, [2, 2], 20),
            (3, [3, 2], 36),
            (4, [2, 2], 68),
        )
        for dimension, degrees, expected in cases:
            names = [f"p{i}" for i in range(dimension + 1)]
            equations = [
                " + ".join(
                    f"({rng.randint(-9999, 9999)})*" + "*".join(monomial)
                    for monomial in itertools.combinations_with_replacement(names, degree)
                )
                for degree in degrees
            ]
            found = self.describe(self.implicit(len(names), *equations))
            self.assertEqual((found["ml_degree"], found["complete"]), (expected, "proved"))

    def test_the_two_formulas_of_degree_one(self):
        fit = self.fit(self.implicit(4, "p0*p3 - p1*p2"), [3, 5, 7, 11], "--all")
        self.assert_close(
            fit["p"], [row * column / 26**2 for row in (8, 18) for column in (10, 16)]
        )
        self.assertEqual(kinds(fit), [1, 1, 1, 1])
        for u in ([3, 5, 7], [0, 5, 7], [0, 0, 7]):
            s = (2 * u[0] + u[1]) / (2 * u[0] + 2 * u[1] + u[2])
            expected = [s * s, s * (1 - s), 1 - s]
            self.assert_close(self.fit(self.implicit(3, "p0*p2 - (p0+p1)*p1"), u)["p"], expected)
            coin = self.parametrised("s", ["s^2", "s*(1-s)", "1-s"])
            self.assert_close(self.fit(coin, u)["p"], expected)
        self.assertEqual(self.describe(coin)["ml_degree"], 1)

    def test_more_equations_than_the_codimension(self):
        cubic = self.implicit(4, "p0*p2 - p1^2", "p1*p3 - p2^2", "p0*p3 - p1*p2")
        by_equations = self.fit(cubic, [3, 5, 7, 11], "--all")
        curve = self.parametrised("s", ["1", "s", "s^2", "s^3"])
        by_parameter = self.fit(curve, [3, 5, 7, 11], "--all")
        self.assertEqual((kinds(by_equations), kinds(by_parameter)), ([3, 1, 1, 1], [3, 1, 1, 1]))
        self.assert_close(by_equations["p"], by_parameter["p"])

    def test_badly_scaled_curves_have_every_point(self):
        # Three cubics and their sum puncture the line 12 times, so its Euler characteristic is −10.
        rng = random.Random(1)
        for _ in range(10):
            p = [
                " + ".join(
                    f"{rng.randint(1, 99) * 10 ** rng.randint(0, 7)}*s^{k}" for k in range(4)
                )
                for _ in range(3)
            ]
            found = self.describe(self.parametrised("s", p))
            self.assertEqual((found["ml_degree"], found["complete"]), (10, "numerical"), p)

    def test_no_point_of_a_grid_beats_the_maximum_over_a_square(self):
        rng = random.Random(2)
        grid = [(x / 30, y / 30) for x in range(31) for y in range(31)]
        for _ in range(6):
            terms = "x*y", "x*(1-x)", "y*y", "(1-x)*(1-y)", "(1-y)"
            p = [
                " + ".join(f"{rng.randint(1, 9)}*{t}" for t in rng.sample(terms, 2)) + " + 1/9"
                for _ in range(4)
            ]
            counts = [rng.randint(1, 50), *(rng.choice([0, 3, 40]) for _ in range(3))]
            square = self.parametrised("xy", p, constraints=["0 <= x <= 1", "0 <= y <= 1"])
            fit = self.fit(square, counts, "--bootstrap", 0)
            weights = eval(f"lambda x, y: [{','.join(p)}]")

            def height(at):
                return log_likelihood(counts, [w / sum(weights(*at)) for w in weights(*at)])

            self.assertEqual(fit["maximum"], "numerical")
            self.assertTrue(all(0 <= value <= 1 for value in fit["theta"]), fit["theta"])
            self.assert_close([height(fit["theta"])], [fit["log_likelihood"]], 1e-9)
            self.assertLessEqual(max(map(height, grid)), fit["log_likelihood"] + 1e-9)

    def test_a_mixture_that_reaches_the_top_of_its_variety_needs_no_faces(self):
        dice = {die: [f"{die}1", f"{die}2", f"(1 - {die}1 - {die}2)"] for die in "abcd"}
        a, b, c, d = dice.values()
        p = [f"w*{a[i]}*{b[j]} + (1-w)*{c[i]}*{d[j]}" for i in range(3) for j in range(3)]
        names = ["w", *(name for die in dice.values() for name in die[:2])]
        positive = [f"{side} >= 0" for die in dice.values() for side in die]
        counts = [9, 2, 3, 1, 8, 2, 4, 1, 7]
        mixture = self.parametrised(names, p, constraints=["0 <= w <= 1", *positive])
        fit = self.fit(mixture, counts, "--bootstrap", 0)
        self.assertEqual(fit["maximum"], "numerical")
        self.assert_close(fit["p"], self.fit("rank:3x3:2", counts, "--bootstrap", 0)["p"], 1e-6)

    def test_a_peak_below_the_top_of_its_variety_leaves_the_faces_to_search(self):
        ellipse = ["9 + s^2", "3 + 2*s + 7*s^2", "3 - 2*s + 7*s^2"]
        _, lower = maxima(self.fit(self.parametrised("s", ellipse), [10, 11, 9], "--all"))
        limits = [f"{-k - 3} <= s <= {k}/9" for k in range(4)]
        fit = self.fit(self.parametrised("s", ellipse, constraints=limits), [10, 11, 9])
        self.assert_close([fit["log_likelihood"]], [lower])
        self.assertIn("complete start", " ".join(fit["notes"]))

    def test_a_maximum_where_the_parameter_folds(self):
        fit = self.fit(self.parametrised("s", ["1 + s^2", "2", "1 + s^4"]), [1, 20, 1], "--all")
        self.assertEqual((fit["theta"], fit["maximum"]), ([0], "numerical"))

    def test_a_maximum_at_an_isolated_real_point(self):
        node = self.implicit(3, "(p1 - 1/3)^2 - (p0 - 1/3)^2*(10*(p0 - 1/3) - 1)")
        self.assert_close(self.fit(node, [10, 11, 9])["p"], [1 / 3] * 3, 1e-9)

    def test_a_curve_of_critical_points_is_reported(self):
        fit = self.fit(self.implicit(3, "p0*p1*p2 - 1/50"), [4, 4, 4], "--all")
        self.assert_close([fit["log_likelihood"], math.prod(fit["p"])], [4 * math.log(0.02), 0.02])
        self.assertEqual((fit["complete"], fit["non_isolated_paths"]), ("no", 3))

    def test_a_model_without_distributions(self):
        nothing = self.implicit(3, "p0^2 + p1^2 + 1")
        self.assertIn("no point of the model", self.failure("mle", nothing, "--counts", "1,2,3"))

    def test_exported_boxes_hold_a_change_of_sign(self):
        curve = self.parametrised("s", ["1 + s", "2 - s^2", "3 + s^3"])
        self.fit(curve, [5, 7, 11], "--all", "--export", "proof.json")
        (system,) = json.loads(self.read("proof.json"))["systems"]

        def slope(s):
            parts = (5, 1, 1 + s), (7, -2 * s, 2 - s**2), (11, 3 * s**2, 3 + s**3)
            total = -23, sum(part[1] for part in parts), sum(part[2] for part in parts)
            return sum(count * rise / value for count, rise, value in (*parts, total))

        discs = [map(Fraction, each["x"][0]) for each in system["solutions"] if each["real"]]
        self.assertGreater(len(discs), 1)
        for centre, _, radius in discs:
            self.assertLess(slope(centre - radius) * slope(centre + radius), 0)


class Dna(FitTest):
    def test_jukes_cantor_on_three_primates(self):
        chosen = ["-r", "human", "-r", "gorilla", "-r", "gibbon", "--all"]
        fit = self.fit_file("jukes-cantor", PRIMATES, *chosen)
        self.assertEqual(fit["counts"], [690, 113, 44, 37, 11])
        self.assertEqual((kinds(fit)[:2], fit["valid_points"]), ([23, 15], 1))
        self.assertEqual(fit["complete"], "numerical")
        self.assert_close(
            fit["derived"]["theta"], [0.05013355857856, 0.06059822633329, 0.15602989583808]
        )
        self.assert_close([fit["log_likelihood_of_columns"]], [-2185.7909169965437])

    def test_records_come_in_the_order_asked_for(self):
        fit = self.fit_file(
            "jukes-cantor", PRIMATES, "-r", "gibbon", "-r", "human", "-r", "gorilla"
        )
        self.assertEqual(fit["records"], ["gibbon", "human", "gorilla"])
        self.assert_close(fit["derived"]["theta"], [0.1560298958, 0.0501335586, 0.0605982263], 1e-9)

    def test_jukes_cantor_on_faces_of_the_cube(self):
        self.assertEqual(self.fit("jukes-cantor", [100, 0, 0, 0, 0])["theta"], [1, 1, 1])
        # Two equal records leave the distance formula of Jukes and Cantor for the third.
        self.assert_close(self.fit("jukes-cantor", [90, 10, 0, 0, 0])["theta"], [1, 1, 1 - 0.4 / 3])

    def test_two_coins_count_distributions(self):
        fit = self.fit("two-coins", [51, 18, 73, 25, 75], "--all")
        self.assertEqual((kinds(fit), fit["paths"]), ([12, 12, 6, 3], 24))
        # Hoşten, Khetan and Sturmfels (2005) fit these counts.
        self.assert_close(fit["p"], [0.12104, 0.25662, 0.20556, 0.10758, 0.30920], 1e-5)

    def test_two_coins_with_a_nearly_singular_point(self):
        fit = self.fit("two-coins", [15, 46, 55, 29, 6], "--all")
        self.assertEqual((fit["critical_points"]["certified"], fit["complete"]), (12, "numerical"))

    def test_counts_that_vary_too_little_are_one_coin(self):
        counts = [3, 20, 60, 30, 4]
        fit = self.fit("two-coins", counts, "--bootstrap", 0)
        s = sum(k * count for k, count in enumerate(counts)) / (4 * sum(counts))
        self.assert_close(
            fit["p"], [math.comb(4, k) * s**k * (1 - s) ** (4 - k) for k in range(5)], 1e-8
        )
        self.assertEqual(fit["maximum"], "numerical")


class Scattering(FitTest):
    def test_six_points_on_a_line(self):
        weights = [25, 23, 16, 14, 15, 27, 12, 22, 16]
        published = [
            [0.223437550858238, 0.843543048679912, 0.518706389808326],
            [0.240043275941862, 0.508172206727970, 0.777005866817260],
            [0.481967726464001, 0.235545240869156, 0.781115679885971],
            [0.618277926209596, 0.851974456945384, 0.155992558374125],
            [0.861996060713492, 0.217605043341320, 0.453238947004789],
            [0.863192417251058, 0.578669456251574, 0.157960116395912],
        ]
        # The regions solve the first, and homotopy the second.
        for more in ([], ["--export", "proof.json"]):
            fit = self.fit("cegm:2:6", weights, "--all", *more)
            self.assertEqual(fit["complete"], "proved")
            self.assert_close(
                sum(sorted(point["theta"] for point in fit["points"]), []), sum(published, [])
            )

    def test_a_maximum_is_proved_only_with_a_certificate(self):
        # The last minor is x2 − x1. Its weight u parts the two from 1/2 by sqrt(u)/2.
        fit = self.fit("cegm:2:5", [1, 1, 1, 1, "1e-20"])
        self.assertEqual(fit["maximum"], "proved")
        self.assertLess(abs(fit["p"][4] / 5e-11 - 1), 0.01)
        # Here 1 − x2 is about 5e-19, and no double is within 1% of that.
        self.assertEqual(self.fit("cegm:2:5", [1, 1, 1, "1e-18", 1])["maximum"], "numerical")

    def test_factorials(self):
        for m in range(4, 11):
            weights = range(1, m * (m - 3) // 2 + 1)
            fit = self.fit(f"cegm:2:{m}", weights, "--all", "--no-points")
            self.assertEqual(fit["critical_points"]["certified"], math.factorial(m - 3))

    def test_points_in_the_plane(self):
        for m, degree in ((5, 2), (6, 26), (7, 1272)):
            found = self.describe(f"cegm:3:{m}")
            self.assertEqual((found["ml_degree"], found["complete"]), (degree, "numerical"))
