"""`align` on files of many records, and its presets beside the programs that they stand for."""

import itertools
import random
import re
import subprocess
import tomllib

from harness import CommandTest
from pairs import RRNA, best_score, fasta, pairs_in, random_pairs, table

USUAL = {"match": 2, "mismatch": 3, "space": 2, "gap": 5}


def records(prefix, sequences):
    return "".join(f">{prefix}{k}\n{letters}\n" for k, letters in enumerate(sequences))


class Pairing(CommandTest):
    def setUp(self):
        super().setUp()
        self.queries = [query for query, _ in random_pairs(1, 3, 25)]
        self.targets = [target for _, target in random_pairs(1, 40, 25)]
        self.write("one.fa", records("q", self.queries[:1]))
        self.write("q.fa", records("q", self.queries))
        self.write("t.fa", records("t", self.targets))

    def scored(self, *words, stdin=b""):
        rows = table(self.output("align", *words, "--format", "scores", stdin=stdin))
        return [(row["query"], row["target"], int(row["score"])) for row in rows]

    def expected(self, names, mode="global"):
        def letters(name):
            return {"q": self.queries, "t": self.targets}[name[0]][int(name[1:])]

        return [(a, b, best_score(letters(a), letters(b), USUAL, mode)) for a, b in names]

    def test_which_pairs_come_and_in_what_order(self):
        q = [f"q{k}" for k in range(3)]
        t = [f"t{k}" for k in range(40)]
        for words, names in [
            (["one.fa", "t.fa"], itertools.product(q[:1], t)),
            (["t.fa", "one.fa"], itertools.product(t, q[:1])),
            (["q.fa", "t.fa", "--pairs=all"], itertools.product(q, t)),
            (["t.fa", "q.fa", "--pairs=all"], itertools.product(t, q)),
            (["q.fa", "-", "--pairs=all"], itertools.product(q, t)),
            (["t.fa", "--pairs=all"], itertools.combinations(t, 2)),
            (["q.fa", "t.fa", "-r", "q2"], itertools.product(q[2:], t)),
        ]:
            self.assertEqual(self.scored(*words, stdin=self.read("t.fa")), self.expected(names))
        self.assertIn("--pairs", self.failure("align", "q.fa", "t.fa"))

    def test_a_gene_against_a_genome_is_told_of_other_modes(self):
        self.write("far.fa", f">gene\nGATTACA\n>genome\n{'GATTACA' * 100}\n")
        self.assertIn("--mode semiglobal", self.call("align", "far.fa")[1])
        self.assertEqual(self.call("align", "far.fa", "--mode", "global")[1], "")

    def test_pair_models_take_the_same_pairs(self):
        self.write("p.fa", fasta(itertools.combinations(self.queries, 2)))
        every, listed = ["q.fa", "--pairs=all", "--model=pair"], ["p.fa", "--model=pair"]
        self.assertEqual(
            *([row[1:3] for row in self.rows("score", *words)] for words in (every, listed))
        )
        self.assertEqual(
            *(tomllib.loads(self.output("train", *words))["match"] for words in (every, listed))
        )
        self.failure("score", "q.fa", "--pairs=all", "--model=durbin", status=2)

    def test_the_best_targets_of_each_query(self):
        t = [f"t{k}" for k in range(40)]
        for files, queries in [(["q.fa", "t.fa"], ["q0", "q1", "q2"]), (["t.fa"], t)]:
            expected = []
            for query in queries:
                rows = self.expected([(query, other) for other in t if other != query], "local")
                expected += sorted(rows, key=lambda row: -row[2])[:4]
            words = [*files, "--pairs=all", "--mode=local", "--best=4"]
            self.assertEqual(self.scored(*words), expected)
            self.assertEqual(self.scored(*files, *words[-2:]), expected)
            every = self.rows("align", *files, *files[: 2 - len(files)], *words[-3:-1])
            by_names = {(row[0], row[5]): row for row in every}
            self.assertEqual(self.rows("align", *words), [by_names[row[:2]] for row in expected])

    def test_a_streamed_file_gives_what_a_held_one_does(self):
        # Regions make the program hold both files.
        draw = random.Random(2)
        letters = "".join(draw.choices("ACGT", k=60_000))
        count = 201
        large = [letters[k * 7 :][:45_000] for k in range(count)]
        self.write("large.fa", records("t", large))
        self.write("two.fa", records("q", ["ACGTTGCA", "GGATC"]))
        self.write("each.fa", records("q", [letters[k : k + 6] for k in range(count)]))
        self.write("each.bed", "".join(f"q{k}\t0\t6\n" for k in range(count)))
        for words, regions in [
            (["two.fa", "large.fa", "--pairs=all", "--format=sam"], ["-r", "q0", "-r", "q1"]),
            (["each.fa", "large.fa", "--format=scores"], ["-R", "each.bed"]),
        ]:
            words = ["align", *words, "--mode=semiglobal", "--strand=forward"]
            self.assertEqual(self.output(*words), self.output(*words, *regions, "-t", 1))
        words = ["align", "two.fa", "large.fa", "--mode=local"]
        self.assertIn(f"has 2 records and large.fa has {count}", self.failure(*words))

    def test_pairs_of_one_file_stay_together_when_it_is_streamed(self):
        long = "ACGGT" * 4_000
        self.write("p.fa", "".join(f">q{k}\n{long}\n>t{k}\n{long}\n" for k in range(250)))
        self.assertEqual(self.scored("p.fa"), [(f"q{k}", f"t{k}", 40_000) for k in range(250)])


class Presets(CommandTest):
    def peer(self, command):
        return subprocess.run(
            command.split(), cwd=self.folder, capture_output=True, text=True, check=True
        ).stdout

    def ours(self, preset):
        words = ["align", "q.fa", "t.fa", "--preset", preset, "--format", "scores"]
        return [float(row["score"]) for row in table(self.output(*words))]

    def test_needle_and_water(self):
        human, mouse = pairs_in(RRNA.read_text())[0]
        self.write("q.fa", records("q", [human[100:200] + "RYSWKMBDHVN" + human[211:400]]))
        self.write("t.fa", records("t", [mouse[:300], mouse[150:], "NRBK" + mouse[180:260]]))
        for program in ["needle", "water"]:
            report = self.peer(f"{program} q.fa t.fa -auto -stdout")
            found = list(map(float, re.findall(r"# Score: (\S+)", report)))
            self.assertEqual(self.ours(program), found)

    def test_lastz(self):
        human, mouse = pairs_in(RRNA.read_text())[0]
        self.write("q.fa", records("q", [human[:500] + "NR" + human[502:]]))
        self.write("t.fa", records("t", [mouse]))
        report = self.peer("lastz t.fa q.fa --ambiguous=iupac,100 --format=general-:score")
        self.assertEqual(self.ours("lastz"), [max(map(float, report.split()))])
