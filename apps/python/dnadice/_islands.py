"""CpG islands."""

from typing import Literal

from . import _core
from ._model import Model, as_model
from ._origin import assume, recorded
from ._results import Figure, Intervals, Path, objects
from ._sequence import Regions, SequenceLike, as_genome, as_regions


class Islands(Intervals):
    """Rows of record, start, end, kind, confidence, cpg, gc and observed_expected.

    `kind` is island, shore or shelf. `confidence` is the mean posterior, or NaN without a model.
    """

    _row_name = "Island"
    _formats = ("bed", "gff3", "fasta")

    def __init__(self, found: _core.Islands, model: Model | None, label: str, shores: bool) -> None:
        columns = found.columns()
        columns["kind"] = objects(["island", "shore", "shelf"])[columns["kind"]]
        super().__init__(found, columns)
        self._model = model
        self._label = label
        self._shores = shores

    def figure(self) -> Figure:
        """The islands, their posterior and the CpG content along the records."""
        return Figure(
            self._found.draw(self._model and self._model._held, self._label), self._origin
        )

    def _write(self, path: bytes, format: str) -> None:
        self._found.write(path, self._formats.index(format), self._shores)


@recorded
def find_islands(
    sequence: SequenceLike,
    model: Model | Path = "human",
    *,
    rule: Literal["ucsc"] | None = None,
    label: str = "island",
    threshold: float | None = None,
    min_length: int | None = None,
    keep_undepleted: bool = False,
    exclude: Regions | None = None,
    shores: bool = False,
    shore_width: int = 2000,
    shelf_width: int = 2000,
) -> Islands:
    """Calls CpG islands by a model or by a rule, with the options of `dnadice islands`.

    >>> find_islands("AT" * 500 + "CG" * 150 + "AT" * 500, rule="ucsc")["cpg"].tolist()
    [150]
    """
    if rule not in (None, "ucsc"):
        raise ValueError(f"the only rule is ucsc, not {rule!r}")
    if rule and (model != "human" or threshold is not None):
        raise ValueError("a rule takes no model and no threshold")
    if rule:
        assume(model=None, label=None)
    if not shores:
        assume(shore_width=None, shelf_width=None)
    caller = None if rule else as_model(model)
    found = _core.find_islands(
        as_genome(sequence),
        None if caller is None else caller._held,
        label=label,
        threshold=threshold,
        min_length=min_length,
        keep_undepleted=keep_undepleted,
        exclude=[] if exclude is None else as_regions(exclude),
        shores=shores,
        shore_width=shore_width,
        shelf_width=shelf_width,
    )
    return Islands(found, caller, label, shores)
