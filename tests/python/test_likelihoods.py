"""Any emission, against the plain recurrences."""

import unittest

import numpy as np
import reference
from dnadice import likelihoods
from numpy.testing import assert_allclose, assert_array_equal

QUESTIONS = likelihoods.expect, likelihoods.score, likelihoods.viterbi, likelihoods.posteriors


class Likelihoods(unittest.TestCase):
    lengths = [1, 1700, 0, 30]

    def setUp(self):
        random = np.random.default_rng(1)
        self.start, self.moves = reference.random_chain(random, 5)
        self.table = random.normal(0, 3, (7, 5))
        self.rows = random.integers(7, size=sum(self.lengths))
        self.logs = self.table[self.rows]

    def each_piece(self, recurrence):
        pieces = reference.pieces(np.exp(self.logs), self.lengths)
        return zip(*(recurrence(self.start, self.moves, piece) for piece in pieces))

    def test_rows_of_their_own_and_shared_rows(self):
        totals, posteriors, uses = self.each_piece(reference.forward_backward)
        scores, _ = self.each_piece(reference.viterbi)
        everywhere = np.concatenate(posteriors)
        summed = np.eye(7)[self.rows].T @ everywhere
        for logs, rows, emit in (self.logs, None, everywhere), (self.table, self.rows, summed):
            counts, score, (best, path), found = (
                ask(self.start, self.moves, logs, self.lengths, rows=rows) for ask in QUESTIONS
            )
            assert_allclose(score, np.insert(totals, 2, 0), 1e-12)
            assert_allclose(counts.log_likelihood, sum(totals), 1e-12)
            assert_allclose(counts.start, sum(each[0] for each in posteriors), 1e-9)
            assert_allclose(counts.next, sum(uses), 1e-9)
            assert_allclose(counts.emit, emit, 1e-9)
            assert_allclose(found, everywhere, 1e-9)
            assert_allclose(best, sum(scores), 1e-9)
            weight = reference.weigh(self.start, self.moves, np.exp(self.logs), self.lengths, path)
            assert_allclose(weight, sum(scores), 1e-12)

    def test_the_path_where_no_row_repeats_to_make_a_tie(self):
        self.logs = np.random.default_rng(3).normal(0, 1, self.logs.shape)
        path = likelihoods.viterbi(self.start, self.moves, self.logs, self.lengths)[1]
        assert_array_equal(path, np.concatenate(list(self.each_piece(reference.viterbi))[1]))

    def test_any_layout_gives_the_same(self):
        expected = likelihoods.score(self.start, self.moves, self.logs)
        for logs in (
            np.asfortranarray(self.logs),
            self.logs.repeat(2, axis=0)[::2],
            self.logs[::-1].copy()[::-1],
            self.logs.astype(">f8"),
            np.frombuffer(b" " + self.logs.tobytes(), offset=1).reshape(-1, 5),
            self.logs.tolist(),
        ):
            assert_array_equal(likelihoods.score(self.start, self.moves, logs), expected)

    def test_an_impossible_sequence_is_named(self):
        self.logs[5] = -np.inf
        given = self.start, self.moves, self.logs, self.lengths
        self.assertEqual(np.isinf(likelihoods.score(*given)).tolist(), [0, 1, 0, 0])
        for ask in likelihoods.expect, likelihoods.viterbi, likelihoods.posteriors:
            self.assertRaisesRegex(ValueError, "sequence 2 .* position 5", ask, *given)

    def test_a_stand_in_for_zero_is_zero(self):
        logs = [[0, -1e30], [-1e30, 0]]
        self.assertEqual(likelihoods.score([0.5, 0.5], np.eye(2), logs), [-np.inf])

    def test_huge_logarithms_give_posteriors_that_sum_to_one(self):
        random = np.random.default_rng(2)
        moves = np.triu(self.moves)
        for huge in 1e3, 1e6, 9e8, 1e30:
            logs = self.logs - huge * (random.random(self.logs.shape) < 0.3)
            logs[:, 0] = self.logs[:, 0] - min(huge, 9e8) / 2
            counts = likelihoods.expect(self.start, moves, logs, self.lengths)
            digits = 1e-12 + 1e-14 * min(huge, 9e8)  # Such logarithms have few after the point.
            assert_allclose(counts.emit.sum(axis=1), 1, digits)
            assert_allclose(counts.start.sum() + counts.next.sum(), len(logs), digits)

    def test_bad_arrays_are_refused(self):
        good = dict(start=self.start, next=self.moves, log_likelihoods=self.table)
        for bad in (
            dict(start=[]),
            dict(start=-self.start),
            dict(next=self.moves * np.nan),
            dict(next=self.moves.ravel()),
            dict(log_likelihoods=self.table.T),
            dict(log_likelihoods=self.table[:0]),
            dict(log_likelihoods=self.table + np.inf),
            dict(log_likelihoods=self.table * np.nan),
            dict(log_likelihoods=self.table * 1j),
            dict(log_likelihoods=None),
            dict(lengths=[8, -1]),
            dict(lengths=np.array([2**64 - 1, 8], np.uint64)),
            dict(lengths=[3.5, 3.5]),
            dict(rows=[7]),
            dict(rows=[2**32]),
            dict(rows=[-1]),
            dict(rows=[]),
        ):
            for ask in QUESTIONS:
                with self.subTest(bad), self.assertRaises(ValueError):
                    ask(**good | bad)


class ShortLikelihoods(Likelihoods):
    """These need no schedule."""

    lengths = [1, 70, 0, 30]
