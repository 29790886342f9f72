"""The algorithms of an HMM for any emission: the caller says how likely each state makes the data.

Every function takes the same arguments:

- `start` and `next` are probabilities, with a row of `next` for each state.
- `log_likelihoods` has a row for each position and a column for each state. They are natural
  logarithms, and may be positive or -inf. One that is over 1e9 below its row's largest counts as
  -inf.
- `lengths` cuts the positions into independent sequences.
- If few rows are distinct, give each once, and in `rows` the index of each position's. That is
  several times faster.

>>> start, next = [0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]]
>>> heights = np.array([0.1, -0.3, 0.2, 2.9, 3.3])
>>> gaussian = -0.5 * (heights[:, None] - [0, 3]) ** 2
>>> viterbi(start, next, gaussian)[1].tolist()
[0, 0, 0, 1, 1]
>>> expect(start, next, gaussian).next.round(1).tolist()
[[2.0, 1.0], [0.0, 1.0]]
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Floats, Integers, as_floats, as_indices, as_lengths

__all__ = ["Counts", "expect", "posteriors", "score", "viterbi"]


class Counts(NamedTuple):
    """The expected uses of each start, of each move, and of each entry of the likelihoods.

    Without `rows`, `emit` is thus the posterior of each state at each position.
    """

    log_likelihood: float
    start: Floats
    next: Floats
    emit: Floats


def expect(
    start: ArrayLike,
    next: ArrayLike,
    log_likelihoods: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    rows: ArrayLike | None = None,
) -> Counts:
    """The E-step of Baum-Welch. An impossible sequence is a `ValueError`."""
    totals, moves, emit = _chain(start, next, log_likelihoods, lengths, rows).counts()
    n = np.size(start)
    return Counts(float(totals.sum()), moves[:n], moves[n:].reshape(n, n), emit.reshape(-1, n))


def score(
    start: ArrayLike,
    next: ArrayLike,
    log_likelihoods: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    rows: ArrayLike | None = None,
) -> Floats:
    """The log-likelihood of each sequence, which is -inf if it is impossible."""
    return _chain(start, next, log_likelihoods, lengths, rows).score()


def viterbi(
    start: ArrayLike,
    next: ArrayLike,
    log_likelihoods: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    rows: ArrayLike | None = None,
) -> tuple[float, Integers]:
    """The log-probability of the best path, and its state at each position."""
    totals, states = _chain(start, next, log_likelihoods, lengths, rows).viterbi()
    return float(totals.sum()), states


def posteriors(
    start: ArrayLike,
    next: ArrayLike,
    log_likelihoods: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    rows: ArrayLike | None = None,
) -> Floats:
    """The probability of each state at each position."""
    return _chain(start, next, log_likelihoods, lengths, rows).posteriors()


def _chain(
    start: ArrayLike,
    next: ArrayLike,
    log_likelihoods: ArrayLike,
    lengths: ArrayLike | None,
    rows: ArrayLike | None,
) -> _core.Likelihoods:
    first, moves = as_floats(start, "start"), as_floats(next, "next")
    matrix = as_floats(log_likelihoods, "log_likelihoods")
    n = first.size
    if (first.shape, moves.shape, matrix.shape[1:]) != ((n,), (n, n), (n,)) or n == 0:
        raise ValueError(
            "start, next and log_likelihoods need the shapes (n,), (n, n) and (positions, n), not "
            f"{first.shape}, {moves.shape} and {matrix.shape}"
        )
    indices = as_indices(np.asarray([] if rows is None else rows), "rows")
    positions = len(matrix) if rows is None else len(indices)
    if positions == 0:
        raise ValueError("there are no positions")
    return _core.Likelihoods((first, moves, matrix), as_lengths(lengths, positions), indices)
