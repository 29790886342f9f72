"""Input in every form, errors, pickles, threads, signals and notebooks."""

import _thread
import html
import pickle
import subprocess
import sys
import threading
from xml.etree import ElementTree

import dnadice
import numpy as np
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from harness import ROOT, CommandTest
from numpy.testing import assert_array_equal

DURBIN = dnadice.Model.load("durbin")
GENOME = dnadice.read(ROOT / "test_data" / "chr20-sample.fa.gz")
ISLANDS = dnadice.find_islands(GENOME)


def copied(value):
    return pickle.loads(pickle.dumps(value))


class Input(CommandTest):
    def test_every_form_of_sequence(self):
        file = self.folder / self.write("a.fa", ">a\nGATC\n")
        codes = np.array([2, 0, 3, 1])
        for form in (
            *(file, str(file), [file], dnadice.read(file), dnadice.Genome("GATC")),
            *("gatc", b"GATC", bytearray(b"GATC"), Seq("GATC"), SeqRecord(Seq("GATC"), "a")),
            *(codes, codes.astype(np.uint8), codes[:, None], codes[None], codes.tolist()),
            *(codes.repeat(2)[::2], np.frombuffer(b"GATC", np.uint8), np.array(list("GATC"))),
            *({"a": "GATC"}, [("a", codes)], iter([Seq("GATC")]), np.array(["GATC"])),
        ):
            with self.subTest(form):
                assert_array_equal(DURBIN.score(form), DURBIN.score("GATC"))

    def test_other_alphabets(self):
        words = ["sun", "0.5", "é"]
        model = dnadice.Model.from_arrays([1], [[1]], [[0.5, 0.3, 0.2]], alphabet=words)
        for form in "0.5 é", np.array([1, 2]), np.array(words[1:]), dnadice.Genome([1, 2], words):
            with self.subTest(form):
                np.testing.assert_allclose(model.score(form), [np.log(0.06)])
        drawn = model.simulate(100_000)[0]
        self.assertEqual(drawn[0].length, 100_000)
        self.assertRaisesRegex(ValueError, "alphabet", DURBIN.score, drawn)

    def test_a_score_that_was_computed(self):
        self.assertEqual(dnadice.align("AC", "AC", match=0.1 + 0.2).score, 0.6)

    def test_a_ring(self):
        ring = SeqRecord(
            Seq("CG" * 60 + "AT" * 200 + "CG" * 60), annotations={"topology": "circular"}
        )
        self.assertEqual(DURBIN.decode(ring)[-1][1:], (520, 760, "island"))
        assert_array_equal(DURBIN.path(ring), np.repeat([0, 1, 0], [120, 400, 120]))

    def test_errors_carry_the_cause(self):
        broken = self.folder / self.write("broken.fa", b">a\xff\nAC!T\n")
        for kind, message, call in (
            (FileNotFoundError, "absent.fa", lambda: DURBIN.score("absent.fa")),
            (FileNotFoundError, "no such model", lambda: dnadice.Model.load("absent")),
            (IsADirectoryError, "directory", lambda: dnadice.read(self.folder)),
            (OSError, "cannot write", lambda: DURBIN.save(self.folder / "no" / "model")),
            (ValueError, "broken.fa:2", lambda: dnadice.read(broken)),
            (ValueError, "'L' is not a nucleotide", lambda: DURBIN.score("ACL")),
            (ValueError, "below 4", lambda: DURBIN.score(np.array([4]))),
            (ValueError, "integers", lambda: DURBIN.score(np.array([0.5]))),
            (ValueError, "one dimension", lambda: DURBIN.score(np.zeros((2, 2, 2), int))),
            (ValueError, "expected letters", lambda: DURBIN.score(None)),
            (ValueError, "no label 'x'", lambda: DURBIN.track("ACGT", "x")),
            (ValueError, "bin must be at least 1", lambda: DURBIN.track("A", "island", bin=0)),
            (ValueError, "whole number", lambda: DURBIN.simulate(2.5)),
            (ValueError, "one of viterbi", lambda: DURBIN.decode("A", method="best")),
            (ValueError, "sum to 1", lambda: dnadice.Model.from_arrays([1], [[2]], [[0.25] * 4])),
            (ValueError, "no bases", lambda: dnadice.train("", states=2)),
            (ValueError, "one query", lambda: dnadice.align(["A", "C"], "A")),
            (ValueError, "cannot", lambda: dnadice.Model.load("pair").posteriors("ACGT")),
            (ValueError, "a count is from 0", lambda: dnadice.mle("diana", [1, 2, 3, -4])),
            (ValueError, "Model.load", lambda: dnadice.Model("durbin")),
            (ValueError, "a function", lambda: dnadice.train("ACGT", DURBIN, progress=True)),
            (ValueError, "not 'bigwig'", lambda: ISLANDS.write(self.folder / "a.bw")),
            (ValueError, "one of bed", lambda: ISLANDS.write(self.folder / "a.bedGraph")),
        ):
            with self.subTest(message):
                self.assertRaisesRegex(kind, message, call)

    def test_notes_are_warnings(self):
        letters = np.random.default_rng(1).integers(4, size=200_000)
        with self.assertWarnsRegex(UserWarning, "CpG depletion") as heard:
            none = dnadice.find_islands(letters)
        self.assertEqual((none.to_pandas().shape, heard.filename), ((0, 8), __file__))
        self.assertIn("without CpG depletion", none.figure().html())


