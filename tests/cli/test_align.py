"""`align`, and `score` and `train` with a pair HMM."""

import functools
import gzip
import itertools
import math
import random
import re
import subprocess
import tomllib
from decimal import Decimal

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

USUAL = {"match": 2, "mismatch": 3, "space": 2, "gap": 5}
APART = {"match": 3, "transition": 1, "transversion": 4, "space": 2, "gap": 0}
HUGE = {name: value * 10**10 for name, value in USUAL.items()}
MODES = ["global", "semiglobal", "local", "overlap"]


def tags(row):
    return {field[:2]: field[5:] for field in row if field[2:5] in (":i:", ":Z:", ":f:")}


def on_either_strand(pairs):
    return [(reverse_complement(q) if k % 2 else q, t) for k, (q, t) in enumerate(pairs)]


class Scores(CommandTest):
    def test_each_row_is_best_and_earns_its_score(self):
        pairs = on_either_strand(random_pairs(1, 24, 40, "ACGTACGTACGTNR"))
        for mode, scores in itertools.product(MODES, [USUAL, APART, HUGE]):
            words = ["--mode", mode, "--strand", "both", *options_of(scores)]
            rows = self.rows("align", "-", *words, stdin=fasta(pairs))
            for row, (query, target) in zip(rows, pairs, strict=True):
                strands = {"+": query, "-": reverse_complement(query)}
                best = {side: best_score(q, target, scores, mode) for side, q in strands.items()}
                self.assertEqual(row[4], max(best, key=best.get))
                part = query[int(row[2]) : int(row[3])]
                part = reverse_complement(part) if row[4] == "-" else part
                top, bottom = gapped(tags(row)["cg"], part, target[int(row[7]) : int(row[8])])
                counts = counts_of(top, bottom)
                self.assertEqual(int(tags(row)["AS"]), best[row[4]])
                self.assertEqual(score_of(counts, scores), best[row[4]])
                self.assertEqual([int(row[9]), int(row[10])], [counts["match"], len(top)])

    def test_decimal_scores_are_exact(self):
        pairs = random_pairs(9, 12, 40)
        typed = {"match": "1.1", "mismatch": "0.7", "space": "0.001", "gap": "9.5"}
        exact = {name: Decimal(value) for name, value in typed.items()}
        for mode in MODES:
            words = ["align", "-", "--mode", mode, *options_of(typed), "--format"]
            expected = [best_score(*pair, exact, mode) for pair in pairs]
            for form, pattern in [
                ("paf", r"AS:f:(\S+)"),
                ("sam", r"as:Z:(\S+)"),
                ("text", r"# score (\S+):"),
                ("fasta", r"score=(\S+)"),
                ("scores", r"\t\+\t(\S+)"),
            ]:
                found = re.findall(pattern, self.output(*words, form, stdin=fasta(pairs)))
                self.assertEqual(list(map(Decimal, found)), expected)

    def test_a_far_better_reverse_strand_gets_a_note(self):
        human, mouse = pairs_in(RRNA.read_text())[0]
        unrelated = [(a[0], b[0]) for a, b in itertools.pairwise(random_pairs(10, 26, 80))]
        for mode in MODES:
            words = ["align", "-", "--mode", mode]
            turned = fasta([*unrelated, (reverse_complement(human), mouse)])
            self.assertIn("'q25' scores", self.call(*words, stdin=turned)[1])
            self.assertEqual(self.call(*words, "--strand=forward", stdin=turned)[1], "")
            self.assertEqual(self.call(*words, stdin=fasta([*unrelated, (human, mouse)]))[1], "")

    def test_one_reversed_pair_among_many_gets_the_note(self):
        human, mouse = pairs_in(RRNA.read_text())[0]
        draw = random.Random(3)
        pairs = [["".join(draw.choices("ACGT", k=90)) for _ in "qt"] for _ in range(700)]
        words = ["align", "-", "--mode=local", "--format=scores"]
        self.assertEqual(self.call(*words, stdin=fasta(pairs))[1], "")
        for pair in [(human, mouse), (human[400:550], mouse), (human, mouse[400:550])]:
            pairs[650] = [reverse_complement(pair[0]), pair[1]]
            self.assertIn("'q650' scores", self.call(*words, stdin=fasta(pairs))[1])

    def test_count_equals_brute_force(self):
        pairs = random_pairs(2, 20, 4, "AAC")
        rows = self.rows("align", "-", "--count", *options_of(APART), stdin=fasta(pairs))
        for row, pair in zip(rows, pairs, strict=True):
            scores = [score_of(counts_of(*each), APART) for each in all_alignments(*pair)]
            self.assertEqual(int(tags(row)["nb"]), scores.count(max(scores)))

    def test_empty_sequences(self):
        rows = self.rows("align", "-", stdin=fasta([("", "ACG"), ("AC", ""), ("", "")]))
        found = [(tags(row)["AS"], tags(row)["cg"]) for row in rows]
        self.assertEqual(found, [("-11", "3D"), ("-9", "2I"), ("0", "")])

    def test_threads_change_nothing(self):
        self.write("p.fa", fasta(random_pairs(3, 150, 300) + random_pairs(4, 2, 9000)))
        for mode in MODES:
            one, three = (self.output("align", "p.fa", "--mode", mode, "-t", t) for t in (1, 3))
            self.assertEqual(one, three)

    def test_a_cost_with_a_minus_sign_gets_a_warning(self):
        self.assertIn("--mismatch -3 is a reward", self.call("align", TRNA, "--mismatch=-3")[1])
        self.assertEqual(self.call("align", TRNA, "--mismatch=3")[1], "")


