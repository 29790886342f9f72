"""`train --to-counts` and `--from-counts`, and `parametric --shard`."""

import gzip
import lzma
import struct
import tomllib

from shards import BASES, GENOMES, NAMES, ShardsTest

ONE_STATE = """format = 1
kind = "hmm"
order = 0
[[state]]
name = "s"
start = 1.0
next = { s = 1.0 }
emit = [0.25, 0.25, 0.25, 0.25]
"""
# As version 0.1.0 wrote it, for ">x\nAACGTTTT\n". Every later release must read it.
FORMAT_1 = """kind = "counts"
format = 1
model = "f717092b22e3743d"
states = 1
order = 0
method = "baum-welch"
symmetric = false

[[shard]]
name = "x.fa"
letters = 8
sequence = "42d2c81920c9e671"
labels = "0000000000000000"

[counts]
log_likelihood = -11.090354888959125
start = [1.0]
next = [
  [7.0, 0.0],
]
emit = [
  [2.0, 1.0, 1.0, 4.0],
]

[end]
checksum = "a0849425b62c54b7"
"""


def crc64(data):
    """CRC-64/XZ, which an xz stream stores just before its index."""
    stream = lzma.compress(data, check=lzma.CHECK_CRC64)
    index_size = 4 * (int.from_bytes(stream[-8:-4], "little") + 1)
    return stream[: -12 - index_size][-8:][::-1].hex()


class TrainingTest(ShardsTest):
    def train_in_shards(self, start, options, labels=None):
        """The model, and the rows of --status."""
        model, sums = start, []
        while True:
            count = ("train", "--model", model, *options, "--to-counts")
            for name in NAMES:
                self.output(*count, f"{name}.fa", *(labels or {}).get(name, ()), "-o", name)
            sums.append(f"sum-{len(sums)}")
            self.output(*count, "--from-counts", *NAMES, "-o", sums[-1])
            step = ("train", "--model", start, *options, "--from-counts", "--status", "status")
            model = self.write("next.toml", self.output(*step, *reversed(sums)))
            status = [line.split("\t") for line in self.read("status").splitlines()]
            if status[-1][2] != "unfinished":
                return self.read(model), status

    def test_every_method_gives_the_model_of_one_process(self):
        self.output("train", "a.fa", "--states", "2", "--iterations", "0", "-o", "plain.toml")
        self.output("train", "a.fa", "--dice", "2", "--window", "500", "-o", "dice.toml")
        for start, *options in [
            ("durbin", "--method", "baum-welch", "--pseudocount", "0"),
            ("durbin", "--anchor", "50", "--freeze", "start"),
            ("durbin", "--method", "viterbi"),
            ("plain.toml", "--symmetric"),
            ("dice.toml",),
        ]:
            with self.subTest(start=start, options=options):
                options += ["--iterations", "4", "--tolerance", "0"]
                model, status = self.train_in_shards(start, options)
                whole = self.output("train", *GENOMES, "--model", start, *options)
                self.assert_same_model(model, whole)
                self.assertEqual((status[-1][0], status[-1][2]), ("4", "stopped"))

    def test_conditional_training_with_labels_for_some_shards(self):
        self.write("l.bed", "a\t100\t900\tisland\na\t900\t5000\tbackground\nc\t0\t300\tisland\n")
        labels = ("--labels", "l.bed")
        options = ("--method", "conditional", "--iterations", "4")
        model, _ = self.train_in_shards("durbin", options, {"a": labels, "c": labels})
        whole = self.output("train", *GENOMES, "--model", "durbin", *options, *labels)
        self.assert_same_model(model, whole)

    def test_it_converges_at_the_same_pass(self):
        options = ("--tolerance", "1e-4")
        model, status = self.train_in_shards("durbin", options)
        whole, note = self.call("train", *GENOMES, "--model", "durbin", *options)
        self.assert_same_model(model, whole)
        passes, objective, state = status[-1]
        self.assertIn(f"{state} after {passes} passes", note)
        self.assertIn(f"{float(objective):.4f}", note)


