"""What `decode`, `posterior` and `simulate` write, for strands, rings and other alphabets."""

import gzip
import math
import tomllib

from harness import CommandTest
from shards import BASES

TRACTS = """format = 2
kind = "hmm"
order = 0

[[state]]
name = "plain"
start = 0.98
next = { plain = 0.998, tract = 0.001, "tract-" = 0.001 }
emit = [0.25, 0.25, 0.25, 0.25]

[[state]]
name = "tract"
mirror = true
start = 0.02
next = { tract = 0.95, plain = 0.05 }
emit = [0.85, 0.05, 0.05, 0.05]
"""

WEATHER = """format = 2
kind = "hmm"
alphabet = ["drizzle", "sunshine"]

[[state]]
name = "wet"
start = 1
next = { wet = 0.95, dry = 0.05 }
emit = [0.9, 0.1]

[[state]]
name = "dry"
next = { wet = 0.05, dry = 0.95 }
emit = [0.1, 0.9]
"""


class Segments(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("m.toml", TRACTS)
        self.write("t.fa", ">t\n" + "CG" * 20 + "A" * 20 + "CG" * 20 + "T" * 30 + "CG" * 20)

    def test_strands_chosen_labels_and_log_odds(self):
        words = ("decode", "t.fa", "-m", "m.toml", "--label", "tract")
        first, second = self.rows(*words, "--background", "plain", "--confidence")
        self.assertEqual(first[:4] + first[5:6], ["t", "40", "60", "tract", "+"])
        self.assertEqual(second[:4] + second[5:6], ["t", "100", "130", "tract", "-"])
        for row, length in ((first, 20), (second, 30)):
            self.assertEqual(int(row[4]), round(1000 * float(row[6])))
            self.assertAlmostEqual(float(row[7]), length * math.log2(0.85 / 0.25), delta=1e-3)
        header, _, last = self.rows(*words, "--background", "plain", "--format", "gff3")
        self.assertEqual(header, ["##gff-version 3"])
        attributes = f"Name=tract;log_odds_bits={second[7]}"
        self.assertEqual(last[3:], ["101", "130", ".", "-", ".", attributes])
        self.assertIn("it has plain, tract", self.failure(*words[:-1], "track", status=2))

    def test_a_segment_crosses_the_origin_of_a_ring(self):
        self.write("r.fa", ">r\n" + "A" * 12 + "CG" * 50 + "A" * 15)
        words = ("decode", "r.fa", "-m", "m.toml", "--label", "tract", "--circular")
        self.assertEqual([row[1:3] for row in self.rows(*words)], [["0", "12"], ["112", "127"]])
        _, ring, tract = self.rows(*words, "--format", "gff3")
        self.assertEqual((ring[4], ring[8], tract[4]), ("127", "ID=r;Is_circular=true", "139"))

    def test_all_labels_come_in_one_table(self):
        self.call("train", "t.fa", "--dice", 3, "--window", 10, "-o", "dice.toml")
        for model in ("m.toml", "dice.toml", "human"):
            words = ("posterior", "t.fa", "-m", model, "--bin", 16)
            header, *rows = self.rows(*words)
            self.assertEqual(header[:3], ["#record", "start", "end"])
            for column, label in enumerate(header[3:], 3):
                for row, alone in zip(rows, self.rows(*words, "--label", label), strict=True):
                    self.assertEqual(row[:3], alone[:3])
                    self.assertAlmostEqual(float(row[column]), float(alone[3]), delta=1.1e-6)

    def test_every_method_trains_a_mirrored_model_to_convergence(self):
        draw = ("simulate", "-m", "m.toml", "--length", 3000, "--records", 10)
        self.call(*draw, "--path", "true.bed", "-o", "s.fa")
        self.assertEqual({row.split()[5] for row in self.read("true.bed").splitlines()}, {*"+-."})
        start = TRACTS.replace("0.85, 0.05, 0.05, 0.05", "0.7, 0.1, 0.1, 0.1")
        for text in (start, start + "order = 1\nsmooth = 10\n"):
            for method in ("accelerated", "baum-welch", "viterbi", "conditional"):
                labels = ["--labels", "true.bed", "--tolerance", 1e-5] * (method == "conditional")
                words = ("train", "s.fa", "-m", self.write("start.toml", text), "--method", method)
                with self.subTest(method=method, smooth=text != start):
                    model, notes = self.call(*words, *labels, "--iterations", 200)
                    self.assertIn("converged after", notes)
                    emit = tomllib.loads(model)["state"][1]["emit"]
                    self.assertAlmostEqual(
                        emit[0] if text == start else emit["A"][0], 0.85, delta=0.06
                    )

    def test_an_alphabet_of_words_is_simulated_trained_and_decoded(self):
        self.write("m.toml", WEATHER)
        self.call(
            "simulate", "-m", "m.toml", "--length", 20_000, "--path", "true.bed", "-o", "s.fa"
        )
        self.assertEqual(self.rows("score", "s.fa", "-m", "m.toml")[1][1], "20000")
        wet, dry = tomllib.loads(self.output("train", "s.fa", "-m", "m.toml"))["state"]
        self.assertAlmostEqual(wet["emit"][0], 0.9, delta=0.02)
        self.assertAlmostEqual(dry["next"]["wet"], 0.05, delta=0.01)
        rows = self.rows(
            "decode", "-", "-m", "m.toml", stdin=">a\n" + "drizzle " * 9 + "sunshine " * 9
        )
        self.assertEqual(rows, [["a", "0", "9", "wet"], ["a", "9", "18", "dry"]])

    def test_ranked_paths_are_sorted_for_an_index(self):
        self.write("a.fa", f">a\n{BASES[60_000:70_000]}\n>b\n{BASES[10_000:20_000]}\n")
        self.call("decode", "a.fa", "-m", "durbin", "--best", 3, "-o", "b.bed.gz")
        text = gzip.decompress((self.folder / "b.bed.gz").read_bytes()).decode()
        rows = [line.split("\t") for line in text.splitlines()]
        self.assertEqual(rows, sorted(rows, key=lambda row: (row[0], int(row[1]), row[4])))
        best = [row[:4] for row in rows if row[4] == "1"]
        self.assertEqual(best, self.rows("decode", "a.fa", "-m", "durbin"))
        self.assertGreater(len(best), 4)
