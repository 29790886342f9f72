"""`train` at a scale, with ties and soft labels, and for pair HMMs; and the files of 0.1.0."""

import json
import random
import shutil
import statistics
import subprocess
import time
import tomllib

from harness import PROGRAM, ROOT, CommandTest
from shards import BASES, ShardsTest

SAMPLE = ROOT / "test_data" / "chr20-sample.fa.gz"
ECOLI = ROOT / "test_data" / "ecoli-sample.fa.gz"
MYCOPLASMA = ROOT / "test_data" / "mycoplasma-sample.fa.gz"
TRNA = ROOT / "test_data" / "trna.fa"

TWO_STATES = """format = 1
kind = "hmm"
{}
[[state]]
name = "high"
start = 0.5
next = {{ high = 0.999, low = 0.001 }}
emit = [0.15, 0.35, 0.35, 0.15]

[[state]]
name = "low"
start = 0.5
next = {{ high = 0.0001, low = 0.9999 }}
emit = [0.3, 0.2, 0.2, 0.3]
"""


def stop_once_saved(folder, *words):
    with subprocess.Popen([PROGRAM, *words, "--iterations", "1000000"], cwd=folder) as run:
        while not (folder / "saved").exists() and run.poll() is None:
            time.sleep(0.005)
        run.terminate()


class Scale(CommandTest):
    def segments(self, genome, *words):
        self.call("train", genome, *words, "-o", "m.toml")
        rows = self.rows("decode", genome, "-m", "m.toml")
        return [(int(start), int(end), label) for _, start, end, label in rows]

    def mean_length(self, genome, *words):
        return statistics.mean(end - start for start, end, _ in self.segments(genome, *words))

    def test_the_default_gives_long_segments_that_differ_in_gc(self):
        segments = self.segments(SAMPLE, "--states", 4)
        self.assertGreater(statistics.median(end - start for start, end, _ in segments), 1000)
        shares = []
        for state in ("s1", "s2", "s3", "s4"):
            own = "".join(BASES[start:end] for start, end, label in segments if label == state)
            shares.append((own.count("C") + own.count("G")) / len(own))
        for lower, higher in zip(shares, shares[1:]):
            self.assertGreater(higher - lower, 0.03)

    def test_a_scale_is_met_within_a_factor_of_two(self):
        for scale, words in (
            (300, ["--states", 3]),
            (5000, ["--states", "2-3", "--order", 1, "--restarts", 2]),
            (100_000, ["--states", 3, "--choose", "held-out"]),
        ):
            with self.subTest(scale):
                found = self.mean_length(SAMPLE, *words, "--scale", scale)
                self.assertTrue(scale / 2 < found < 2 * scale, found)

    def test_a_small_scale_is_met_where_the_states_differ_little(self):
        for states in (2, 3):
            found = self.mean_length(MYCOPLASMA, "--states", states, "--scale", 300)
            self.assertTrue(150 < found < 600, found)

    def test_a_state_that_the_path_avoids_is_put_to_use(self):
        segments = self.segments(ECOLI, "--states", 3, "--scale", "30k")
        self.assertEqual({label for _, _, label in segments}, {"s1", "s2", "s3"})

    def test_describe_gives_only_the_figures_that_decoding_bears_out(self):
        def described():
            return json.loads(self.output("describe", "m.toml", "--json"))["states"]

        segments = self.segments(SAMPLE, "--states", 4)
        for state in described():
            own = sum(end - start for start, end, label in segments if label == state["name"])
            self.assertAlmostEqual(state["stationary_share"], own / len(BASES), delta=0.02)
            self.assertIsNone(state["mean_length"])
        self.call("train", SAMPLE, "--states", 2, "--scale", 300, "-o", "m.toml")
        self.assertEqual(self.output("describe", "m.toml").split("\n")[1].split()[2:4], ["-", "-"])
        self.write("m.toml", TWO_STATES.format('freeze = ["start", "next"]'))
        self.assertAlmostEqual(described()[0]["mean_length"], 1000)
        native = json.loads(self.output("describe", "foreign", "--json"))["states"][0]
        self.assertIsNone(native["mean_length"])

    def test_maximum_likelihood_is_left_alone_where_its_segments_are_long(self):
        model = self.write("true.toml", TWO_STATES.format(""))
        self.call("simulate", "-m", model, "--length", 100_000, "-o", "a.fa")
        plain = self.output("train", "a.fa", "--states", 2, "--scale", 0)
        self.assertEqual(self.output("train", "a.fa", "--states", 2), plain)
        self.write("b.fa", f">b\n{BASES[:100_000]}\n")
        self.assertLess(self.mean_length("b.fa", "--states", 4, "--scale", 0), 100)

    def test_a_method_or_tolerance_that_is_given_holds_at_a_scale(self):
        self.write("b.fa", f">b\n{BASES[:100_000]}\n")
        words = ("train", "b.fa", "--states", 3, "--scale", "2k")
        default = self.output(*words)
        self.assertEqual(self.output(*words, "--method", "viterbi", "--tolerance", 1e-6), default)
        summed = self.output(*words, "--method", "accelerated")
        self.assertNotEqual(summed, default)
        closer = self.output(*words, "--method", "accelerated", "--tolerance", 1e-9)
        self.assertNotEqual(closer, summed)

    def test_a_checkpoint_knows_the_method_at_its_scale(self):
        self.write("b.fa", f">b\n{BASES[:100_000]}\n")
        words = "train b.fa --states 3 --scale 2k --tolerance 0 --checkpoint saved".split()
        stop_once_saved(self.folder, *words, "--method", "accelerated")
        words += ["--iterations", 1, "--resume"]
        self.assertIn("other inputs or options", self.failure(*words))
        self.assertIn("going on from saved", self.call(*words, "--method", "accelerated")[1])

    def test_the_default_makes_no_segments_of_chance(self):
        self.write("a.fa", ">a\n" + "".join(random.Random(1).choices("ACGT", k=300_000)))
        self.assertEqual(len(self.segments("a.fa", "--states", 4)), 1)

    def test_strand_skew_is_found_where_it_is_all_there_is(self):
        draw = random.Random(1)
        halves = [draw.choices("ACGT", odds, k=100_000) for odds in ([5, 4, 5, 5], [5, 5, 4, 5])]
        self.write("a.fa", ">a\n" + "".join(halves[0] + halves[1]))
        first, second = self.segments("a.fa", "--states", 2, "--scale", "100k")
        self.assertAlmostEqual(first[1], 100_000, delta=2000)

    def test_short_records_and_options_that_exclude_a_scale(self):
        self.write("a.fa", "".join(f">{k}\n{BASES[1100 * k:][:1100]}\n" for k in range(100)))
        self.assertGreaterEqual(self.mean_length("a.fa", "--states", 4), 1000)
        notes = self.call("train", "a.fa", "--states", 2, "--scale", "1M")[1]
        self.assertIn("as near --scale as this sequence allows", notes)
        labels = self.write("a.bed", "0\t0\t50\tx\n")
        for words in (["-m", "durbin"], ["--dice", 2], ["--states", 2, "--labels", labels]):
            self.assertIn(
                "--scale", self.failure("train", "a.fa", *words, "--scale", 500, status=2)
            )


