"""Models of sequence, and the questions that they answer."""

import json
import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Floats, as_floats
from ._origin import assume, current_origin, recorded
from ._results import Figure, Intervals, Path, characters, encoded, objects
from ._sequence import Genome, SequenceLike, as_genome, wrap_genome

By = Literal["label", "state"]


class Segments(Intervals):
    """Labelled runs: record, start, end and label, and where they apply, strand, posterior and
    log_odds_bits."""

    _row_name = "Segment"
    _formats: tuple[str, ...] = ("bed", "gff3")

    def __init__(
        self, found: _core.Segments, model: "Model", weighed: bool = False, scored: bool = False
    ) -> None:
        columns = found.columns()
        columns["label"] = objects(model.labels)[columns["label"]]
        columns["strand"] = characters(columns["strand"])
        shown = dict(strand=model._held.has_strands(), posterior=weighed, log_odds_bits=scored)
        super().__init__(found, {key: columns[key] for key in columns if shown.get(key, True)})
        self._model = model
        self._weighed = weighed
        self._scored = scored

    def to_array(self) -> NDArray[np.int32]:
        """Each letter's index in the model's labels, or -1 if it is in no segment."""
        labels: NDArray[np.int32] = self._found.labels()
        return labels

    def figure(self) -> Figure:
        """The segments and posteriors along the records."""
        return Figure(self._found.draw(self._model._held, self._weighed), self._origin)

    def _write(self, path: bytes, format: str) -> None:
        self._found.write(path, format, self._model._held, self._weighed, self._scored)