class Matrices(CommandTest):
    ROWS = ["3 -4 -1 -4", "-4 3 -4 -1", "-1 -4 3 -4", "-4 -1 -4 3"]
    LABELLED = "".join(f"{base} {row}\n" for base, row in zip("ACGT", ROWS))

    def test_layouts_agree_with_options(self):
        expected = self.output("align", RRNA, *options_of(APART))
        for text in [
            "# NCBI\n A C G T\n" + self.LABELLED,
            "a c g u\n" + "\n".join(self.ROWS),
            "\ufeff" + (" A C G T\n" + self.LABELLED).replace(" ", ",").replace("\n", "\r\n"),
            "base A C G T\n" + self.LABELLED.replace("-", "\u2212"),
            "A C G T N\n" + self.LABELLED.replace("\n", " 9\n") + "N 9 9 9 9 9\n",
        ]:
            self.write("m.txt", text)
            self.assertEqual(self.output("align", RRNA, "--matrix", "m.txt", "--gap", 0), expected)
        self.write("m.txt", self.output("align", "--print-scores", *options_of(APART)))
        self.assertEqual(self.output("align", RRNA, "--matrix", "m.txt"), expected)

    def test_an_asymmetric_matrix_says_whose_its_rows_are(self):
        def found(settings, *words):
            self.write("m.txt", settings + "A C G T\n1 7 0 0\n-2 1 0 0\n0 0 1 0\n0 0 0 1\n")
            rows = self.rows("align", "-", "--matrix", "m.txt", *words, stdin=fasta(["AC", "CA"]))
            return [tags(row)["AS"] for row in rows]

        self.assertEqual(found("rows = query\n"), ["7", "-2"])
        self.assertEqual(found("fill_score = -9\nseed = 12of19,transition\n"), ["-2", "7"])
        self.assertEqual(found("rows = query\n", "--matrix-rows", "target"), ["-2", "7"])
        self.assertEqual(found("", "--matrix-rows", "query"), ["7", "-2"])
        self.assertIn("--matrix-rows", self.failure("align", TRNA, "--matrix", "m.txt", status=2))
        # As release 0.1.0 wrote it.
        printed = self.output("align", "--matrix=m.txt", "--matrix-rows=query", "--print-scores")
        self.write("old.txt", printed.replace("rows = query\n", ""))
        self.assertEqual(self.output("align", "--matrix", "old.txt", "--print-scores"), printed)

    def test_large_scores_need_gap_costs_of_their_own(self):
        rows = ["91 -114 -31 -123", "-114 100 -125 -31", "-31 -125 100 -114", "-123 -31 -114 91"]
        self.write("m.txt", "\n".join(["A C G T", *rows]))
        words = ["align", RRNA, "--matrix", "m.txt", "--mode", "local"]
        self.assertIn("--gap and --space", self.failure(*words, status=2))
        self.assertIn("--space", self.failure(*words, "--gap", 400, status=2))
        self.assertEqual(tags(self.rows(*words, "--gap=400", "--space=30")[0])["AS"], "46439")

    def test_letters_without_a_row(self):
        def found(text):
            self.write("m.txt", text)
            rows = self.rows("align", "-", "--matrix", "m.txt", stdin=fasta(["AN", "RA", "YY"]))
            return [tags(row)["AS"] for row in rows]

        plain = "A C G T\n" + self.LABELLED
        with_r = "A C G T R\n" + self.LABELLED.replace("\n", " 2\n") + "R 2 2 2 2 2\n"
        self.assertEqual(found(plain), ["-4", "-4", "-4"])
        self.assertEqual(found("fill_score = -0.5\n" + plain), ["-0.5", "-0.5", "-0.5"])
        self.assertEqual(found(with_r), ["-4", "2", "-4"])
        self.assertEqual(found(with_r.replace("R", "N")), ["2", "2", "2"])

    def test_printed_scores_mean_the_same(self):
        self.write("p.fa", fasta(random_pairs(8, 10, 60, "ACGTACGTNRYB")))
        for words in [["--preset=water"], ["--preset=lastz"], ["--transversion=0.25"]]:
            self.write("m.txt", self.output("align", "--print-scores", *words))
            self.assertEqual(
                self.output("align", "p.fa", "--mode=local", "--matrix=m.txt"),
                self.output("align", "p.fa", "--mode=local", *words),
            )

    def test_faults_name_their_line(self):
        for text, message in [
            ("A C G T\n1 2 3\n", "m.txt:2: expected 4 scores, not 3"),
            ("A C G T\n1 2 3 x\n", "m.txt:2: expected a number"),
            ("A C G T\n1 2 3 4\n", "expected a row for C"),
            ("A R N D C Q E G T\n", "m.txt:1: this is a matrix for protein"),
        ]:
            self.write("m.txt", text)
            self.assertIn(message, self.failure("align", TRNA, "--matrix", "m.txt"))


