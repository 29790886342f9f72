"""`CategoricalHMM`, against the plain recurrences and against values from hmmlearn 0.3.3."""

import logging
import pickle
import subprocess
import sys
import unittest

import numpy as np
import reference
from dnadice import CategoricalHMM
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

logging.getLogger("dnadice").setLevel(logging.ERROR)


def given(start, moves, emit, **settings):
    model = CategoricalHMM(len(start), init_params="", **settings)
    model.startprob_, model.transmat_, model.emissionprob_ = start, moves, emit
    return model


def random_model(states, symbols, **settings):
    random = np.random.default_rng(states)
    emit = random.dirichlet(np.ones(symbols), states)
    return given(*reference.random_chain(random, states), emit, **settings)


def each_piece(recurrence, model, X, lengths):
    pieces = reference.pieces(model.emissionprob_.T[X[:, 0]], lengths)
    return zip(*(recurrence(model.startprob_, model.transmat_, piece) for piece in pieces))


def normalised(counts):
    return counts / counts.sum(axis=-1, keepdims=True)


class Recurrences(unittest.TestCase):
    def test_questions(self):
        for states, symbols, lengths in (
            (1, 1, [3]),
            (3, 5, [600, 1, 0, 40]),
            (3, 5, [1900, 1, 0, 40]),
            (9, 50, [4, 6]),
            (3, 2000, [1000]),
            (2, 3, [16_001, 0, 402]),
        ):
            model = random_model(states, symbols)
            X = model.sample(sum(lengths), 1)[0]
            totals, posteriors, _ = each_piece(reference.forward_backward, model, X, lengths)
            scores, _ = each_piece(reference.viterbi, model, X, lengths)
            posteriors = np.concatenate(posteriors)
            assert_allclose(model.score(X, lengths), sum(totals), 1e-12)
            assert_allclose(model.predict_proba(X, lengths), posteriors, 1e-9)
            assert_allclose(model.decode(X, lengths)[0], sum(scores), 1e-12)
            # Repeated symbols give several best paths, so the one found is weighed.
            path = model.predict(X, lengths)
            emitted = model.emissionprob_.T[X[:, 0]]
            weight = reference.weigh(model.startprob_, model.transmat_, emitted, lengths, path)
            assert_allclose(weight, sum(scores), 1e-12)
            total, path = model.decode(X, lengths, "map")
            assert_allclose(total, posteriors.max(axis=1).sum())
            assert_array_equal(path, posteriors.argmax(axis=1))

    def test_an_iteration_with_priors(self):
        # Three symbols at this length are read as words; fifty are more than the positions.
        for symbols, lengths in (3, [16_001, 0, 402]), (6, [300, 1]), (6, [900]), (50, [10, 5]):
            priors = dict(startprob_prior=[2, 1, 3], transmat_prior=1.5, emissionprob_prior=0.99)
            model = random_model(3, symbols, n_iter=1, **priors)
            X = model.sample(sum(lengths), 1)[0]
            totals, posteriors, uses = each_piece(reference.forward_backward, model, X, lengths)
            emitted = np.concatenate(posteriors).T @ np.eye(symbols)[X[:, 0]]
            model.fit(X, lengths)
            assert_allclose(model.monitor_.history, [sum(totals)], 1e-12)
            assert_allclose(model.startprob_, normalised(sum(p[0] for p in posteriors) + [1, 0, 2]))
            assert_allclose(model.transmat_, normalised(sum(uses) + 0.5))
            assert_allclose(model.emissionprob_, normalised((emitted - 0.01).clip(0)))

    def test_zero_moves_stay_and_params_are_left_alone(self):
        emit = [[0.9, 0.1], [0.2, 0.8]]
        model = given([1, 0], [[0.9, 0.1], [0, 1]], emit, transmat_prior=5, params="st")
        model.fit([[0]] * 30 + [[1]] * 20_000)
        self.assertEqual((model.startprob_[1], model.transmat_[1, 0]), (0, 0))
        assert_array_equal(model.emissionprob_, emit)

    def test_a_state_that_falls_out_of_range_can_still_win(self):
        model = given([0.5, 0.5], np.eye(2), [[1, 1e-200], [1e-200, 1]])
        for run in 2, 1000:
            X = [[0]] * run + [[1]] * (run + 1)
            wanted = np.log(0.5) + run * np.log(1e-200)
            assert_allclose([model.score(X), model.decode(X)[0]], wanted, 1e-12)
            assert_allclose(model.predict_proba(X), [[1e-200, 1]] * len(X), 1e-6)

    def test_a_state_that_falls_behind_by_exact_powers_of_two_can_still_win(self):
        for states, run in (2, 520), (2, 9000), (64, 520):
            emit = [[0.25, 0.25, 0.25, 0.25]] + [[0, 1, 0, 0]] * (states - 1)
            model = given(np.full(states, 1 / states), np.eye(states), emit)
            found = model.predict_proba([[1]] * run + [[0]])
            assert_allclose(found[:, 0], 1, 1e-9)

    def test_probabilities_that_a_long_fit_has_worn_down(self):
        model = random_model(4, 6)
        model.transmat_ = normalised(model.transmat_ * np.where(np.eye(4)[::-1], 1e-250, 1))
        model.emissionprob_ = normalised(model.emissionprob_ * np.where(np.eye(4, 6), 1e-250, 1))
        X, lengths = model.sample(3000, 1)[0], [2990, 10]
        totals, posteriors, _ = each_piece(reference.forward_backward, model, X, lengths)
        total, found = model.score_samples(X, lengths)
        assert_allclose(total, sum(totals), 1e-12)
        assert_allclose(found, np.concatenate(posteriors), 1e-9)

    def test_an_impossible_sequence_spares_the_others(self):
        model = given([0.5, 0.5], np.eye(2), [[1, 0, 0], [0, 1, 0]])
        X, lengths = [[0], [1], [1], [1]], [2, 2]
        self.assertEqual(model.score(X, lengths), -np.inf)
        self.assertEqual(model.decode(X, lengths)[0], -np.inf)
        assert_array_equal(model.predict(X, lengths), [0, 0, 1, 1])
        assert_array_equal(model.predict_proba(X, lengths)[:, 1], [np.nan, np.nan, 1, 1])
        self.assertRaisesRegex(ValueError, "sequence 1 is impossible", model.fit, X, lengths)


