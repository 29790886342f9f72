import gzip
import json
import re
from xml.etree import ElementTree

from browser import Browser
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
            ("parametric pair.fa --counts transition,transversion,space,gap", "Cost of a gap"),
            ("parametric pair.fa --joint", "The slice of costs at mismatch = 1"),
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
        tips = set(re.findall(r"<title>(.*?)</title>", self.read("plot.svg")))
        self.assertEqual(tips, {"0.519126, 0.217251", "26.3284, 223.696", "-27.1482, -143.201"})

    def test_nothing_is_replaced_unless_all_can_be_written(self):
        self.write("old.bed", "old")
        self.failure("islands", "a.fa", "-o", "old.bed", "--report", "missing/page.html")
        self.failure("islands", "a.fa", "-o", "old.bed", "--plot", "a.fa")
        self.assertIn(".svg", self.failure("islands", "a.fa", "--plot", "a.png", status=2))
        self.assertEqual(self.read("old.bed"), "old")


class Pages(PictureTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual(self.browser.texts("b"), [])
        self.assertEqual(self.browser.complaints, [])

    def show(self, *words):
        result = self.output(*words, *PICTURES)
        self.browser.open(self.folder / "page.html")
        return [line.split("\t") for line in result.splitlines()]

    def positions(self):
        typed = self.browser.value("document.querySelector('input').value")
        return [int(x) for x in typed.replace(",", "").split("-")]

    def move(self, selector):
        """Clicks, and returns the positions that come into view."""
        before = json.dumps(self.browser.value("document.querySelector('input').value"))
        self.browser.click(selector)
        self.browser.wait(f"document.querySelector('input').value !== {before}")
        return self.positions()

    def height_at(self, colour, position):
        """The pixels of that colour over a position of the view."""
        first, last = self.positions()
        return self.browser.value(
            f"""(view => {{
              const x = {(position - first + 1) / (last - first + 1)} * view.width.baseVal.value;
              const at = (path, y) => new DOMPoint(x, y + 0.5).matrixTransform(
                  path.parentNode.transform.baseVal[0].matrix.inverse());
              const paths = [...view.querySelectorAll('[fill="{colour}"]')];
              return [...Array(400).keys()].filter(y => paths.some(p => p.isPointInFill(at(p, y)))).length;
            }})(document.querySelector('.view'))"""
        )

    def test_islands(self):
        islands = self.show("islands", "a.fa")
        cells = self.browser.texts("tr[data-key] td:nth-child(-n+3)")
        self.assertEqual(cells, [cell for row in islands[:20] for cell in row[:3]])
        self.assertEqual(self.browser.texts("option"), [NAME, "b"])
        self.assertEqual(self.positions(), [1, len(LETTERS)])

        for _ in range(2):
            self.browser.click(".browser ~ .table th:nth-child(5) button")
        start, end = max(((int(r[1]), int(r[2])) for r in islands), key=lambda x: x[1] - x[0])
        first, last = self.move("tr[data-key] td")
        self.assertTrue(start - 2000 < first < start and end < last < end + 2000)

        middle = (start + end) // 2
        around = LETTERS[middle - 50 : middle + 50].upper()
        gc = (around.count("C") + around.count("G")) / 100
        self.assertAlmostEqual(self.height_at("#999999", middle) / 72, gc, delta=0.1)
        # The island's bar, and a posterior near 1.
        self.assertGreater(self.height_at("#0072b2", middle), 14 + 60)
        self.assertLess(self.height_at("#0072b2", first + 1), 14)
        wide = self.move("button.out")
        self.assertAlmostEqual((wide[1] - wide[0]) / (last - first), 3, 1)
        self.assertEqual(self.move("svg [data-key='1']"), [1, 6098])

    def test_decoding(self):
        segments = self.show("decode", "a.fa", "-m", "model.toml")
        self.browser.click(".browser ~ .table .next")
        cells = self.browser.texts("tr[data-key] td:nth-child(-n+4)")
        self.assertEqual(cells, [cell for row in segments[20:40] for cell in row])

    def test_a_click_on_a_region_shows_its_alignment(self):
        vertices = self.show("parametric", "pair.fa", "--counts", "mismatch,space")[1:]
        text = self.output("parametric", "pair.fa", "--counts", "mismatch,space", "--format=text")
        self.assertGreater(len(vertices), 1)
        for key, vertex in enumerate(vertices):
            self.browser.click(f"polygon[data-key='{key}']")
            self.browser.wait(
                f"document.querySelector('pre').textContent.includes('= {vertex[1]},{vertex[2]}:')"
            )
            heading, alignment = self.browser.texts("pre")[0].split("\n", 1)
            self.assertIn(NAME, heading)
            self.assertIn(alignment, text)
            self.assertIn("*", alignment)
            self.assertEqual(len(self.browser.texts(".chosen")), 2)

    def test_parametric_decoding(self):
        self.show("parametric", "short.fa", "-m", "durbin")
        self.browser.click("tr[data-key]")
        self.assertEqual(set(self.browser.texts(".chosen")), {"segmentation 1"})

    def test_training(self):
        self.show("train", "short.fa", "-m", "model.toml", "--restarts", 3)
        self.assertIn(NAME, self.browser.texts("td"))
        self.assertEqual(len(self.browser.texts("figure svg")), 3)

    def test_fit(self):
        self.show("mle", "independence", self.write("t.csv", f",x,y\n{NAME},10,20\nz,30,40\n"))
        self.browser.click("th:nth-child(4) button")
        self.assertEqual(self.browser.texts("td")[:4], [f"{NAME}:x", "10", "12.00", "−0.58"])