class Formats(CommandTest):
    def test_samtools_reads_sam_and_agrees_with_its_edit_distances(self):
        pairs = on_either_strand(random_pairs(5, 30, 60))
        self.write("t.fa", "".join(f">t{k}\n{target}\n" for k, (_, target) in enumerate(pairs)))
        self.write("p.fa", fasta([*pairs, ("", "")]))
        for mode, scores in zip(MODES, [HUGE, USUAL, APART]):
            words = ["--mode", mode, "--strand", "both", *options_of(scores)]
            self.call("align", "p.fa", *words, "--format", "sam", "-o", "a.sam")
            done = subprocess.run(
                ["samtools", "calmd", "a.sam", "t.fa"],
                cwd=self.folder,
                capture_output=True,
                text=True,
                check=True,
            )
            self.assertEqual(done.stderr, "")
            self.assertEqual(done.stdout.count("\tMD:Z:"), len(pairs))

    def sam(self, *words):
        """The fields of each line, once samtools has read them."""
        self.call("align", *words, "--format", "sam", "-o", "a.sam")
        done = subprocess.run(
            ["samtools", "view", "a.sam"], cwd=self.folder, capture_output=True, check=True
        )
        self.assertEqual(done.stderr, b"")
        return [line.split("\t") for line in done.stdout.decode().splitlines()]

    def test_sam_has_valid_names_and_one_primary_line(self):
        self.write("q.fa", ">a@b\u00e9\nACGT\n")
        self.write("t.fa", ">*t(1),x\nACGT\n>u\nACCT\n>u\nACCT\n")
        self.assertEqual(
            [row[:3] for row in self.sam("q.fa", "t.fa")],
            [["a%40b%C3%A9", "0", "%2At%281%29%2Cx"], *[["a%40b%C3%A9", "256", "u"]] * 2],
        )
        self.write("t.fa", ">u\nACGT\n>u\nACCT\n")
        self.assertIn("named 'u'", self.failure("align", "q.fa", "t.fa", "--format", "sam"))

    def test_sam_has_no_clip_too_long_for_samtools(self):
        blocks = [b">big\n", *[b"N" * 2**20] * 256, b"ACGTAC\n"]
        self.write("q.fa.gz", b"".join(map(functools.cache(gzip.compress), blocks)))
        self.write("t.fa", ">t\nACGTAC\n")
        row = self.sam("q.fa.gz", "t.fa", "-r", f"big:{2**28 + 1}-")[0]
        self.assertEqual([row[0], row[5]], [f"big:{2**28 + 1}-{2**28 + 6}", "6="])

    def test_fasta_and_text_show_the_same_alignment(self):
        cigars = [tags(row)["cg"] for row in self.rows("align", RRNA)]
        expected = [gapped(c, *pair) for c, pair in zip(cigars, pairs_in(RRNA.read_text()))]
        self.assertEqual(pairs_in(self.output("align", RRNA, "--format", "fasta")), expected)
        lines = self.output("align", RRNA, "--format", "text").splitlines()
        for side, name in enumerate(["query", "target"]):
            shown = "".join(line.split()[2] for line in lines if line.startswith(name))
            self.assertEqual(shown, "".join(rows[side] for rows in expected))

    def test_regions_keep_their_records_coordinates(self):
        core = "GATTACAGGCTCA"
        self.write("q.fa", f">q\nTTTTT{reverse_complement(core)}TT\n")
        self.write("t.fa", f">t\nCCC{core}CCCC\n")
        words = ["q.fa", "t.fa", "-r", "q:5-19", "-r", "t:2-18", "--mode=local", "--strand=both"]
        self.assertEqual(self.rows("align", *words)[0][:9], "q 20 5 18 - t 20 3 16".split())
        sam = self.rows("align", *words, "--format", "sam")[-1]
        self.assertEqual(sam[:6], "q 16 t 4 255 1H1S13=1S4H".split())