class CountFileTest(ShardsTest):
    STEP = ("train", "--model", "durbin", "--from-counts")

    def setUp(self):
        super().setUp()
        for name in NAMES:
            self.count(f"{name}.fa", "-o", name)

    def count(self, *words, model="durbin"):
        return self.output("train", "--model", model, "--to-counts", *words)

    def test_one_step_in_any_order_and_with_an_empty_shard(self):
        self.count(self.write("gap.fa", ">g\n" + "N" * 20), "-o", "gap.gz")
        step = self.output(*self.STEP, "a", "b", "c")
        self.assertEqual(step, self.output(*self.STEP, "c", "gap.gz", "a", "b"))
        whole = self.output("train", *GENOMES, "--model", "durbin", "--iterations", "1")
        self.assert_same_model(step, whole)
        self.assertIn("no bases", self.failure(*self.STEP, "gap.gz"))

    def test_the_format_is_as_documented(self):
        self.write("one.toml", ONE_STATE)
        written = self.count(self.write("x.fa", ">x\nAACGTTTT\n"), model="one.toml")
        file, old = tomllib.loads(written), tomllib.loads(FORMAT_1)
        self.assertEqual(file["shard"][0].pop("parts")[0][:4], ["x", 8, 0, 8])
        self.assertEqual(file["shard"], old["shard"])
        for found, expected in zip(file["counts"]["emit"][0], (2, 1, 1, 4), strict=True):
            self.assertAlmostEqual(found, expected, delta=1e-12)
        model = struct.pack("<4Q4s7d", 1, 0, 0, 0, b"s\ns\n", 1, 1, 0, *[0.25] * 4)
        self.assertEqual(file["model"], crc64(model))
        self.assertEqual(file["end"]["checksum"], crc64(written.split("\n[end]")[0].encode()))
        step = ("train", "--model", "one.toml", "--pseudocount", "0", "--from-counts", "-")
        self.assertIn("[0.25, 0.125, 0.125, 0.5]", self.output(*step, stdin=FORMAT_1))

    def test_truncated_and_edited_files_are_refused(self):
        text = self.read("a")
        sizes = [*range(0, 32, 3), *range(32, len(text), 97), text.index("[end]"), len(text) - 2]
        for damaged in [text[:size] for size in sizes] + [text.replace("order = 1", "order = 0")]:
            message = self.failure(*self.STEP, "b", self.write("cut", damaged))
            self.assertIn("cut: this count file is truncated or damaged", message)
        self.assertIn(
            "damaged", self.failure(*self.STEP, "b", self.write("c", text.replace("\n", " \n")))
        )
        self.assertEqual(
            self.output(*self.STEP, "b", self.write("c", text + " \n\n")),
            self.output(*self.STEP, "b", "a"),
        )
        self.write("cut.gz", gzip.compress(text.encode())[:-9])
        self.assertIn("truncated", self.failure(*self.STEP, "cut.gz"))

    def test_foreign_and_repeated_files_are_refused(self):
        self.output(*self.STEP, "a", "b", "-o", "next.toml")
        self.output(*self.STEP, "a", "b", "--to-counts", "-o", "sum")
        self.count("a.fa", "-o", "next-a", model="next.toml")
        self.count("a.fa", "--method", "viterbi", "-o", "best")
        self.count("a.fa", "--symmetric", "-o", "both")
        self.count(self.write("copy.fa", self.read("a.fa").lower()), "-o", "copy")
        self.write("later", self.read("a").replace("format = 2", "format = 3"))
        for words, message in [
            (["next-a"], "next-a: these counts were taken under another model"),
            (["a", "next-a"], "next-a: these counts were taken under another model"),
            (["a", "next-a", "--to-counts"], "next-a: these counts were taken under another"),
            (["a", "b", "next-a"], "next-a: this pass lacks b.fa"),
            (["b", "best"], "best: these counts were taken with another method, viterbi; --method"),
            (["b", "both"], "both: these counts were taken on both strands; --symmetric"),
            (["a", "b", "a"], "already counted in a"),
            (["a", "copy"], "copy: the sequence of copy.fa is already counted in a"),
            (["sum", "c", "b"], "b.fa is already counted"),
            (["later"], "upgrade dnadice"),
            (["a.fa"], "a.fa:1: this is not a count file"),
            (["next.toml"], "next.toml:1: this is not a count file"),
        ]:
            with self.subTest(words):
                self.assertIn(message, self.failure(*self.STEP, *words))
        for words in (["--states", "2"], ["--restarts", "2"], ["--skip-masked"], ["--resume"]):
            self.assertIn(words[0], self.failure(*self.STEP, "a", *words, status=2))


class OverlapTest(ShardsTest):
    def step(self, *shards, status):
        for k, words in enumerate(shards):
            self.output("train", "--model", "durbin", "--to-counts", *words, "-o", k)
        counts = range(len(shards))
        return self.call("train", "--model", "durbin", "--from-counts", *counts, status=status)[1]

    def test_shards_that_share_any_base_are_refused(self):
        self.write("copy.fa", self.read("a.fa").lower())
        self.write("ab.fa", self.read("a.fa") + self.read("b.fa"))
        self.write("bc.fa", self.read("b.fa") + self.read("c.fa"))
        for shards in (
            (["a.fa", "-r", "a:1-15000"], ["a.fa", "-r", "a:31-15030"]),
            (["a.fa", "-r", "a:1-8000"], ["b.fa"], ["copy.fa", "-r", "a:8000"]),
            (["a.fa"], ["a.fa", "-r", "a:101-120"]),
            (["ab.fa"], ["bc.fa"]),
        ):
            with self.subTest(shards):
                self.assertIn("shards must not overlap", self.step(*shards, status=1))

    def test_neighbours_and_other_genomes_with_the_same_names_are_not(self):
        letters = BASES[:20_000]
        organelle = f">chrM\n{BASES[-500:]}\n"
        self.write("one.fa", f">chr1\n{letters}\n{organelle}")
        snp = "C" if letters[777] == "A" else "A"
        self.write("snp.fa", f">chr1\n{letters[:777]}{snp}{letters[778:]}\n{organelle}")
        self.write("indel.fa", f">chr1\n{letters[:-1]}\n{organelle}")
        self.write("other.fa", f">chr1\n{letters[::-1]}\n")
        self.step(["one.fa"], ["snp.fa"], ["indel.fa"], status=0)
        self.step(["one.fa", "-r", "chr1:1-8000"], ["one.fa", "-r", "chr1:8001"], status=0)
        self.step(["one.fa", "-r", "chr1:1-8000"], ["other.fa", "-r", "chr1:4001"], status=0)


class PairShardTest(ShardsTest):
    def test_the_shards_join_into_the_whole(self):
        self.write("p.fa", "".join(f">r{k}\n{BASES[7 * k:][:30]}\n" for k in range(10)))
        for options in ([], ["--given"], ["--format", "text"]):
            whole = self.output("parametric", "p.fa", *options)
            for shards in (2, 7):
                parts = [
                    self.output("parametric", "p.fa", *options, "--shard", f"{k + 1}/{shards}")
                    for k in range(shards)
                ]
                self.assertEqual("".join(parts), whole)
                self.assertNotIn(whole, parts)
        for words in (["0/2"], ["3/2"], ["2"], ["1/2", "--joint"]):
            self.failure("parametric", "p.fa", "--shard", *words, status=2)
