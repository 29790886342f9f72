import json
import math
import signal
import subprocess
import time

import tomllib
from harness import PROGRAM, ROOT, CommandTest

SAMPLE = ROOT / "test_data" / "chr20-sample.fa.gz"

# Borodovsky and Ekisheva (2006), problems 3.16 and 3.17.
HIGH_LOW = """format = 1
kind = "hmm"
order = 0

[[state]]
name = "H"
start = 0.5
next = { H = 0.5, L = 0.5 }
emit = [0.2, 0.3, 0.3, 0.2]

[[state]]
name = "L"
start = 0.5
next = { H = 0.4, L = 0.6 }
emit = [0.3, 0.2, 0.2, 0.3]
"""


def covered(rows):
    return {base for row in rows for base in range(int(row[1]), int(row[2]))}


class Decoding(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("m.toml", HIGH_LOW)

    def test_published_values(self):
        genome = self.write("a.fa", ">a\nGGCACTGAA\n>b\nGGCA\n>empty\n")
        header, a, b, empty = self.rows("score", genome, "--model", "m.toml", "--viterbi")
        self.assertEqual(header, ["name", "length", "log_likelihood", "viterbi_log_probability"])
        self.assertAlmostEqual(math.exp(float(a[3])), 4.25e-8, delta=5e-11)
        self.assertAlmostEqual(math.exp(float(b[2])), 0.0038432, delta=1e-7)
        self.assertEqual(empty, ["empty", "0", "0", "0"])
        self.assertEqual(
            self.output("decode", genome, "-m", "m.toml", "-r", "a"), "a\t0\t3\tH\na\t3\t9\tL\n"
        )

    def test_a_gap_starts_the_chain_afresh(self):
        gapped = ">a\nGGCA" + "N" * 10 + "GGCA\n"
        _, row = self.rows("score", "-", "-m", "m.toml", stdin=gapped)
        self.assertEqual(row[1], "18")
        self.assertAlmostEqual(float(row[2]), 2 * math.log(0.0038432), places=4)
        outside = {*range(4), *range(14, 18)}
        for words in (
            ["decode"],
            ["decode", "--method", "posterior"],
            ["decode", "--method", "sample"],
            ["decode", "--min-length", 2],
            ["posterior", "--label", "H", "--bin", 100],
        ):
            self.assertEqual(covered(self.rows(*words, "-", "-m", "m.toml", stdin=gapped)), outside)

    def test_bins_lie_at_multiples_and_hold_means(self):
        words = (
            "posterior",
            SAMPLE,
            "-m",
            "durbin",
            "--label",
            "island",
            "-r",
            "chr20_sample:62,951-63,400",
        )
        bases = {int(row[1]): float(row[3]) for row in self.rows(*words)}
        bins = self.rows(*words, "--bin", 200)
        self.assertEqual(
            [row[1:3] for row in bins], [["62950", "63000"], ["63000", "63200"], ["63200", "63400"]]
        )
        for row in bins:
            own = [bases[base] for base in covered([row])]
            self.assertAlmostEqual(float(row[3]), sum(own) / len(own), delta=1e-6)

    def test_log_odds_are_in_bits(self):
        own, rival = (
            float(self.rows("score", SAMPLE, "-m", name)[1][2]) for name in ("durbin", "m.toml")
        )
        row = self.rows("score", SAMPLE, "-m", "durbin", "--against", "m.toml")[1]
        self.assertAlmostEqual(float(row[3]), (own - rival) / math.log(2), places=6)

    def test_decoding_recovers_a_simulated_path(self):
        self.call("simulate", "-m", "durbin", "--length", "2e6", "--path", "true.bed", "-o", "s.fa")
        truth = covered(
            row
            for line in self.read("true.bed").splitlines()
            if (row := line.split())[3] == "island"
        )
        called = covered(self.rows("islands", "s.fa", "-m", "durbin"))
        self.assertGreater(2 * len(truth & called) / (len(truth) + len(called)), 0.9)

    def test_a_thousands_comma_is_not_a_list_of_lengths(self):
        words = ("decode", SAMPLE, "-m", "durbin", "--min-length", "island=1,000")
        self.assertIn("without commas", self.failure(*words, status=2))

    def test_a_broken_model_names_its_line(self):
        for old, new, message in [
            ("H = 0.4", "H = 0.3", "bad.toml:14: next: expected the row to sum to 1, not 0.9"),
            ("H = 0.4", "X = 0.4", "bad.toml:14: next: expected the name of a state, not 'X'"),
            ("[0.3, 0.2,", "[nan, 0.2,", "bad.toml:15: emit: expected a finite number"),
            ("[0.3, 0.2,", "[-0.3, 0.2,", "bad.toml:15: emit: expected a probability"),
            ("order = 0", "order = 6", "bad.toml:3: order: expected a whole number from 0 to 5"),
            ("order = 0", "order = 1", "bad.toml:9: emit: expected a row for each context"),
            ("order = 0", "ordre = 0", "bad.toml:3: ordre: unknown key"),
            ("order = 0", 'freeze = ["X.emit"]', "bad.toml:3: freeze: 'X.emit' names nothing"),
            ("format = 1", "format = 3", "upgrade dnadice"),
            ('name = "L"', 'name = "H"', "bad.toml:12: name: two states are named 'H'"),
        ]:
            self.write("bad.toml", HIGH_LOW.replace(old, new))
            self.write("old.bed", "kept")
            self.assertIn(
                message, self.failure("decode", SAMPLE, "-m", "bad.toml", "-o", "old.bed")
            )
            self.assertEqual(self.read("old.bed"), "kept")

    def test_every_command_has_help_with_an_example(self):
        for line in self.output("--help").splitlines():
            if line.startswith("  "):
                name = line.split()[0]
                self.assertRegex(self.output(name, "--help"), rf"Example:\n.*dnadice {name}")


class Training(CommandTest):
    def test_saving_and_loading_changes_nothing(self):
        self.call("train", SAMPLE, "--states", 3, "--order", 1, "--iterations", 3, "-o", "m.toml")
        self.assertEqual(
            self.output("train", SAMPLE, "-m", "m.toml", "--iterations", 0), self.read("m.toml")
        )

    def test_threads_change_no_byte_and_states_rise_in_gc(self):
        words = ("train", SAMPLE, "--states", 3, "--iterations", 8, "--restarts", 2, "--symmetric")
        model = self.output(*words, "-t", 1)
        self.assertEqual(self.output(*words, "-t", 2), model)
        self.assertIn("stopped without converging", self.call(*words, "--scale", 0)[1])
        states = json.loads(self.output("describe", self.write("m.toml", model), "--json"))[
            "states"
        ]
        self.assertEqual([s["gc"] for s in states], sorted(s["gc"] for s in states))
        for state in tomllib.loads(model)["state"]:
            self.assertEqual(state["emit"], state["emit"][::-1])

    def test_the_true_number_of_states_is_chosen(self):
        sticky = HIGH_LOW.replace("H = 0.5, L = 0.5", "H = 0.99, L = 0.01").replace(
            "H = 0.4, L = 0.6", "H = 0.01, L = 0.99"
        )
        self.call("simulate", "-m", self.write("m.toml", sticky), "--length", 100000, "-o", "s.fa")
        for way, states in (("bic", "1-4"), ("held-out", "1-2")):
            model, notes = self.call(
                "train",
                "s.fa",
                "--states",
                states,
                "--scale",
                0,
                "--choose",
                way,
                "--iterations",
                40,
            )
            self.assertEqual(len(tomllib.loads(model)["state"]), 2)
            self.assertRegex(notes, r"\n +2 +9 .*chosen")

    def test_whole_labels_give_the_counted_frequencies(self):
        self.write("a.fa", ">a\nAAACGGGT\n")
        self.write("a.bed", "a\t4\t8\tH\n")
        self.write("m.toml", HIGH_LOW)
        for method in ("accelerated", "baum-welch", "viterbi"):
            model = self.output(
                "train",
                "a.fa",
                "-m",
                "m.toml",
                "--labels",
                "a.bed",
                "--unlabelled",
                "L",
                "--pseudocount",
                0,
                "--method",
                method,
            )
            high, low = tomllib.loads(model)["state"]
            for found, counted in zip(
                high["emit"] + low["emit"], [0, 0, 0.75, 0.25, 0.75, 0.25, 0, 0]
            ):
                self.assertAlmostEqual(found, counted)
            self.assertAlmostEqual(low["next"]["H"], 0.25)
        self.write("a.bed", "chra\t4\t8\tH\n")
        self.assertIn(
            "did you mean 'a'", self.failure("train", "a.fa", "-m", "m.toml", "--labels", "a.bed")
        )

    def test_a_single_partial_label_leaves_states_for_the_rest(self):
        self.write("a.bed", "chr20_sample\t62000\t64000\tisland\n")
        model = self.output("train", SAMPLE, "--states", 2, "--labels", "a.bed", "--iterations", 2)
        self.assertEqual({s["label"] for s in tomllib.loads(model)["state"]}, {"island", "other"})

    def test_a_tie_to_a_frozen_row_must_hold_already(self):
        self.write("m.toml", HIGH_LOW.replace("order = 0", 'tie = [["H.emit", "L.emit"]]'))
        self.assertIn(
            "a tie joins", self.failure("train", SAMPLE, "-m", "m.toml", "--freeze", "H.emit")
        )

    def test_a_killed_run_resumes_to_the_same_model(self):
        words = [
            "train",
            str(SAMPLE),
            "--states",
            "3",
            "--method",
            "baum-welch",
            "--tolerance",
            "0",
            "--checkpoint",
            "saved",
        ]
        with subprocess.Popen([PROGRAM, *words, "--iterations", "1000000"], cwd=self.folder) as run:
            while not (self.folder / "saved").exists() and run.poll() is None:
                time.sleep(0.005)
            run.send_signal(signal.SIGTERM)
        total = len(tomllib.loads(self.read("saved"))["run"][0]["objectives"]) + 3
        self.assertIn("other inputs or options", self.failure(*words, "--resume", "--seed", 2))
        model, notes = self.call(*words, "--iterations", total, "--resume")
        self.assertIn("going on from saved", notes)
        self.assertEqual(list(self.folder.iterdir()), [])
        self.assertEqual(model, self.output(*words[:-2], "--iterations", total))

    def test_adapting_moves_every_state_by_the_odds_of_the_genome(self):
        self.write("a.fa", ">a\n" + "AATTAC" * 50 + "R")
        words = ("train", "a.fa", "-m", self.write("m.toml", HIGH_LOW), "--adapt")
        high, low = tomllib.loads(self.output(*words, "--iterations", 0))["state"]
        # The model emits H for 4/9 of the letters, and so a GC share of 22/45.
        factor = (1 / 5) / (22 / 23)
        self.assertAlmostEqual(high["emit"][1] / high["emit"][0], 3 / 2 * factor)
        self.assertAlmostEqual(low["emit"][2] / low["emit"][3], 2 / 3 * factor)