class Refusals(CommandTest):
    def test_bad_input(self):
        self.assertIn("'c' has no partner", self.failure("align", "-", stdin=">a\nA\n>b\nC\n>c\nG"))
        self.assertIn("paired in order", self.failure("align", TRNA, RRNA))
        self.assertIn("no record is named 'rat'", self.failure("align", TRNA, "-r", "rat"))
        self.assertIn("overflow 64 bits", self.failure("align", RRNA, "--match", 10**15))
        self.write("long.fa", fasta([("ACGT" * 10**6, "ACGT" * 10**6)]))
        self.assertIn("--region", self.failure("align", "long.fa"))

    def test_bad_usage(self):
        for words in [
            ["--mode", "local", "--gap=-1"],
            ["--match", "1/3"],
            ["--format", "columns"],
            ["--method", "accuracy"],
            ["--model", "pair", "--gap", 3],
            ["--model", "pair", "--mode", "local"],
        ]:
            self.failure("align", TRNA, *words, status=2)


STATES = ["match", "insertion", "deletion"]
MODEL = """format = 1
kind = "pair"
[match]
next = { match = 0.88, insertion = 0.04, deletion = 0.06 }
end = 0.02
emit.A = [0.25, 0.01, 0.04, 0.01]
emit.C = [0.01, 0.15, 0.01, 0.03]
emit.G = [0.02, 0.01, 0.15, 0.01]
emit.T = [0.01, 0.03, 0.01, 0.25]
[insertion]
next = { match = 0.5, insertion = 0.48 }
end = 0.02
emit = [0.4, 0.1, 0.1, 0.4]
[deletion]
next = { match = 0.6, deletion = 0.38 }
end = 0.02
emit = [0.25, 0.25, 0.25, 0.25]
"""


def probability(model, top, bottom):
    product, state = 1, "match"
    for a, b in zip(top, bottom):
        before, state = state, "deletion" if a == "-" else "insertion" if b == "-" else "match"
        emit = model[state]["emit"][a] if state == "match" else model[state]["emit"]
        product *= model[before]["next"].get(state, 0) * emit["ACGT".index(a if b == "-" else b)]
    return product * model[state]["end"]


