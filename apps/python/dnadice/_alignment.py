"""Alignment of pairs, by scores or by a pair HMM."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np

from . import _core
from ._arrays import Floats
from ._model import Model, as_model
from ._results import Path, Progress, Table, encoded, objects
from ._sequence import SequenceLike, as_genome

Mode = Literal["global", "semiglobal", "overlap", "local"]
Strand = Literal["forward", "reverse", "both"]
Pairing = Literal["ordered", "all"]

_BASES = re.compile("[ACGT]+")


class Alignment(NamedTuple):
    """Coordinates are PAF's: from 0, half-open, and on the forward strand.

    The rows have '-' for a space, and are of the query's reverse complement if `strand` is '-'.
    `best_count` is the number of best alignments, if asked for. A pair HMM adds the pair's
    `log_likelihood`, and the `posteriors` of the columns.
    """

    query: str
    query_start: int
    query_end: int
    strand: str
    target: str
    target_start: int
    target_end: int
    score: float
    cigar: str
    query_row: str
    target_row: str
    best_count: int | None
    log_likelihood: float | None
    posteriors: Floats | None

    def __str__(self) -> str:
        marks = "".join(" |"[a == b] for a, b in zip(self.query_row, self.target_row))
        rows = self.query_row, marks, self.target_row
        blocks = ("\n".join(row[at : at + 60] for row in rows) for at in range(0, len(marks), 60))
        return "\n\n".join(blocks)


class Alignments(Table):
    """An `Alignment` for each pair."""

    def __init__(self, rows: list[tuple[Any, ...]]) -> None:
        columns = {
            name: objects([row[at] for row in rows]) for at, name in enumerate(Alignment._fields)
        }
        for name, column in columns.items():
            if name != "best_count" and rows and isinstance(column[0], (int, float)):
                columns[name] = np.array(column.tolist())
        super().__init__(columns)

    def _rows(self, span: slice) -> Iterator[Alignment]:
        return map(Alignment._make, super()._rows(span))


class Aligner:
    """Scores or a pair HMM, with the options of `dnadice align`.

    `match` is earned and the other scores are costs; a gap of k spaces costs gap + k * space. What
    neither they, a `matrix` nor a `preset` give is match 2, mismatch 3, space 2 and gap 5, in
    global mode. `count` counts the best alignments. With a `model` such as "pair", `method` chooses
    the alignment.

    >>> print(Aligner(mode="local", gap=1).align("TTGATTACAGG", "CCGATACAGC"))
    GATTACAG
    || |||||
    GA-TACAG
    """

    def __init__(
        self,
        *,
        mode: Mode | None = None,
        strand: Strand = "forward",
        match: float | None = None,
        mismatch: float | None = None,
        transition: float | None = None,
        transversion: float | None = None,
        space: float | None = None,
        gap: float | None = None,
        matrix: Path | None = None,
        matrix_rows: Literal["query", "target"] | None = None,
        preset: Literal["needle", "water", "blastn", "megablast", "lastz"] | None = None,
        count: bool = False,
        model: Model | Path | None = None,
        method: Literal["viterbi", "accuracy", "sample"] = "viterbi",
        seed: int = 1,
    ) -> None:
        scores = dict(
            match=match,
            mismatch=mismatch,
            transition=transition,
            transversion=transversion,
            space=space,
            gap=gap,
            matrix=None if matrix is None else encoded(matrix),
            matrix_rows=matrix_rows,
            preset=preset,
        )
        if model is None and method != "viterbi":
            raise ValueError("method needs a model")
        if model is not None and (
            count or mode not in (None, "global") or {*scores.values()} != {None}
        ):
            raise ValueError("a pair HMM aligns globally, and takes no scores and no count")
        settings = dict(scores, mode=mode, strand=strand, count=count, method=method, seed=seed)
        self.__setstate__((None if model is None else as_model(model)._held, settings))

    def align(self, query: SequenceLike, target: SequenceLike) -> Alignment:
        """A best alignment of one sequence with another."""
        if isinstance(query, str) and isinstance(target, str):
            if _BASES.fullmatch(query) and _BASES.fullmatch(target):
                return Alignment._make(self._held.align(query, target))
        return Alignment._make(self._held.align_all(one_pair(query, target), pairs="ordered")[0])

    def align_all(
        self,
        queries: SequenceLike,
        targets: SequenceLike | None = None,
        *,
        pairs: Pairing | None = None,
        best: int | None = None,
        progress: Progress = None,
    ) -> Alignments:
        """Aligns many pairs, on all threads.

        Records are paired in order, or a single one with each of the others; without `targets`,
        1-2, 3-4 and so on. `pairs="all"` takes every query with every target, or every two
        queries. `best` keeps so many targets for each query, and implies "all".
        """
        pairs = pairs or ("ordered" if best is None else "all")
        sides = [queries] if targets is None else [queries, targets]
        files = [as_genome(side, unique_names=False) for side in sides]
        return Alignments(self._held.align_all(files, pairs=pairs, best=best, progress=progress))

    def __getstate__(self) -> Any:
        return self._state

    def __setstate__(self, state: Any) -> None:
        self._state = state
        self._held = _core.Aligner(state[0], **state[1])


_recent_aligner = lru_cache(64)(Aligner)


def align(query: SequenceLike, target: SequenceLike, **settings: Any) -> Alignment:
    """`Aligner(**settings).align(query, target)`.

    >>> found = align("GATTACA", "GATACA")
    >>> found.score, found.cigar
    (5, '2=1I4=')
    """
    if "matrix" in settings or "model" in settings:  # A file may have changed since the last call.
        return Aligner(**settings).align(query, target)
    return _recent_aligner(**settings).align(query, target)


def align_all(
    queries: SequenceLike,
    targets: SequenceLike | None = None,
    *,
    pairs: Pairing | None = None,
    best: int | None = None,
    progress: Progress = None,
    **settings: Any,
) -> Alignments:
    """`Aligner(**settings).align_all(...)`.

    >>> align_all("GATTACA", ["GATACA", "GATTACA"])["score"].tolist()
    [5, 14]
    """
    aligner = Aligner(**settings)
    return aligner.align_all(queries, targets, pairs=pairs, best=best, progress=progress)


def one_pair(query: SequenceLike, target: SequenceLike) -> list[_core.Genome]:
    files = [as_genome(query, name="query"), as_genome(target, name="target")]
    if (counts := [len(file.records()) for file in files]) != [1, 1]:
        raise ValueError(f"expected one query and one target, not {counts[0]} and {counts[1]}")
    return files
