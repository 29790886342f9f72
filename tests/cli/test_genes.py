"""`genes`, against the annotation of a part of E. coli."""

import gzip
import random
import re
import subprocess

from harness import ROOT, CommandTest
from pairs import reverse_complement

DATA = ROOT / "test_data"
ECOLI, MYCOPLASMA = DATA / "ecoli-sample.fa.gz", DATA / "mycoplasma-sample.fa.gz"
STOPS = ("TAA", "TAG", "TGA")


def records(text):
    entries = (entry.splitlines() for entry in text.split(">")[1:])
    return {title.split()[0]: "".join(lines) for title, *lines in entries}


def places(rows):
    return {(int(row[1]), int(row[2]), row[5]) for row in rows}


def stops(genes):
    return {(end if strand == "+" else start, strand) for start, end, strand in genes}


def codons(letters):
    return re.findall("...", letters)


BASES = records(gzip.decompress(ECOLI.read_bytes()).decode())["ecoli_sample"]
ANNOTATED = places(map(str.split, (DATA / "ecoli-sample.cds.bed").read_text().splitlines()))


class GenesTest(CommandTest):
    def called(self, *words):
        return places(self.rows("genes", *words, "--format", "bed"))

    def features(self, *words):
        """The coding sequences of a GFF3 that GenomeTools accepts, each with its attributes."""
        self.call("genes", *words, "-o", "out.gff3")
        validate = ["gt", "gff3validator", "out.gff3"]
        done = subprocess.run(validate, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        rows = [
            line.split("\t") for line in self.read("out.gff3").splitlines() if "\tCDS\t" in line
        ]
        return [(row, dict(pair.split("=") for pair in row[8].split(";"))) for row in rows]

    def assert_share(self, part, whole, least):
        self.assertGreaterEqual(len(part & whole), least * len(whole))

    def test_the_calls_are_the_annotated_genes(self):
        called = self.called(ECOLI)
        # The shares are those of Prodigal 2.6.3 on this sample.
        self.assert_share(stops(called), stops(ANNOTATED), 0.932)
        self.assert_share(stops(ANNOTATED), stops(called), 0.970)
        self.assert_share(called, ANNOTATED, 0.812)

    def test_genes_overlap_on_either_strand_and_end_to_end(self):
        ordered = sorted(self.called(MYCOPLASMA))
        overlaps = {(a[2], b[2]) for a, b in zip(ordered, ordered[1:]) if a[1] > b[0]}
        self.assertLessEqual({("+", "+"), ("-", "-"), ("+", "-")}, overlaps)

    def test_the_reverse_complement_has_the_same_genes(self):
        self.write("other.fa", f">other\n{reverse_complement(BASES)}\n")
        flip = {"+": "-", "-": "+"}
        other = {(len(BASES) - b, len(BASES) - a, flip[s]) for a, b, s in self.called("other.fa")}
        self.assert_share(other, self.called(ECOLI), 0.95)

    def test_the_outputs_of_a_draft_agree_with_its_letters(self):
        rng = random.Random(1)
        letters = list(BASES[:100_000])
        for at in rng.sample(range(len(letters)), 300):
            letters[at] = rng.choice("NRY")
        letters[50_500:50_600] = "N" * 100
        draft = {f"c{k}": "".join(letters[k * 2500 :][:2500]) for k in range(40)}
        self.write("draft.fa", "".join(f">{n}\n{s}\n" for n, s in (draft | {"tiny": "AT"}).items()))
        features = self.features("draft.fa", "--proteins", "p.faa", "--fasta", "c.ffn")
        proteins, sequences = records(self.read("p.faa")), records(self.read("c.ffn"))
        self.assertEqual([tags["ID"] for _, tags in features], list(proteins))
        self.assertEqual({tags["partial"] for _, tags in features}, {"00", "01", "10", "11"})
        found = set()
        for (name, _, _, start, end, _, strand, *_), tags in features:
            start, end, contig = int(start) - 1, int(end), draft[name]
            cut = [digit == "1" for digit in tags["partial"]]
            edges = [start < 3 or "N" * 10 in contig[:start][-12:]]
            edges.append(len(contig) - end < 3 or "N" * 10 in contig[end:][:12])
            self.assertTrue(all(edge for edge, is_cut in zip(edges, cut) if is_cut))
            own = contig[start:end]
            if strand == "-":
                own, cut = own[::-1].translate(str.maketrans("ACGTRY", "TGCAYR")), cut[::-1]
            self.assertEqual(sequences[tags["ID"]], own)
            self.assertFalse(set(codons(own)[:-1]) & set(STOPS))
            self.assertEqual(own[-3:] in (*STOPS, "TAR", "TRA"), not cut[1])
            self.assertEqual(tags.get("start_codon"), None if cut[0] else own[:3])
            self.assertEqual(len(proteins[tags["ID"]]), len(own) // 3 - (not cut[1]))
            offset = 2500 * int(name[1:])
            found |= set() if cut[1] else stops([(offset + start, offset + end, strand)])
        self.assert_share(found, stops(gene for gene in ANNOTATED if gene[1] < 100_000), 0.85)

    def test_a_known_protein_is_found_in_a_short_input_and_in_a_region(self):
        self.write("thr.fa", f">thr\n{BASES[:5200]}\n")
        self.call("genes", "thr.fa", "--proteins", "p.faa")
        # Threonine synthase, as the annotation translates it.
        self.assertRegex(self.read("p.faa"), r"thr:3734-5020\(\+\).*\nMKLYNLKDHNEQVSFAQAVTQGLGKNQG")
        self.assertIn((3733, 5020, "+"), self.called(ECOLI, "-r", "ecoli_sample:3001-9000"))

    def test_a_gene_crosses_the_origin_of_a_ring(self):
        self.write("ring.fa", f">ring;1\n{BASES[4000:9000]}{BASES[:4000]}\n")
        row, tags = self.features("ring.fa", "--circular")[-1]
        self.assertEqual((row[3], row[4], tags["partial"]), ("8734", "10020", "00"))
        rows = self.rows("genes", "ring.fa", "--circular", "--format", "bed")
        self.assertEqual([rows[0][1:3], rows[-1][1:3]], [["0", "1020"], ["8733", "9000"]])
        self.assertEqual(rows[0][3], rows[-1][3])

    def test_table_4_is_recognised_and_saved(self):
        out, err = self.call("genes", MYCOPLASMA, "--save-model", "m.toml", "--fasta", "c.ffn")
        self.assertIn("table 4", err)
        sequences = records(self.read("c.ffn")).values()
        self.assertGreater(sum(map(len, sequences)), 0.85 * 60_000)
        self.assertGreater(sum("TGA" in codons(each) for each in sequences), len(sequences) / 2)
        self.assertEqual(self.call("genes", MYCOPLASMA, "--table", 4), (out, ""))
        self.assertEqual(self.output("genes", MYCOPLASMA, "--model", "m.toml"), out)
        self.assertIn("transl_table=11", self.output("genes", MYCOPLASMA, "--table", 11))
        self.assertIn("table 4", self.failure("genes", MYCOPLASMA, "-m", "m.toml", "--table", 11))
        self.assertIn("11 or 4", self.failure("genes", MYCOPLASMA, "--table", 2, status=2))

    def test_the_model_serves_the_other_commands(self):
        self.write("a.fa", f">a\n{BASES[:20_000]}\n")
        self.call("train", "a.fa", "--model", "genes", "--iterations", 2, "-o", "m.toml")
        rows = self.rows("decode", "a.fa", "--model", "m.toml")
        self.assertIn(["a", "3733", "5020"], [row[:3] for row in rows if row[3] == "gene"])
        track = self.rows("posterior", "a.fa", "--model", "genes", "--label", "gene", "--bin", 1000)
        self.assertGreater(float(next(row[3] for row in track if row[1:2] == ["1000"])), 0.99)
        self.assertIn("no gene model", self.failure("genes", "a.fa", "--model", "durbin"))

    def test_many_genomes_are_each_trained_alone(self):
        self.write("a.fa", f">a\n{BASES[:30_000]}\n")
        self.write("b.fna", f">a\n{BASES[30_000:60_000]}\n")
        inputs = {"a": "a.fa", "b": "b.fna", "mycoplasma-sample": MYCOPLASMA}
        self.call("genes", *inputs.values(), "-o", "{}.gff3", "--save-model", "{}.toml", "-t", 2)
        for name, path in inputs.items():
            self.assertEqual(self.read(f"{name}.gff3"), self.output("genes", path, "-t", 1))
        both = self.features("a.fa", MYCOPLASMA, "--report", "r.html")
        self.assertEqual({tags["transl_table"] for _, tags in both}, {"4", "11"})
        self.assertIn("mycoplasma_sample", self.read("r.html"))
        self.assertIn("both have a record 'a'", self.failure("genes", "a.fa", "b.fna"))
        self.write("a.fna", self.read("b.fna"))
        self.assertIn("rename", self.failure("genes", "a.fa", "a.fna", "-o", "{}.bed", status=2))

    def test_a_genome_that_fails_stops_no_other_with_files_of_its_own(self):
        self.write("a.fa", f">a\n{BASES[:30_000]}\n")
        inputs = (DATA / "chr20-sample.fa.gz", self.write("empty.fa", ""), "a.fa")
        message = self.failure("genes", *inputs, "-o", "{}.gff3")
        self.assertRegex(message, r"2 of 3 genomes failed.*\n.*introns.*\n.*empty.fa")
        self.assertEqual(self.read("a.gff3"), self.output("genes", "a.fa"))
        self.assertFalse((self.folder / "empty.gff3").exists())

    def test_a_vertebrate_is_refused_and_no_letters_have_no_genes(self):
        self.assertIn("introns", self.failure("genes", DATA / "chr20-sample.fa.gz", "-o", "x.gff3"))
        self.assertFalse((self.folder / "x.gff3").exists())
        for letters in ("N" * 500, "A" * 500, "ATG"):
            self.assertEqual(
                self.called(self.write("a.fa", f">a\n{letters}\n"), "--circular"), set()
            )
