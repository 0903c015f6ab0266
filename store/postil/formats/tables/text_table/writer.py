"""Writing a table as delimited text, in a given style."""

from pathlib import Path
from typing import IO

import polars as pl

from postil.annotation.regions import values_in
from postil.arrays import Ints, owners_of, run_at
from postil.formats import headers
from postil.formats.batch import Batch
from postil.formats.export import Export
from postil.formats.headers import SID
from postil.formats.tables.spreadsheet import escaped
from postil.formats.tables.text_table.style import Style
from postil.formats.writer import refuse_line_breaks
from postil.storage import layers, regions


def cells_of(batch: Batch, table: pl.DataFrame, style: Style) -> pl.DataFrame:
    made = {
        name: pl.repeat("", len(batch), eager=True) for name in style.names if name not in table
    }
    if style.has_labels:
        labels = pl.repeat("", len(batch.sentences), eager=True)
        if marks := batch.marks.get(regions.OPENS + regions.SENTENCE):
            ids = values_in(marks.texts.to_series(), "id").fill_null("")
            labels.scatter(run_at(batch.sentences, marks.offsets), ids)
        made[SID] = labels.gather(owners_of(batch.sentences, len(batch)))
    if layers.SPACE in made and layers.SPACE in batch.tokens:
        is_literal = "whitespace" in headers.key(style.columns[layers.SPACE])
        spellings = pl.Series([" ", ""] if is_literal else ["true", "false"])
        made[layers.SPACE] = spellings.gather(
            (batch.tokens[layers.SPACE] == layers.GLUED).cast(pl.UInt8)
        )
    return pl.DataFrame({name: made[name] if name in made else table[name] for name in style.names})


def write(export: Export, style: Style, path: Path) -> None:
    if style.separator == "\t":
        refuse_line_breaks(export, "a table with tabs")
    with path.open("wb") as out:
        out.write("\ufeff".encode() * style.has_byte_order_mark)
        _write_cells(out, pl.DataFrame([style.headings], orient="row"), style)
        for number, (batch, table) in enumerate(export.batches_with_tables()):
            write_rows(out, batch, table, style, is_first=not number)
        out.write(style.line_end.encode() * style.ends_in_empty_row)


def write_rows(
    out: IO[bytes], batch: Batch, table: pl.DataFrame, style: Style, is_first: bool
) -> None:
    cells = cells_of(batch, table, style)
    if style.is_escaped:
        cells = cells.with_columns(escaped(pl.col(pl.String)).name.keep())
    gaps = batch.sentences[int(is_first) :] if style.has_empty_rows else None
    _write_cells(out, cells, style, gaps)


def _write_cells(
    out: IO[bytes], cells: pl.DataFrame, style: Style, gaps: Ints | None = None
) -> None:
    """With an empty row before each of the rows `gaps`."""
    cell = pl.col(pl.String)
    # Polars quotes faster, but would also quote an empty cell, and the line end of an empty row.
    if polars_quotes := style.is_quoted and gaps is None:
        cells = cells.with_columns(pl.when(cell != "").then(cell))
    elif style.is_quoted:
        marks = ['"'] if style.separator == "\t" else ['"', style.separator, "\n", "\r"]
        in_quotes = '"' + cell.str.replace_all('"', '""', literal=True) + '"'
        spelled = pl.when(cell.str.contains_any(marks)).then(in_quotes).otherwise(cell)
        cells = cells.with_columns(spelled.name.keep())
    if gaps is not None:
        first = cells[:, 0].cast(pl.String)
        cells = cells.with_columns(first.scatter(gaps, style.line_end + first.gather(gaps)))
    cells.write_csv(
        out,
        include_header=False,
        separator=style.separator,
        line_terminator=style.line_end,
        quote_style="necessary" if polars_quotes else "never",
    )
