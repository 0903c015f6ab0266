"""Writing the text alone, as it reads."""

from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from postil.arrays import chained, runs_holding
from postil.formats.export import Export
from postil.formats.writer import Loss, Part, Plan, Writer
from postil.storage import layers, regions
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
            documents = batch.document_starts
            has_paragraphs = runs_holding(paragraphs, documents, has_paragraphs)
            flowing = has_paragraphs[documents.searchsorted(sentences, "right")]
            breaks = np.where(flowing, 0, 1)
            breaks[np.isin(sentences, chained(paragraphs, documents))] = 2
            breaks[0] *= number > 0
            # A sentence's last space is dropped where a line ends after it.
            runs_on = pl.Series(np.concatenate((breaks[1:] == 0, flowing[-1]), axis=None))
            texts = texts.zip_with(runs_on, texts.str.strip_chars_end(" \n"))
            before = pl.Series(["", "\n", "\n\n"]).gather(breaks)
            out.write((before + texts).str.join("").item().encode())
        out.write(b"\n" * bool(export.length))


def _plan(export: Export, path: Path) -> Plan:
    divisions = "the division into documents, sentences and tokens"
    return Plan(
        partial(write, export),
        {Part.SPACING, Part.LINE_BREAKS, Part.SPELLING},
        lambda: [
            Loss(divisions, Part.TOKENS, is_left_out=True),
            Loss("the documents' names", Part.DOCUMENT_NAMES, is_left_out=True),
        ],
        regions=[regions.PARAGRAPH],
        attributes=layers.CORE_ATTRIBUTES,
    )


WRITER = Writer("Plain text", (".txt",), _plan)
