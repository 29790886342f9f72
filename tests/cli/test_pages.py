"""The reports, used in Chromium as a reader would."""

import random
import re
import time

from browser import shared_browser
from test_pictures import DATA, LETTERS, NAME, PICTURES, PictureTest

POSITION = "[name=position]"
TRACKS = ".browser > svg"
SHOWN = ".solutions:not([hidden])"


def ring_model(size, alphabet="ACGT"):
    """Each state has a label of its own, prefers one symbol, and leads to the next."""
    text = f'format = 2\nkind = "hmm"\nalphabet = "{alphabet}"\n'
    for k in range(size):
        emit = [0.1 / (len(alphabet) - 1)] * len(alphabet)
        emit[k % len(alphabet)] = 0.9
        text += f'[[state]]\nname = "s{k}"\nstart = {1 / size}\nemit = {emit}\n'
        text += f"next = {{ s{k} = 0.5, s{(k + 1) % size} = 0.5 }}\n"
    return text


class PageTest(PictureTest):
    def setUp(self):
        super().setUp()
        self.browser = shared_browser()
        self.browser.complaints.clear()

    def tearDown(self):
        self.assertEqual(self.browser.texts("b"), [])
        self.assertEqual(self.browser.complaints, [])

    def show(self, *words, width=1280):
        result = self.output(*words, *PICTURES)
        self.browser.open(self.folder / "page.html", width)
        return [line.split("\t") for line in result.splitlines()]

    def text(self, selector):
        return self.browser.texts(selector)[0]


class EveryPage(PageTest):
    def test_it_states_what_made_the_result(self):
        self.show("islands", "short.fa", "--threshold", 0.9, "--min-length", 2000, "-t1")
        made, defaults = self.browser.texts("header p")
        self.assertIn(self.output("--version").strip(), made)
        self.assertTrue(made.endswith("islands short.fa --min-length 2000 --threshold 0.9"), made)
        self.assertIn("--model human", defaults)
        self.show("islands", "short.fa")
        self.assertIn("--min-length 200 --model human --threshold 0.45", self.text("header"))
        self.show("decode", "short.fa", "-m", "model.toml")
        self.assertNotIn("--seed", self.text("header"))
        self.show("islands", "short.fa", "--rule", "ucsc")
        self.assertNotIn("human", self.text("header"))
        self.show("decode", "short.fa", "-m", "model.toml", "--method", "sample")
        self.assertIn("random", self.text("h1"))
        self.assertIn("--seed 1", self.text("header"))

    def test_it_repeats_the_notes_even_of_a_quiet_run(self):
        self.write("phage.fa", ">phage\n" + "".join(random.Random(1).choices("ACGT", k=50_000)))
        self.assertEqual(self.show("islands", "phage.fa", "-q"), [])
        self.assertIn("without CpG depletion", self.text("header .note"))
        self.assertEqual(self.text(".browser nav output"), "None was found")
        self.assertEqual(self.browser.texts("figcaption"), [])

    def test_a_long_name_leaves_the_positions_in_sight(self):
        self.write("long.fa", f">gi|9626243|ref|NC_001416.1|\n{LETTERS[:50_000]}\n")
        self.show("islands", "long.fa")
        self.assertTrue(self.browser.of(POSITION, "x.scrollWidth <= x.clientWidth"))

    def test_a_phone_gets_readable_text_and_the_first_columns(self):
        for command in (
            "islands a.fa -r b",
            "parametric pair.fa",
            "parametric short.fa -m durbin",
            "train short.fa --states 2",
            "mle diana --counts 10,14,15,10 --all",
        ):
            with self.subTest(command):
                self.show(*command.split(), width=390)
                self.assertLessEqual(self.browser.of("html", "x.scrollWidth"), 390)
                scale = "Math.hypot(x.getScreenCTM().a, x.getScreenCTM().b)"
                size = f"parseFloat(getComputedStyle(x).fontSize) * {scale}"
                self.assertGreater(min(self.browser.each("svg text", size)), 10)
                edges = self.browser.each("th:nth-child(3)", "x.getBoundingClientRect().right")
                self.assertLess(max(edges), 390)


