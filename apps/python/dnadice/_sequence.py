"""Genomes, and all that may stand for one."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Protocol, Union

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import largest_index
from ._origin import Origin, current_origin, recorded
from ._results import Path, Table, encoded


class BioRecord(Protocol):
    """As Biopython's `SeqRecord`."""

    id: Any
    seq: Any


Letters = Union[str, bytes, NDArray[Any], BioRecord]
SequenceLike = Union["Genome", os.PathLike[str], Letters, Iterable[Any], Mapping[str, Any]]
Regions = Union[Path, Iterable[Any]]
Symbols = tuple[list[str], list[str]]

DNA: Symbols = (list("ACGT"), [])
PLAIN_DNA = re.compile("[ACGTNacgtn]*")


class Record(NamedTuple):
    """A sequence of a genome, or the region of one that was read."""

    name: str
    start: int
    length: int
    circular: bool


class Genome:
    """Sequences packed in memory, for use in many calls.

    Wherever sequence is expected, these serve as well, and this class converts them once:

    - the path of a file, or a list of paths;
    - letters as `str`, `bytes`, a Biopython `Seq` or `SeqRecord`, or an array of characters;
    - an array of numbers, each the index of a symbol, so that ACGT are 0 to 3;
    - a list of such, or of (name, letters), or a dictionary from names to letters.

    `alphabet` is a text of symbols or a list of words, and is DNA by default.

    >>> genome = Genome({"a": "ACGTN", "b": np.array([3, 3, 0])})
    >>> [record.name for record in genome], genome.letters("b")
    (['a', 'b'], 'TTA')
    """

    _origin: Origin | None = None

    def __init__(self, sequence: SequenceLike, alphabet: Sequence[str] = "ACGT") -> None:
        self._held = as_genome(sequence, (list(alphabet), []))

    @cached_property
    def _records(self) -> list[Record]:
        return list(map(Record._make, self._held.records()))

    def letters(self, record: int | str = 0, start: int = 0, end: int | None = None) -> str:
        """Those at [start, end) of a record, given by index or name, in upper case."""
        if isinstance(record, str):
            names = [each.name for each in self._records]
            if record not in names:
                raise ValueError(f"there is no record {record!r}")
            record = names.index(record)
        if start < 0 or (end or 0) < 0:
            raise ValueError("coordinates count from 0")
        return self._held.letters(range(len(self))[record], start, 2**63 if end is None else end)

    def __len__(self) -> int:
        return len(self._records)

    def __iter__(self) -> Iterator[Record]:
        return iter(self._records)

    def __getitem__(self, index: int) -> Record:
        return self._records[index]

    def __repr__(self) -> str:
        letters = sum(record.length for record in self)
        return f"<Genome: {letters:,} letters in {len(self):,} record{'s' * (len(self) != 1)}>"


@recorded
def read(
    *paths: Path,
    regions: Regions | None = None,
    skip_masked: bool = False,
    circular: bool = False,
    alphabet: Sequence[str] = "ACGT",
) -> Genome:
    """Reads files of any format that the program does, as one genome.

    `regions` keeps only some parts, which keep their coordinates. It is a file of intervals, a
    text such as "chr1:101-200" (from 1), a table, or a list of texts or of (record, start, end).
    `skip_masked` makes gaps of lower-case letters, and `circular` rings of all records.

    >>> read("test_data/trna.fa", regions="human:11-20")[0]
    Record(name='human', start=10, length=10, circular=False)
    """
    if not paths:
        raise ValueError("name a file to read")
    return wrap_genome(
        _core.read(
            [encoded(path) for path in paths],
            (list(alphabet), []),
            regions=None if regions is None else as_regions(regions),
            skip_masked=skip_masked,
            circular=circular,
            unique_names=True,
        )
    )


def wrap_genome(held: _core.Genome, part: str = "") -> Genome:
    genome = object.__new__(Genome)
    genome._held = held
    genome._origin = current_origin(part)
    return genome


def is_path(item: object, symbols: Symbols = DNA) -> bool:
    """Text is a path if it names a file or looks like a file's name, but never if it is bases."""
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    if len(item) > 4096 or PLAIN_DNA.fullmatch(item):
        return False
    if os.path.isfile(item):
        return True
    if symbols != DNA:
        return bool((set("./") & set(item)).difference(*symbols[0], *symbols[1]))
    return "/" in item or ("." in item and not re.fullmatch(r"(?i)[-.\sACGTUNRYSWKMBDHV]*", item))


