import gzip
import re
from xml.etree import ElementTree

from harness import ROOT, CommandTest

DATA = ROOT / "test_data"
NAME = "</script><b>&"
PICTURES = ("--report", "page.html", "--plot", "plot.svg")
SVG = "{http://www.w3.org/2000/svg}"
LETTERS = "".join(gzip.open(DATA / "chr20-sample.fa.gz", "rt").read().split("\n")[1:])[:320_000]
PAIR = f">{NAME}\nGATTACAGGCTTAACGTCCATGCAAGT\n>b\nGATCAGGCATTACGTTTCCAGCATGT\n"
MODEL = f"""format = 1
kind = "hmm"
[[state]]
name = "{NAME}"
start = 0.5
next = {{ "{NAME}" = 0.999, fair = 0.001 }}
emit = [0.15, 0.33, 0.36, 0.16]
[[state]]
name = "fair"
start = 0.5
next = {{ "{NAME}" = 0.001, fair = 0.999 }}
emit = [0.3, 0.2, 0.2, 0.3]
"""


class PictureTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("a.fa", f">{NAME}\n{LETTERS}\n>b\n{'N' * 99}{LETTERS[:5000]}{'N' * 999}\n")
        self.write("short.fa", f">{NAME}\n{LETTERS[55_000:62_000]}\n")
        self.write("pair.fa", PAIR)
        self.write("model.toml", MODEL)

    def plot_texts(self):
        return [x.text for x in ElementTree.parse(self.folder / "plot.svg").iter(SVG + "text")]


class Plots(PictureTest):
    def test_pictures_change_no_result_and_do_not_depend_on_threads(self):
        self.write("gap.fa", f">gap\n{'N' * 50}\n>empty\n")
        self.write("one.fa", ">a\nA\n>b\nA\n")
        for command, label in (
            ("islands a.fa --shores", "CpG obs./exp."),
            ("islands a.fa --rule ucsc -r b:50-4000", "Position in record b (kb)"),
            ("islands gap.fa", "GC (%)"),
            ("islands one.fa", "Posterior"),
            ("decode a.fa -m model.toml", NAME),
            ("decode short.fa -m diana --confidence", "rich"),
            ("train short.fa --states 1-3 --restarts 2", "Model choice"),
            ("train short.fa --states 2-3 --choose held-out", "Model choice"),
            ("train short.fa --states 9 --order 3 --iterations 3", "Moves between states"),
            ("train short.fa -m durbin --iterations 0", "Emissions"),
            ("train short.fa --dice 2 --window 100", "Weights"),
            ("train pair.fa -m pair", "Emissions of a match"),
            ("parametric pair.fa --counts mismatch,space --cone all", "The alignment polygon"),
            ("parametric pair.fa --counts transition,transversion,space,gap", "Spaces"),
            ("parametric pair.fa --joint", "The whole range of costs"),
            ("parametric pair.fa --mode local", "Matches"),
            ("parametric pair.fa --cone all", "Where the cost of a mismatch is negative"),
            ("parametric one.fa", "Spaces"),
            ("parametric short.fa -m durbin", "The plane of settings"),
            ("mle diana --counts 10,14,16,9", "One critical point in each bounded region"),
            ("mle diana --counts 0,0,7,0", "Likelihood over the domain"),
            ("mle markov:2 short.fa", "Fitted count"),
            ("mle concentration:3:4 --counts 4,1,1;1,5,2;1,2,6", "Fitted covariance"),
            ("mle rank:3x3:2 --counts 5,1,2;1,7,2;3,1,9", "Frequency"),
        ):
            with self.subTest(command):
                words = command.split()
                self.assertEqual(self.output(*words, *PICTURES, "-t1"), self.output(*words))
                self.assertIn(label, self.plot_texts())
                self.assertNotRegex(self.read("plot.svg"), r"\b(nan|inf)\b")
                page = self.read("page.html")
                self.call(*words, *PICTURES, "-t3")
                self.assertEqual(self.read("page.html"), page)

    def test_critical_points_are_drawn_where_they_are(self):
        self.call("mle", "diana", "--counts", "10,14,15,10", *PICTURES)
        tips = set(re.findall(r"<title>(.*?, .*?)</title>", self.read("plot.svg")))
        self.assertEqual(tips, {"0.519126, 0.217251", "26.3284, 223.696", "-27.1482, -143.201"})

    def test_nothing_is_replaced_unless_all_can_be_written(self):
        self.write("old.bed", "old")
        self.failure("islands", "a.fa", "-o", "old.bed", "--report", "missing/page.html")
        self.failure("islands", "a.fa", "-o", "old.bed", "--plot", "a.fa")
        self.assertIn(".svg", self.failure("islands", "a.fa", "--plot", "a.png", status=2))
        self.assertEqual(self.read("old.bed"), "old")