class Tracks(PageTest):
    def positions(self):
        typed = self.browser.of(POSITION, "x.value").rpartition(":")[2]
        return [int(x) for x in typed.replace(",", "").split("-")]

    def go(self, text):
        self.browser.type(POSITION, text, "Enter")
        return self.browser.of("[name=record]", "x.selectedIndex"), *self.positions()

    def point(self, position, *kinds):
        """At a base, counted from 1. Returns what the page says of it."""
        first, last = self.positions()
        x, y, left, width = self.browser.of(
            TRACKS,
            """(x.scrollIntoView({block: 'center'}), [
              x.getBoundingClientRect().x, x.getBoundingClientRect().y,
              ...['x', 'width'].map(k => x.querySelector('.view')[k].baseVal.value)])""",
        )
        across = (position - first + 0.5) / (last - first + 1)
        self.browser.mouse(x + left + across * width, y + 60, *(kinds or ["Moved"]))
        return self.text(".readout")

    def heights_at(self, selector, positions):
        """The pixels that those paths fill over each position."""
        first, last = self.positions()
        shares = [(at - first + 0.5) / (last - first + 1) for at in positions]
        return self.browser.of(
            ".view",
            f"""{shares}.map(share => {{
              const at = (path, y) => new DOMPoint(share * x.width.baseVal.value, y + 0.5)
                  .matrixTransform(path.parentNode.transform.baseVal[0].matrix.inverse());
              const paths = [...x.querySelectorAll('{selector}')];
              return [...Array(400).keys()].filter(y => paths.some(p => p.isPointInFill(at(p, y)))).length;
            }})""",
        )

    def test_a_picked_island_is_shown_and_the_address_holds_it(self):
        islands = self.show("islands", "a.fa")
        rows = [row[:4] for row in self.browser.rows("segments")]
        self.assertEqual(rows, [[row[3], *row[:3]] for row in islands[:10]])
        self.assertEqual(self.positions(), [1, len(LETTERS)])

        for _ in range(2):
            self.browser.click(".browser th:nth-child(5) button")
        longest = max(islands, key=lambda row: int(row[6]))
        start, end = int(longest[1]), int(longest[2])
        self.browser.click("tr[data-key] td")
        self.browser.click("[name=out]")
        wide = self.positions()
        for arrive in (self.browser.back, self.browser.reload):
            arrive()
            first, last = self.positions()
            self.assertTrue(start - 2000 < first < start and end < last < end + 2000)
            self.assertEqual(self.text("tr.chosen td"), longest[3])
            self.assertEqual(self.browser.rows("segments")[0][0], longest[3])
            marked = self.browser.of(".spot", "x.width.baseVal.value")
            self.assertAlmostEqual(marked, 760 * (end - start) / (last - first + 1), delta=1)
            self.assertTrue(self.browser.is_in_view(TRACKS))
        self.assertAlmostEqual((wide[1] - wide[0]) / (last - first), 3, 1)

        middle = (start + end) // 2
        around = LETTERS[middle - 50 : middle + 50].upper()
        gc = (around.count("C") + around.count("G")) / 100
        self.assertAlmostEqual(self.heights_at('[fill="#999999"]', [middle])[0] / 72, gc, delta=0.1)
        self.assertEqual(self.heights_at(".lane", [start, start + 1, end, end + 1]), [0, 14, 14, 0])
        self.browser.click(".overview [data-key='1']")
        self.assertEqual(self.positions(), [1, 6098])
        self.assertIn("gap", self.point(6000))

    def test_the_keyboard_does_what_the_mouse_does(self):
        islands = self.show("islands", "a.fa")
        self.browser.press("Tab", "Enter", on=".browser th:last-child button")
        self.browser.press("ArrowDown", "ArrowDown", "ArrowUp")
        self.assertEqual(self.text("tr.chosen td"), islands[1][3])
        self.assertIn(islands[1][3], self.text(".readout"))
        first, last = self.positions()
        self.browser.press("ArrowRight", on=TRACKS)
        self.assertAlmostEqual(self.positions()[0], first + (last - first) / 10, delta=1)
        self.browser.press("+")
        self.assertAlmostEqual(
            self.positions()[1] - self.positions()[0], (last - first) / 2, delta=2
        )
        self.browser.press("ArrowRight", on=".overview svg")
        self.assertEqual(self.positions(), [1, 6098])

    def test_the_position_box_takes_what_the_region_option_takes(self):
        self.write("c.fa", f">20\n{LETTERS}\n>a:1-5\n{LETTERS[:900]}\n")
        self.show("islands", "c.fa", "-r", "20:1-100k", "-r", "20:200001-", "-r", "{a:1-5}")
        menu = self.browser.texts("[name=record] option")
        self.assertEqual(menu, ["20:1-100,000", "20:200,001-320,000", "a:1-5"])
        for text, place in (
            ("20:210,001-230,000", (1, 210_001, 230_000)),
            ("a:1-5", (2, 1, 900)),
            ("20:1.5k-0.05Mb", (0, 1500, 50_000)),
            ("20:300000", (1, 300_000, 320_000)),
            ("{a:1-5}:101-", (2, 101, 900)),
            (" 20:-9,000 ", (0, 1, 9000)),
            ("250000-251000", (1, 250_000, 251_000)),
        ):
            self.assertEqual((self.go(text), self.text(".problem")), (place, ""), text)
        for text, problem in (
            ("20:9000-8000", "ends before it starts"),
            ("21:1-1000", "no record '21'"),
            ("<b>", "no record '<b>'"),
            ("20:150000-160000", "only 200,001-320,000, 1-100,000"),
            ("20:1.500-2.000", "not a range"),
        ):
            self.browser.type(POSITION, text, "Enter")
            self.assertIn(problem, self.text(".problem"))
            self.assertIn("at=250000-251000", self.browser.value("location.hash"))
        self.assertEqual(self.go("20:90,001-110,000"), (0, 90_001, 100_000))
        self.assertIn("only", self.text(".problem"))

    def test_pointing_gives_the_true_segment_and_the_posterior(self):
        self.write("mid.fa", f">m\n{LETTERS[:40_000]}\n")
        self.write("ring.toml", ring_model(3))
        segments = self.show("decode", "mid.fa", "-m", "ring.toml")
        labels = [row[3] for row in segments for _ in range(int(row[1]), int(row[2]))]
        self.assertIn("share of the bin", self.text(".caption"))
        self.go("m:20001-20100")
        self.assertNotIn("share of the bin", self.text(".caption"))
        bases = range(20_001, 20_031)
        for label in ("s0", "s1", "s2"):
            drawn = self.heights_at(f'.lane[data-name="{label}"]', bases)
            self.assertEqual(drawn, [14 * (labels[at - 1] == label) for at in bases])

        width = re.search(r"length (\d+)", self.text(".caption"))[1]
        track = self.output("posterior", "mid.fa", "-m", "ring.toml", "--bin", width)
        bins = [line.split("\t") for line in track.splitlines()[1:]]
        for at in (20_003, 20_050, 20_099):
            position, label, posteriors = self.point(at).split(" · ")
            self.assertEqual((position, label), (f"m:{at:,}", labels[at - 1]))
            shown = dict(re.findall(r"(s\d) ([\d.]+)", posteriors))
            for k, value in enumerate(bins[(at - 1) // int(width)][3:]):
                self.assertAlmostEqual(float(shown.get(f"s{k}", 0)), float(value), delta=0.011)
        self.point(20_050, "Pressed", "Released")
        label, _, start, end = self.browser.texts("tr.chosen td")[:4]
        self.assertTrue(label == labels[20_049] and int(start) < 20_050 <= int(end))

    def test_the_table_filters_and_finds(self):
        lines = self.show("islands", "a.fa", "--shores")

        def names():
            return [row[0] for row in self.browser.rows("segments")]

        self.browser.click(".browser .next")
        self.assertEqual(names(), [row[3] for row in lines[10:20]])
        self.browser.press("ArrowDown", "ArrowDown", on="[name=label]")
        shores = [row for row in lines if row[3].startswith("shore")]
        self.assertEqual(names(), [row[3] for row in shores[:10]])
        self.go("50001-70000")
        self.browser.click("[name=within]")
        self.browser.reload()
        within = [row[3] for row in shores if int(row[1]) < 70_000 and int(row[2]) > 50_000]
        self.assertEqual(names(), within)
        self.assertLess(0, len(within), len(shores))
        self.browser.back()
        self.browser.press("ArrowUp", "ArrowUp", on="[name=label]")
        self.browser.type("[name=find]", "SHELF_3", "Enter")
        self.assertEqual(self.text("tr.chosen td"), "shelf_3")

    def test_genes_have_their_names_and_strands(self):
        genes = self.show("genes", DATA / "mycoplasma-sample.fa.gz", "--format", "bed")
        rows = [row[:5] for row in self.browser.rows("segments")]
        self.assertEqual(rows, [[row[3], *row[:3], row[5]] for row in genes[:10]])
        self.assertIn("Confidence", self.text(".browser thead"))
        self.assertNotIn("CpG", self.text(".browser thead") + self.text(".frame"))

    def test_other_alphabets_many_labels_and_rings(self):
        self.write("ring.toml", ring_model(600, "123456"))
        self.write("rolls.fa", ">rolls\n11" + "".join(2 * x for x in "234561" * 100))
        lines = self.show("decode", "rolls.fa", "-m", "ring.toml", "--circular")
        self.assertEqual(lines[0][3], lines[-1][3])
        rows = [row[:4] for row in self.browser.rows("segments")]
        self.assertEqual(rows, [[row[3], *row[:3]] for row in lines[:10]])
        self.assertNotIn(
            "GC", self.text("main").split("Along a record")[0] + self.text(".browser thead")
        )
        self.assertIn("7 of 600 labels", self.text("main .note"))
        self.go("1103-1202")
        self.assertIn(f" {lines[-1][3]} ", self.point(1202))


class Parametric(PageTest):
    def best_at(self, **scores):
        for name, value in scores.items():
            self.browser.type(f"[name={name}]", str(value))
        self.browser.press("Enter")
        return self.text(".verdict")

    def test_a_picked_region_shows_its_alignment(self):
        words = "parametric", "pair.fa", "--counts", "mismatch,space"
        vertices = sorted(self.show(*words)[1:], key=lambda row: -float(row[5]))
        text = self.output(*words, "--format=text")
        self.assertGreater(len(vertices), 2)
        for key, vertex in enumerate(vertices):
            self.browser.click(f"polygon[data-key='{key}']")
            self.assertIn(f"= {vertex[1]},{vertex[2]}:", self.text(".answer"))
            self.assertIn(self.text(".answer pre"), text)
            self.assertIn("*", self.text(".answer"))
            self.assertEqual(self.browser.each(".chosen", "x.tagName"), ["circle", "polygon", "TR"])
            self.assertTrue(self.browser.is_in_view(".answer"))
        for figure, key, picked in ((1, "ArrowLeft", -2), (2, "ArrowRight", -1)):
            self.browser.press(key, on=f"figure:nth-child({figure}) svg")
            self.assertEqual(self.browser.texts("tr.chosen td")[1:3], vertices[picked][1:3])

    def test_the_figure_covers_the_range_and_rows_come_by_share(self):
        lines = self.show("parametric", DATA / "trna.fa")[1:]
        vertices = sorted((row for row in lines if row[0] == "1"), key=lambda row: -float(row[7]))
        rows = [row[1:4] for row in self.browser.rows("solutions")]
        self.assertEqual(rows, [row[1:4] for row in vertices[:10]])
        area = """Math.abs([...x.points].reduce(
            (sum, a, k, all) => sum + (a.x - all.at(k - 1).x) * (a.y + all.at(k - 1).y), 0))"""
        areas = self.browser.each(f"{SHOWN} polygon[data-key]", area)
        for own, vertex in zip(areas, vertices[:10]):
            self.assertAlmostEqual(own / sum(areas), float(vertex[7]), delta=0.002)

    def test_sections_of_four_costs_follow_the_pick(self):
        lines = self.show("parametric", DATA / "trna.fa", "--mode", "local")[1:]
        shares = sorted((float(row[9]) for row in lines), reverse=True)
        met = set(self.browser.each("polygon[data-key]", "Number(x.dataset.key)"))
        claimed = re.search(r"([\d.]+)% of the range", self.text(".hint"))[1]
        self.assertAlmostEqual(float(claimed), 100 * sum(shares[k] for k in met), delta=0.5)
        self.assertGreater(float(claimed), 95)
        visible = "figure:not([hidden])"
        for key in range(10):
            self.browser.click(f"tr[data-key='{key}']")
            self.assertEqual(len(self.browser.texts(visible)), 2)
            self.assertTrue(self.browser.texts(f"{visible} polygon.chosen"))
        self.browser.press("ArrowDown", on=".section")
        chosen = self.browser.of(".section", "x.value")
        self.browser.reload()
        self.assertEqual(self.browser.texts(f"{visible} figcaption")[1], chosen)

    def test_the_form_has_scores_that_give_the_picked_alignment(self):
        for mode in ("global", "local"):
            self.show("parametric", DATA / "trna.fa", "--mode", mode)
            self.assertIn("largest share", self.text(".verdict"))
            self.browser.click("tr[data-key='4']")
            picked = self.text(".answer")
            self.browser.press("Enter", on="[name=gap]")
            self.assertIn("one vertex is best", self.text(".verdict"))
            self.assertEqual(self.text(".answer"), picked)
            self.browser.back()
            self.browser.back()
            self.assertEqual(self.browser.each(".scores input", "x.value"), ["2", "3", "2", "5"])

    def test_typed_scores_give_what_align_gives(self):
        for mode in ("global", "local"):
            self.show("parametric", "pair.fa", "--mode", mode)
            for match, mismatch, space, gap in ((2, 3, 2, 5), (1, 1.5, 0.25, 0.1), (5, 4, 1, 10)):
                scores = dict(match=match, mismatch=mismatch, space=space, gap=gap)
                options = [f"--{name}={value}" for name, value in scores.items()]
                [line] = self.rows("align", "pair.fa", "--mode", mode, "--format=scores", *options)[
                    -1:
                ]
                score = line[3]
                self.assertIn(f"with the score {float(score):g}.", self.best_at(**scores))
                self.assertTrue(self.browser.texts(".answer pre"))

    def test_typed_scores_may_tie_or_leave_the_range(self):
        self.write("tie.fa", ">a\nGGAGG\n>b\nGGTGG\n")
        self.show("parametric", "tie.fa", "--range", "space <= 3*mismatch")
        self.assertIn("3·mismatch ≥ space", self.text(".hint"))
        self.assertIn("2 vertices tie", self.best_at(match=0, mismatch=0.6, space=0.1, gap=0.2))
        self.browser.reload()
        self.assertEqual(len(self.browser.texts(".answer pre")), 2)
        self.assertEqual(len(self.browser.texts("tr.chosen")), 2)
        self.assertIn("outside the range", self.best_at(space=2))
        self.assertEqual(self.browser.texts(".answer pre, .chosen"), [])

    def test_back_shows_a_pair_under_its_own_name(self):
        self.write(
            "three.fa", "".join(f">q{k}\nGATTACA\n>t{k}\nGA{'T' * k}CA\n" for k in (1, 2, 3))
        )
        self.show("parametric", "three.fa")
        self.browser.press("ArrowDown", "ArrowDown", on=".pair")
        for k in (3, 2):
            self.assertEqual(self.browser.of(".pair", "x.value"), f"{k}: q{k} and t{k}")
            target = re.search(r"target 1 (\S+)", self.text(f"{SHOWN} .answer"))[1]
            self.assertEqual(target.replace("-", ""), f"GA{'T' * k}CA")
            self.browser.back()

    def test_a_picked_setting_shows_its_islands(self):
        words = "parametric", "short.fa", "-m", "durbin", "--bias=-0.05,0.05"
        runs = self.show(*words, "--segments")
        stable = [line.split("\t") for line in self.output(*words, "--stable").splitlines()]
        self.assertTrue(stable)

        def places(rows):
            return [f"{row[0]}:{int(row[1]) + 1:,}-{int(row[2]):,}" for row in rows]

        for key in (1, 0):
            self.browser.click(f"tr[data-key='{key}']")
            number = self.browser.texts("tr.chosen td")[5]
            self.assertEqual(self.text("polygon.chosen"), f"segmentation {number}")
            self.assertEqual(
                self.browser.texts(".run"), places(row for row in runs if row[4] == number)
            )
            self.assertEqual(self.browser.texts(".stable"), places(stable))


class TrainingAndFits(PageTest):
    def test_a_sentence_says_how_training_ended(self):
        for command, sentence in (
            (
                "short.fa --states 1-3 --scale 0",
                r"converged .* of 1 to 3 states, \d had the lowest BIC",
            ),
            (
                "short.fa --dice 2 --window 100 --iterations 2",
                "without converging .* dice, 2, was given",
            ),
            (
                "pair.fa -m pair --restarts 2",
                "converged .* best of 2 runs; .* states, 3, was given",
            ),
            ("short.fa --states 2-3 --choose held-out", "held-out data, and was refitted"),
        ):
            self.show("train", *command.split())
            self.assertRegex(self.text("main p"), sentence)
        runs = self.browser.rows("runs")
        self.assertEqual([row[4] for row in runs], ["2", "3"])
        self.assertEqual(sorted(row[2] for row in runs), ["", "yes"])

    def test_a_model_at_a_scale_shows_its_method_and_its_rare_moves(self):
        self.show("train", "a.fa", "--states", 3, "--scale", "50k")
        self.assertRegex(self.text("header"), "--method viterbi .* --tolerance 1e-06")
        self.assertEqual(len(self.browser.texts("figure:nth-child(2) polyline")), 9)
        self.assertEqual(len(self.browser.rows("states")[0]), 4)

    def test_an_interval_stays_within_its_constraints(self):
        lines = self.show("mle", "two-coins", "--counts", "51,18,73,25,75", "--all")
        self.assertEqual(self.browser.texts("circle title")[2], "0.9712 (0.921 to 1)")
        self.assertEqual(self.browser.texts("[data-name=points] th")[3], "w s t")
        for kind, _, _, place in self.browser.rows("points")[:6]:
            inside = all(0 <= float(x) <= 1 for x in place.split())
            self.assertEqual("out of bounds" not in kind, inside, place)
        # Each listed point is critical, so its mean count of G and C is the observed one.
        for line in lines[-12:]:
            w, s, t = (complex(x.replace("i", "j")) for x in line[3].split())
            self.assertAlmostEqual(4 * (w * s + (1 - w) * t), (18 + 146 + 75 + 300) / 242, 5)
        self.assertEqual(sum("i" in line[3] for line in lines[-12:]), 4)

    def test_a_button_saves_the_model(self):
        self.show("train", "short.fa", "-m", "model.toml", "-o", "trained.toml")
        self.assertIn(NAME, self.browser.texts("td"))
        saved = self.folder / "saved" / "model.toml"
        self.browser.send(
            "Browser.setDownloadBehavior", behavior="allow", downloadPath=str(saved.parent)
        )
        self.browser.press("Enter", on=".save")
        deadline = time.monotonic() + 60
        while not (saved.exists() and saved.stat().st_size) and time.monotonic() < deadline:
            time.sleep(0.02)
        self.assertEqual(saved.read_text(), self.read("trained.toml"))

    def test_a_large_model_is_drawn_by_groups(self):
        self.write("tiny.fa", f">a\n{LETTERS[:300]}\n")
        self.show("train", "tiny.fa", "-m", DATA / "alu-profile.toml", "--iterations", 0)
        groups = {"background"} | {f"{stem} ({strand})" for stem in "mid" for strand in "+−"}
        self.assertEqual(set(self.browser.texts("circle title")), groups)
        self.write("ring.toml", ring_model(300, "123456"))
        self.write("rolls.fa", ">rolls\n112233445566\n")
        self.show("train", "rolls.fa", "-m", "ring.toml", "--iterations", 1)
        self.assertIn("all others", self.browser.texts("circle title"))

    def test_critical_points_are_listed(self):
        lines = self.show("mle", "diana", "--counts", "10,14,15,10", "--all")
        points = [[kind, ll.strip("-") and ll, sure, at] for kind, sure, ll, at in lines[-3:]]
        self.assertCountEqual(self.browser.rows("points"), points)
        self.assertEqual(self.browser.rows("points")[0][0], "maximum")
        ticks = self.browser.texts("figure:nth-child(2) text[text-anchor=end]")
        self.assertEqual((ticks[0], ticks[-1]), ("0.0", "1.0"))

    def test_rows_and_columns_carry_their_names(self):
        self.write("t.csv", f",x,y,w\n{NAME},5,1,2\nbob,1,7,2\ncy,3,1,9\n")
        self.show("mle", "independence", "t.csv")
        self.assertIn(f"row {NAME}", self.text("main pre"))
        self.assertIn("column w", self.browser.texts("svg text"))
        self.browser.click("th:nth-child(4) button")
        self.assertEqual(self.browser.rows("outcomes")[0], ["cy:y", "1", "3.77", "−1.43"])
        self.show("mle", "rank:3x3:2", "t.csv")
        self.assertRegex(self.text("main pre"), r"mixture columns +x +y +w\n +part 1 ")
        self.assertLessEqual({"bob", "w", "part 2", "Weight"}, set(self.browser.texts("svg text")))
