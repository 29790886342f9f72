"""Maximum likelihood for models of counts."""

import csv
import io
import json
import os
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np

from . import _core
from ._origin import recorded
from ._results import Figure, Path, Progress, encoded
from ._sequence import as_genome, is_path


class Fit(Mapping[str, Any]):
    """The members of `dnadice mle --json`, as keys and as attributes. It prints as the report."""

    def __init__(self, members: dict[str, Any], text: str, drawing: _core.Drawing) -> None:
        self._members = members
        self._text = text
        self._figure = Figure(drawing)

    def figure(self) -> Figure:
        """The fit beside the data, and the model's geometry where it can be drawn."""
        return self._figure

    def __getitem__(self, key: str) -> Any:
        return self._members[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._members:
            raise AttributeError(f"this fit has no {name!r}")
        return self._members[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._members]

    def __repr__(self) -> str:
        return self._text


@recorded
def mle(
    model: Path,
    data: Any,
    *,
    all: bool = False,
    words: int | None = None,
    pairs: int | None = None,
    columns: bool = False,
    step: int = 1,
    samples: int | None = None,
    bootstrap: int | None = None,
    max_points: int = 250_000,
    seed: int = 1,
    progress: Progress = None,
) -> Fit:
    """Fits a model file, or a named model such as "rank:4x4:2", with the options of `dnadice mle`.

    `data` is a list or matrix of counts; a dictionary, Series or DataFrame, whose names are matched
    to the outcomes; the path of a table; or sequence, which is counted. `all` finds every critical
    point, and certifies the maximum.

    >>> fit = mle("diana", [10, 14, 15, 10], all=True)
    >>> [round(value, 4) for value in fit.theta], len(fit.points), fit.complete
    ([0.5191, 0.2173], 3, 'proved')
    """
    members, points, text, drawing = _core.mle(
        encoded(model),
        **_source_of(data),
        all=all,
        words=words,
        pairs=pairs,
        columns=columns,
        step=step,
        samples=samples,
        bootstrap=bootstrap,
        max_points=max_points,
        seed=seed,
        progress=progress,
    )
    found = json.loads(f"{{{members}}}")
    if "critical_points" in found:
        found["points"] = json.loads(f"[{points}]")
    return Fit(found, text, drawing)


def _source_of(data: Any) -> dict[str, object]:
    """Numbers go to the library as text, which it reads exactly."""
    paths = [data] if isinstance(data, (str, os.PathLike)) else data
    if isinstance(paths, list) and paths and all(map(is_path, paths)):
        return {"paths": list(map(encoded, paths))}
    if hasattr(data, "itertuples"):
        if data.index.dtype.kind != "i" and data.columns.dtype.kind != "i":
            return {"table": _table([["", *data.columns], *data.itertuples()]), "header": True}
    elif hasattr(data, "items") and all(isinstance(value, Real) for _, value in data.items()):
        if all(isinstance(name, str) for name, _ in data.items()):
            return {"table": _table(list(data.items()))}
        data = [value for _, value in data.items()]
    if isinstance(data, (list, tuple, np.ndarray)) or hasattr(data, "itertuples"):
        first = next(iter(data), 0) if isinstance(data, (list, tuple)) else 0
        if isinstance(first, (Real, list, np.ndarray)) or (
            isinstance(first, tuple) and not any(isinstance(each, str) for each in first)
        ):
            cells = np.atleast_2d(np.asarray(data, object))
            if cells.ndim > 2:
                cells = cells.reshape(-1, cells.shape[-1])
            return {"counts": ";".join(",".join(map(str, row)) for row in cells)}
    return {"genome": as_genome(data)}


def _table(rows: list[Any]) -> str:
    text = io.StringIO()
    csv.writer(text, "excel-tab").writerows(rows)
    return text.getvalue()
