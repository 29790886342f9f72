"""Each job gives what the program gives."""

import json
import warnings
from pathlib import Path

import dnadice
import numpy as np
import pandas
from harness import ROOT, CommandTest
from numpy.testing import assert_allclose, assert_array_equal

DATA = ROOT / "test_data"
SAMPLE, TRNA, RRNA = DATA / "chr20-sample.fa.gz", DATA / "trna.fa", DATA / "rrna.fa"
WHOLE = dnadice.read(SAMPLE)
REGION = f"{WHOLE[0].name}:100001-220000"
PART = dnadice.read(SAMPLE, regions=REGION)
HUMAN, MOUSE = map(dnadice.read(TRNA).letters, ["human", "mouse"])


class Job(CommandTest):
    def written(self, result, name):
        result.write(self.folder / name)
        self.assertTrue(len(result))
        return self.read(name)

    def on_part(self, *words):
        return self.output(*words, SAMPLE, "-r", REGION)


class Models(Job):
    def test_decode(self):
        model = dnadice.Model.load("durbin")
        for settings, options in (
            ({}, []),
            (dict(method="sample", seed=4), ["--method", "sample", "--seed", 4]),
            (dict(min_length={"island": 900}), ["--min-length", "island=900"]),
            (
                dict(confidence=True, background="background"),
                ["--confidence", "--background", "background"],
            ),
        ):
            for format in "bed", "gff3":
                self.assertEqual(
                    self.written(model.decode(PART, **settings), f"out.{format}"),
                    self.on_part("decode", "-m", "durbin", "--format", format, *options),
                )

    def test_scores_and_posteriors(self):
        for name in "durbin", "human":
            model = dnadice.Model.load(name)
            row = self.on_part("score", "-m", name, "--viterbi").splitlines()[1].split("\t")
            with warnings.catch_warnings(record=True) as notes:
                warnings.simplefilter("always")
                scores = model.score(PART)[0], model.score(PART, viterbi=True)[0]
            self.assertEqual(bool(notes), name == "human")
            assert_allclose(scores, list(map(float, row[2:])), 1e-10)
            track = self.on_part("posterior", "-m", name, "--label", "island", "--bin", 1000)
            self.assertEqual(self.written(model.track(PART, "island", bin=1000), "out"), track)
            self.on_part("posterior", "-m", name, "--label", "island", "--bin", 10, "-o", "a.bw")
            model.track(PART, "island", bin=10).write(self.folder / "b.bw")
            self.assertEqual(*((self.folder / file).read_bytes() for file in ("a.bw", "b.bw")))
            island = model.posteriors(PART)[:, model.labels.index("island")]
            means = [float(line.split()[3]) for line in track.splitlines()]
            assert_allclose(island.reshape(-1, 1000).mean(axis=1), means, 0, 1e-6)

    def test_arrays_keep_the_places_of_gaps_and_records(self):
        model = dnadice.Model.load("durbin")
        records = ["CG" * 50 + "N" * 10 + "AT" * 5, "", "N" * 12 + "CG" * 50]
        expected = np.repeat([0, -1, 1, -1, 0], [100, 10, 10, 12, 100])
        for by in "label", "state":
            assert_array_equal(model.path(records, by=by), expected)
            posteriors = model.posteriors(records, by=by)
            assert_array_equal(np.isnan(posteriors[:, 0]), expected < 0)
            assert_array_equal(posteriors.argmax(axis=1)[expected >= 0], expected[expected >= 0])

    def test_simulate(self):
        for name, records in ("durbin", 2), ("pair", 1):
            genome, path = dnadice.Model.load(name).simulate(300, records=records, seed=5)
            options = "--length", 300, "--records", records, "--seed", 5
            self.call("simulate", "-m", name, *options, "-o", "out.fa", "--path", "path.bed")
            theirs = dnadice.read(self.folder / "out.fa")
            self.assertEqual(list(genome), list(theirs))
            self.assertEqual(genome.letters(1), theirs.letters(1))
            self.assertEqual(self.written(path, "ours.bed"), self.read("path.bed"))

    def test_train(self):
        labels = self.folder / "labels.bed"
        islands = dnadice.find_islands(PART)
        islands.write(labels)
        for settings, options in (
            (dict(states=range(1, 3), scale=0), ["--states", "1-2", "--scale", 0]),
            (dict(dice=2, window=500, seed=3), ["--dice", 2, "--window", 500, "--seed", 3]),
            (dict(model="durbin", freeze="next"), ["-m", "durbin", "--freeze", "next"]),
            (
                dict(model="durbin", labels=islands, label="island", unlabelled="background"),
                ["-m", "durbin", "--labels", labels, "--label", "island"]
                + ["--unlabelled", "background"],
            ),
        ):
            dnadice.train(PART, iterations=5, **settings).model.save(self.folder / "ours.toml")
            theirs = self.on_part("train", "--iterations", 5, *options)
            self.assertEqual(self.read("ours.toml"), theirs)

    def test_a_pair_model(self):
        model = dnadice.train(TRNA, "pair", iterations=3).model
        self.assertEqual(
            model.to_toml(), self.output("train", TRNA, "-m", "pair", "--iterations", 3)
        )
        found = dnadice.align(HUMAN, MOUSE, model=model, method="accuracy")
        assert_allclose(model.score([HUMAN, MOUSE]), found.log_likelihood)
        self.assertEqual(len(found.posteriors), len(found.query_row))

    def test_arrays_give_the_model_back(self):
        model = dnadice.Model.load("durbin")
        built = dnadice.Model.from_arrays(model.start, model.next, model.emit, states=model.states)
        self.assertEqual(built, model)
        self.assertAlmostEqual(model.emit[0, 1, 2], 0.274, 3)
        self.assertEqual(model.describe(), json.loads(self.output("describe", "durbin", "--json")))


