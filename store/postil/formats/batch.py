"""The one form in which tokens pass between any format and the store."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from postil.arrays import Ints
from postil.formats.source import Source
from postil.storage.passage import Marks

MAX_COLUMNS = 500


@dataclass(frozen=True)
class Opening:
    """The start of a document, at the batch's token `offset`."""

    offset: int
    name: str
    source: Source | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)
    # For a writer: the format that the document was imported from.
    format: str = ""


@dataclass(frozen=True)
class Batch:
    """Consecutive tokens. A document or a sentence may run on from one batch into the next.

    `tokens` has a column of text for each attribute. `sentences` holds the offsets at which
    sentences start, which includes every opening. Where a source has no `sids` or `tids`, the
    importer counts from 1. `place` gives the file and line of a token, for messages.
    """

    tokens: pl.DataFrame
    openings: list[Opening]
    sentences: Ints
    sids: Ints | None = None
    tids: Ints | None = None
    marks: dict[str, Marks] = field(default_factory=dict)
    place: Callable[[int], tuple[Source, int | None]] | None = None

    def __len__(self) -> int:
        return len(self.tokens)

    @property
    def document_starts(self) -> Ints:
        return np.array([opening.offset for opening in self.openings], np.int64)


def numbered(stem: str, number: int) -> str:
    """The name of a file's nth document that has no name of its own."""
    return stem if number == 1 else f"{stem}-{number}"


def is_namesake(name: str, imported_name: str) -> bool:
    """Whether a name is the imported one, perhaps with a number such as ` (2)` after it."""
    rest = name.removeprefix(imported_name)
    return name.startswith(imported_name) and bool(re.fullmatch(r"( \(\d{1,3}\))?", rest))
