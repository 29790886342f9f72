"""The Snakemake workflow, as two local jobs."""

import gzip
import os
import subprocess
import sys
import tomllib

from harness import PROGRAM, ROOT, CommandTest
from shards import BASES, GENOMES, NAMES, ShardsTest, numbers

WORKFLOW = ROOT / "apps" / "workflow"
sys.path.append(str(WORKFLOW))
import samples  # noqa: E402

# The first job to count under the second model is killed, when it has written half of its counts.
KILLED_ONCE = f"""#!/bin/bash
if [[ $* == *1/next.toml*--from-counts*/shard-?.counts ]] && mkdir killed 2>/dev/null; then
  "{PROGRAM}" "$@"
  truncate --size 300 "${{@: -1}}"
  kill -KILL $PPID $$
fi
exec "{PROGRAM}" "$@"
"""


class WorkflowTest(ShardsTest):
    def snakemake(self, *settings, start="model=durbin"):
        """Returns its log."""
        done = subprocess.run(
            ["snakemake", "-s", WORKFLOW / "Snakefile", "--cores", "2", "--scheduler", "greedy"]
            + ["--max-threads", "1", "--config", "samples=sheet.tsv", start, *settings],
            cwd=self.folder,
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1", "XDG_CACHE_HOME": str(self.folder)},
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr

    def test_genes_are_found_without_training(self):
        genome = ROOT / "test_data" / "mycoplasma-sample.fa.gz"
        self.write("sheet.tsv", f"sample,genome\nm,{genome}\n")
        self.snakemake("finding=--threshold 0.9", f"dnadice={PROGRAM}", start="genes=yes")
        alone = self.output("genes", genome, "--threshold", 0.9, "--proteins", "p.faa")
        self.assertEqual(self.read("results/genes/m.gff3"), alone)
        self.assertEqual(self.read("results/genes/m.faa"), self.read("p.faa"))

    def test_other_settings_in_the_same_folder_train_afresh(self):
        for genomes, steps in ((GENOMES, 3), (GENOMES[:2], 2)):
            self.write("sheet.tsv", "sample,genome\n" + "".join(f"{g},{g}\n" for g in genomes))
            self.snakemake(f"training=--iterations {steps}", "shards=1", f"dnadice={PROGRAM}")
            whole = self.output("train", *genomes, "--model", "durbin", "--iterations", steps)
            self.assert_same_model(self.read("results/model.toml"), whole)

    def test_the_scale_of_its_own_states_holds_over_all_samples(self):
        self.write("sheet.tsv", "sample,genome\n" + "".join(f"{g},{g}\n" for g in GENOMES))
        settings = ("scale=2k", "training=--restarts 2 --iterations 2", "shards=1")
        self.snakemake(*settings, f"dnadice={PROGRAM}", start="states=2")
        words = ("--model", "results/start.toml", "--method", "viterbi", "--iterations", 2)
        self.assert_same_model(
            self.read("results/model.toml"), self.output("train", *GENOMES, *words)
        )
        rows = self.rows("decode", *GENOMES, "--model", "results/model.toml")
        self.assertTrue(1000 < sum(int(row[2]) - int(row[1]) for row in rows) / len(rows) < 4000)

    def test_a_killed_job_is_rerun_and_the_results_are_those_of_one_process(self):
        (self.folder / self.write("flaky", KILLED_ONCE)).chmod(0o755)
        (self.folder / "c.fa").rename(self.folder / "it's $c.fa")
        self.write("sheet.tsv", "sample\tgenome\na\ta.fa\nb\tb.fa\nc\tit's $c.fa\n")
        self.write("p.fa", "".join(f">r{k}\n{BASES[7 * k:][:30]}\n" for k in range(6)))
        training = "--tolerance 1e-3"
        log = self.snakemake(f"training={training}", "pairs=p.fa", "shards=2", "dnadice=./flaky")
        self.assertIn("Trying to restart job", log)
        (self.folder / "it's $c.fa").rename(self.folder / "c.fa")

        self.assertEqual(self.read("results/training.tsv").split()[-1], "converged")
        whole = self.output("train", *GENOMES, "--model", "durbin", *training.split())
        self.assert_same_model(self.read("results/model.toml"), whole)
        start, end = (tomllib.loads(self.read(f"results/{n}.toml")) for n in ("start", "model"))
        self.assertNotEqual(numbers(start), numbers(end))
        for name in NAMES:
            decoded = gzip.decompress((self.folder / f"results/decoded/{name}.bed.gz").read_bytes())
            expected = self.output("decode", f"{name}.fa", "--model", "results/model.toml")
            self.assertEqual(decoded.decode(), expected)
        self.assertEqual(self.read("results/parametric.tsv"), self.output("parametric", "p.fa"))


class SheetTest(CommandTest):
    def sheet(self, text):
        self.write("a b.fa", ">a\nA\n")
        return samples.read_samples(self.folder / self.write("sheet", text))

    def test_sheets_as_spreadsheets_save_them(self):
        for text in (
            "sample\tgenome\n007\ta b.fa\n",
            '\ufeff"Genome","Sample",note\r\n"a b.fa",007,"x; y"\r\n,,\r\n',
            "# sample, genome\r\rsample; genome; labels\r007; a b.fa;",
        ):
            with self.subTest(text):
                expected = samples.Sample("007", self.folder / "a b.fa", None)
                self.assertEqual(self.sheet(text), [expected])

    def test_mistakes_are_named(self):
        for text, message in [
            ("", "sheet:1: expected a header"),
            ("sample,genome\n", "no samples"),
            ("sample,genome\nx,a b.fa\nx,a b.fa\n", "sheet:3: the sample 'x' is listed twice"),
            ("sample,genome\nx,absent.fa\n", "sheet:2: there is no file"),
            ("sample,genome\nx\n", "sheet:2: expected a sample's name and its genome"),
            ("sample,genome\nx/y,a b.fa\n", "cannot hold /"),
            ("sample,genome\n".encode("utf-16"), "not UTF-8"),
        ]:
            with self.subTest(text), self.assertRaisesRegex(samples.SheetError, message):
                self.sheet(text)
