"""`parametric`, for pairs and for decoding."""

import itertools
import math
import random
import re

from harness import CommandTest
from pairs import (
    RRNA,
    TRNA,
    all_alignments,
    best_score,
    counts_of,
    fasta,
    gapped,
    options_of,
    pairs_in,
    random_pairs,
    reverse_complement,
    score_of,
    table,
)

THREE = ["mismatch", "space", "gap"]
COUNT_SETS = [THREE[:2], THREE, ["transition", "transversion", "space", "gap"]]
RANGE = "space <= mismatch <= 3*space, space <= gap <= 4*space"


def numbers(row, names, prefix=""):
    return tuple(int(row[prefix + name]) for name in names)


def rays(row):
    return [tuple(map(int, ray.split(","))) for ray in row["cone"].split(";")]


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def least_cost(pair, costs):
    return -best_score(*pair, dict(zip(THREE, costs)))


class Polytopes(CommandTest):
    def vertices(self, *words, stdin=b""):
        return table(self.output("parametric", *words, stdin=stdin))

    # Cones of best counts that fill the range leave no room for another vertex.
    def test_each_vertex_is_the_only_best_by_brute_force(self):
        pairs = [("", ""), ("", "AC"), ("A", "G"), ("ACGT", "ACGT"), ("ANGTA", "GNCA")]
        pairs += random_pairs(1, 4, 5)
        for names, cone in itertools.product(COUNT_SETS, ["penalties", "all"]):
            words = ["--counts", ",".join(names), "--cone", cone, "--alignments"]
            found = self.vertices("-", *words, stdin=fasta(pairs))
            for number, pair in enumerate(pairs, 1):
                points = {numbers(counts_of(*rows), names) for rows in all_alignments(*pair)}
                own = [row for row in found if row["pair"] == str(number)]
                self.assertAlmostEqual(sum(float(row["share"]) for row in own), 1, 7)
                for row in own:
                    vertex, weights = numbers(row, names), numbers(row, names, "w_")
                    self.assertTrue(cone == "all" or min(weights) > 0)
                    rivals = {x for x in points if dot(x, weights) <= dot(vertex, weights)}
                    self.assertEqual(rivals, {vertex})
                    for ray in rays(row):
                        self.assertEqual(dot(vertex, ray), min(dot(x, ray) for x in points))
                    shown = counts_of(*gapped(row["cigar"], *pair))
                    self.assertEqual(numbers(shown, names), vertex)

    def test_free_ends_and_strands_agree_with_align_inside_every_cone(self):
        (pair,) = pairs_in(TRNA.read_text())
        pairs = [(pair[0][5:30], pair[1][:40]), (reverse_complement(pair[0][:30]), pair[1][12:45])]
        names = ["match", *THREE]
        for mode in ["semiglobal", "overlap", "local"]:
            words = [self.write("p.fa", fasta(pairs)), "--mode", mode, "--strand", "both"]
            found = self.vertices(*words, "--alignments")
            self.assertAlmostEqual(sum(float(row["share"]) for row in found), 2, 6)
            self.assertEqual({row["strand"] for row in found}, {"+", "-"})
            for row in found:
                query, target = pairs[int(row["pair"]) - 1]
                query = query[slice(*numbers(row, ["start", "end"], "query_"))]
                target = target[slice(*numbers(row, ["start", "end"], "target_"))]
                query = reverse_complement(query) if row["strand"] == "-" else query
                shown = counts_of(*gapped(row["cigar"], query, target))
                self.assertEqual(numbers(shown, names), numbers(row, names))
            for row in found[:: len(found) // 6]:
                scores = dict(zip(names, numbers(row, names, "w_")))
                best = self.rows("align", *words, *options_of(scores))[int(row["pair"]) - 1]
                counts = dict(zip(names, numbers(row, names)))
                self.assertIn(f"AS:i:{score_of(counts, scores)}", best)

    def test_the_reverse_strand_is_the_forward_strand_of_the_complement(self):
        (pair,) = pairs_in(TRNA.read_text())
        turned = fasta([(reverse_complement(pair[0]), pair[1])])
        words = ["-", "--stable", "--range", RANGE]
        forward = self.vertices(*words, stdin=fasta([pair]))
        for row in forward:
            end, start = (len(pair[0]) - k for k in numbers(row, ["start", "end"], "query_"))
            row.update(query_start=str(start), query_end=str(end), strand="-")
        self.assertEqual(self.vertices(*words, "--strand", "reverse", stdin=turned), forward)

    def test_one_against_many_and_all_against_all(self):
        records = self.write("r.fa", ">a\nGATTACA\n>b\nGATCA\n>c\nGCTTAC\n")
        query = self.write("q.fa", ">q\nGATTCA\n")
        for words, names in [([query, records], "qaqbqc"), ([records, "--pairs=all"], "abacbc")]:
            found = self.vertices(*words, "--sensitivity")[::4]
            self.assertEqual("".join(row["query"] + row["target"] for row in found), names)
            joint = self.vertices(*words, "--joint")
            self.assertAlmostEqual(sum(float(row["share"]) for row in joint), 1, 7)

    def test_decimal_scores_have_the_intervals_of_their_multiples(self):
        scores = {"match": 5, "transition": 3, "transversion": 4, "space": 0.5, "gap": 9.5}
        words = [TRNA, "--mode", "local", "--sensitivity"]
        doubled = {name: round(2 * value) for name, value in scores.items()}
        found, whole = (self.vertices(*words, *options_of(each)) for each in (scores, doubled))
        self.assertEqual({row["score"]: float(row["value"]) for row in found}, scores)
        for row, twice in zip(found, whole, strict=True):
            for end in ["lowest", "highest"]:
                self.assertAlmostEqual(2 * float(row[end]), float(twice[end]), 6)

    def test_given_takes_two_rows_of_any_alignment_file(self):
        rows = {"a": "GATTAC-GATCACA", "b": "GATTACAGATTACA", "c": "GAT-AC-GATTA--"}
        plain = f">c\n{rows['c']}\n>a\n{rows['a']}\n"
        expected = self.output("parametric", "-", "--given", stdin=plain)
        lines = "".join(f"{name:10}{row}\n" for name, row in rows.items())

        def maf_block(start, end):
            text = "\na\n"
            for name, row in rows.items():
                before, size = (len(x.replace("-", "")) for x in (row[:start], row[start:end]))
                text += f"s {name}.chr1 {before} {size} + 99 {row[start:end]}\n"
            return text

        for text in [
            "".join(f">{name}\n{row}\n" for name, row in rows.items()),
            f"3 14\n{lines}",
            f"CLUSTAL W\n\n{lines}",
            f"# STOCKHOLM 1.0\n{lines}//\n",
            "##maf version=1\n" + maf_block(0, 5) + maf_block(5, 14),
        ]:
            words = ["parametric", self.write("rows.txt", text), "--given", "-r", "c", "-r"]
            self.assertEqual(self.output(*words, "a"), expected)
        self.assertIn("whole rows", self.failure(*words, "a:2-9"))
        (free,) = self.vertices("-", "--given", "--mode", "semiglobal", stdin=plain)
        self.assertEqual(numbers(free, ["match", *THREE]), (9, 1, 1, 1))

    def test_a_real_pair_agrees_with_the_textbook_at_every_ray(self):
        (pair,) = pairs_in(TRNA.read_text())
        found = self.vertices(TRNA, "--range", RANGE)
        self.assertAlmostEqual(sum(float(row["share"]) for row in found), 1, 7)
        for row in found:
            for mismatch, space, gap in rays(row):
                self.assertTrue(space <= mismatch <= 3 * space and space <= gap <= 4 * space)
            for ray in rays(row):
                self.assertEqual(dot(numbers(row, THREE), ray), least_cost(pair, ray))

    def test_shares_match_random_costs(self):
        found = self.vertices(TRNA)
        points = [numbers(row, THREE) for row in found]
        draw = random.Random(2)
        costs = [[draw.expovariate(1) for _ in THREE] for _ in range(2000)]
        winners = [min(points, key=lambda x, c=c: dot(x, c)) for c in costs]
        for row, x in zip(found, points):
            self.assertAlmostEqual(winners.count(x) / len(costs), float(row["share"]), delta=0.03)

    def test_spellings_of_a_range(self):
        expected = self.output("parametric", TRNA, "--range", "2*gap <= mismatch + space")
        for text in ["gap<=1/3", "w_gap ≤ 0.5 mismatch + space/2", "mismatch - 2gap >= -space"]:
            self.assertEqual(self.output("parametric", TRNA, "--range", text), expected)

    def test_threads_change_nothing(self):
        for words in [[], ["--stable", "--range", RANGE], ["--joint"], ["--sensitivity"]]:
            one, three = (self.output("parametric", RRNA, *words, "-t", t) for t in (1, 3))
            self.assertEqual(one, three)

    def test_stable_columns_are_in_every_best_alignment(self):
        (pair,) = pairs_in(TRNA.read_text())
        words = [TRNA, "--range", RANGE]
        stable = {
            (int(row["query_start"]) + k, int(row["target_start"]) + k)
            for row in self.vertices(*words, "--stable")
            for k in range(int(row["length"]))
        }
        self.assertGreater(len(stable), 30)
        found = self.vertices(*words, "--alignments")
        for row in found:
            top, bottom = gapped(row["cigar"], *pair)
            paired = {
                (k - top[:k].count("-"), k - bottom[:k].count("-"))
                for k in range(len(top))
                if "-" not in (top[k], bottom[k])
            }
            self.assertLessEqual(stable, paired)
        lines = self.output("parametric", *words, "--format", "text").splitlines()
        self.assertEqual("".join(lines[1:]).count("*"), len(stable) * len(found))

    def test_a_gap_that_can_slide_is_not_stable(self):
        found = self.vertices(
            "-", "--stable", "--range", RANGE, stdin=fasta([("CGAAATC", "CGAATC")])
        )
        spans = [numbers(row, ["query_start", "query_end", "target_start"]) for row in found]
        self.assertEqual(spans, [(0, 2, 0), (5, 7, 4)])

    def test_sensitivity_ends_where_the_alignment_stops_being_best(self):
        (pair,) = pairs_in(TRNA.read_text())
        scores = {"match": 2, "transition": 2, "transversion": 4, "space": 3, "gap": 6}
        shown = self.output("align", TRNA, *options_of(scores), "--format", "fasta")
        counts = counts_of(*pairs_in(shown)[0])
        found = self.vertices(TRNA, "--sensitivity", *options_of(scores))
        self.assertEqual([row["score"] for row in found], list(scores))
        for row in found:
            for end, outwards in [(float(row["lowest"]), -0.01), (float(row["highest"]), 0.01)]:
                at, past = ({**scores, row["score"]: min(end, 1e4) + k * outwards} for k in (0, 1))
                self.assertAlmostEqual(score_of(counts, at), best_score(*pair, at), 5)
                if 0 < end < math.inf:
                    self.assertLess(score_of(counts, past), best_score(*pair, past) - 1e-3)

    def test_given_alignments(self):
        given = [("GATTACA", "GAT-ACA"), ("GATTACA", "GA.CTCA"), ("acgt-", "-acgt")]
        found = self.vertices("-", "--given", "--range", RANGE, stdin=fasta(given))
        self.assertEqual([row["best"] for row in found], ["only", "never", "never"])
        self.assertEqual([numbers(row, THREE) for row in found], [(0, 1, 1), (2, 1, 1), (3, 2, 2)])
        # One needless mismatch, whose cost is at least a sixth of the sum in this range.
        self.assertAlmostEqual(float(found[1]["excess"]), 1 / 6, 8)
        message = self.failure("parametric", "-", "--given", stdin=fasta([("ACG", "AC")]))
        self.assertIn("has 3 columns and 't0' has 2", message)

    def test_given_alignments_together_recover_the_scores_that_made_them(self):
        self.write("p.fa", fasta(random_pairs(3, 30, 120)))
        self.call(
            "align",
            "p.fa",
            "--match=0",
            *options_of({"mismatch": 71, "space": 23, "gap": 59}),
            "--format=fasta",
            "-o",
            "given.fa",
        )
        (row,) = self.vertices("given.fa", "--given", "--joint")
        self.assertEqual((row["best"], row["excess"]), ("only", "0"))
        weights = numbers(row, THREE, "w_")
        self.assertAlmostEqual(weights[0] / weights[1], 71 / 23, delta=0.6)
        self.assertAlmostEqual(weights[2] / weights[1], 59 / 23, delta=0.6)

    def test_joint_rows_sum_each_pairs_best_counts(self):
        self.write("p.fa", fasta(random_pairs(4, 20, 16)))
        for cone in ["penalties", "all"]:
            alone = self.vertices("p.fa", "--cone", cone)
            polytopes = [
                [numbers(row, THREE) for row in rows]
                for _, rows in itertools.groupby(alone, lambda row: row["pair"])
            ]
            joint = self.vertices("p.fa", "--joint", "--cone", cone)
            self.assertAlmostEqual(sum(float(row["share"]) for row in joint), 1, 6)
            for row in joint:
                for costs in [numbers(row, THREE, "w_"), *rays(row)]:
                    least = sum(min(dot(x, costs) for x in points) for points in polytopes)
                    self.assertEqual(dot(numbers(row, THREE), costs), least)

    def test_a_job_too_large_is_refused_with_a_forecast(self):
        draw = random.Random(5)
        self.write("p.fa", fasta([["".join(draw.choices("ACGT", k=16000)) for _ in "qt"]]))
        message = self.failure("parametric", "p.fa", "--counts", ",".join(COUNT_SETS[2]))
        self.assertRegex(message, r"estimated \d+ vertices and [\d.e+]+ CPU hours.*--range")

    def test_the_forecast_of_vertices_is_near_their_number(self):
        draw = random.Random(6)
        for counts, length in zip(COUNT_SETS, [600, 250, 90]):
            self.write("p.fa", fasta([["".join(draw.choices("ACGT", k=length)) for _ in "qt"]]))
            words = ["p.fa", "--mode=local", "--counts", ",".join(counts)]
            message = self.failure("parametric", *words, "--max-hours=0")
            forecast = int(re.search(r"estimated (\d+) vertices", message)[1])
            self.assertAlmostEqual(math.log2(forecast / len(self.vertices(*words))), 0, delta=1)

    def test_bad_usage(self):
        for words, message in [
            (["--counts", "gap,space"], "the counts are"),
            (["--range", "gap = space"], "an equation leaves no volume"),
            (["--range", "gap <= 4"], "a share of their sum"),
            (["--range", "gap*space < mismatch"], "not linear"),
            (["--range", "match < gap"], "one of mismatch, space, gap"),
            (["--range", "gap < space < gap"], "leaves no volume"),
            (["--gap", 3], "without --sensitivity"),
            (["--sensitivity", "--range", "gap < space"], "outside the range"),
            (["--given", "--cone", "all"], "need positive costs"),
            (["--mode=local", "--cone=all", "--alignments"], "--cone all gives only counts"),
            (["--mode=overlap", "--cone=all", "--stable"], "--cone all gives only counts"),
            (["--penalty", "1,2"], "without --model"),
        ]:
            self.assertIn(message, self.failure("parametric", TRNA, *words, status=2))


NEXT = [[0.7, 0.3], [0.2, 0.8]]
EMIT = [[0.11, 0.38, 0.42, 0.09], [0.31, 0.2, 0.16, 0.33]]
MODEL = 'format = 1\nkind = "hmm"\n' + "".join(
    f'[[state]]\nname = "{name}"\nstart = 0.5\nemit = {emit}\n'
    f"next = {{ island = {moves[0]}, sea = {moves[1]} }}\n"
    for name, moves, emit in zip(["island", "sea"], NEXT, EMIT)
)
LETTERS = "ATCGCGGTACAT"


def summary(path):
    """The log-probability, changes of label and island letters of a path of states."""
    steps = list(itertools.pairwise(path))
    chance = 0.5 * math.prod(NEXT[a][b] for a, b in steps)
    chance *= math.prod(EMIT[state]["ACGT".index(x)] for state, x in zip(path, LETTERS))
    return math.log(chance), sum(a != b for a, b in steps), path.count(0)


class Decoding(CommandTest):
    def run_with(self, *words):
        self.write("m.toml", MODEL)
        ranges = ["--penalty=-1.8,0.3", "--bias=-0.1,0.6"]
        return self.output("parametric", "-", "--model=m.toml", *ranges, *words, stdin=LETTERS)

    def test_each_segmentation_is_best_in_its_polygon_by_brute_force(self):
        paths = {summary(path) for path in itertools.product([0, 1], repeat=len(LETTERS))}
        found = table(self.run_with())
        self.assertGreater(len(found), 5)
        self.assertAlmostEqual(sum(float(row["share"]) for row in found), 1, 5)
        for row in found:
            own = [float(row[name]) for name in ["log_probability", "switches", "labelled"]]
            for setting in [f"{row['penalty']},{row['bias']}", *row["polygon"].split(";")]:
                penalty, bias = map(float, setting.split(","))
                weights = [1, -penalty, bias]
                self.assertAlmostEqual(dot(own, weights), max(dot(x, weights) for x in paths), 5)

    def test_segments_match_the_table_and_stable_runs_are_in_all(self):
        runs = [line.split("\t") for line in self.run_with("--segments").splitlines()]
        everywhere = set(range(len(LETTERS)))
        for row in table(self.run_with()):
            own = [run for run in runs if run[4] == row["segmentation"]]
            island = {k for run in own for k in range(int(run[1]), int(run[2]))}
            found = summary([int(k not in island) for k in range(len(LETTERS))])
            self.assertAlmostEqual(found[0], float(row["log_probability"]), 7)
            self.assertEqual(found[1:], numbers(row, ["switches", "labelled"]))
            everywhere &= island
        stable = [line.split("\t") for line in self.run_with("--stable").splitlines()]
        self.assertTrue(everywhere)
        self.assertEqual({k for run in stable for k in range(int(run[1]), int(run[2]))}, everywhere)

    def test_refusals(self):
        self.assertIn(
            "--region", self.failure("parametric", "-", "-m", "durbin", stdin="A" * 10**7)
        )
        self.failure("parametric", TRNA, "-m", "durbin", "--penalty", "3,1", status=2)
        self.failure("parametric", TRNA, "-m", "durbin", "--joint", status=2)
