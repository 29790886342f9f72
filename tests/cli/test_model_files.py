"""Format 2 as users write it: what is read, and what is refused with its line."""

import json
import random
import tomllib

from harness import ROOT, CommandTest

TOP = 'format = 2\nkind = "hmm"\n'
EVEN = "emit = [0.25, 0.25, 0.25, 0.25]"
JASPAR = ">M1 first\nA [ 3 0 ]\nC [ 0 0 ]\nG [ 0 1 ]\nT [ 0 2 ]\n"
MEME = """MEME version 4

ALPHABET= ACGT

Background letter frequencies
A 0.25 C 0.25 G 0.25 T 0.25

MOTIF M1 first
letter-probability matrix: alength= 4 w= 2 nsites= 3 E= 0
 1 0 0 0
 0 0 0.333333333333 0.666666666667
URL none

MOTIF M2 second
letter-probability matrix: alength= 4 w= 1
 0 1 0 0
"""


def states(*lines, top=TOP):
    return top + "state = [\n" + "".join(f"{{ {line} }},\n" for line in lines) + "]\n"


class RareMoves(CommandTest):
    def test_a_rare_move_beside_an_end_keeps_its_count(self):
        states = {
            "a": "start = 1\nnext = { a = 0.5, join = 0.5 }\n" + EVEN,
            "join": "silent = true\nnext = { b = 1 }",
            "b": "next = { c = 1e-20 }\nend = 1\n" + EVEN,
            "c": "next = { a = 0.5 }\nend = 0.5\n" + EVEN,
        }
        text = "".join(f'[[state]]\nname = "{name}"\n{keys}\n' for name, keys in states.items())
        words = "train - --method baum-welch --iterations 1 --pseudocount 0 -m".split()
        fitted = self.output(*words, self.write("m.toml", TOP + text), stdin=">x\nACGTA\n")
        *_, b, c = tomllib.loads(fitted)["state"]
        # The paths aaaab, aaabc and abcab have weights 1/16, 1e-20/16 and 1e-20/8.
        self.assertAlmostEqual(b["next"]["c"] / 3e-20, 1)
        self.assertAlmostEqual(c["end"], 1 / 3)


