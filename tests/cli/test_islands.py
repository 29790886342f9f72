import gzip
import json
import random
from collections import Counter

from harness import ROOT, CommandTest

SAMPLE = ROOT / "test_data" / "chr20-sample.fa.gz"
FRAGMENTS = ROOT / "test_data" / "fragments.fa.gz"
BASES = "".join(gzip.decompress(SAMPLE.read_bytes()).decode().splitlines()[1:])


def covered(rows):
    return {base for row in rows for base in range(int(row[1]), int(row[2]))}


def agreement(rows, others):
    a, b = covered(rows), covered(others)
    return 2 * len(a & b) / (len(a) + len(b))


def unnamed(rows):
    return [row[:3] + row[4:] for row in rows]


def draw(length, gc, kept, seed):
    """Random bases in which a share `kept` of the CpGs stays, and the rest decay to TpG or CpA."""
    rng = random.Random(seed)
    first, *parts = "".join(rng.choices("ACGT", [1 - gc, gc, gc, 1 - gc], k=length)).split("CG")
    decays = rng.choices(["CG", "TG", "CA"], [2 * kept, 1 - kept, 1 - kept], k=len(parts))
    return first + "".join(pair + part for pair, part in zip(decays, parts))


def fish(gc, kept):
    """An island at 15,000 to 16,500, with little more GC than its weakly depleted background."""
    return draw(15000, gc, kept, 1) + draw(1500, gc + 0.08, 1, 2) + draw(15000, gc, kept, 3)


PHAGE = draw(30000, 0.5, 1, 4)