class Model:
    """An HMM, a mixture of dice or a pair HMM. It never changes.

    Arrays with an entry for each letter hold the records end to end, gaps included.

    >>> casino = Model.from_arrays(
    ...     start=[1, 0],
    ...     next=[[0.95, 0.05], [0.1, 0.9]],
    ...     emit=[[1 / 6] * 6, [0.1] * 5 + [0.5]],
    ...     states=["fair", "loaded"],
    ...     alphabet="123456",
    ... )
    >>> casino.path("3152466666666").tolist()
    [0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1]
    >>> casino.posteriors("3152466666666")[-1].round(2).tolist()
    [0.06, 0.94]
    """

    def __init__(self, held: _core.Model, part: str = "") -> None:
        """Use `load`, `from_toml` or `from_arrays`."""
        if not isinstance(held, _core.Model):
            raise ValueError("make a model by Model.load, Model.from_toml or Model.from_arrays")
        self._held = held
        self._origin = current_origin(part)

    @classmethod
    @recorded
    def load(cls, path_or_name: Path) -> "Model":
        """Reads a model file, or takes a built-in model such as "durbin"."""
        return cls(_core.load_model(encoded(path_or_name)))

    @classmethod
    @recorded
    def from_toml(cls, text: str) -> "Model":
        """Takes the text of a model file, which can say all that a model may have."""
        return cls(_core.parse_model(text))

    @classmethod
    @recorded
    def from_arrays(
        cls,
        start: ArrayLike,
        next: ArrayLike,
        emit: ArrayLike,
        *,
        states: Sequence[str] | None = None,
        labels: Sequence[str] | None = None,
        alphabet: Sequence[str] = "ACGT",
    ) -> "Model":
        """An HMM from its probabilities, with a row of `next` and of `emit` for each state.

        For letters of context, `emit` has one more axis for each, the farthest first. `states` are
        names, and `labels` default to them.
        """
        first, moves, emitted = (as_floats(each, "a model") for each in (start, next, emit))
        n, order = first.size, max(emitted.ndim - 2, 0)
        names = [f"s{k}" for k in range(n)] if states is None else list(states)
        labels = names if labels is None else list(labels)
        shapes = first.shape, moves.shape, emitted.shape, len(names), len(labels)
        needed = (n,), (n, n), (n,) + (len(alphabet),) * (order + 1), n, n
        if shapes != needed:
            raise ValueError(f"start, next, emit, states and labels need {needed}, not {shapes}")
        rows = np.concatenate([first, np.pad(moves, [(0, 0), (0, 1)]).ravel(), emitted.ravel()])
        return cls(_core.dense_model(names, labels, order, rows, list(alphabet)))

    def to_toml(self) -> str:
        """The text of its file, which reads back bit for bit."""
        return self._held.to_toml()

    def save(self, path: Path) -> None:
        """Writes its file."""
        _core.write_text(encoded(path), self.to_toml())

    @property
    def kind(self) -> str:
        """As its file has it: hmm, dice or pair."""
        return self._held.kind()

    @property
    def alphabet(self) -> list[str]:
        """Its symbols, in the order of `emit`."""
        return self._held.alphabet()[0]

    @property
    def labels(self) -> list[str]:
        """In the order that paths and posteriors number them."""
        return self._held.labels()

    @property
    def states(self) -> list[str]:
        """Their names, once lengths, words and mirrors are expanded."""
        return self._held.states()

    @property
    def start(self) -> Floats:
        """The probability of each state at the start."""
        return self._moves()[-1, :-1]

    @property
    def next(self) -> Floats:
        """A row for each state. What it lacks of 1 is the probability of ending there."""
        return self._moves()[:-1, :-1]

    @property
    def emit(self) -> Floats:
        """Shaped as for `from_arrays`. A silent state has zeros."""
        rows, order = self._held.emissions()
        return rows.reshape([-1] + [len(self.alphabet)] * (order + 1))

    def describe(self) -> dict[str, Any]:
        """What it implies without data, such as each state's share and mean length."""
        described: dict[str, Any] = json.loads(self._held.describe(True))
        return described

    @recorded
    def adapted(self, sequence: SequenceLike) -> "Model":
        """The model for a genome of another GC share."""
        return Model(self._held.adapted(self._genome(sequence)))

    def score(self, sequence: SequenceLike, *, viterbi: bool = False) -> Floats:
        """The log-likelihood of each record or pair, or else the log-probability of its best path.

        >>> Model.load("durbin").score(["CGCG", "TATA"]).round(3).tolist()
        [-7.707, -6.407]
        """
        return self._held.score(self._genome(sequence), viterbi)

    @recorded
    def decode(
        self,
        sequence: SequenceLike,
        *,
        method: Literal["viterbi", "posterior", "sample"] | None = None,
        min_length: int | Mapping[str, int] | None = None,
        confidence: bool = False,
        background: str | None = None,
        seed: int = 1,
    ) -> Segments:
        """Cuts each record into labelled segments.

        `method` is by default the one that suits the model. `min_length` is for all labels, or
        for each by name. `confidence` adds each segment's mean posterior, and `background` its
        log-odds against that label.
        """
        if method != "sample":
            assume(seed=None)
        if not isinstance(min_length, Mapping):
            min_length = {} if min_length is None else dict.fromkeys(self.labels, min_length)
        found = self._held.decode(
            self._genome(sequence),
            method=method,
            min_length={str(label): least for label, least in min_length.items()},
            confidence=confidence,
            background=background,
            seed=seed,
        )
        return Segments(found, self, confidence, background is not None)

    def path(self, sequence: SequenceLike, *, by: By = "label") -> NDArray[np.int32]:
        """Each letter's label as `decode` gives it, or its state on the best path; -1 in gaps.

        For states, a ring is read as a line.
        """
        if _is_state(by):
            return self._held.state_path(self._genome(sequence))
        return self._held.decode(self._genome(sequence), min_length={}, seed=1).labels()

    def posteriors(self, sequence: SequenceLike, *, by: By = "label") -> Floats:
        """For each letter a row with the probability of each label, or state; NaN in gaps."""
        return self._held.posteriors(self._genome(sequence), _is_state(by))

    @recorded
    def track(self, sequence: SequenceLike, label: str, *, bin: int = 1) -> Segments:
        """A label's mean posterior in bins of so many letters. It writes bedGraph or bigWig."""
        return _Track(self._held.track(self._genome(sequence), label=label, bin=bin), self, bin)

    @recorded
    def simulate(
        self, length: int | None = None, *, records: int = 1, seed: int = 1
    ) -> tuple[Genome, Segments]:
        """Draws sequence, with its true path. A model with `end` may draw its own length."""
        found = self._held.simulate(length=length, records=records, seed=seed)
        return wrap_genome(found.source, "[0]"), Segments(found, self)

    @cached_property
    def _symbols(self) -> tuple[list[str], list[str]]:
        return self._held.alphabet()

    def _genome(self, sequence: SequenceLike) -> _core.Genome:
        return as_genome(sequence, self._symbols, unique_names=self.kind != "pair")

    def _moves(self) -> Floats:
        return self._held.moves().reshape(len(self.states) + 1, -1)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self.to_toml() == other.to_toml()

    def __hash__(self) -> int:
        return hash(self.to_toml())

    def __repr__(self) -> str:
        return f"<Model of kind {self.kind}, with the labels {', '.join(self.labels)}>"

    def __str__(self) -> str:
        return self._held.describe(False)


class _Track(Segments):
    _formats = ("bedgraph", "bigwig", "bed", "gff3")

    def __init__(self, found: _core.Segments, model: Model, bin: int) -> None:
        super().__init__(found, model, weighed=True)
        self._bin = bin

    def _write(self, path: bytes, format: str) -> None:
        if format == "bigwig":
            self._found.write_bigwig(path, self._bin)
        else:
            super()._write(path, format)


def as_model(model: Model | Path) -> Model:
    if not isinstance(model, (Model, str, os.PathLike)):
        raise ValueError(f"expected a Model, a path or a built-in name, not {model!r:.60}")
    return model if isinstance(model, Model) else Model.load(model)


def _is_state(by: str) -> bool:
    if by not in ("label", "state"):
        raise ValueError(f"by must be label or state, not {by!r}")
    return by == "state"
