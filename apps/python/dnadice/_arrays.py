"""Checks of users' arrays, which give the types that the library reads."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


def as_floats(values: ArrayLike, name: str) -> Floats:
    array = np.asarray(values)
    try:
        if array.dtype.kind not in "biufO":
            raise TypeError
        return array.astype(np.float64, copy=False)
    except (TypeError, OverflowError):
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}") from None


def check_integers(values: NDArray[Any], name: str) -> None:
    if values.dtype.kind not in "iu" and values.size > 0:
        raise ValueError(f"{name} must be integers, not {values.dtype}")


def largest_index(values: NDArray[Any], name: str) -> int:
    """Checks that all are whole and none is negative. Gives -1 if there are none."""
    check_integers(values, name)
    if values.size == 0:
        return -1
    if values.dtype.kind == "i" and values.min() < 0:
        raise ValueError(f"{name} must be nonnegative, and one is {values.min()}")
    return int(values.max())


def as_indices(values: NDArray[Any], name: str) -> Integers:
    """Flat, and mostly no copy. The library checks their range."""
    check_integers(values, name)
    return (values.astype(np.int64, copy=False) if values.size else np.zeros(0, np.int64)).ravel()


def as_lengths(lengths: ArrayLike | None, total: int) -> NDArray[np.uint64]:
    if lengths is None:
        return np.array([total], np.uint64)
    array = np.atleast_1d(lengths)
    if array.ndim != 1:
        raise ValueError(f"lengths must be a list, not of shape {array.shape}")
    if not 0 <= largest_index(array, "lengths") <= total or array.sum() != total:
        raise ValueError(f"the lengths don't sum to the {total} samples")
    return array.astype(np.uint64)
