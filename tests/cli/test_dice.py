import collections
import itertools
import math
import random
import tomllib

from fits import FitTest

MEANS = {"A": "A", "C": "C", "G": "G", "T": "T", "R": "AG", "N": "ACGT"}
SEQUENCE = "CTCACGTGATGAGAGCATTCTCAGACCGTGACGCGTGTAGCAGCGGCTC"


def normalised(values):
    return [x / sum(values) for x in values]


class Mixture:
    """Random dice, and their likelihood letter by letter. Dice 0 and 2 have the label x."""

    def __init__(self, rng, dice, order, window):
        self.order, self.window = order, window
        self.contexts = ["".join(c) for c in itertools.product("ACGT", repeat=order)]
        self.weights = normalised([rng.random() for _ in range(dice)])
        self.labels = ["x" if k in (0, 2) else f"d{k}" for k in range(dice)]
        self.dice = [
            {c: normalised([rng.uniform(0.1, 1) for _ in "ACGT"]) for c in self.contexts}
            for _ in range(dice)
        ]

    def text(self):
        pick = f"window = {self.window}" if self.window else 'pick = "record"'
        lines = ["format = 1", 'kind = "dice"', pick, f"order = {self.order}"]
        for k, die in enumerate(self.dice):
            lines += ["[[die]]", f'name = "d{k}"', f'label = "{self.labels[k]}"']
            lines += [f"weight = {self.weights[k]}"]
            lines += [f"emit{'.' * bool(c)}{c} = {row}" for c, row in die.items()]
        return "\n".join(lines)

    def faces(self, die, letters, at):
        """The (context, base) that fit a letter, each with its share of the letter's probability."""
        before = ("N" * self.order + letters[:at])[at:]
        rows = ["".join(c) for c in itertools.product(*(MEANS[x] for x in before))]
        bases = ["ACGT".index(x) for x in MEANS[letters[at]]]
        return {(c, b): die[c][b] / len(rows) for c in rows for b in bases}

    def units(self, letters):
        """The positions of each unit, and the joint probability of each die with its letters."""
        gap = letters.find("N" * 10)
        units = collections.defaultdict(list)
        for at in range(len(letters)):
            if gap < 0 or not gap <= at < gap + 10:
                units[at // (self.window or len(letters))].append(at)
        for unit in units.values():
            chances = [
                math.prod(sum(self.faces(die, letters, at).values()) for at in unit)
                for die in self.dice
            ]
            yield unit, [w * x for w, x in zip(self.weights, chances)]


def cases():
    rng = random.Random(1)
    for dice, order, window in ((3, 0, 1), (3, 1, 1), (3, 0, 20), (11, 2, 7), (4, 1, None)):
        letters = ["".join(rng.choices("ACGTR", [9, 9, 9, 9, 1], k=k)) for k in (33, 26, 2)]
        records = {"a": letters[0] + "N" * 10 + letters[1], "b": letters[2] + "NA"}
        yield Mixture(rng, dice, order, window), records


class Dice(FitTest):
    def inputs(self, mixture, records):
        self.write("a.fa", "".join(f">{name}\n{x}\n" for name, x in records.items()))
        return "a.fa", "--model", self.write("dice.toml", mixture.text())

    def by_position(self, rows):
        return {(r[0], at): r[3] for r in rows for at in range(int(r[1]), int(r[2]))}

    def trained(self, *words):
        return tomllib.loads(self.output("train", *words))

    def test_score(self):
        for mixture, records in cases():
            for name, _, *found in self.rows("score", *self.inputs(mixture, records), "--viterbi")[
                1:
            ]:
                joints = [joint for _, joint in mixture.units(records[name])]
                expected = [sum(math.log(of(joint)) for joint in joints) for of in (sum, max)]
                self.assert_close([float(x) for x in found], expected, 1e-9)

    def test_decode_and_posterior(self):
        for mixture, records in cases():
            words = self.inputs(mixture, records)
            best_die, best_label, share = {}, {}, {}
            for name, letters in records.items():
                for unit, joint in mixture.units(letters):
                    totals = collections.Counter()
                    for label, x in zip(mixture.labels, normalised(joint)):
                        totals[label] += x
                    for at in unit:
                        best_die[name, at] = mixture.labels[joint.index(max(joint))]
                        best_label[name, at] = totals.most_common(1)[0][0]
                        share[name, at] = totals["x"]
            self.assertEqual(self.by_position(self.rows("decode", *words)), best_die)
            rows = self.rows("decode", *words, "--method", "posterior")
            self.assertEqual(self.by_position(rows), best_label)
            rows = self.rows("posterior", *words, "--label", "x", "--bin", 9)
            self.assertEqual(self.by_position(rows).keys(), share.keys())
            for name, start, end, mean in rows:
                shares = [share[name, at] for at in range(int(start), int(end))]
                self.assertAlmostEqual(float(mean), sum(shares) / len(shares), 4)

    def test_one_textbook_step(self):
        for mixture, records in cases():
            picks, uses = [0] * len(mixture.dice), collections.Counter()
            for letters in records.values():
                for unit, joint in mixture.units(letters):
                    for k, share in enumerate(normalised(joint)):
                        picks[k] += share
                        for at in unit:
                            faces = mixture.faces(mixture.dice[k], letters, at)
                            for (context, base), x in faces.items():
                                uses[k, context, base] += share * x / sum(faces.values())
            known = ("--freeze", "emit") * (mixture.window == 1)
            step = ("--method", "baum-welch", "--iterations", 1, "--pseudocount", 0, *known)
            dice = self.trained(*self.inputs(mixture, records), *step)["die"]
            self.assert_close([die["weight"] for die in dice], normalised(picks))
            for (k, die), context in itertools.product(enumerate(dice), mixture.contexts):
                row = [uses[k, context, base] for base in range(4)]
                expected = mixture.dice[k][context] if known or not any(row) else normalised(row)
                self.assert_close(die["emit"][context] if context else die["emit"], expected)

    def test_training_recovers_simulated_dice(self):
        mixture = Mixture(random.Random(5), 3, 0, 200)
        model = self.write("dice.toml", mixture.text())
        self.call(
            "simulate", "--model", model, "--length", 10**6, "-o", "a.fa", "--path", "a.bed"
        )
        self.assertTrue(
            all(int(row.split()[1]) % 200 == 0 for row in self.read("a.bed").splitlines())
        )
        words = ("a.fa", "--dice", "2-4", "--window", 200, "--restarts", 2)
        found = self.trained(*words, "-t", 3)
        self.assertEqual(found, self.trained(*words, "-t", 1))
        self.assertEqual(len(found["die"]), 3)
        truth = sorted(zip(mixture.weights, mixture.dice), key=lambda d: sum(d[1][""][1:3]))
        for die, (weight, rows) in zip(found["die"], truth):
            self.assert_close([die["weight"], *die["emit"]], [weight, *rows[""]], 0.02)

    def test_weights_of_known_dice(self):
        self.write("a.fa", f">a\n{SEQUENCE}\n")
        dice = self.trained("a.fa", "--model", "diana", "--pseudocount", 0)["die"]
        self.assert_close([die["weight"] for die in dice[:2]], [0.5191263945, 0.2172513326], 1e-9)

    def test_labelled_records(self):
        self.write("a.fa", ">a\nAAAC\n>b\nAAAG\n>c\nAAAA\n")
        self.write("a.bed", "a\t0\t4\tx\nb\t0\t1\tx\nb\t1\t4\ty\nc\t2\t3\tx\n")
        dice = self.trained("a.fa", "--dice", 2, "--labels", "a.bed", "--pseudocount", 0)["die"]
        found = {die["label"]: [die["weight"], *die["emit"]] for die in dice}
        self.assert_close(
            found["x"] + found["y"], [2 / 3, 7 / 8, 1 / 8, 0, 0, 1 / 3, 3 / 4, 0, 1 / 4, 0]
        )

    def test_what_cannot_be_identified(self):
        self.write("a.fa", f">a\n{SEQUENCE}\n")
        five = self.write("dice.toml", Mixture(random.Random(1), 5, 0, 1).text())
        for words in (
            ("--dice", 2, "--pick", "letter"),
            ("--dice", 2, "--window", 2),
            ("--dice", 2),
            ("--model", five),
            ("--model", five, "--freeze", "emit"),
        ):
            out, message = self.call("train", "a.fa", *words, status=1)
            self.assertEqual(out, "")
            self.assertIn("cannot be identified", message)

    def test_impossible_record(self):
        dice = "".join(
            f'[[die]]\nname = "{x}"\nemit = {row}\n'
            for x, row in (("a", [1, 0, 0, 0]), ("c", [0, 1, 0, 0]))
        )
        words = (
            "-",
            "--model",
            self.write("d.toml", f'format = 1\nkind = "dice"\nwindow = 4\n{dice}'),
        )
        fasta = ">r\nAAAACCCCAACC\n"
        self.assertEqual(self.rows("score", *words, stdin=fasta)[1][2], "-inf")
        for command in ("decode", "train"):
            self.assertIn("record r is impossible", self.failure(command, *words, stdin=fasta))