def simulated_pair(model, draw):
    query, target, state = "", "", "match"
    while draw.random() >= model[state]["end"]:
        moves = model[state]["next"]
        state = draw.choices(list(moves), moves.values())[0]
        emit = model[state]["emit"]
        if state == "match":
            a, b = draw.choices([*itertools.product("ACGT", repeat=2)], sum(emit.values(), []))[0]
        else:
            a = b = draw.choices("ACGT", emit)[0]
        query += a * (state != "deletion")
        target += b * (state != "insertion")
    return query, target


class PairModels(CommandTest):
    def setUp(self):
        super().setUp()
        self.model = tomllib.loads(MODEL)
        self.write("m.toml", MODEL)

    def test_likelihood_viterbi_and_posteriors_equal_brute_force(self):
        pairs = random_pairs(6, 12, 5)
        self.write("p.fa", fasta(pairs))
        scored = table(self.output("score", "p.fa", "--model", "m.toml", "--viterbi"))
        aligned = pairs_in(self.output("align", "p.fa", "--model", "m.toml", "--format", "fasta"))
        columns = table(self.output("align", "p.fa", "--model", "m.toml", "--format", "columns"))
        for k, pair in enumerate(pairs):
            chances = {rows: probability(self.model, *rows) for rows in all_alignments(*pair)}
            total, most = sum(chances.values()), max(chances.values())
            self.assertAlmostEqual(float(scored[k]["log_likelihood"]), math.log(total), 10)
            self.assertAlmostEqual(float(scored[k]["viterbi_log_probability"]), math.log(most), 10)
            self.assertAlmostEqual(chances[aligned[k]] / most, 1, 10)
            first = next(row for row in columns if row["pair"] == str(k + 1))
            if "-" not in (first["query"], first["target"]):
                paired = sum(p for (a, b), p in chances.items() if "-" not in (a[0], b[0]))
                self.assertAlmostEqual(float(first["posterior"]), paired / total, 5)

    def test_training_finds_the_model_that_made_the_pairs(self):
        draw = random.Random(7)
        self.write("p.fa", fasta(simulated_pair(self.model, draw) for _ in range(300)))
        start = MODEL.replace("0.88, insertion = 0.04", "0.72, insertion = 0.2")
        self.write("start.toml", start.replace("0.4, 0.1, 0.1, 0.4", "0.25, 0.25, 0.25, 0.25"))
        words = ["train", "p.fa", "--model", "start.toml", "--iterations", 15]
        text = self.output(*words, "-t", 1)
        self.assertEqual(text, self.output(*words, "-t", 3))
        trained = tomllib.loads(text)
        for state in STATES:
            self.assertEqual(trained[state]["next"].keys(), self.model[state]["next"].keys())
            for to, p in self.model[state]["next"].items():
                within = 0.015 if state == "match" else 0.06
                self.assertAlmostEqual(trained[state]["next"][to], p, delta=within)
        self.assertAlmostEqual(trained["insertion"]["emit"][0], 0.4, delta=0.06)

    def test_frozen_parts_stay(self):
        text = self.output("train", TRNA, "--model", "m.toml", "--freeze", "emit")
        trained = tomllib.loads(text)["match"]
        self.assertEqual(trained["emit"], self.model["match"]["emit"])
        self.assertNotEqual(trained["next"], self.model["match"]["next"])

    def test_a_models_scores_find_its_most_probable_alignment(self):
        self.write("m.txt", self.output("align", "--model", "pair", "--print-scores"))
        by_scores = self.rows("align", TRNA, "--matrix", "m.txt")[0]
        self.assertEqual(
            tags(by_scores)["AS"], tags(self.rows("align", TRNA, "--model", "pair")[0])["AS"]
        )

    def test_an_impossible_pair_is_named(self):
        self.write("m.toml", MODEL.replace("0.88, insertion = 0.04", "0.92"))
        self.write("p.fa", fasta([("AC", "AC"), ("ACG", "A")]))
        scored = table(self.output("score", "p.fa", "--model", "m.toml"))
        self.assertEqual(scored[1]["log_likelihood"], "-inf")
        for command in ["align", "train"]:
            self.assertIn("pair 2 ('q1'", self.failure(command, "p.fa", "--model", "m.toml"))
