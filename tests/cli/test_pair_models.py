"""Pair HMMs through the commands that every kind of model has."""

import json

from harness import CommandTest
from pairs import TRNA, fasta, pairs_in


class PairModels(CommandTest):
    def test_all_pairs_of_a_file_are_scored_and_trained_on(self):
        a, b, c = "GATTACAGA", "GATCAGA", "GCTTACGA"
        records = self.write("r.fa", f">a\n{a}\n>b\n{b}\n>c\n{c}\n")
        listed = self.write("p.fa", fasta([(a, b), (a, c), (b, c)]))
        inputs = [[records, "--pairs", "all", "-m", "pair"], [listed, "-m", "pair"]]
        self.assertEqual(*([row[2] for row in self.rows("score", *words)] for words in inputs))
        self.assertEqual(*(self.output("train", *words, "--iterations=3") for words in inputs))

    def test_a_seed_fixes_a_sample(self):
        words = ["align", self.write("p.fa", fasta(pairs_in(TRNA.read_text()) * 8)), "--model=pair"]
        first, again, other = (
            [row[-1] for row in self.rows(*words, "--method=sample", "--seed", seed, "-t", threads)]
            for seed, threads in [(1, 1), (1, 3), (2, 1)]
        )
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)
        self.assertGreater(len(set(first)), 1)

    def test_the_description_of_the_built_in_model(self):
        found = json.loads(self.output("describe", "pair", "--json"))
        self.assertAlmostEqual(found["identity"], 0.76)
        for state, length in zip(found["states"], [25, 5, 5], strict=True):
            self.assertAlmostEqual(state["mean_length"], length)