class Islands(CommandTest):
    def setUp(self):
        super().setUp()
        self.islands = self.rows("islands", SAMPLE, "--fasta", "islands.fa")

    def test_columns_and_sequences_are_those_of_the_bases(self):
        sequences = [
            "".join(entry.splitlines()[1:]) for entry in self.read("islands.fa").split(">")[1:]
        ]
        self.assertGreater(len(self.islands), 10)
        self.assertEqual(sequences, [BASES[int(row[1]) : int(row[2])] for row in self.islands])
        for row, text in zip(self.islands, sequences):
            c, g, cpg = text.count("C"), text.count("G"), text.count("CG")
            self.assertEqual(
                row[6:],
                [
                    str(len(text)),
                    str(cpg),
                    f"{(c + g) / len(text):.3f}",
                    f"{cpg * len(text) / (c * g):.3f}",
                ],
            )

    def test_the_reverse_complement_mirrors_the_calls(self):
        reverse = BASES[::-1].translate(str.maketrans("ACGT", "TGCA"))
        mirrored = {
            len(reverse) - 1 - base for base in covered(self.rows("islands", "-", stdin=reverse))
        }
        forward = covered(self.islands)
        self.assertGreater(2 * len(forward & mirrored) / (len(forward) + len(mirrored)), 0.97)

    def test_a_record_that_is_all_island_is_found(self):
        best = max(self.islands, key=lambda row: int(row[7]))
        middle = (int(best[1]) + int(best[2])) // 2
        self.assertGreater(
            len(covered(self.rows("islands", "-", stdin=BASES[middle - 150 : middle + 150]))),
            270,
        )

    def test_filters(self):
        spans = [row[:3] for row in self.islands]
        self.write("x.bed", f"chr20_sample\t{int(spans[0][2]) - 1}\t{spans[1][1]}\n")
        self.assertEqual(
            [row[:3] for row in self.rows("islands", SAMPLE, "--exclude", "x.bed")], spans[1:]
        )
        long = [span for span in spans if int(span[2]) - int(span[1]) >= 1000]
        self.assertEqual(
            [row[:3] for row in self.rows("islands", SAMPLE, "--min-length", 1000)], long
        )
        self.assertLess(covered(self.rows("islands", SAMPLE, "--threshold", 0.9)), covered(spans))

    def test_a_region_has_the_islands_of_the_whole(self):
        for flank in (5000, 30000):
            row = max(self.islands, key=lambda row: int(row[6]))
            start, end = int(row[1]) - flank, int(row[2]) + flank
            found = self.rows("islands", SAMPLE, "-r", f"chr20_sample:{start + 1}-{end}")
            self.assertIn(unnamed([row])[0], unnamed(found))

    def test_an_island_across_the_origin_of_a_ring_is_whole(self):
        bases = BASES[90000:120000]
        [row] = self.rows("islands", "-", stdin=bases)
        start, end = int(row[1]), int(row[2])
        origin = start + 100
        turned = self.rows("islands", "-", "--circular", stdin=bases[origin:] + bases[:origin])
        self.assertEqual(len(turned), 2)
        found = {(base + origin) % len(bases) for base in covered(turned)}
        self.assertLess(len(found ^ set(range(start, end))), 10)

    def test_masking_neither_shatters_nor_creates_islands(self):
        masked = "".join(
            BASES[k : k + 500] + BASES[k + 500 : k + 600].lower() for k in range(0, len(BASES), 600)
        )
        found = self.rows("islands", "-", "--skip-masked", stdin=masked)
        self.assertLessEqual(abs(len(found) - len(self.islands)), 2)
        self.assertGreater(agreement(found, self.islands), 0.85)
        for row in found:
            text = masked[int(row[1]) : int(row[2])]
            self.assertTrue(text[0].isupper() and text[-1].isupper())
            gc = (text.count("C") + text.count("G")) / sum(map(str.isupper, text))
            self.assertEqual([row[6], row[8]], [str(len(text)), f"{gc:.3f}"])

    def test_decode_and_posterior_agree_with_the_calls(self):
        gapped = BASES[:102000] + "N" * 50 + BASES[102050:200000]
        self.write("a.fa", f">human\n{gapped}\n>fish\n{fish(0.38, 0.55)}\n>phage\n{PHAGE}\n")
        islands = self.rows("islands", "a.fa")
        decoded = self.rows("decode", "a.fa", "-m", "human", "--confidence")
        bins = self.rows("posterior", "a.fa", "-m", "human", "--label", "island", "--bin", 10)
        self.assertEqual({row[0] for row in islands}, {"human", "fish"})
        for name, length in (("human", 200000), ("fish", 31500), ("phage", len(PHAGE))):
            letters = set(range(length)) - set(range(102000, 102050))
            called = covered(row for row in islands if row[0] == name) & letters
            own = [row for row in decoded if row[0] == name]
            self.assertEqual(covered(own), letters)
            self.assertEqual(covered(row for row in own if row[3] == "island"), called)
            self.assertGreater(min(float(row[4]) for row in own), 0.45)
            threshold = 0.8 if name == "fish" else 0.45
            likely = covered(row for row in bins if row[0] == name and float(row[3]) > threshold)
            self.assertLessEqual(len(likely ^ called), 20 * len(islands))

    def test_shores_and_shelves_tile_the_sides_of_their_island(self):
        for words, shore, shelf in (
            ("--shores", 2000, 2000),
            ("--shore-width 300 --shelf-width 1kb", 300, 1000),
        ):
            rows = self.rows("islands", SAMPLE, *words.split())
            self.assertEqual(sum(int(row[6]) for row in rows), len(covered(rows)))
            for kinds, width in (("island", 0), (("island", "shore"), shore), ("", shore + shelf)):
                reach = covered(
                    (0, max(0, int(row[1]) - width), min(len(BASES), int(row[2]) + width))
                    for row in self.islands
                )
                self.assertEqual(covered(row for row in rows if row[3].startswith(kinds)), reach)
            for row in rows:
                middle = (int(row[1]) + int(row[2])) / 2
                nearest = min(
                    self.islands, key=lambda r: max(int(r[1]) - middle, middle - int(r[2]))
                )
                self.assertEqual(row[10], nearest[3])
        both = ("islands", SAMPLE, self.write("copy.fa", f">copy\n{BASES}\n"))
        last = self.rows(*both, "--shores", "--format", "gff3")[-1]
        self.assertIn(f";island=island_{2 * len(self.islands)}", last[8])


