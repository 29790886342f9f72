"""bigWig output, read by pyBigWig and, for each zoom level's records, from the file itself."""

import json
import random
import struct
import subprocess
import zlib

from harness import ROOT, CommandTest

SAMPLE = ROOT / "test_data" / "chr20-sample.fa.gz"
# Debian's module is for Debian's Python.
READER = """
import json, sys, pyBigWig
track = pyBigWig.open(sys.argv[1])
windows = json.load(sys.stdin)
print(json.dumps({
    "sizes": track.chroms(),
    "header": track.header(),
    "values": {name: track.intervals(name) for name in track.chroms()},
    "zoomed": [[track.stats(*at, type=kind)[0] for kind in ("mean", "max")] for at in windows],
}))
"""


def zoom_levels(data):
    """Each level's reduction, and its records."""
    for k in range(struct.unpack_from("=H", data, 6)[0]):
        reduction, _, first, end = struct.unpack_from("=IIQQ", data, 64 + 24 * k)
        rest, records = data[first + 4 : end], []
        while rest:
            block = zlib.decompressobj()
            records += struct.iter_unpack("=4I4f", block.decompress(rest))
            rest = block.unused_data
        assert len(records) == struct.unpack_from("=I", data, first)[0]
        yield reduction, records


class BigWig(CommandTest):
    def written(self, *words, windows=()):
        """The bedGraph's rows, and what pyBigWig finds in the bigWig of the same run."""
        words = ("posterior", *words, "-m", "durbin", "--label", "island")
        rows = [(name, int(a), int(b), float(p)) for name, a, b, p in self.rows(*words)]
        self.output(*words, "-o", "track.bw")
        found = json.loads(
            subprocess.check_output(
                ["/usr/bin/python3", "-c", READER, self.folder / "track.bw"],
                input=json.dumps(windows).encode(),
            )
        )
        self.assertEqual(len(rows), sum(map(len, found["values"].values())))
        for name, start, end, value in reversed(rows):
            own = found["values"][name].pop()
            self.assertEqual(own[:2], [start, end])
            self.assertLess(abs(own[2] - value), 1e-4)
        return rows, found

    def test_values_and_every_zoom_level(self):
        windows = [("chr20_sample", 0, 3 * 16 * 4**k * 4) for k in range(7)]
        rows, found = self.written(SAMPLE, "--bin", 3, windows=windows)
        self.assertEqual(found["header"]["nBasesCovered"], 1_000_000)
        for (_, _, end), (mean, most) in zip(windows, found["zoomed"]):
            values = [row[3] for row in rows[: end // 3]]
            self.assertAlmostEqual(mean, sum(values) / len(values), delta=1e-4)
            self.assertAlmostEqual(most, max(values), delta=1e-4)
        levels = list(zoom_levels((self.folder / "track.bw").read_bytes()))
        self.assertEqual([reduction for reduction, _ in levels], [48 * 4**k for k in range(9)])
        for reduction, records in levels:
            self.assertEqual(len(records), -(-1_000_000 // reduction))
            for _, start, end, bases, least, most, total, squares in records[
                :: len(records) // 50 + 1
            ]:
                inside = rows[start // 3 : -(-end // 3)]
                self.assertEqual(bases, end - start)
                for got, wanted in [
                    (least, min(p for *_, p in inside)),
                    (most, max(p for *_, p in inside)),
                    (total / bases, sum((b - a) * p for _, a, b, p in inside) / bases),
                    (squares / bases, sum((b - a) * p * p for _, a, b, p in inside) / bases),
                ]:
                    self.assertAlmostEqual(got, wanted, delta=2e-4)

    def test_many_records_with_gaps_in_any_order(self):
        letters = random.Random(1)
        names = [f"r{k}" for k in letters.sample(range(9999), 700)]
        half = lambda: "".join(letters.choices("ACGT", k=30))  # noqa: E731
        self.write("a.fa", "".join(f">{name}\n{half()}{'N' * 15}{half()}\n" for name in names))
        self.assertEqual(self.written("a.fa", "--bin", 20)[1]["sizes"], dict.fromkeys(names, 75))

    def test_regions_keep_the_size_of_their_record(self):
        regions = ("-r", "chr20_sample:101-200", "-r", "chr20_sample:901-950")
        self.assertEqual(self.written(SAMPLE, *regions)[1]["sizes"], {"chr20_sample": 1_000_000})

    def test_a_track_has_one_label(self):
        message = self.failure("posterior", SAMPLE, "-m", "durbin", "-o", "a.bw", status=2)
        self.assertIn("--label", message)
