"""What the tests of mle and describe share."""

import json
import math
from fractions import Fraction

from harness import CommandTest


def rank(rows):
    rows = [[Fraction(x) for x in row] for row in rows]
    found = 0
    while rows:
        top = rows.pop()
        column = next((j for j, x in enumerate(top) if x), None)
        if column is not None:
            found += 1
            rows = [[x - r[column] / top[column] * y for x, y in zip(r, top)] for r in rows]
    return found


def value_of(polynomial, **variables):
    return eval(polynomial.replace("^", "**"), {}, variables)


def log_likelihood(counts, p):
    return sum(u * math.log(x) for u, x in zip(counts, p) if u)


class FitTest(CommandTest):
    def model(self, kind, **keys):
        lines = [f"{key} = {json.dumps(value)}\n" for key, value in keys.items()]
        return self.write("model.toml", f'format = 1\nkind = "{kind}"\n' + "".join(lines))

    def fit(self, model, counts, *more):
        typed = ",".join(map(str, counts))
        return json.loads(self.output("mle", model, "--counts", typed, "--json", *more))

    def fit_file(self, model, *more, stdin=b""):
        return json.loads(self.output("mle", model, *more, "--json", stdin=stdin))

    def describe(self, model, *more):
        return json.loads(self.output("describe", model, "--json", *more))

    def assert_close(self, found, expected, tolerance=1e-12):
        self.assertEqual(len(found), len(expected))
        for x, y in zip(found, expected):
            self.assertLessEqual(abs(x - y), tolerance * max(1, abs(y)), (found, expected))