def as_genome(
    sequence: Any, symbols: Symbols = DNA, unique_names: bool = True, name: str = "sequence"
) -> _core.Genome:
    if isinstance(sequence, Genome):
        if sequence._held.symbols() != symbols[0]:
            raise ValueError("the genome was read in another alphabet than the one needed here")
        return sequence._held
    if isinstance(sequence, Mapping):
        items: list[Any] = list(sequence.items())
    else:
        items = [sequence] if _is_one(sequence, symbols) else list(sequence)
    if items and all(isinstance(item, (int, np.integer)) for item in items):
        items = [np.array(items)]
    if items and all(is_path(item, symbols) for item in items):
        return _core.read([encoded(item) for item in items], symbols, unique_names=unique_names)
    texts = []
    rings = []
    for number, item in enumerate(items, 1):
        own = getattr(item, "id", name if len(items) == 1 else f"{name}_{number}")
        if isinstance(item, tuple) and len(item) == 2 and isinstance(item[0], str):
            own, item = item
        texts.append((_record_name(own), _text_of(getattr(item, "seq", item), symbols)))
        rings.append(getattr(item, "annotations", {}).get("topology") == "circular")
    return _core.from_texts(texts, rings, symbols)


def _record_name(name: object) -> bytes:
    """As in FASTA, it ends at white space, which would break the columns of a file."""
    return (str(name).split() or ["sequence"])[0].encode()


def _is_one(item: object, symbols: Symbols) -> bool:
    if isinstance(item, np.ndarray):
        if item.ndim == 1 and item.size > 0 and item.dtype.kind in "OSU":
            words = {*symbols[0], *symbols[1]}
            return all(
                isinstance(each, (str, bytes)) and (len(each) == 1 or each in words)
                for each in item[:100]
            )
        return item.ndim < 2 or item.shape[1:] == (1,)
    plain = isinstance(item, (str, bytes, bytearray)) or not isinstance(item, Iterable)
    return plain or hasattr(item, "seq") or hasattr(item, "__bytes__")


def _text_of(item: object, symbols: Symbols) -> bytes:
    if isinstance(item, str):
        return item.encode()
    if isinstance(item, (bytes, bytearray)) or hasattr(item, "__bytes__"):
        return bytes(item)
    array = np.asarray(item)
    if array.ndim == 0 or array.shape[1:] not in [(), (1,)]:
        raise ValueError(f"expected letters, or an array of one dimension, not {item!r:.60}")
    between = "" if all(len(symbol) == 1 for symbol in symbols[0] + symbols[1]) else " "
    if array.dtype.kind in "OSU":
        if array.dtype == "S1" and not between:
            return array.tobytes()
        return between.join(array.astype(str).ravel().tolist()).encode()
    if symbols == DNA and array.dtype == np.uint8 and array.size > 0 and array.min() > 3:
        return array.tobytes()
    if (largest := largest_index(array, "symbols")) >= len(symbols[0]):
        raise ValueError(f"symbols must be below {len(symbols[0])}, and one is {largest}")
    codes = array.ravel() if array.size else np.zeros(0, int)
    if not between and "".join(symbols[0]).isascii():
        pieces = np.array_split(codes, 1 + len(codes) // 10**7)  # Ctrl-C is heard between them.
        return b"".join(np.array(symbols[0], "S1")[piece].tobytes() for piece in pieces)
    return between.join(np.array(symbols[0], object)[codes].tolist()).encode()


def as_regions(regions: Any) -> list[object]:
    """Files become bytes. Rows are (record, start, end), and perhaps a label."""
    if isinstance(regions, (str, os.PathLike)):
        regions = [regions]
    elif isinstance(regions, Table) and "label" not in regions.columns:
        regions = [row[:3] for row in regions]
    elif hasattr(regions, "itertuples"):
        regions = regions.itertuples(index=False)
    items: list[object] = []
    for item in regions:
        if isinstance(item, str) and not re.search(r"/|\.(bed|gff3?|gtf|txt|tsv)(\.gz)?$", item):
            items.append(item)
        elif isinstance(item, (str, os.PathLike)):
            items.append(encoded(item))
        elif isinstance(item, Sequence) and len(item) >= 3 and 0 <= item[1] <= item[2] < 2**63:
            items.append((str(item[0]), int(item[1]), int(item[2]), str([*item, ""][3])))
        else:
            raise ValueError(f"expected (record, start, end) with 0 <= start <= end, not {item!r}")
    return items
