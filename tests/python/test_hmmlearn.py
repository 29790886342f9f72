"""Beside hmmlearn itself, where that and pytest are installed. Debian has no package of it."""

import logging
import unittest
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import dnadice
import numpy as np
from numpy.testing import assert_allclose


@unittest.skipUnless(find_spec("hmmlearn") and find_spec("pytest"), "needs hmmlearn and pytest")
class Hmmlearn(unittest.TestCase):
    def test_its_own_tests_pass(self):
        import pytest
        from hmmlearn import base, hmm

        tests = Path(hmm.__file__).parent / "tests"
        chosen = ["test_categorical_hmm.py", "test_base.py::TestMonitor"]
        with mock.patch.object(hmm, "CategoricalHMM", dnadice.CategoricalHMM):
            with mock.patch.object(base, "ConvergenceMonitor", dnadice.hmm.ConvergenceMonitor):
                options = ["-q", "-p", "no:cacheprovider"]
                self.assertEqual(pytest.main(options + [f"{tests}/{name}" for name in chosen]), 0)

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
