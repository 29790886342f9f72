"""What results share: they act as sequences of rows, become frames, and draw themselves."""

import html
import os
from collections import namedtuple
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._origin import Origin, current_origin

Path = str | os.PathLike[str]
Progress = Callable[[str], object] | None
Columns = dict[str, NDArray[Any]]
AnyTable = TypeVar("AnyTable", bound="Table")


def encoded(path: Path) -> bytes:
    name = os.fsencode(os.path.expanduser(path))
    if b"\0" in name:
        raise ValueError("a path cannot hold a null character")
    return name


def objects(values: Sequence[Any]) -> NDArray[Any]:
    """A column of texts, tuples or arrays, each kept whole."""
    column = np.empty(len(values), object)
    for at, value in enumerate(values):
        column[at] = value
    return column


class Figure:
    """The program's --plot and --report. A notebook shows the plot."""

    def __init__(self, drawing: _core.Drawing, origin: Origin | None = None) -> None:
        self._drawing = drawing
        self._origin = origin or current_origin() or Origin("", {}, [])
        self._texts: dict[str, str] = {}

    def svg(self) -> str:
        """The main figure."""
        return self._texts.get("svg") or self._drawing.svg()

    def html(self) -> str:
        """A self-contained page for exploring the result. It states the call that made it."""
        call, defaults, notes = self._origin
        taken = ", ".join(f"{name}={value!r}" for name, value in defaults.items() if value)
        return self._texts.get("html") or self._drawing.html(call, taken, notes)

    def save(self, path: Path) -> None:
        """Writes the one or the other, as the name ends in .svg or .html."""
        name = encoded(path)
        if not name.endswith((b".svg", b".html")):
            raise ValueError(f"{path}: a figure is written as .svg or .html")
        _core.write_text(name, self.html() if name.endswith(b".html") else self.svg())

    def __getstate__(self) -> dict[str, Any]:
        return {"_origin": self._origin, "_texts": {"svg": self.svg(), "html": self.html()}}

    def _repr_svg_(self) -> str:
        return self.svg()


@lru_cache
def _row_type(name: str, fields: tuple[str, ...]) -> Any:
    row = namedtuple(name, fields)  # type: ignore[misc]
    setattr(row, "__reduce__", lambda own: (_make_row, (name, fields, tuple(own))))
    return row


def _make_row(name: str, fields: tuple[str, ...], values: tuple[Any, ...]) -> Any:
    return _row_type(name, fields)(*values)


class Table(Sequence[Any]):
    """Rows of named fields.

    `table[3]` is a named tuple, and `table["start"]` a column as an array. A slice or an array of
    booleans gives a table of those rows, in the same order.
    """

    _row_name = "Row"

    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        for column in columns.values():
            column.flags.writeable = False

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the fields."""
        return tuple(self._columns)

    def to_pandas(self) -> Any:
        """The same as a `pandas.DataFrame`."""
        import pandas  # type: ignore

        return pandas.DataFrame(self._columns)

    def __len__(self) -> int:
        return len(next(iter(self._columns.values())))

    def __iter__(self) -> Iterator[Any]:
        return self._rows(slice(None))

    @overload
    def __getitem__(self, key: int) -> Any:
        ...

    @overload
    def __getitem__(self, key: str) -> NDArray[Any]:
        ...

    @overload
    def __getitem__(self: AnyTable, key: slice | NDArray[np.bool_]) -> AnyTable:
        ...

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return self._columns[key]
        if isinstance(key, (int, np.integer)):
            at = range(len(self))[key]
            return next(self._rows(slice(at, at + 1)))
        if (key.step or 1) < 0 if isinstance(key, slice) else np.asarray(key).dtype != bool:
            raise ValueError("rows keep their order; choose them by booleans or a forward slice")
        mask = np.zeros(len(self), bool)
        mask[key] = True
        return self._where(mask)

    def _where(self: AnyTable, mask: NDArray[np.bool_]) -> AnyTable:
        kept = object.__new__(type(self))
        vars(kept).update(vars(self))
        Table.__init__(kept, {name: column[mask] for name, column in self._columns.items()})
        return kept

    def _rows(self, span: slice) -> Iterator[Any]:
        row = _row_type(self._row_name, self.columns)
        return map(row, *(column[span].tolist() for column in self._columns.values()))

    def _head(self) -> list[list[str]]:
        def shown(value: object) -> str:
            text = f"{value:.6g}" if isinstance(value, float) else str(value)
            return text if len(text) <= 40 else text[:37] + "..."

        return [list(self.columns)] + [list(map(shown, row)) for row in self._rows(slice(10))]

    def __repr__(self) -> str:
        head = self._head()
        widths = [max(map(len, column)) for column in zip(*head)]
        lines = ["  ".join(map(str.rjust, row, widths)) for row in head]
        return "\n".join(lines + [f"... {len(self):,} rows in all"] * (len(self) >= len(head)))

    def _repr_html_(self) -> str:
        rows = "".join(
            "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) + "</tr>"
            for at, row in enumerate(self._head())
            for tag in ["td" if at else "th"]
        )
        return f"<table>{rows}</table><p>{len(self):,} rows</p>"


class Intervals(Table):
    """Rows that begin with record, start and end, from 0 and half-open as in BED."""

    _formats: tuple[str, ...]

    def __init__(self, found: Any, columns: Columns) -> None:
        names = objects([record[0] for record in found.source.records()])
        super().__init__({**columns, "record": names[columns["record"]]})
        self._found = found
        self._origin = current_origin()

    def write(self, path: Path, format: str | None = None) -> None:
        """Writes the program's file, in the format that the name ends in, or else its default.

        A name that ends in .gz is compressed.
        """
        name = encoded(path)
        ending = os.fsdecode(name).lower().removesuffix(".gz").removesuffix(".bgz").split(".")[-1]
        known = {"bedgraph": "bedgraph", "bg": "bedgraph", "faa": "proteins", "bed": "bed"}
        known |= {"bw": "bigwig", "bigwig": "bigwig", "csv": "csv"}
        known |= dict.fromkeys(["gff", "gff3"], "gff3")
        known |= dict.fromkeys(["fa", "fasta", "fna", "ffn"], "fasta")
        format = format or known.get(ending, self._formats[0])
        if format not in self._formats:
            raise ValueError(f"format must be one of {', '.join(self._formats)}, not {format!r}")
        self._write(name, format)

    def _write(self, path: bytes, format: str) -> None:
        raise NotImplementedError

    def _where(self: "AnyIntervals", mask: NDArray[np.bool_]) -> "AnyIntervals":
        kept = super()._where(mask)
        kept._found = self._found.where(mask)
        if self._origin and len(kept) < len(self):
            chosen = f"{len(kept):,} of {len(self):,} rows were then picked, and the rest left out."
            kept._origin = self._origin._replace(notes=[*self._origin.notes, chosen])
        return kept


AnyIntervals = TypeVar("AnyIntervals", bound=Intervals)


def characters(codes: NDArray[np.uint8]) -> NDArray[Any]:
    return codes.view("S1").astype("U1")
