"""The protein-coding genes of bacteria, archaea and phages."""

from typing import Literal

from . import _core
from ._model import Model, as_model
from ._origin import recorded
from ._results import Figure, Intervals, Path, Progress, characters
from ._sequence import SequenceLike, as_genome


class Genes(Intervals):
    """Rows of record, start, end, strand, confidence, start_confidence, lacks_start and lacks_stop.

    A gene includes its stop codon. `model` was trained on the genome, and can serve another.
    """

    _row_name = "Gene"
    _formats = ("gff3", "bed", "proteins", "fasta")

    def __init__(self, found: _core.Genes, model: Model) -> None:
        columns = found.columns()
        columns["strand"] = characters(columns["strand"])
        super().__init__(found, columns)
        self.model = model

    def proteins(self) -> list[str]:
        """The translation of each gene."""
        texts: list[str] = self._found.texts(self.model._held, True)
        return texts

    def sequences(self) -> list[str]:
        """The letters of each gene, on its own strand."""
        texts: list[str] = self._found.texts(self.model._held, False)
        return texts

    def figure(self) -> Figure:
        """The genes of each strand along the records."""
        return Figure(self._found.draw(), self._origin)

    def _write(self, path: bytes, format: str) -> None:
        self._found.write(path, self._formats.index(format), self.model._held)


@recorded
def find_genes(
    sequence: SequenceLike,
    model: Model | Path = "genes",
    *,
    table: Literal[4, 11] | None = None,
    threshold: float | None = None,
    progress: Progress = None,
) -> Genes:
    """Trains a gene model on one genome and calls its genes, as `dnadice genes` does.

    A `model` that was trained before is used as it is. `table` is the genetic code, by default the
    one that fits. `threshold` is the least confidence of a gene.
    """
    found, trained = _core.find_genes(
        as_genome(sequence),
        as_model(model)._held,
        table=table,
        threshold=threshold,
        progress=progress,
    )
    return Genes(found, Model(trained, ".model"))
