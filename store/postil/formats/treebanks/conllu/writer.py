"""Writing CoNLL-U. What was imported from it comes back byte for byte."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from postil.arrays import Bools, Ints, chained, distinct, run_at
from postil.formats.batch import Batch
from postil.formats.contractions import IS_RESPELLED
from postil.formats.export import Export
from postil.formats.treebanks.conllu.cells import Cells
from postil.formats.treebanks.conllu.comments import NEW_PARAGRAPH, to_lines
from postil.formats.treebanks.conllu.documents import DECLARATION, DocumentComments
from postil.formats.treebanks.conllu.layout import STANDARD
from postil.formats.writer import Loss, Part, Plan, Writer, refuse_line_breaks, write_lines
from postil.storage import layers
from postil.storage.passage import Marks
from postil.storage.regions import OPENS, PARAGRAPH
from postil.text.spacing import running_text

_HOLDS = frozenset({Part.ATTRIBUTES, Part.METADATA, Part.COMMENTS, Part.SPACING})


def _plan(export: Export, path: Path) -> Plan:
    documents = export.documents
    cells, comments = Cells(export), DocumentComments(documents)
    declared = documents.metadata.get(layers.COLUMNS, [""] * len(documents.names))
    sources = {
        tuple(columns.split()) or STANDARD
        for format, columns in set(zip(documents.formats, declared, strict=True))
        if format == "conllu"
    }
    mixes_columns = bool(sources - {cells.columns})
    is_treebank = {*documents.formats} == {"conllu"}
    holds_paragraphs = is_treebank and not documents.are_cut

    def losses() -> list[Loss]:
        lost = comments.losses() + cells.losses()
        if mixes_columns:
            text = "The file has CoNLL-U's ten columns, and not those that its source declared."
            lost.append(Loss(text, Part.COMMENTS))
        if holds_paragraphs and not _comments_show_paragraphs(export):
            text = "Paragraphs will differ where they were edited, or sentences joined across them."
            lost.append(Loss(text, Part.REGIONS, (PARAGRAPH,)))
        return lost

    return Plan(
        partial(_write, export, cells, comments, mixes_columns),
        _HOLDS | ({Part.TOKEN_NUMBERS} if is_treebank else set()),
        losses,
        regions=[PARAGRAPH] * holds_paragraphs,
        attributes=cells.attributes,
    )


def _comments_show_paragraphs(export: Export) -> bool:
    """A comment says only that one starts, so each must reach to the next or its document's end."""
    starts = {at for marks in export.marks(OPENS + PARAGRAPH) for at in marks["position"]}
    is_start = pl.col("text").str.contains(NEW_PARAGRAPH)
    lines = export.marks(layers.CONLLU_BEFORE)
    if starts != {at for marks in lines for at in marks.filter(is_start)["position"]}:
        return False
    found = export.regions_named(PARAGRAPH)
    stops = distinct(found["start"].to_numpy(), export.document_ends())
    ends = stops[stops.searchsorted(found["start"].to_numpy(), "right")]
    return len(found) == len(starts) and (found["end"] == ends).all() and not any(found["record"])


def _write(
    export: Export, cells: Cells, comments: DocumentComments, mixes_columns: bool, path: Path
) -> None:
    native, declared = np.zeros(1, bool), [""]
    refuse_line_breaks(export, "CoNLL-U")
    with path.open("wb") as out:
        for number, (batch, table) in enumerate(export.batches_with_tables()):
            starts = chained(0, batch.document_starts)
            native = np.array([native[-1], *(o.format == "conllu" for o in batch.openings)])
            own = native[run_at(starts, np.arange(len(batch)))]
            before = to_lines(batch.marks.get(layers.CONLLU_BEFORE, Marks.of([])))
            after = batch.marks.get(layers.CONLLU_AFTER, Marks.of([]))
            if mixes_columns:
                declared[:-1] = []
                declared += [o.metadata.get(layers.COLUMNS, "") for o in batch.openings]
                before, after = (_in_standard_columns(m, starts, declared) for m in (before, after))
            before = comments.of(batch, before)
            if (
                not number
                and cells.columns != STANDARD
                and b"global.columns" not in before.texts.data[:40]
            ):
                out.write(f"# global.columns = {' '.join(cells.columns)}\n".encode())
            ends = chained(batch.sentences[1:], len(batch))
            # A sentence's comments come before its first multiword token.
            is_comment = before.texts.to_series().str.starts_with("#").to_numpy()
            is_early = is_comment | own[before.offsets]
            early, late = (
                (before.offsets[chosen], before.texts.to_series().filter(chosen))
                for chosen in (is_early, ~is_early)
            )
            write_lines(
                out,
                cells.lines(batch, own),
                [
                    (after.offsets + 1, after.texts.to_series()),
                    (ends, pl.repeat("", len(ends), eager=True)),
                    early,
                    *_sentence_comments(batch, table, ~own[batch.sentences]),
                    late,
                ],
            )


def _in_standard_columns(marks: Marks, starts: Ints, declared: list[str]) -> Marks:
    """Multiword tokens and empty nodes are stored as lines, in their source's columns."""
    lines = []
    for (at, line), owner in zip(marks.items(), run_at(starts, marks.offsets), strict=True):
        if declared[owner] and not line.startswith("#"):
            cells = dict(zip(declared[owner].split(), line.split("\t"), strict=False))
            lines.append((at, "\t".join(cells.get(column, "_") for column in STANDARD)))
        elif not re.match(DECLARATION, line):
            lines.append((at, line))
    return Marks.of(lines)


def _sentence_comments(
    batch: Batch, table: pl.DataFrame, wanted: Bools
) -> list[tuple[Ints, pl.Series]]:
    if not wanted.any():
        return []
    starts = batch.sentences[wanted]
    firsts = table[starts]
    ids = (
        "# sent_id = "
        + firsts["document"].str.replace_all(r"\s", "_")
        + "-"
        + firsts["sid"].cast(pl.String)
    )
    tokens = batch.tokens
    if layers.SURFACE in tokens:
        # The text must be made of the forms, so only multiword tokens keep their spelling.
        tokens = tokens.with_columns(
            pl.when(IS_RESPELLED).then(pl.lit("")).otherwise(layers.SURFACE).alias(layers.SURFACE)
        )
    texts = running_text(tokens, batch.sentences, guess=False).filter(wanted)
    return [(starts, ids), (starts, "# text = " + texts.str.strip_chars_end(" "))]


WRITER = Writer("CoNLL-U", (".conllu", ".conllup"), _plan)