class Annotations(Job):
    def test_islands(self):
        for settings, options in (
            ({}, []),
            (dict(shores=True, threshold=0.8), ["--shores", "--threshold", 0.8]),
            (dict(rule="ucsc", min_length=400), ["--rule", "ucsc", "--min-length", 400]),
        ):
            islands = dnadice.find_islands(SAMPLE, **settings)
            for format in "bed", "gff3":
                theirs = self.output("islands", SAMPLE, "--format", format, *options)
                self.assertEqual(self.written(islands, f"out.{format}"), theirs)
        rest = dnadice.find_islands(WHOLE, exclude=islands[:2].to_pandas(), **settings)
        self.assertEqual(rest["start"].tolist(), islands["start"][2:].tolist())

    def test_genes(self):
        genome = DATA / "mycoplasma-sample.fa.gz"
        with self.assertWarnsRegex(UserWarning, "table 4"):
            genes = dnadice.find_genes(genome)
        gff3 = self.output("genes", genome, "--proteins", "theirs.faa", "--plot", "theirs.svg")
        self.assertEqual(self.written(genes, "out.gff3"), gff3)
        self.assertEqual(self.written(genes, "out.faa"), self.read("theirs.faa"))
        self.assertIn(genes.proteins()[1], self.read("theirs.faa").replace("\n", ""))
        self.assertEqual(list(map(len, genes.sequences())), list(genes["end"] - genes["start"]))
        self.assertEqual(genes.figure().svg(), self.read("theirs.svg"))


class Alignments(Job):
    def test_align(self):
        for settings in {}, dict(mode="local", strand="reverse"), dict(preset="needle", space=0.25):
            options = [word for key, value in settings.items() for word in (f"--{key}", value)]
            rows = self.rows("align", RRNA, "--pairs", "all", *options)
            found = dnadice.align_all(RRNA, pairs="all", **settings)
            self.assertEqual(len(found), len(rows))
            for ours, row in zip(found, rows):
                self.assertEqual(list(map(str, ours[:7])), [row[k] for k in (0, 2, 3, 4, 5, 7, 8)])
                tags = {tag[:2]: tag[5:] for tag in row[12:]}
                self.assertEqual((ours.score, ours.cigar), (float(tags["AS"]), tags["cg"]))

    def test_plain_letters_and_others_align_alike(self):
        plain = dnadice.align(HUMAN, MOUSE, count=True)
        self.assertEqual(dnadice.align(HUMAN.lower(), MOUSE.encode(), count=True), plain)
        self.assertEqual(dnadice.align("AA", "A", count=True).best_count, 2)

    def test_parametric(self):
        for mode in "global", "local":
            self.call("parametric", TRNA, "--mode", mode, "--alignments", "-o", "out.tsv")
            theirs = pandas.read_table(self.folder / "out.tsv")
            ours = dnadice.parametric(HUMAN, MOUSE, mode=mode, alignments=True).to_pandas()
            numbers = ours.loc[:, :"share"]
            assert_allclose(numbers, theirs[numbers.columns], 1e-8)
            self.assertEqual([each.cigar or "*" for each in ours.alignment], list(theirs.cigar))
            rays = [";".join(",".join(map(str, ray)) for ray in cone) for cone in ours.cone]
            self.assertEqual(rays, list(theirs.cone))

    def test_sensitivity(self):
        theirs = [row[5:8] for row in self.rows("parametric", TRNA, "--sensitivity")[1:]]
        ours = [row[1:] for row in dnadice.sensitivity(HUMAN, MOUSE)]
        assert_allclose(ours, np.array(theirs, float), 1e-8)


class Counts(Job):
    def test_every_form_of_data(self):
        words = "mle", "diana", "--counts", "10,14,15,10", "--all"
        fit = dnadice.mle("diana", np.array([10, 14, 15, 10]), all=True)
        self.assertEqual(dict(fit), json.loads(self.output(*words, "--json")))
        self.assertTrue(self.output(*words).startswith(str(fit)))
        named = dict(T=10, G=15, C=14, A=10)
        letters = "".join(letter * count for letter, count in named.items())
        file = self.folder / self.write("letters.fa", f">a\n{letters}\n")
        for data in named, pandas.Series(named), [10.0, 14, 15, 10], letters, file, str(file):
            self.assertEqual(dnadice.mle("diana", data).counts, fit.counts)

    def test_tables(self):
        frame = pandas.DataFrame([[4, 2], [3, 9]], ["x", "y"], ["u", "v"])
        frame.to_csv(self.folder / "table.csv")
        theirs = json.loads(self.output("mle", "independence", "table.csv", "--json"))
        self.assertEqual(dict(dnadice.mle("independence", frame)), theirs)
        self.assertEqual(dnadice.mle("independence", frame.to_numpy()).p, theirs["p"])
        self.assertEqual(dnadice.mle("independence", Path(TRNA), pairs=2).dimension, 6)