class Results(CommandTest):
    def test_tables_act_as_sequences(self):
        long = ISLANDS[ISLANDS["end"] - ISLANDS["start"] > 1000]
        self.assertEqual(list(long), [row for row in ISLANDS if row.end - row.start > 1000])
        self.assertEqual(list(ISLANDS[-2:]), [ISLANDS[len(ISLANDS) - 2], ISLANDS[-1]])
        self.assertEqual(list(long.to_pandas().itertuples(index=False)), list(long))
        long.write(self.folder / "long.bed")
        self.assertEqual(len(self.read("long.bed").splitlines()), len(long))
        self.assertRaises(IndexError, long.__getitem__, len(long))

    def test_pickles_change_no_bit(self):
        file = self.folder / self.write("a.fa", ">a\nACGRTacgACGTT\n")
        masked = dnadice.read(file, regions="a:2-12", skip_masked=True)
        assert_array_equal(DURBIN.posteriors(copied(masked)), DURBIN.posteriors(masked))
        self.assertEqual(list(copied(masked)), list(masked))
        model = dnadice.train(GENOME, "durbin", iterations=2).model
        for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
            assert_array_equal(pickle.loads(pickle.dumps(model, protocol)).emit, model.emit)
        self.assertEqual(copied(ISLANDS[0]), ISLANDS[0])
        aligner = dnadice.Aligner(mode="local", match=1.5)
        self.assertEqual(copied(aligner).align("TAC", "ACG"), aligner.align("TAC", "ACG"))

    def test_figures_show_and_survive_pickling(self):
        for result in (
            ISLANDS,
            DURBIN.decode({"<b>": "CG" * 100 + "AT" * 100}),
            dnadice.train("ACGTTGCA" * 50, "durbin", iterations=3),
            dnadice.parametric("GATTACA", "ATTACAG"),
            dnadice.mle("diana", [10, 14, 15, 10]),
        ):
            svg = result.figure()._repr_svg_()
            self.assertTrue(ElementTree.fromstring(svg).tag.endswith("svg"))
            self.assertEqual(copied(result).figure().svg(), svg)
            self.assertEqual(repr(copied(result)), repr(result))
        result.figure().save(self.folder / "page.html")
        self.assertIn("<svg", self.read("page.html"))
        self.assertIn("&lt;b&gt;", DURBIN.decode({"<b>": "CG"})._repr_html_())

    def test_pages_state_their_call(self):
        def header(result):
            return html.unescape(copied(result).figure().html().split("header>")[1])

        file = self.folder / self.write("a.fa", ">a\n" + "CG" * 100 + "AT" * 100)
        part = dnadice.read(file, regions="a:2-300")
        for result, *texts in (
            (
                DURBIN.decode(part, method="sample"),
                f"Model.load('durbin').decode(dnadice.read('{file}', regions='a:2-300'), ",
                "method='sample')",
                "By default: <code>seed=1<",
            ),
            (
                dnadice.find_islands(GENOME, threshold=0.9)[:2],
                "chr20-sample.fa.gz'), threshold=0.9)",
                "model='human', label='island', min_length=200",
                "2 of ",
            ),
            (dnadice.train(part, "durbin", iterations=3), "'durbin', iterations=3)", "seed=1"),
            (dnadice.train(part, states=2).model.decode(part), "states=2).model.decode("),
            (dnadice.parametric("GAT", "ATT", range="space <= gap"), "range='space <= gap')"),
            (dnadice.mle("diana", np.array([10, 14, 15, 10])), "mle('diana', <ndarray of shape"),
        ):
            for text in texts:
                self.assertIn(text, header(result))


class Running(CommandTest):
    def endless(self, **settings):
        dnadice.train(
            GENOME, "durbin", tolerance=0, iterations=10**9, method="baum-welch", **settings
        )

    def test_another_thread_runs_and_its_interrupt_is_heard(self):
        threading.Timer(0.1, _thread.interrupt_main).start()
        self.assertRaises(KeyboardInterrupt, self.endless)

    def test_progress_comes_on_the_calling_thread_and_may_stop_the_work(self):
        def progress(line):
            heard.append((threading.current_thread(), line))
            if len(heard) == 3:
                raise TimeoutError

        heard = []
        self.assertRaises(TimeoutError, self.endless, progress=progress)
        self.assertEqual({thread for thread, _ in heard}, {threading.current_thread()})
        self.assertEqual(len({line for _, line in heard}), 3)

    def test_python_exits_while_a_daemon_thread_works(self):
        code = """if True:
            import dnadice, threading, time
            def work():
                while True:
                    dnadice.align("ACGT" * 200, "AGT" * 200)
            threading.Thread(target=work, daemon=True).start()
            time.sleep(0.02)
        """
        subprocess.run([sys.executable, "-B", "-c", code], check=True)

    def test_threads_change_no_bit(self):
        self.addCleanup(dnadice.set_threads, None)
        expected = DURBIN.posteriors(GENOME)
        dnadice.set_threads(1)
        self.assertEqual(dnadice.threads(), 1)
        assert_array_equal(DURBIN.posteriors(GENOME), expected)