class Constraints(CommandTest):
    def test_tied_stays_train_and_a_tie_to_zero_is_named(self):
        tie = 'tie = [["high.next.high", "low.next.low"]]'
        self.write("m.toml", TWO_STATES.format(tie))
        high, low = tomllib.loads(self.output("train", SAMPLE, "-m", "m.toml"))["state"]
        self.assertEqual(high["next"]["high"], low["next"]["low"])
        self.assertAlmostEqual(high["next"]["low"], low["next"]["high"], delta=1e-12)
        text = TWO_STATES.format('tie = [["high.next.low", "low.next.high"]]')
        self.write("m.toml", text.replace("high = 0.0001, low = 0.9999", "low = 1"))
        message = self.failure("train", SAMPLE, "-m", "m.toml")
        self.assertIn(
            "the tie of high.next.low and low.next.high joins a probability of 0", message
        )

    def test_a_label_is_broken_where_the_letters_pay_its_cost(self):
        # Each G is 0.56 nats likelier in the high state, and the labels call all of them low.
        self.write("a.fa", ">a\n" + "AT" * 100 + "G" * 200 + "AT" * 100)
        self.write("a.bed", "a\t0\t600\tlow\n")
        dice = 'format = 1\nkind = "dice"\nwindow = 100\n' + "".join(
            f'[[die]]\nname = "{name}"\nemit = {row}\n'
            for name, row in (("high", [0.15, 0.35, 0.35, 0.15]), ("low", [0.3, 0.2, 0.2, 0.3]))
        )
        step = ("--labels", "a.bed", "--method", "viterbi", "--iterations", 1, "--pseudocount", 0)
        for text, key in ((TWO_STATES.format(""), "state"), (dice, "die")):
            self.write("m.toml", text)
            for cost, share in (
                (["--label-cost", 0.4], 0),
                (["--label-cost", 0.6], 1 / 3),
                ([], 1 / 3),
            ):
                with self.subTest(key=key, cost=cost):
                    model = tomllib.loads(
                        self.output("train", "a.fa", "-m", "m.toml", *step, *cost)
                    )
                    self.assertAlmostEqual(model[key][1]["emit"][2], share)

    def test_a_checkpoint_knows_its_labels_by_their_contents(self):
        self.write("a.fa", f">a\n{BASES[:20_000]}\n")
        self.write("a.bed", "a\t100\t900\tisland\n")
        words = ["train", "a.fa", "-m", "durbin", "--tolerance", "0", "--checkpoint", "saved"]
        stop_once_saved(self.folder, *words, "--labels", "a.bed")
        words += ["--iterations", 1, "--resume", "--labels"]
        self.write("renamed.bed", self.read("a.bed"))
        self.write("a.bed", "a\t100\t901\tisland\n")
        self.assertIn("other inputs or options", self.failure(*words, "a.bed"))
        self.assertIn("going on from saved", self.call(*words, "renamed.bed")[1])