class Backgrounds(CommandTest):
    def test_an_undepleted_genome_has_no_islands_and_says_why(self):
        self.write("whole.fa", f">phage\n{PHAGE}\n")
        self.write(
            "parts.fa", "".join(f">{k}\n{PHAGE[k : k + 2000]}\n" for k in range(0, 30000, 2000))
        )
        durbin = self.output("train", "whole.fa", "-m", "durbin", "--iterations", 0)
        self.write("stored.toml", "threshold = 0.5\nneeds_depletion = true\n" + durbin)
        for file in ("whole.fa", "parts.fa"):
            for model in ("human", "stored.toml"):
                calls, notes = self.call("islands", file, "-m", model)
                self.assertEqual(calls, "")
                self.assertIn("without CpG depletion", notes)
                self.assertTrue(self.output("islands", file, "-m", model, "--keep-undepleted"))

    def test_a_spike_in_within_a_record_has_no_islands(self):
        host = BASES[:200000]
        self.assertEqual(
            self.output("islands", "-", stdin=host + PHAGE + "ATTCA" * 400),
            self.output("islands", "-", stdin=host),
        )

    def test_a_record_is_judged_alone(self):
        together = self.rows("islands", FRAGMENTS)
        sources = Counter(row[0].split("_")[0] for row in together)
        self.assertGreater(sources.pop("human"), 3)
        self.assertLessEqual(sum(sources.values()), 2)
        records = gzip.decompress(FRAGMENTS.read_bytes()).decode().split(">")[1:]
        for source in ("human", "lambda", "aureus"):
            own = "".join(f">{text}" for text in reversed(records) if text.startswith(source))
            self.assertCountEqual(
                unnamed(self.rows("islands", "-", stdin=own)),
                unnamed(row for row in together if row[0].startswith(source)),
            )

    def test_a_weakly_depleted_record_is_judged_against_its_own_background(self):
        for gc, kept in ((0.38, 0.5), (0.47, 0.55)):
            for options in ((), ("--adapt",)):
                [row] = self.rows("islands", "-", *options, stdin=fish(gc, kept))
                self.assertGreater(agreement([row], [(0, 15000, 16500)]), 0.85)

    def test_ambiguous_letters_do_not_change_a_background(self):
        for bases, weak in ((draw(30000, 0.41, 0.3, 5), False), (fish(0.38, 0.5), True)):
            blurred = "".join(bases[k : k + 22] + "N" * 8 for k in range(0, len(bases), 30))
            notes = self.call("islands", "-", stdin=blurred)[1]
            self.assertEqual("its own background" in notes, weak)
            self.assertNotIn("without CpG depletion", notes)

    def test_adapting_serves_short_contigs_and_loses_no_promoter(self):
        bases = fish(0.47, 0.55)
        contigs = "".join(f">{k}\n{bases[k : k + 10500]}\n" for k in range(0, 31500, 10500))
        [row] = self.rows("islands", "-", "--adapt", stdin=contigs)
        self.assertGreater(agreement([row], [(0, 4500, 6000)]), 0.85)
        self.call("islands", SAMPLE, "--fasta", "islands.fa")
        plain = self.output("islands", "islands.fa")
        self.assertGreater(len(plain.splitlines()), 10)
        self.assertEqual(self.output("islands", "islands.fa", "--adapt"), plain)

    def test_the_description_gives_no_share_of_a_genome(self):
        self.assertNotIn("mean length", self.output("describe", "human"))
        labels = json.loads(self.output("describe", "human", "--json"))["labels"]
        self.assertEqual([label["stationary_share"] for label in labels], [None, None])

    def test_scores_and_draws_say_once_that_they_describe_no_genome(self):
        for command in (("score", FRAGMENTS), ("simulate", "--length", 10, "--records", 3)):
            for model, count in (("human", 1), ("durbin", 0)):
                notes = self.call(*command, "-m", model)[1]
                self.assertEqual(notes.count("does not describe a genome"), count)
