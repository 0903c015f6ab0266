"""Writing CoNLL-U. What was imported from it comes back byte for byte."""

import re
from pathlib import Path

import numpy as np
import polars as pl

from postil.arrays import Bools, Ints, chained, run_at
from postil.formats.batch import Batch
from postil.formats.conllu.documents import with_documents
from postil.formats.conllu.layout import STANDARD, attribute_name
from postil.formats.writer import Export, Holds, Writer, refuse_line_breaks, write_lines
from postil.storage import layers
from postil.storage.passage import Marks
from postil.text.dependencies import NO_HEAD, head_offsets
from postil.text.spacing import running_text


def write(export: Export, path: Path) -> None:
    columns = tuple(export.shared(layers.COLUMNS, "conllu").split()) or STANDARD
    extra = [name for name in export.attributes if name not in map(attribute_name, columns)]
    extra = [name for name in extra if name not in layers.CORE_ATTRIBUTES]
    native = np.zeros(1, bool)
    with path.open("wb") as out:
        for number, (batch, table) in enumerate(export.batches_with_tables()):
            refuse_line_breaks(table, "CoNLL-U")
            starts = np.array([0, *(opening.offset for opening in batch.openings)])
            native = np.array([native[-1], *(o.format == "conllu" for o in batch.openings)])
            own = native[run_at(starts, np.arange(len(batch)))]
            before = batch.marks.get(layers.CONLLU_BEFORE, Marks.of([]))
            before = with_documents(batch, before, is_first=not number)
            after = batch.marks.get(layers.CONLLU_AFTER, Marks.of([]))
            if (
                not number
                and columns != STANDARD
                and b"global.columns" not in before.texts.data[:40]
            ):
                out.write(f"# global.columns = {' '.join(columns)}\n".encode())
            ends = chained(batch.sentences[1:], len(batch))
            write_lines(
                out,
                _token_lines(batch, columns, extra, own),
                [
                    (after.offsets + 1, after.texts.to_series()),
                    (ends, pl.repeat("", len(ends), eager=True)),
                    (before.offsets, before.texts.to_series()),
                    *_sentence_comments(batch, table, ~own[batch.sentences]),
                ],
            )


def _token_lines(batch: Batch, columns: tuple[str, ...], extra: list[str], own: Bools) -> pl.Series:
    tokens = batch.tokens
    assert batch.tids is not None
    firsts = np.repeat(batch.sentences, np.diff(batch.sentences, append=len(batch)))
    ids = np.where(own, batch.tids, np.arange(len(batch)) - firsts + 1)
    cells = {c: tokens.get_column(attribute_name(c), default=None) for c in columns}
    cells["ID"] = pl.Series(ids).cast(pl.String)
    if cells.get("HEAD") is not None and not own.all():
        cells["HEAD"] = tokens["head"].zip_with(pl.Series(own), _renumbered(batch, ids))
    misc = [] if cells.get("MISC") is None else [pl.col("misc").replace("", None)]
    for name in extra:
        label = re.sub(r"[|=\s]", "_", name)
        value = pl.nth(tokens.columns.index(name)).replace("", None)
        misc.append(f"{label}=" + value.str.replace_all("|", r"\p", literal=True))
    if layers.SPACE in tokens and not own.all():
        misc.append(
            pl.when((pl.col(layers.SPACE) == layers.GLUED) & ~pl.Series(own)).then(
                pl.lit("SpaceAfter=No")
            )
        )
    if misc:
        cells["MISC"] = tokens.select(
            pl.concat_str(misc, separator="|", ignore_nulls=True)
        ).to_series()
    parts = (
        pl.lit("_") if (c := cells[n]) is None else pl.lit(c).replace("", "_") for n in columns
    )
    return pl.select(pl.concat_str(parts, separator="\t")).to_series()


def _renumbered(batch: Batch, ids: Ints) -> pl.Series:
    """Other tools count tokens from 0, or through the document."""
    assert batch.tids is not None
    given = batch.tokens["head"].cast(pl.Int64, strict=False)
    there = head_offsets(given.fill_null(-1).to_numpy(), batch.tids, batch.sentences)
    heads = np.where(there == NO_HEAD, 0, ids[there])
    return pl.Series(heads).cast(pl.String).set(given.is_null(), "")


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
    texts = running_text(batch.tokens, batch.sentences, guess=False).filter(wanted)
    return [(starts, ids), (starts, "# text = " + texts.str.strip_chars_end(" "))]


WRITER = Writer(
    "CoNLL-U",
    (".conllu", ".conllup"),
    write,
    Holds.ATTRIBUTES | Holds.METADATA | Holds.COMMENTS | Holds.SPACING,
)
