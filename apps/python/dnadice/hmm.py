"""`from dnadice import hmm` takes the place of `from hmmlearn import hmm`, for `CategoricalHMM`."""

import logging
import math
import operator
import sys
import warnings
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Floats, Integers, as_floats, as_indices, as_lengths, largest_index
from ._estimator import Estimator, as_random_state

__all__ = ["CategoricalHMM", "ConvergenceMonitor"]

_log = logging.getLogger(__name__)
_ATTRIBUTES = {"s": "startprob_", "t": "transmat_", "e": "emissionprob_"}
_SAMPLES_AT_ONCE = 1 << 15
_Arrays = tuple[Floats, Floats, Floats]
_Self = TypeVar("_Self", bound="CategoricalHMM")


class ConvergenceMonitor:
    """Follows `fit`, and ends it after `n_iter` iterations or at a gain below `tol`.

    `history` has the log-likelihood before each iteration, and `iter` counts them.
    """

    _template = "{iter:>10d} {log_prob:>16.8f} {delta:>+16.8f}"

    def __init__(self, tol: float, n_iter: int, verbose: bool) -> None:
        self.tol = tol
        self.n_iter = n_iter
        self.verbose = verbose
        self.history: deque[float] = deque()
        self.iter = 0

    def report(self, log_prob: float) -> None:
        """Notes an iteration, and prints it to standard error if `verbose`."""
        gain = log_prob - self.history[-1] if self.history else math.nan
        self.history.append(log_prob)
        self.iter += 1
        if self.verbose:
            line = self._template.format(iter=self.iter, log_prob=log_prob, delta=gain)
            print(line, file=sys.stderr)
        if gain < -max(2**-26, 1e-13 * abs(log_prob)):
            _log.warning("The fit is not converging: its log-likelihood fell by %g", -gain)

    @property
    def converged(self) -> bool:
        """Whether the fit is over, for either reason."""
        stalled = len(self.history) > 1 and self.history[-1] - self.history[-2] < self.tol
        return stalled or self.iter == self.n_iter

    def _reset(self) -> None:
        self.history.clear()
        self.iter = 0

    def __repr__(self) -> str:
        fields = {**vars(self), "history": list(self.history)}
        lines = "".join(f"    {name}={fields[name]},\n" for name in sorted(fields))
        return f"{type(self).__name__}(\n{lines})"


