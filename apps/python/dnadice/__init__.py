"""Hidden Markov models, parametric alignment and exact likelihoods for DNA.

>>> import dnadice
>>> dnadice.Model.load("durbin").decode("AT" * 100 + "CG" * 100)[-1]
Segment(record='sequence', start=200, end=400, label='island')
"""

import os as _os

from . import _core, hmm, likelihoods
from ._alignment import Aligner, Alignment, Alignments, align, align_all
from ._counts import Fit, mle
from ._genes import Genes, find_genes
from ._islands import Islands, find_islands
from ._model import Model, Segments
from ._parametric import Polytope, parametric, sensitivity
from ._results import Figure, Table
from ._sequence import Genome, Record, read
from ._training import Training, train
from .hmm import CategoricalHMM

__version__: str = _core.version
__all__ = [
    "Aligner",
    "Alignment",
    "Alignments",
    "CategoricalHMM",
    "Figure",
    "Fit",
    "Genes",
    "Genome",
    "Islands",
    "Model",
    "Polytope",
    "Record",
    "Segments",
    "Table",
    "Training",
    "align",
    "align_all",
    "find_genes",
    "find_islands",
    "hmm",
    "likelihoods",
    "mle",
    "parametric",
    "read",
    "sensitivity",
    "set_threads",
    "threads",
    "train",
]


def set_threads(count: int | None) -> None:
    """Limits the threads of all later calls; None allows one for each core.

    Results are the same for every count. The first limit is `OMP_NUM_THREADS`, if that is set.
    """
    if count is not None and not 1 <= count <= 4096:
        raise ValueError(f"expected 1 to 4096 threads, not {count}")
    _core.set_threads(count or 0)


def threads() -> int:
    """The number of threads that a call may use."""
    return _core.thread_count()


if _os.environ.get("OMP_NUM_THREADS", "").isdecimal():
    set_threads(min(int(_os.environ["OMP_NUM_THREADS"]), 4096) or None)
