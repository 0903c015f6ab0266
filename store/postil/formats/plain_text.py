"""Writing the text alone, as it reads."""

from pathlib import Path

import numpy as np
import polars as pl

from postil.arrays import chained
from postil.formats.writer import Export, Holds, Writer
from postil.storage import regions
from postil.storage.passage import Marks
from postil.text.spacing import running_text


def write(export: Export, path: Path) -> None:
    """Paragraphs are kept where the source had them. Otherwise each sentence has a line."""
    has_paragraphs = np.zeros(1, bool)
    with path.open("wb") as out:
        for number, batch in enumerate(export.batches()):
            sentences = batch.sentences
            texts = running_text(batch.tokens, sentences, guess=True)
            paragraphs = batch.marks.get(regions.OPENS + regions.PARAGRAPH, Marks.of([])).offsets
            documents = np.array([opening.offset for opening in batch.openings], np.int64)
            marked = np.bincount(
                documents.searchsorted(paragraphs, "right"), minlength=len(documents) + 1
            )
            has_paragraphs = np.concatenate(
                (has_paragraphs[-1], np.zeros(len(documents), bool)), axis=None
            ) | (marked > 0)
            flowing = has_paragraphs[documents.searchsorted(sentences, "right")]
            breaks = np.where(flowing, 0, 1)
            breaks[np.isin(sentences, chained(paragraphs, documents))] = 2
            breaks[0] *= number > 0
            # A sentence's last space is dropped where a line ends after it.
            texts = texts.zip_with(
                pl.Series(np.concatenate((breaks[1:] == 0, flowing[-1]), axis=None)),
                texts.str.strip_chars_end(" \n"),
            )
            out.write(
                (pl.Series(["", "\n", "\n\n"]).gather(breaks) + texts).str.join("").item().encode()
            )
        out.write(b"\n" * bool(export.length))


WRITER = Writer("Plain text", (".txt",), write, Holds.SPACING)
