import collections
import itertools
import random

from fits import FitTest

TABLE = [[241, 8, 21, 3], [18, 236, 5, 37], [18, 2, 75, 1], [7, 40, 1, 1820]]


def words_of(length):
    return ["".join(word) for word in itertools.product("ACGT", repeat=length)]


def plain_counts(letters, offsets, step=1, start=0, end=None):
    last = min(len(letters), end or len(letters)) - offsets[-1]
    starts = [i for i in range(start, last) if i % step == 0]
    crossed = [i for i in starts if "N" * 10 not in letters[i : i + offsets[-1] + 1]]
    found = collections.Counter("".join(letters[i + k] for k in offsets) for i in crossed)
    return [found[word] for word in words_of(len(offsets))]


def random_letters(rng, length):
    letters = rng.choices("ACGTRN", [30, 20, 20, 28, 1, 1], k=length)
    letters[length // 3 : length // 3 + 12] = "N" * 12
    return "".join(letters)[:length]


class Count(FitTest):
    def counts(self, *words):
        return [int(x) for row in self.rows("count", *words)[1:] for x in row[1:]]

    def test_against_plain_counting(self):
        rng = random.Random(1)
        records = [random_letters(rng, length) for length in (700, 2, 0, 91)]
        self.write("a.fa", "".join(f">r{k}\n{r}\n" for k, r in enumerate(records)))
        for option, offsets, step in (
            (("--words", 1), [0], 1),
            (("--words", 3), [0, 1, 2], 1),
            (("--words", 3), [0, 1, 2], 3),
            (("--pairs", 1), [0, 1], 1),
            (("--pairs", 40), [0, 40], 2),
        ):
            words = ("a.fa", *option, "--step", step)
            each = [plain_counts(letters, offsets, step) for letters in records]
            self.assertEqual(self.counts(*words), [sum(column) for column in zip(*each)])
            rows = self.rows("count", *words, "--by-record")
            self.assertEqual(rows[0], ["record", "start", "end", *words_of(len(offsets))])
            self.assertEqual([list(map(int, row[3:])) for row in rows[1:]], each)
            for name, *numbers in self.rows("count", *words, "--window", 50)[1:]:
                start, end, *found = map(int, numbers)
                self.assertEqual(
                    found, plain_counts(records[int(name[1])], offsets, step, start, end)
                )

    def test_long_runs_and_threads(self):
        period = "".join(random.Random(2).choices("ACGT", k=1009))
        self.write("a.fa", f">a\n{period * 4400}\n")
        for option, offsets in (
            (("--words", 1), [0]),
            (("--words", 4), [0, 1, 2, 3]),
            (("--pairs", 7), [0, 7]),
        ):
            once, twice = (plain_counts(period * k, offsets) for k in (1, 2))
            expected = [a + 4399 * (b - a) for a, b in zip(once, twice)]
            for threads in (1, 3):
                self.assertEqual(self.counts("a.fa", *option, "-t", threads), expected)

    def test_columns(self):
        self.write("a.fa", ">a\nAC-GTRa\n>b\nATTG-Aa\n>c\nGGG\n>d\nGCG\n")
        found = dict(zip(words_of(2), self.counts("a.fa", "--columns", "--group", 2)))
        self.assertEqual(+collections.Counter(found), {"AA": 2, "CT": 1, "GG": 3, "GC": 1})
        self.assertIn("a and c are not aligned", self.failure("count", "a.fa", "--columns"))
        rows = self.rows("count", "a.fa", "--columns", "-r", "a", "-r", "b", "--window", 4)
        self.assertEqual(
            [(*row[:3], sum(map(int, row[3:]))) for row in rows[1:]],
            [("a", "0", "4", 3), ("a", "4", "7", 1)],
        )

    def test_every_table_feeds_mle(self):
        self.write("a.fa", f">20\n{random_letters(random.Random(3), 900)}\n>X\nACGTTGCA\n")
        expected = self.fit_file("independence", "a.fa")["p_exact"]
        for words in (("--pairs", 1), ("--words", 2), ("--words", 2, "--by-record")):
            table = self.output("count", "a.fa", *words)
            for model in ("independence", "independence:4x4"):
                self.assertEqual(self.fit_file(model, "-", stdin=table)["p_exact"], expected)

    def test_bad_usage(self):
        self.write("a.fa", ">a\nACGT\n")
        for words in (("--words", 13), ("--words", 2, "--columns"), ("--group", 2), ("--pairs", 0)):
            self.failure("count", "a.fa", *words, status=2)


class Tables(FitTest):
    def test_as_spreadsheets_save_them(self):
        named = [[letter, *row] for letter, row in zip("ACGT", TABLE)]

        def text(rows, separator=",", end="\n"):
            return "".join(separator.join(map(str, row)) + end for row in rows)

        for table in (
            text(TABLE),
            text(TABLE, "  "),
            text([list("ACGT"), *TABLE], "\t"),
            text(named, ";", "\r"),
            "\ufeff" + text([["", *"acgu"], *named], ", ", ",\r\n") + ",,,,\r\n",
            text([[f'"{x}"' for x in "ACGT"], *named], " "),
            text([["", *"TGCA"], *[[row[0], *row[:0:-1]] for row in named[::-1]]]),
            text([["", 0, 1, 2, 3], *[[k, *row] for k, row in enumerate(TABLE)]]),
            text([["row_0", 0, 1, 2, 3], *[[k, *row] for k, row in enumerate(TABLE)]]),
            text([[*"TGCA", "first"], *[row[::-1] for row in named]]),
            "Human against gibbon\n\n"
            + text([["base", *"ACGT"], *named]).replace("1820", '"1,820"'),
            text([["", *"ACGT", "Total"], *[[*r, sum(r[1:])] for r in named], ["Total", *[9] * 5]]),
            text([[a, b, TABLE[i][j]] for j, b in enumerate("ACGT") for i, a in enumerate("ACGT")]),
        ):
            fit = self.fit_file("independence:4x4", self.write("t.csv", table))
            self.assertEqual(fit["counts"], [x for row in TABLE for x in row], table)

    def test_lists(self):
        for table in (
            "10\n14\n15\n10",
            "T,10\nG,15\nC,14\nA,10",
            "G C A T\n15 14 10 10",
            "record,start,end,A,C,G,T\nx,0,9,4,4,5,5\nall,0,9,6,10,10,5\nTotal,0,18,10,14,15,10",
            "record,start,end,A,C,G,T\nx,0,9,4,4,5,4\nall,0,9,6,10,10,6",
            "record,start,end,A,C,G,T\n,0,9,4,4,5,5\n,0,9,6,10,10,5",
            'record,A,C,G,T\n"two\nlines",4,4,5,5\ny,6,10,10,5',
            "T,G,C,A,end,start,chrom\n5,5,4,4,9,0,x\n5,10,10,6,18,9,x",
            "record,A,C,G,T\nper,4,4,5,5\nsd,6,10,10,5",
            "record,A,C,G,T\nx,4,4,5,5\ny,6,10,10,5\nmean,5,7,7.5,5",
            "# T G C A\n10 15 14 10",
            "k,n\n0,10\n1,14\n2,15\n3,10",
        ):
            self.assertEqual(self.fit_file("diana", "-", stdin=table)["counts"], [10, 14, 15, 10])

    def test_an_option_picks_one_of_two_readings(self):
        table = self.write("t.csv", "site,2019,2020\nx,5,9\ny,7,3")
        self.assertIn("names of columns; --header yes", self.failure("mle", "independence", table))
        for answer, counts in (("yes", [5, 9, 7, 3]), ("no", [2019, 2020, 5, 9, 7, 3])):
            fit = self.fit_file("independence", table, "--header", answer)
            self.assertEqual(fit["counts"], counts)

    def test_names_stay_text(self):
        table = b'a"",\xe9,b\\\nx,1,2\n"y,""z",3,4\n'
        fit = self.fit_file("independence", self.write("t.csv", table))
        self.assertEqual(fit["outcomes"][3], 'y,"z:b\\')

    def test_bad_tables(self):
        for table, message in (
            ("", "empty"),
            ("A,C,G,T\n", "no numbers"),
            ("A,C,G,T\n1,2,n/a,4\n", "t.csv:2: column 3: 'n/a' is not a number"),
            ("word,count\nA,n/a\nC,1\nG,2\nT,3", "t.csv:2: column 2: 'n/a' is not a number"),
            ("AA\nAC,1\nAG,2\nAT,3", "t.csv:1: column 2 is empty"),
            (",9,2,7\n4,5,6,1\n8,5,6,1\n3,5,6,1", "t.csv:1: column 1 is empty"),
            ("1,2,3\n4,5\n", "t.csv:2: column 3 is empty"),
            ("1\n2\n-3\n4\n", "t.csv:3: a count is from 0"),
            ("0,0,0,0", "every count is 0"),
            ("1,2,3", "4 outcomes, but there are 3 counts"),
            ("A,C,G,X\n1,2,3,4", "no count is named 'T'"),
            ("1.234;5;6;7", "may be a fraction or thousands"),
            ("1,234;5;6;7", "may be a fraction or thousands"),
        ):
            self.assertIn(message, self.failure("mle", "diana", self.write("t.csv", table)))
