"""Every alignment that some scores make the best."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from . import _core
from ._alignment import Alignment, Mode, Strand, one_pair
from ._origin import recorded
from ._results import Figure, Progress, Table, objects
from ._sequence import SequenceLike


class Polytope(Table):
    """A row for each vertex: its counts; as w_COUNT, costs that make it the only best; its `share`
    of the range; the rays of its `cone`; its `strand`; and if asked for, an `alignment`."""

    _row_name = "Vertex"

    def __init__(self, names: list[str], rows: list[Any], drawing: _core.Drawing) -> None:
        counts, weights, shares, cones, reverse, alignments = zip(*rows)
        columns = dict(zip(names, np.array(counts).T))
        columns |= zip([f"w_{name}" for name in names], np.array(weights).T)
        columns |= dict(
            share=np.array(shares), cone=objects(cones), strand=np.where(reverse, "-", "+")
        )
        if alignments[0]:
            columns["alignment"] = objects(list(map(Alignment._make, alignments)))
        super().__init__(columns)
        self._figure = Figure(drawing)

    def figure(self) -> Figure:
        """The whole polytope, and the costs that choose each vertex."""
        return self._figure


@recorded
def parametric(
    query: SequenceLike,
    target: SequenceLike,
    *,
    counts: Sequence[str] = ("mismatch", "space", "gap"),
    range: str | Sequence[str] = (),
    cone: Literal["penalties", "all"] = "penalties",
    mode: Mode = "global",
    strand: Strand = "forward",
    alignments: bool = False,
    max_hours: float = 2,
    progress: Progress = None,
) -> Polytope:
    """The vertices of a pair's alignment polytope, with the options of `dnadice parametric`.

    `counts` may have transition and transversion for mismatch, and may lack gap. `range` holds
    linear inequalities in the costs, such as "space <= gap".

    >>> [vertex[:3] for vertex in parametric("GATTACA", "ATTACAG")]
    [(0, 2, 2), (6, 0, 0)]
    """
    return Polytope(
        *_core.polytope(
            one_pair(query, target),
            counts=counts,
            range=range,
            cone=cone,
            mode=mode,
            strand=strand,
            alignments=alignments,
            max_hours=max_hours,
            progress=progress,
        )
    )


def sensitivity(
    query: SequenceLike,
    target: SequenceLike,
    *,
    match: float | None = None,
    mismatch: float | None = None,
    transition: float | None = None,
    transversion: float | None = None,
    space: float | None = None,
    gap: float | None = None,
    mode: Mode = "global",
    strand: Strand = "forward",
) -> Table:
    """How far each score, as `Aligner` takes it, can move alone before the alignment changes.

    >>> sensitivity("GATTACA", "ATTACAG")[-1]
    Row(score='gap', value=5.0, lowest=0.0, highest=12.0)
    """
    apart = transition is not None or transversion is not None
    rows = _core.sensitivity(
        one_pair(query, target),
        counts=[*(["transition", "transversion"] if apart else ["mismatch"]), "space", "gap"],
        cone="penalties",
        match=match,
        mismatch=mismatch,
        transition=transition,
        transversion=transversion,
        space=space,
        gap=gap,
        mode=mode,
        strand=strand,
    )
    names = "score", "value", "lowest", "highest"
    return Table({name: np.array(column) for name, column in zip(names, zip(*rows))})
