"""Fits models to sequence."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from . import _core
from ._arrays import Floats
from ._model import Model, as_model
from ._origin import current_origin, recorded
from ._results import Figure, Path, Progress, encoded
from ._sequence import Regions, SequenceLike, as_genome, as_regions


@dataclass(frozen=True, eq=False)
class Training:
    """A fitted model. `objectives` has the log-likelihood plus log prior at each pass."""

    model: Model
    objectives: Floats = field(repr=False)
    converged: bool
    _figure: Figure = field(repr=False)

    def figure(self) -> Figure:
        """The climb of each run, and the fitted states."""
        return self._figure


@recorded
def train(
    sequence: SequenceLike,
    model: Model | Path | None = None,
    *,
    states: int | range | None = None,
    dice: int | range | None = None,
    order: int = 0,
    scale: int | None = None,
    window: int | None = None,
    method: Literal["accelerated", "baum-welch", "viterbi", "conditional"] | None = None,
    iterations: int = 1000,
    tolerance: float | None = None,
    pseudocount: float = 1,
    anchor: float = 0,
    freeze: Sequence[str] = (),
    symmetric: bool = False,
    restarts: int = 1,
    choose: Literal["bic", "held-out"] = "bic",
    labels: Regions | None = None,
    label: str | None = None,
    label_cost: float | None = None,
    unlabelled: str | None = None,
    checkpoint: Path | None = None,
    seed: int = 1,
    progress: Progress = None,
) -> Training:
    """Trains from a `model`, or from so many `states` or `dice`, or the best in a range of them.

    The settings are the options of `dnadice train`, with the same defaults. A die is picked for
    each `window` letters, or else for each record. `labels` is a file of intervals, a table, or a
    list of (record, start, end, label); `label` replaces the label of them all. Training saves
    each pass in `checkpoint`, and goes on from it if it is there. `progress` is called with a line
    of text at each pass.

    >>> genome, truth = Model.load("durbin").simulate(200_000)
    >>> fitted = train(genome, "durbin", labels=truth)
    >>> fitted.converged, fitted.model.labels
    (True, ['island', 'background'])
    """
    if [model, states, dice].count(None) != 2:
        raise ValueError("give one of model, states and dice")
    for name, misplaced, partner in [
        ("order", order and model is not None, "states or dice"),
        ("scale", scale and states is None, "states"),
        ("window", window is not None and dice is None, "dice"),
        (
            "label, label_cost or unlabelled",
            (label or label_cost or unlabelled) and labels is None,
            "labels",
        ),
    ]:
        if misplaced:
            raise ValueError(f"{name} needs {partner}")
    size = dice if states is None else states
    if isinstance(size, range) and (not size or size.step != 1):
        raise ValueError(f"expected a range of consecutive sizes, not {size}")
    fewest, most = (size[0], size[-1]) if isinstance(size, range) else (size, size)
    start = None if model is None else as_model(model)
    held, objectives, converged, mean_length, drawing = _core.train(
        as_genome(sequence) if start is None else start._genome(sequence),
        None if start is None else start._held,
        **{"dice" if states is None else "states": fewest},
        most=most,
        order=order,
        scale=scale,
        window=window,
        method=method,
        iterations=iterations,
        tolerance=tolerance,
        pseudocount=pseudocount,
        anchor=anchor,
        freeze=freeze,
        symmetric=symmetric,
        restarts=restarts,
        choose=choose,
        labels=None if labels is None else as_regions(labels),
        label=label,
        label_cost=label_cost,
        unlabelled=unlabelled,
        checkpoint=None if checkpoint is None else encoded(checkpoint),
        seed=seed,
        progress=progress,
    )
    if mean_length and (origin := current_origin()):
        origin.notes.append(
            f"the switches are set for segments of {mean_length:.0f} bases on average"
        )
    return Training(Model(held, ".model"), objectives, converged, Figure(drawing))
