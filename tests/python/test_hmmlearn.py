"""Beside hmmlearn itself, where that and pytest are installed. Debian has no package of it."""

import logging
import unittest
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import dnadice
import numpy as np
from numpy.testing import assert_allclose

ITS_TESTS = (
    "test_categorical_hmm.py",
    "TestMonitor",
    "test_compare_with_categorical_hmm",
    "test_variational_categorical.py and not test_init_",
)


class Witness:
    """A plugin of pytest, which notes whether each test made our monitor, as our model does."""

    def __init__(self, constructor):
        self.constructor = constructor
        self.used_ours = []

    def pytest_runtest_teardown(self):
        self.used_ours.append(self.constructor.called)
        self.constructor.reset_mock()


@unittest.skipUnless(find_spec("hmmlearn") and find_spec("pytest"), "needs hmmlearn and pytest")
class Hmmlearn(unittest.TestCase):
    def test_its_own_tests_pass(self):
        """Those that make a `CategoricalHMM` or a monitor. The others are of other classes."""
        import pytest
        from hmmlearn import base, hmm

        ours = dnadice.hmm.ConvergenceMonitor
        tests = Path(hmm.__file__).parent / "tests"
        options = [
            "-q",
            "--disable-warnings",
            "-p",
            "no:cacheprovider",
            "-k",
            " or ".join(ITS_TESTS),
            str(tests),
        ]
        with (
            mock.patch.object(hmm, "CategoricalHMM", dnadice.CategoricalHMM),
            mock.patch.object(base, "ConvergenceMonitor", ours),
            mock.patch.object(ours, "__init__", autospec=True, side_effect=ours.__init__) as made,
        ):
            witness = Witness(made)
            self.assertEqual(pytest.main(options, [witness]), 0)
        self.assertGreaterEqual(len(witness.used_ours), 37)
        self.assertTrue(all(witness.used_ours))

    def test_the_same_seed_gives_the_same_results(self):
        from hmmlearn import hmm

        logging.disable(logging.WARNING)
        self.addCleanup(logging.disable, logging.NOTSET)
        for seed in range(40):
            random = np.random.default_rng(seed)
            lengths = random.integers(1, random.choice([30, 12_000]), random.integers(2, 6))
            X = random.integers(random.choice([2, 4, 9, 70]), size=(lengths.sum(), 1))
            settings = dict(
                n_components=random.integers(1, 7),
                transmat_prior=random.choice([1, 3]),
                emissionprob_prior=random.choice([1, 1.5]),
                params=random.choice(["ste", "e", "st"]),
                random_state=seed,
                n_iter=6,
                implementation="scaling",
            )
            ours, theirs = (
                kind(**settings).fit(X, lengths)
                for kind in (dnadice.CategoricalHMM, hmm.CategoricalHMM)
            )
            for result in (
                lambda model: model.monitor_.history,
                lambda model: model.startprob_,
                lambda model: model.transmat_,
                lambda model: model.emissionprob_,
                lambda model: model.predict_proba(X, lengths),
                lambda model: model.decode(X, lengths)[0],
                lambda model: model.bic(X, lengths),
                lambda model: model.sample(50)[0],
                lambda model: model.get_stationary_distribution(),
            ):
                assert_allclose(result(ours), result(theirs), 1e-8, 1e-12, err_msg=str(settings))
