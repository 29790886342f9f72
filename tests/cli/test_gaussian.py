"""Linear Gaussian models: their degrees, their fits, and the trees and tables that they read."""

import itertools
import math
import random

from fits import FitTest

STAR = "brownian:(A,B,C);"
TWO_PEAKS = [42, -4, 35, -4, 263, 290, 35, 290, 362]


def table(rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def climb_by_branches(seen, clades):
    """log det K − tr(SK) after giving each branch in turn its best length, from K = I."""
    cells = list(itertools.product(range(len(seen)), repeat=2))
    k = {(i, j): float(i == j) for i, j in cells}
    lengths, log_det = [float(len(clade) == 1) for clade in clades], 0
    for branch, clade in list(enumerate(clades)) * 300:
        column = [sum(k[i, j] for j in clade) for i in range(len(seen))]
        own = sum(column[i] for i in clade)
        observed = sum(column[i] * seen[i][j] * column[j] for i, j in cells)
        step = max((observed - own) / own**2, -lengths[branch])
        lengths[branch] += step
        log_det -= math.log1p(step * own)
        k = {(i, j): k[i, j] - step * column[i] * column[j] / (1 + step * own) for i, j in cells}
    return log_det - sum(seen[i][j] * k[i, j] for i, j in cells)


class Degrees(FitTest):
    def test_generic_spaces_of_sturmfels_timme_and_zwiernik(self):
        published = {
            "concentration": [3, 9, 17, 21, 21, 17, 9, 3],
            "covariance": [5, 19, 45, 71, 81, 63, 29, 7],
        }
        for kind, degrees in published.items():
            found = [self.describe(f"{kind}:4:{size}") for size in range(2, 10)]
            self.assertEqual([each["ml_degree"] for each in found], degrees)
            self.assertEqual({each["complete"] for each in found}, {"numerical"})

    def test_trees(self):
        degrees = {
            "(A,B,C)": 7,
            "((A,B),C)": 1,
            "(A,B,C,D)": 21,
            "(((A,B),C),D)": 5,
            "((A,B),(C,D))": 5,
        }
        for tree, degree in degrees.items():
            self.assertEqual(self.describe(f"brownian:{tree};")["ml_degree"], degree, tree)


class Fits(FitTest):
    def chain(self):
        cells = (0, 0), (1, 1), (2, 2), (0, 1), (1, 2)
        basis = [[[int({i, j} == set(cell)) for j in range(3)] for i in range(3)] for cell in cells]
        return self.model("gaussian", linear="concentration", basis=basis)

    def test_a_star_with_two_local_maxima(self):
        fit = self.fit(STAR, TWO_PEAKS, "--all")
        peaks = [point["objective"] for point in fit["points"] if point["local_maximum"]]
        self.assert_close(peaks, [-18.110731141581553, -18.112263525353562])
        self.assert_close(
            fit["theta"], [26.70888646746, 243.47293972015, 305.74842909839, 18.66841227733]
        )

    def test_a_branch_that_would_be_negative_is_zero(self):
        fit = self.fit(STAR, [2, -1, 0, -1, 3, 0, 0, 0, 5])
        self.assert_close(fit["theta"], [2, 3, 5, 0])
        self.assertEqual((fit["boundary"], fit["maximum"]), (["root >= 0"], "numerical"))

    def test_the_best_face_is_where_a_climb_by_branches_ends(self):
        clades = [[0], [1], [0, 1], [2], [3], [2, 3], [0, 1, 2, 3]]
        rng = random.Random(3)
        zeros = set()
        for _ in range(8):
            samples = [[rng.randint(-9, 9) for _ in "ABCD"] for _ in range(7)]
            fit = self.fit_file("brownian:((A,B),(C,D));", "-", stdin=table(samples))
            self.assertEqual(fit["maximum"], "numerical")
            zeros.add(len(fit.get("boundary", [])))
            peak = climb_by_branches(fit["sample_covariance"], clades)
            self.assert_close([fit["objective"]], [peak], 1e-8)
        self.assertGreaterEqual(max(zeros), 3)

    def test_a_markov_chain_keeps_the_covariances_of_neighbours(self):
        fit = self.fit(self.chain(), [4, 1, 2, 1, 3, 2, 2, 2, 5])
        self.assert_close(sum(fit["covariance"], []), [4, 1, 2 / 3, 1, 3, 2, 2 / 3, 2, 5])
        self.assertEqual(fit["maximum"], "proved")

    def test_data_without_a_maximum_are_refused(self):
        for model in (self.chain(), STAR):
            self.assertIn("singular", self.failure("mle", model, "--counts", "1,1,1,1,1,1,1,1,1"))
        self.assertIn("semidefinite", self.failure("mle", STAR, "--counts", "1,2,0,2,1,0,0,0,1"))


class Input(FitTest):
    def test_samples_in_any_layout_equal_their_covariance(self):
        rng = random.Random(1)
        shared = [rng.randint(-20, 20) for _ in range(16)]
        a, b, c = columns = [[x + rng.randint(-20, 20) for x in shared] for _ in range(3)]
        covariance = [
            sum(x * y for x, y in zip(one, other)) / 16 - sum(one) * sum(other) / 256
            for one in columns
            for other in columns
        ]
        expected = self.fit(STAR, covariance, "--samples", 16)
        for text in (
            table(zip(a, b, c)),
            table([("C", "other", "A", "B"), *zip(c, shared, a, b)], ","),
            table([("B", *b), ("A", *a), ("C", *c)]),
            table([("record", *(f"w{i}" for i in range(16))), ("B", *b), ("A", *a), ("C", *c)]),
        ):
            fit = self.fit_file(STAR, "-", stdin=text)
            self.assert_close(fit["theta"], expected["theta"])
            self.assert_close([fit["log_likelihood"]], [expected["log_likelihood"]])

    def test_a_matrix_as_spreadsheets_save_it(self):
        expected = self.fit(STAR, [5.25, 2.5, 1.125, 2.5, 6.75, 1, 1.125, 1, 4])["theta"]
        rows = [
            ("", "c", "a", "b"),
            ("a", "1,125", "5,25", "2,5"),
            ("b", 1, "2,5", "6,75"),
            ("c", 4, "1,125", 1),
        ]
        self.assertEqual(self.fit_file(STAR, "-", stdin=table(rows))["theta"], expected)
        rows[0] = "species", *rows[0][1:]
        names_last = table(row[::-1] for row in rows)
        self.assertEqual(self.fit_file(STAR, "-", stdin=names_last)["theta"], expected)
        rows[3] = "c", 4, 2, 1
        self.assertIn("not symmetric", self.failure("mle", STAR, "-", stdin=table(rows)))

    def test_names_that_are_missing_or_repeated(self):
        samples = table([(1, 2, 3, 4), (5, 1, 2, 2), (3, 3, 8, 1)])
        self.assertIn("called 'C'", self.failure("mle", STAR, "-", stdin="A\tB\tD\tE\n" + samples))
        self.assertIn(
            "more than one", self.failure("mle", STAR, "-", stdin="A\tB\tC\tA\n" + samples)
        )

    def test_newick_as_programs_write_it(self):
        text = "\ufeff[&R] ((Homo_sapiens:0.1,'it''s':1e-2)95:0.3[&x=1],\r\n  C:2):0.0;\r\n"
        data = table([("Homo sapiens", "it's", "C"), (5, 2, 1), (2, 6, 1), (1, 1, 4)])
        fit = self.fit_file(self.write("tree.nwk", text), "-", stdin=data)
        self.assertEqual(
            fit["parameters"], ["Homo_sapiens", "it's", "Homo_sapiens+it's", "C", "root"]
        )
        self.assert_close(fit["theta"], [3, 4, 1, 3, 1])

    def test_bad_trees_name_the_place(self):
        for tree, problem in {
            "((A,B),C": "character 9: expected ',' or ')'",
            "(A,A);": "'A' is repeated",
            "(A,,B);": "name of a leaf",
            "(A:x,B);": "branch length",
            "(A,B);(C,D);": "end of the tree",
            "(" * 200: "too deeply",
        }.items():
            self.assertIn(problem, self.failure("describe", f"brownian:{tree}"))
