"""The sample sheet, and its division into shards."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path


class SheetError(Exception):
    """Says what is wrong with a sample sheet, and where."""


@dataclass(frozen=True)
class Sample:
    name: str
    genome: Path
    labels: Path | None

    def files(self) -> list[str]:
        return [str(path) for path in (self.genome, self.labels) if path]


def read_rows(sheet: Path) -> list[tuple[int, list[str]]]:
    """The cells of each line that is neither empty nor a comment, with its number."""
    try:
        text = sheet.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SheetError(f"{sheet}: this is not UTF-8 text; save it as such") from None
    except OSError as failure:
        raise SheetError(f"{sheet}: {failure.strerror}") from None
    mark = re.search(r"(?im)^[^#\n]*?\b(?:sample|genome|labels)\"? *([\t,;])", text)
    reader = csv.reader(io.StringIO(text), delimiter=mark[1] if mark else "\t")
    rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    return [(line, cells) for line, cells in rows if any(cells) and not cells[0].startswith("#")]


def read_samples(sheet: Path) -> list[Sample]:
    """Paths in the sheet are relative to its folder."""
    (line, header), *rows = read_rows(sheet) or [(1, [])]
    columns = [name.lower() for name in header]
    if (columns.count("sample"), columns.count("genome")) != (1, 1) or columns.count("labels") > 1:
        raise SheetError(
            f"{sheet}:{line}: expected a header with the columns 'sample' and 'genome', once each "
            "and separated by tabs, commas or semicolons"
        )
    samples: dict[str, Sample] = {}
    for line, cells in rows:
        row, place = dict(zip(columns, cells)), f"{sheet}:{line}"
        name, genome, labels = (row.get(column, "") for column in ("sample", "genome", "labels"))
        if any(cells[len(columns) :]):
            raise SheetError(f"{place}: this line has more cells than the header")
        if not name or not genome:
            raise SheetError(f"{place}: expected a sample's name and its genome")
        if re.search(r"[/{}\x00-\x1f]", name):
            raise SheetError(
                f"{place}: {name!r} names a file, so it cannot hold /, braces or control characters"
            )
        if name in samples:
            raise SheetError(f"{place}: the sample '{name}' is listed twice")
        samples[name] = Sample(
            name, locate(sheet, genome, place), locate(sheet, labels, place) if labels else None
        )
    if not samples:
        raise SheetError(f"{sheet}: the sheet lists no samples")
    return list(samples.values())


def locate(sheet: Path, cell: str, place: str) -> Path:
    path = sheet.parent / Path(cell).expanduser()
    if not path.is_file():
        raise SheetError(f"{place}: there is no file '{path}'")
    return path


def divide(samples: list[Sample], most: int) -> list[list[Sample]]:
    """At most `most` shards, of about equal bytes."""
    shards: list[list[Sample]] = [[] for _ in range(min(most, len(samples)))]
    sizes = [0] * len(shards)
    for sample in sorted(samples, key=lambda each: -each.genome.stat().st_size):
        lightest = sizes.index(min(sizes))
        shards[lightest].append(sample)
        sizes[lightest] += sample.genome.stat().st_size + 1
    return shards