class ModelFiles(CommandTest):
    def saved(self, text):
        self.write("a.fa", ">a\nATAT\n")
        return self.output("train", "a.fa", "-m", self.write("m.toml", text), "--iterations", 0)

    def refusal(self, text):
        return self.failure("describe", self.write("m.toml", text))

    def test_faults_are_named_with_their_lines(self):
        first = f'name = "a", start = 1, {EVEN}, next = {{ b = 1 }}'
        for rest, expected in [
            (['name = "b", silent = true, next = { b = 1 }'], ":5: next: the move from 'b' to 'b'"),
            ([f'name = "b", silent = true, {EVEN}, next = {{ a = 1 }}'], ":5: emit: this has no"),
            (['name = "b", next = { a = 1 }'], ":5: state: expected a key 'emit'"),
            (['name = "b", emit = "x", next = { a = 1 }'], ":5: emit: there is no [emission.x]"),
            (['name = "b", word = "AZ", next = { a = 1 }'], ":5: word: 'Z' is not a letter"),
            (['name = "b", word = "A", mirror = true, next = { a = 1 }'], "twin 'b-' is unreach"),
            (
                [f'name = "{name}", {EVEN}, next = {{ a = 1 }}' for name in "bc"],
                ":6: name: 'c' is unreachable",
            ),
            (
                [f'name = "b", {EVEN}, length = {{ least = 10000, mean = 2e4 }}, next.a = 1'],
                ":5: length: with its lengths, words and twins, the model passes 10000 states",
            ),
            (
                [f'name = "b", {EVEN}, length = {{ least = 9, mean = 5 }}, next.a = 1'],
                "least <= mean <= 1e15, but they are 1, 9 and 5",
            ),
        ]:
            with self.subTest(expected):
                self.assertIn(expected, self.refusal(states(first, *rest)))

    def test_a_key_of_format_2_asks_for_it(self):
        line = f'name = "a", start = 1, order = 0, {EVEN}, next.a = 1'
        self.assertIn("format = 2", self.refusal(states(line, top=TOP.replace("2", "1"))))

    def test_a_model_that_needs_nothing_of_format_2_is_written_as_format_1(self):
        saved = tomllib.loads(self.saved(states('name = "a", start = 1, order = 1, next.a = 1')))
        self.assertEqual((saved["format"], saved["order"]), (1, 1))
        self.assertEqual(saved["state"][0]["emit"], dict.fromkeys("ACGT", [0.25] * 4))

    def test_a_probability_that_rounding_left_above_1_is_read(self):
        line = 'name = "a", start = 1, emit = [1.0000000000000002, 0, 0, 0], next.a = 1'
        self.assertIn("1.000", self.output("describe", self.write("m.toml", states(line))))

    def test_a_key_of_very_many_parts_is_refused_but_dots_in_text_are_not(self):
        for part in ("a", '"a,b"', "'='"):
            self.assertIn("dotted parts", self.refusal(TOP + ".".join([part] * 40000) + " = 1\n"))
        name = "a." * 30
        text = states(f"name = '{name}', start = 1, {EVEN}, next.'{name}' = 1") + "# " + "." * 30
        self.assertIn(name, self.output("describe", self.write("m.toml", text)))

    def test_motif_files_give_their_counts_and_a_quarter(self):
        (self.folder / "models").mkdir()
        bare = "3 0\r\n0 0\r\n0 1\r\n0 2\r\n"
        for text, value in [
            (JASPAR, '"motif.txt"'),
            (bare, '"motif.txt"'),
            (MEME, '{ file = "motif.txt", name = "first" }'),
        ]:
            self.write("models/motif.txt", text)
            self.write(
                "models/m.toml", states(f'name = "a", start = 1, motif = {value}, next.a = 1')
            )
            [found] = json.loads(self.output("describe", "models/m.toml", "--json"))["states"]
            for share, count in zip(found["letters"], (3, 0, 1, 2), strict=True):
                self.assertAlmostEqual(share, (count + 0.5) / 8)

    def test_a_motif_file_that_is_ambiguous_or_cut_short_is_refused(self):
        model = states('name = "a", start = 1, motif = "motif.txt", next.a = 1')
        for text, expected in [(MEME, "holds 2 motifs"), (JASPAR[:-6], "motif.txt:1: expected")]:
            self.write("motif.txt", text)
            self.assertIn(expected, self.refusal(model))

    def test_describe_tells_strands_apart(self):
        rows = "{ A = [0.1, 0.1, 0.7, 0.1], C = [0.4, 0.1, 0.1, 0.4], G = [0.25, 0.25, 0.25, 0.25],"
        rows += " T = [0.25, 0.25, 0.25, 0.25] }"
        text = states(
            f'name = "a", start = 1, order = 1, emit = {rows}, next = {{ a = 0.9, b = 0.1 }}',
            'name = "b", emit = [0.2, 0.3, 0.1, 0.4], next = { a = 0.1, b = 0.9 }',
        )
        a, b = json.loads(self.output("describe", self.write("m.toml", text), "--json"))["states"]
        self.assertEqual(a["telling_words"][0]["word"], "AG")
        self.assertAlmostEqual(b["gc_skew"], -0.5)
        self.assertAlmostEqual(b["at_skew"], -1 / 3)

    def test_describe_reads_along_a_word(self):
        text = states(
            'name = "a", start = 1, order = 1, next = { a = 0.9, b = 0.1 }',
            'name = "b", word = "ACGTT", next = { a = 1 }',
        )
        word = json.loads(self.output("describe", self.write("m.toml", text), "--json"))["states"][
            1
        ]
        self.assertEqual([each["word"] for each in word["telling_words"]], ["AC", "CG", "GT"])
        self.assertAlmostEqual(word["telling_words"][0]["enrichment"], (1 / 4) / (1 / 16))
        self.assertAlmostEqual(word["cpg_observed_expected"], (1 / 4) / (1 / 5) ** 2)

    def test_describe_lists_every_kind_for_a_misspelt_one(self):
        message = self.refusal('format = 1\nkind = "hmn"\n')
        self.assertIn(
            ':2: kind: "hmn" is no kind of model; expected one of hmm, dice, pair,', message
        )
        self.assertIn("toric", message)

    def test_shares_of_a_large_model_whose_moves_lead_all_over(self):
        # Each move is a permutation of the states, so all have equal shares.
        size = 5000
        order = random.Random(1).sample(range(size), size)
        lines = [
            f'name = "{k}", start = {int(k == 0)}, order = 0, '
            f"next = {{ {(k + 1) % size} = 0.5, s{order[k]} = 0.5 }}"
            for k in range(size)
        ] + [f'name = "s{k}", silent = true, next.{k} = 1' for k in range(size)]
        described = json.loads(
            self.output("describe", self.write("m.toml", states(*lines)), "--json")
        )
        for state in described["states"][:size]:
            self.assertAlmostEqual(state["stationary_share"] * size, 1)

    def test_a_wide_alphabet_is_drawn_from_and_its_tables_are_limited(self):
        symbols = [f"w{k}" for k in range(65536)]
        top = TOP + f"alphabet = {json.dumps(symbols)}\n"
        row = [0.25, *[0] * 40000, 0.75, *[0] * 25534]
        self.write("m.toml", states(f'name = "a", start = 1, emit = {row}, next.a = 1', top=top))
        drawn = self.output("simulate", "-m", "m.toml", "--length", 10000).split()[1:]
        self.assertEqual(set(drawn), {"w0", "w40001"})
        self.assertAlmostEqual(drawn.count("w0") / 10000, 0.25, delta=0.02)
        word = " ".join(symbols[:2000])
        self.assertIn(
            ":5: word: the model's tables have over",
            self.refusal(states(f'name = "a", start = 1, word = "{word}", next.a = 1', top=top)),
        )

    def test_parametric_decoding_reads_the_alphabet_of_the_model(self):
        text = states(
            'name = "a", start = 0.5, emit = [0.9, 0.1], next = { a = 0.9, b = 0.1 }',
            'name = "b", start = 0.5, emit = [0.1, 0.9], next = { a = 0.1, b = 0.9 }',
            top=TOP + 'alphabet = "01"\n',
        )
        words = ("parametric", "-", "-m", self.write("m.toml", text), "--label", "b", "--stable")
        rows = self.rows(*words, stdin=">x\n" + "0" * 30 + "1" * 30 + "0" * 30)
        self.assertIn(["x", "30", "60", "b"], rows)

    def test_a_forbidden_letter_is_never_drawn(self):
        text = states(
            'name = "a", start = 1, order = 0, forbid = ["TA", "TC", "TG", "TT"], next.a = 1'
        )
        message = self.failure("simulate", "-m", self.write("m.toml", text), "--length", 1000)
        self.assertIn("forbids every letter", message)

    def test_ten_thousand_states(self):
        size = 10000
        lines = [
            f'name = "{k}", start = {int(k == 0)}, label = "x{k % 2}", {EVEN}, '
            f"next = {{ {k} = 0.5, {(k + 1) % size} = 0.5 }}"
            for k in range(size)
        ]
        self.write("m.toml", states(*lines))
        labels = json.loads(self.output("describe", "m.toml", "--json"))["labels"]
        self.assertAlmostEqual(labels[0]["stationary_share"], 0.5, places=6)
        scores = self.rows("score", ROOT / "test_data" / "trna.fa", "-m", "m.toml")
        self.assertAlmostEqual(float(scores[1][2]) / int(scores[1][1]), -1.38629436, places=6)
        self.assertIn(":10004: state: expected 1 to 10000", self.refusal(states(*lines, lines[0])))