class Pairs(ShardsTest):
    def setUp(self):
        super().setUp()
        draw = ("simulate", "-m", "pair", "--length", 80, "--records", 10)
        self.call(*draw, "--path", "p.bed", "-o", "p.fa")
        self.write("q.fa", self.output(*draw, "--seed", 2).replace("simulated", "more"))

    def test_a_draw_is_two_records_with_their_path(self):
        records = [entry.split() for entry in self.read("p.fa").split(">")[1:]]
        self.assertEqual([r[0] for r in records[:2]], ["simulated_1_query", "simulated_1_target"])
        rows = [line.split() for line in self.read("p.bed").splitlines()]
        for name, *lines in records:
            self.assertEqual([int(r[2]) for r in rows if r[0] == name][-1], len("".join(lines)))
        columns = (r for r in rows if r[0].endswith("query") or r[3] == "deletion")
        self.assertEqual(sum(int(row[2]) - int(row[1]) for row in columns), 800)
        self.assertEqual(json.loads(self.output("describe", "pair", "--json"))["kind"], "pair")

    def test_ties_restarts_and_shards(self):
        text = self.output("train", "p.fa", "-m", "pair", "--iterations", 0)
        tie = 'kind = "pair"\ntie = [["insertion.emit", "deletion.emit"]]'
        self.write("m.toml", text.replace('kind = "pair"', tie))
        words = ("train", "-m", "m.toml", "--anchor", 10, "--iterations", 1)
        trained = tomllib.loads(self.output(*words, "p.fa", "--restarts", 2))
        self.assertEqual(trained["insertion"]["emit"], trained["deletion"]["emit"])
        self.assertNotEqual(trained["insertion"]["emit"], [0.25] * 4)

        both = self.write("both.fa", self.read("p.fa") + self.read("q.fa"))
        for name in ("p", "q", "both"):
            self.output(*words, f"{name}.fa", "--to-counts", "-o", name)
        step = self.output(*words, "--from-counts", "p", "q")
        self.assert_same_model(step, self.output(*words, both))
        self.assertIn("overlap", self.failure(*words, "--from-counts", "both", "q"))


class Stored(ShardsTest):
    """Version 0.1.0 wrote the files in stored/, from x.fa and x.bed there. Never change them."""

    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests" / "cli" / "stored", self.folder, dirs_exist_ok=True)

    def test_models_score_as_they_did(self):
        for model, data, expected in (
            ("hmm.toml", "x.fa", -817.9130557592413),
            ("dice.toml", "x.fa", -809.5254053162939),
            ("pair.toml", TRNA, -158.22552847413067),
        ):
            row = self.rows("score", data, "-m", model)[1]
            self.assertAlmostEqual(float(row[2]), expected, delta=1e-8)

    def test_counts_give_the_step_that_they_gave(self):
        for model, name, method in (
            ("hmm.toml", "hmm", "accelerated"),
            ("dice.toml", "dice", "accelerated"),
            ("hmm.toml", "conditional", "conditional"),
        ):
            words = ("train", "-m", model, "--method", method, "--from-counts", f"{name}.counts")
            self.assert_same_model(self.output(*words), self.read(f"{name}.next.toml"))

    def test_a_training_goes_on_with_new_counts(self):
        step = ("train", "-m", "hmm.toml", "--from-counts", "hmm.counts", "hmm.next.counts")
        self.output(
            "train",
            "x.fa",
            "-m",
            self.write("third", self.output(*step)),
            "--to-counts",
            "-o",
            "new",
        )
        self.output(*step, "new", "--status", "status")
        self.assertEqual(len(self.read("status").splitlines()), 4)
