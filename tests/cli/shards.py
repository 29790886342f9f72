"""Data and checks for training in shards."""

import gzip
import tomllib

from harness import ROOT, CommandTest

SAMPLE = gzip.decompress((ROOT / "test_data" / "chr20-sample.fa.gz").read_bytes()).decode()
BASES = "".join(SAMPLE.splitlines()[1:]).replace("N", "")
NAMES = ("a", "b", "c")
GENOMES = [f"{name}.fa" for name in NAMES]


def numbers(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [number for item in value for number in numbers(item)]
    return [value] if isinstance(value, float) else []


class ShardsTest(CommandTest):
    def setUp(self):
        super().setUp()
        for k, name in enumerate(NAMES):
            letters = BASES[30_000 * k :][: 20_000 + 3_000 * k]
            self.write(f"{name}.fa", f">{name}\n{letters[:9000]}NNNNNNNNNNR{letters[9000:]}\n")

    def assert_same_model(self, found, expected):
        found, expected = numbers(tomllib.loads(found)), numbers(tomllib.loads(expected))
        self.assertGreater(len(expected), 5)
        for first, second in zip(found, expected, strict=True):
            self.assertAlmostEqual(first, second, delta=1e-9)
