"""The rules for inputs and outputs that all commands share."""

import gzip
import os
import random
import resource
import signal
import subprocess
import threading
import time

from harness import PROGRAM, CommandTest

# Its best path changes state at every change between A/C and G/T.
MODEL = """format = 1
kind = "hmm"
order = 0
[[state]]
name = "amino"
start = 0.5
next = { amino = 0.5, keto = 0.5 }
emit = [0.5, 0.5, 0, 0]
[[state]]
name = "keto"
start = 0.5
next = { amino = 0.5, keto = 0.5 }
emit = [0, 0, 0.5, 0.5]
"""
GENOME = ">20 first\nAACCGGTT\n>b\nGGNNNNNNNNNNAcc\n"
PATH = "20\t0\t4\tamino\n20\t4\t8\tketo\nb\t0\t2\tketo\nb\t12\t15\tamino\n"
DECODE = ("decode", "--model", "m.toml")


class FilesTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("m.toml", MODEL)
        self.write("g.fa", GENOME)

    def start(self, *words, **options):
        process = subprocess.Popen([PROGRAM, *DECODE, *words], cwd=self.folder, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def write_large_genome(self):
        return self.write("large.fa", ">x\n" + "".join(random.Random(1).choices("ACGT", k=200_000)))

    def temporary_files(self):
        return list(self.folder.glob(".*"))


class InputTest(FilesTest):
    def test_standard_input_and_many_inputs(self):
        first, second = GENOME.split(">b")
        self.assertEqual(self.output(*DECODE, "-", stdin=gzip.compress(GENOME.encode())), PATH)
        self.write("second", ">b" + second)
        self.assertEqual(self.output(*DECODE, "-", "second", stdin=first), PATH)

    def test_named_pipe_with_a_slow_writer(self):
        os.mkfifo(self.folder / "pipe")

        def drip():
            with open(self.folder / "pipe", "wb", buffering=0) as pipe:
                for byte in gzip.compress(GENOME.encode()):
                    pipe.write(bytes([byte]))
                    time.sleep(0.001)

        threading.Thread(target=drip, daemon=True).start()
        self.assertEqual(self.output(*DECODE, "pipe"), PATH)

    def test_regions_keep_coordinates(self):
        expected = "20\t2\t4\tamino\n20\t4\t6\tketo\nb\t12\t14\tamino\n"
        self.assertEqual(self.output(*DECODE, "g.fa", "-r", "b:10-14", "-r", "20:3-6"), expected)
        self.write("r.bed", "track name=r\r\n20\t2\t5\r\n20\t3\t6\r\nb\t9\t14\r\n")
        for option in ("-r", "--regions"):
            self.assertEqual(self.output(*DECODE, "g.fa", option, "r.bed"), expected)

    def test_a_region_is_a_file_only_if_it_looks_like_one(self):
        self.write("b", "20\t0\t4\n")
        self.write("b.txt", self.read("b"))
        self.assertEqual(self.output(*DECODE, "g.fa", "-r", "b"), PATH[PATH.index("b\t") :])
        for path in ("./b", "b.txt"):
            self.assertEqual(self.output(*DECODE, "g.fa", "-r", path), "20\t0\t4\tamino\n")

    def test_skip_masked(self):
        self.assertIn("left no bases", self.call(*DECODE, "-", "--skip-masked", stdin="acgt")[1])
        self.assertEqual(
            self.output(*DECODE, "g.fa", "--skip-masked"), PATH.replace("12\t15", "12\t13")
        )

    def test_mistakes_are_named(self):
        self.write("empty.bed", "# nothing\n")
        self.write("copy.fa", GENOME)
        self.write("other.bed", "b\t0\t1\nchr20\t0\t1\n")
        for words, message in [
            (["g.fa", "-r", "chr20:1-5"], "did you mean '20'?"),
            (["g.fa", "--regions", "empty.bed"], "empty.bed: this BED file holds no regions"),
            (["g.fa", "-r", "other.bed"], "line 2 of other.bed: no record is named 'chr20'"),
            (["g.fa", "-r", "absent.bed"], "absent.bed: No such file"),
            (["g.fa", "copy.fa"], "copy.fa:1: duplicate record name '20', which g.fa has"),
            (["g.fa", "absent.fa"], "absent.fa: No such file"),
            (["."], "is a directory"),
            (["-"], "standard input: no sequence"),
        ]:
            with self.subTest(words):
                out, err = self.call(*DECODE, *words, status=1)
                self.assertEqual(out, "")
                self.assertIn(message, err)
        for words in ([], ["-", "-"], ["g.fa", "-r", "20:5-2"]):
            self.failure(*DECODE, *words, status=2)

    def test_features_serve_as_regions(self):
        self.write("a.gtf", "20\tx\tgene\t1\t8\t.\t+\t.\t.\n20\tx\tCDS\t3\t4\t.\t+\t0\t.\n")
        chosen = self.output(*DECODE, "g.fa", "-R", "a.gtf", "--feature", "CDS")
        self.assertEqual(chosen, "20\t2\t4\tamino\n")

    def test_labels_and_exclusions_follow_the_rule_of_regions(self):
        self.write("wide.bed", "20\t0\t4\tamino\n21\t0\t4\tketo\n")
        self.write("misspelt.bed", "20\t0\t4\tamino\nchrB\t0\t2\tketo\n")
        self.write("past.bed", "20\t0\t4\tamino\n20\t80\t90\tketo\n")
        self.write("sound.bed", "20\t0\t4\tamino\n")
        train = ("train", "g.fa", "--model", "m.toml", "--labels")
        for words in [
            (*DECODE, "g.fa", "-R"),
            train,
            (*train, "sound.bed", "--labelled-regions"),
            ("islands", "g.fa", "--exclude"),
        ]:
            with self.subTest(words):
                self.assertEqual(self.call(*words, "wide.bed")[1].count("left out 1 of 2"), 1)
                self.assertIn("line 2 of misspelt.bed", self.failure(*words, "misspelt.bed"))
                self.assertIn("line 2 of past.bed", self.failure(*words, "past.bed"))

    def test_an_option_is_not_the_value_of_another(self):
        for words in (["-o", "--skip-masked"], ["--output", "-t2"], ["-r", "--quiet"]):
            self.assertIn("needs a value", self.failure(*DECODE, "g.fa", *words, status=2))
        self.output(*DECODE, "g.fa", "--output=--quiet")
        self.assertEqual(self.read("--quiet"), PATH)

    def test_a_compressed_model_reads_back(self):
        self.output("train", "g.fa", "--model", "m.toml", "--iterations", "0", "-o", "m.toml.gz")
        self.assertEqual(self.output("decode", "g.fa", "--model", "m.toml.gz"), PATH)

    def test_an_empty_file_of_labels_is_refused(self):
        train = ("train", "g.fa", "--model", "m.toml", "--labels", self.write("none.bed", ""))
        self.assertIn("none.bed: this BED file holds no labels", self.failure(*train))

    def test_a_name_with_a_scheme_is_a_file(self):
        self.assertEqual(self.output(*DECODE, self.write("data:,ACGT", GENOME)), PATH)


class OutputTest(FilesTest):
    def test_failure_keeps_the_old_file(self):
        self.write("out.bed", "old")
        self.write("cut.gz", gzip.compress(GENOME.encode())[:-3])
        self.assertIn("truncated gzip", self.failure(*DECODE, "cut.gz", "-o", "out.bed"))
        self.assertEqual(self.read("out.bed"), "old")
        self.assertEqual(self.temporary_files(), [])

    def test_signals_keep_the_old_file(self):
        self.write("out.bed", "old")
        for fatal in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            process = self.start(
                "-",
                "-o",
                "out.bed",
                stdin=subprocess.PIPE,
                preexec_fn=lambda fatal=fatal: signal.signal(fatal, signal.SIG_DFL),
            )
            while not self.temporary_files():
                self.assertIsNone(process.poll())
                time.sleep(0.002)
            process.send_signal(fatal)
            self.assertEqual(process.wait(), -fatal)
            self.assertEqual(self.read("out.bed"), "old")
            self.assertEqual(self.temporary_files(), [])

    def test_a_full_disk_is_an_error(self):
        self.assertIn("No space left", self.failure(*DECODE, "g.fa", "-o", "/dev/full"))
        self.write("out.bed", "old")
        process = self.start(
            self.write_large_genome(),
            "-o",
            "out.bed",
            stderr=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        )
        self.assertIn(b"out.bed: cannot write", process.communicate()[1])
        self.assertEqual((process.returncode, self.read("out.bed")), (1, "old"))
        self.assertEqual(self.temporary_files(), [])

    def test_an_unwritable_path_is_refused_before_the_input_is_read(self):
        for path in ("absent/out.bed", ".", "g.fa/out.bed"):
            self.assertIn(f"{path}: cannot write", self.failure(*DECODE, "-", "-o", path))

    def test_an_input_is_never_overwritten(self):
        (self.folder / "link").symlink_to("g.fa")
        self.write("r.bed", "20\t0\t4\n")
        for path in ("./g.fa", "link", "m.toml", "r.bed"):
            self.assertIn("is also", self.failure(*DECODE, "g.fa", "-r", "r.bed", "-o", path))
        with open(self.folder / "g.fa", "ab") as appended:
            self.assertEqual(self.start("g.fa", stdout=appended, stderr=subprocess.PIPE).wait(), 1)
        self.assertEqual((self.read("g.fa"), self.read("m.toml")), (GENOME, MODEL))

    def test_links_and_permissions_are_kept(self):
        (self.folder / self.write("real.bed", "old")).chmod(0o640)
        (self.folder / "link").symlink_to("real.bed")
        self.output(*DECODE, "g.fa", "-o", "link")
        self.assertEqual(self.read("real.bed"), PATH)
        self.assertEqual((self.folder / "real.bed").stat().st_mode & 0o777, 0o640)

    def test_standard_output_by_name(self):
        self.assertEqual(self.output(*DECODE, "g.fa", "-o", "/dev/stdout"), PATH)
        with open(self.folder / self.write("log", "before\n"), "ab") as log:
            self.assertEqual(self.start("g.fa", "-o", "/dev/stdout", stdout=log).wait(), 0)
        self.assertEqual(self.read("log"), "before\n" + PATH)

    def test_named_pipe(self):
        os.mkfifo(self.folder / "pipe")
        process = self.start("g.fa", "-o", "pipe")
        self.assertEqual((self.read("pipe"), process.wait()), (PATH, 0))

    def test_a_closed_pipe_ends_the_run_quietly(self):
        large = self.write_large_genome()
        process = self.start(large, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        process.stdout.readline()
        process.stdout.close()
        self.assertEqual((process.stderr.read(), process.wait()), (b"", -signal.SIGPIPE))

    def test_the_name_chooses_the_format(self):
        self.write("two.fa", f">a\n{'CG' * 200}\n>b\n{'CG' * 190}\n")
        for command, name, chosen in (
            ("islands two.fa --rule ucsc", "x.gff3", "gff3"),
            ("decode two.fa -m durbin", "x.gff", "gff3"),
            ("decode two.fa -m durbin", "x.sam", "bed"),
            ("genes two.fa", "x.bed", "bed"),
            ("align two.fa", "x.fa", "fasta"),
            ("align two.fa", "x.FNA", "fasta"),
            ("align two.fa", "x.ffn", "fasta"),
        ):
            self.call(*command.split(), "-o", name)
            self.assertEqual(self.read(name), self.output(*command.split(), "--format", chosen))
        self.call("align", "two.fa", "--format", "paf", "-o", "x.sam")
        self.assertEqual(self.read("x.sam"), self.output("align", "two.fa"))

    def test_bgzf_by_name(self):
        large = self.write_large_genome()
        for threads in ("1", "2"):
            self.output(*DECODE, large, "-t", threads, "-o", f"{threads}.bed.gz")
        stored = (self.folder / "1.bed.gz").read_bytes()
        self.assertEqual(stored, (self.folder / "2.bed.gz").read_bytes())
        self.assertEqual(gzip.decompress(stored).decode(), self.output(*DECODE, large))
        while len(stored) > 28:
            self.assertEqual(stored[12:14], b"BC")
            stored = stored[int.from_bytes(stored[16:18], "little") + 1 :]
        self.assertEqual(gzip.decompress(stored), b"")
        self.assertEqual(len(stored), 28)

    def test_gff3_counts_from_one_and_escapes_names(self):
        self.write("odd.fa", ">a;b=%é\n" + "AT" * 500 + "CG" * 300 + "AT" * 500)
        [bed] = self.rows("islands", "odd.fa", "--model", "durbin")
        rows = self.rows("islands", "odd.fa", "--model", "durbin", "--format", "gff3")
        [feature] = [row for row in rows if not row[0].startswith("#")]
        self.assertEqual(rows[0], ["##gff-version 3"])
        self.assertEqual((bed[0], feature[0]), ("a;b=%é", "a%3Bb%3D%25%C3%A9"))
        self.assertEqual((int(feature[3]) - 1, feature[4]), (int(bed[1]), bed[2]))