class LikeHmmlearn(unittest.TestCase):
    def test_random_streams(self):
        X = np.arange(60).reshape(-1, 1) ** 2 // 7 % 4
        model = CategoricalHMM(3, random_state=7, n_iter=4).fit(X, [25, 35])
        assert_allclose(
            model.monitor_.history,
            [-73.82563833119, -66.24149461294, -63.91592042045, -62.7683034036],
            1e-12,
        )
        assert_allclose([model.aic(X), model.bic(X)], [159.94277736372, 195.5466349215], 1e-12)
        self.assertEqual(model.sample(8)[0].ravel().tolist(), [0, 1, 0, 1, 3, 2, 0, 0])
        self.assertEqual(model.sample(8, 3, currstate=2)[1].tolist(), [2, 0, 0, 1, 1, 1, 1, 1])

    def test_ties(self):
        model = given(np.full(3, 1 / 3), np.full((3, 3), 1 / 3), np.full((3, 2), 0.5))
        self.assertEqual(model.predict([[0]] * 5, [3, 2]).tolist(), [2, 2, 0, 2, 0])
        for length in 1000, 20_000:
            self.assertEqual(model.predict([[0]] * length).tolist(), [2] * (length - 1) + [0])

    def test_a_long_sample_follows_the_stream_of_numbers(self):
        model = random_model(3, 4)
        X, states = model.sample(70_000, 5, currstate=1)
        uniform = np.random.RandomState(5).random_sample(2 * len(X) - 1)[:, None]
        moves, emit = model.transmat_.cumsum(axis=1), model.emissionprob_.cumsum(axis=1)
        assert_array_equal(states, [1, *(moves[states[:-1]] > uniform[1::2]).argmax(axis=1)])
        assert_array_equal(X[:, 0], (emit[states] > uniform[::2]).argmax(axis=1))

    def test_convergence(self):
        X = random_model(2, 3).sample(200, 1)[0]
        monitor = CategoricalHMM(2, random_state=0, n_iter=500, tol=0.1).fit(X).monitor_
        gains = np.diff(monitor.history)
        self.assertTrue(monitor.converged and gains[-1] < 0.1 <= gains[:-1].min())

    def test_scikit_learn(self):
        X = random_model(2, 3).sample(200, 1)[0]
        model = CategoricalHMM(2, random_state=0, tol=1)
        self.assertEqual(
            repr(clone(model)), "CategoricalHMM(n_components=2, random_state=0, tol=1)"
        )
        self.assertRaises(NotFittedError, model.score, X)
        search = GridSearchCV(model, {"n_components": [1, 2]}, cv=2).fit(X)
        self.assertTrue(np.isfinite(search.best_score_))
        copy = pickle.loads(pickle.dumps(model.fit(X)))
        assert_array_equal(copy.predict_proba(X), model.predict_proba(X))
        assert_array_equal(copy.sample(9)[0], model.sample(9)[0])

    def test_only_numpy_is_imported(self):
        code = "import dnadice, sys; assert not {'sklearn', 'scipy', 'pandas'} & set(sys.modules)"
        subprocess.run([sys.executable, "-B", "-c", code], check=True)

    def test_any_integers_in_any_layout(self):
        model = random_model(2, 3)
        X = model.sample(12, 1)[0]
        for same in X.astype(np.uint8), X.astype(">i2"), X.repeat(3, axis=1)[:, 1:2], X.tolist():
            self.assertEqual(model.score(same), model.score(X))
        with self.assertWarns(DeprecationWarning):
            rows = np.asfortranarray(X.reshape(3, 4))
            self.assertEqual(model.score(rows, [1, 2]), model.score(X, [4, 8]))

    def test_a_bad_symbol_is_found_in_every_schedule(self):
        for symbols, length in (3, 2), (3, 50), (3, 5000), (3, 20_001), (9, 20_001):
            model = random_model(2, symbols)
            for bad in symbols, -1, 2**32, -(2**63):
                X = np.zeros((length, 1), np.int64)
                X[-1] = bad
                for ask in model.score, model.predict, model.predict_proba:
                    self.assertRaisesRegex(ValueError, f"position {length} .* {bad},", ask, X)

    def test_bad_input_is_refused(self):
        model = random_model(2, 3)
        for X, lengths in (
            ([0, 1], None),
            (np.zeros((0, 1), int), None),
            ([[0.0]], None),
            ([["a"]], None),
            ([[-1]], None),
            ([[3]], None),
            ([[2**32]], None),
            ([[0], [1]], [1]),
            ([[0], [1]], [3, -1]),
        ):
            for ask in model.fit, model.score, model.decode, model.score_samples:
                self.assertRaises(ValueError, ask, X, lengths)
        for name, value in (
            ("startprob_", [0.5, 0.4]),
            ("startprob_", [1.5, -0.5]),
            ("transmat_", [[np.nan, 1], [0, 1]]),
            ("transmat_", [[1]]),
            ("emissionprob_", []),
            ("algorithm", "best"),
        ):
            broken = random_model(2, 3)
            setattr(broken, name, value)
            self.assertRaises(ValueError, broken.predict, [[0]])
        self.assertRaises(ValueError, model.sample, 5, currstate=2)