class CategoricalHMM(Estimator):
    """An HMM over the symbols 0, 1, 2, ..., with the interface and the results of hmmlearn's.

    Its probabilities are `startprob_`, `transmat_` and `emissionprob_`. `params` names those that
    `fit` trains, as "s", "t" and "e", and `init_params` those that it first draws at random. The
    priors are Dirichlet, as numbers or arrays. Either `implementation` runs the same code, which
    cannot underflow.

    `X` is a column of symbols, and `lengths` cuts it into independent sequences.

    >>> casino = CategoricalHMM(2)
    >>> casino.startprob_ = [1, 0]
    >>> casino.transmat_ = [[0.95, 0.05], [0.1, 0.9]]
    >>> casino.emissionprob_ = [[1 / 6] * 6, [0.1] * 5 + [0.5]]
    >>> rolls, states = casino.sample(10_000, random_state=0)
    >>> bool((casino.predict(rolls) == states).mean() > 0.75)
    True
    >>> CategoricalHMM(2, n_iter=5, random_state=0).fit(rolls).monitor_.iter
    5
    """

    startprob_: Any
    transmat_: Any
    emissionprob_: Any

    def __init__(
        self,
        n_components: int = 1,
        startprob_prior: ArrayLike = 1.0,
        transmat_prior: ArrayLike = 1.0,
        *,
        emissionprob_prior: ArrayLike = 1.0,
        n_features: int | None = None,
        algorithm: str = "viterbi",
        random_state: int | np.random.RandomState | None = None,
        n_iter: int = 10,
        tol: float = 1e-2,
        verbose: bool = False,
        params: str = "ste",
        init_params: str = "ste",
        implementation: str = "log",
    ) -> None:
        self.n_components = n_components
        self.startprob_prior = startprob_prior
        self.transmat_prior = transmat_prior
        self.emissionprob_prior = emissionprob_prior
        self.n_features = n_features
        self.algorithm = algorithm
        self.random_state = random_state
        self.n_iter = n_iter
        self.tol = tol
        self.verbose = verbose
        self.params = params
        self.init_params = init_params
        self.implementation = implementation
        self.monitor_ = ConvergenceMonitor(tol, n_iter, verbose)

    def fit(self: _Self, X: ArrayLike, lengths: ArrayLike | None = None) -> _Self:
        """Trains by Baum-Welch. A sequence that the model rules out is a `ValueError`."""
        matrix = _as_matrix(X)
        self._init(matrix)
        shapes = [part.shape for part in self._check()]
        data = _core.Symbols(as_indices(matrix, "Symbols"), _lengths(matrix, lengths))
        given = self.startprob_prior, self.transmat_prior, self.emissionprob_prior
        priors = [
            _as_prior(prior, shape) if code in self.params else np.zeros(0)
            for code, prior, shape in zip(_ATTRIBUTES, given, shapes)
        ]
        self.monitor_._reset()
        for _ in range(self.n_iter):
            log_likelihood, improved = data.improve(self._arrays(), priors)
            for (code, name), values, shape in zip(_ATTRIBUTES.items(), improved, shapes):
                if code in self.params:
                    setattr(self, name, values.reshape(shape))
            self.monitor_.report(log_likelihood)
            if self.monitor_.converged:
                break
        if not self.transmat_.any(axis=1).all():
            _log.warning("A state was never left, so its row of transmat_ is 0; give it a prior")
        return self

    def score(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """The log-likelihood of all the sequences, which is -inf if one is impossible."""
        arrays, symbols, sizes = self._prepare(X, lengths)
        return float(_core.Symbols(symbols, sizes).log_likelihoods(arrays).sum())

    def score_samples(self, X: ArrayLike, lengths: ArrayLike | None = None) -> tuple[float, Floats]:
        """The log-likelihood, and the posteriors, which are NaN in an impossible sequence."""
        return _answer(_core.Symbols.posteriors, *self._prepare(X, lengths), blank=np.nan)

    def predict_proba(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Floats:
        """The probability of each state at each position."""
        return self.score_samples(X, lengths)[1]

    def decode(
        self, X: ArrayLike, lengths: ArrayLike | None = None, algorithm: str | None = None
    ) -> tuple[float, Integers]:
        """A score and a path, which is all 0 in an impossible sequence.

        "viterbi" gives the best path with its log-probability. "map" gives the likeliest state at
        each position, with the sum of their posteriors.
        """
        algorithm = algorithm or self.algorithm
        if algorithm == "viterbi":
            return self._best_path(X, lengths, weighed=True)
        if algorithm != "map":
            raise ValueError(f"Unknown decoder {algorithm!r}; there are 'viterbi' and 'map'")
        posteriors = self.predict_proba(X, lengths)
        path = posteriors.argmax(axis=1)
        return float(posteriors[np.arange(len(path)), path].sum()), path

    def predict(self, X: ArrayLike, lengths: ArrayLike | None = None) -> Integers:
        """The path of `decode`."""
        if self.algorithm == "viterbi":
            return self._best_path(X, lengths, weighed=False)[1]
        return self.decode(X, lengths)[1]

    def sample(
        self,
        n_samples: int = 1,
        random_state: int | np.random.RandomState | None = None,
        currstate: int | None = None,
    ) -> tuple[Integers, Integers]:
        """Draws a column of symbols, with their states. The first is `currstate`, if given."""
        start, moves, emit = self._check()
        random = as_random_state(self.random_state if random_state is None else random_state)
        if currstate is not None:
            if not 0 <= operator.index(currstate) < self.n_components:
                raise ValueError(f"there is no state {currstate}")
            start = (np.arange(self.n_components) == currstate).astype(np.float64)
        states, symbols = (np.empty(max(n_samples, 1), np.int64) for _ in range(2))
        for at in range(0, len(states), _SAMPLES_AT_ONCE):
            some = slice(at, at + _SAMPLES_AT_ONCE)
            # A given first state takes no number from the stream.
            given = [0.0] * (at == 0 and currstate is not None)
            uniform = random.random_sample(2 * len(states[some]) - len(given))
            uniform = np.concatenate([given, uniform]) if given else uniform
            _core.draw((start, moves, emit), uniform, states[some], symbols[some])
            start = moves[states[some][-1]]
        return symbols[:, None], states

    def aic(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """Akaike's information criterion; lower is better."""
        return -2 * self.score(X, lengths) + 2 * sum(self._get_n_fit_scalars_per_param().values())

    def bic(self, X: ArrayLike, lengths: ArrayLike | None = None) -> float:
        """The Bayesian information criterion; lower is better."""
        deviance = -2 * self.score(X, lengths)
        size = sum(self._get_n_fit_scalars_per_param().values())
        return deviance + size * math.log(np.shape(X)[0])

    def get_stationary_distribution(self) -> Floats:
        """The share of each state in the long run."""
        self._require("transmat_")
        values, vectors = np.linalg.eig(as_floats(self.transmat_, "transmat_").T)
        shares: Floats = vectors[:, values.real.argmax()].real
        return shares / float(shares.sum())

    # These four keep hmmlearn's names, since its users' code often calls them.

    def _get_n_fit_scalars_per_param(self) -> dict[str, int]:
        n = self.n_components
        return {"s": n - 1, "t": n * (n - 1), "e": n * ((self.n_features or 1) - 1)}

    def _check_and_set_n_features(self, X: NDArray[Any]) -> None:
        largest = largest_index(X, "Symbols")
        limit = 2**31 if self.n_features is None else self.n_features
        if largest >= limit:
            raise ValueError(f"Symbols must be below {limit}, and one is {largest}")
        if self.n_features is None:
            self.n_features = largest + 1

    def _init(self, X: NDArray[Any], lengths: ArrayLike | None = None) -> None:
        self._check_and_set_n_features(X)
        if (n := operator.index(self.n_components)) < 1:
            raise ValueError(f"n_components must be at least 1, not {n}")
        if not set(self.params) <= set(_ATTRIBUTES):
            raise ValueError(f"params may hold s, t and e, not {self.params!r}")
        # An integer seeds the chain and the emissions apart, and is replaced by the second stream.
        random = as_random_state(self.random_state)
        if self._needs_init("s"):
            self.startprob_ = random.dirichlet(np.full(n, 1 / n))
        if self._needs_init("t"):
            self.transmat_ = random.dirichlet(np.full(n, 1 / n), n)
        self.random_state = as_random_state(self.random_state)
        if self._needs_init("e"):
            weights = self.random_state.random_sample((n, self.n_features or 0))
            self.emissionprob_ = weights / weights.sum(axis=1, keepdims=True)
        free = sum(map(self._get_n_fit_scalars_per_param().__getitem__, self.params))
        if X.size < free:
            _log.warning("%d symbols for %d free parameters give a degenerate fit", X.size, free)

    def _check(self) -> _Arrays:
        for name in _ATTRIBUTES.values():
            self._require(name)
        start, moves, emit = self._arrays()
        self.startprob_, self.transmat_, self.emissionprob_ = start, moves, emit
        if self.n_features is None:
            self.n_features = emit.shape[1]
        n = self.n_components
        for name, shape in zip(_ATTRIBUTES.values(), [(n,), (n, n), (n, self.n_features)]):
            if (values := getattr(self, name)).shape != shape:
                raise ValueError(f"{name} must have shape {shape}, not {values.shape}")
            if not (abs((sums := np.einsum("...j->...", values)) - 1) <= 1.001e-5).all():
                raise ValueError(f"{name}{' rows' * (values.ndim > 1)} must sum to 1, not {sums}")
        if self.implementation not in ("log", "scaling"):
            raise ValueError(f"implementation is 'log' or 'scaling', not {self.implementation!r}")
        return start, moves, emit

    def _needs_init(self, code: str) -> bool:
        is_set = hasattr(self, _ATTRIBUTES[code])
        if is_set and code in self.init_params:
            _log.warning("%s will be overwritten, as init_params holds %r", _ATTRIBUTES[code], code)
        return code in self.init_params or not is_set

    def _arrays(self) -> _Arrays:
        start, moves, emit = (as_floats(getattr(self, name), name) for name in _ATTRIBUTES.values())
        return start, moves, np.atleast_2d(emit)

    def _best_path(
        self, X: ArrayLike, lengths: ArrayLike | None, weighed: bool
    ) -> tuple[float, Integers]:
        def question(data: _core.Symbols, arrays: _Arrays) -> tuple[float, Integers]:
            return data.best_path(arrays, weighed)

        return _answer(question, *self._prepare(X, lengths), blank=0)

    def _prepare(
        self, X: ArrayLike, lengths: ArrayLike | None
    ) -> tuple[_Arrays, Integers, NDArray[np.uint64]]:
        arrays, matrix = self._check(), _as_matrix(X)
        return arrays, as_indices(matrix, "Symbols"), _lengths(matrix, lengths)


def _as_matrix(X: ArrayLike) -> NDArray[Any]:
    matrix = np.asarray(X)
    if matrix.ndim != 2:
        raise ValueError(f"Expected 2D array, not {matrix.ndim}D; reshape(-1, 1) makes a column")
    if matrix.size == 0:
        raise ValueError(f"X has no samples: its shape is {matrix.shape}")
    if matrix.shape[1] != 1:
        warnings.warn("X is not a column, so it is read row by row", DeprecationWarning, 3)
    return matrix


def _as_prior(prior: ArrayLike, shape: tuple[int, ...]) -> Floats:
    weights = as_floats(prior, "a prior")
    return weights if weights.size == 1 else np.broadcast_to(weights, shape).ravel()


def _lengths(matrix: NDArray[Any], lengths: ArrayLike | None) -> NDArray[np.uint64]:
    return as_lengths(lengths, len(matrix)) * np.uint64(matrix.shape[1])


def _answer(
    question: Callable[[_core.Symbols, _Arrays], tuple[float, NDArray[Any]]],
    arrays: _Arrays,
    symbols: Integers,
    lengths: NDArray[np.uint64],
    blank: float,
) -> tuple[float, NDArray[Any]]:
    """As in hmmlearn, an impossible sequence does not cost the others their results."""
    data = _core.Symbols(symbols, lengths)
    try:
        return question(data, arrays)
    except ValueError as raised:
        failure = raised
    possible = np.isfinite(data.log_likelihoods(arrays))
    if possible.all():
        raise failure
    _log.warning("%s", failure)
    kept = np.repeat(possible, lengths.astype(np.int64))
    _, some = question(_core.Symbols(symbols[kept], lengths[possible]), arrays)
    rows = np.full((len(symbols), *some.shape[1:]), blank, some.dtype)
    rows[kept] = some
    return -math.inf, rows
