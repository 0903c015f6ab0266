"""Writing any table as xlsx, with text as text.

XlsxWriter makes the workbook and its header. It takes a call for each cell, so the other rows are
written as XML by Polars, and put into its sheet.
"""

import io
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import polars as pl
lazy import xlsxwriter
lazy from xlsxwriter.utility import xl_col_to_name, xl_range

from postil.errors import PostilError

MAX_ROWS = 1_048_576
MAX_CELL_CHARACTERS = 32_767

_SHEET = "xl/worksheets/sheet1.xml"
_ROWS_AT_ONCE = 1 << 15
# What XML cannot hold, or would turn into a line feed, a workbook writes as _x000D_.
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | {
    chr(code): f"_x{code:04X}_" for code in (*range(9), *range(11, 32), 0xFFFE, 0xFFFF)
}


def write_xlsx(tables: Iterable[pl.DataFrame], length: int, path: Path) -> None:
    if length >= MAX_ROWS:
        raise PostilError(
            f"A spreadsheet holds at most {MAX_ROWS - 1:,} rows, and this has {length:,}. "
            "Export as CSV instead."
        )
    tables = iter(tables)
    first = next(tables, pl.DataFrame())
    empty, style = _with_header(first)
    with (
        zipfile.ZipFile(empty) as parts,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as out,
    ):
        for name in parts.namelist():
            if name != _SHEET:
                out.writestr(name, parts.read(name))
        last = max(first.width - 1, 0)
        old, new = (f'<dimension ref="{xl_range(0, 0, row, last)}"' for row in (0, length))
        start, mark, end = parts.read(_SHEET).decode().replace(old, new).partition("</sheetData>")
        # Not every spreadsheet opens the format for large archives, so only those get it.
        row_bytes = first.estimated_size() / max(len(first), 1) + 100 * first.width
        with out.open(_SHEET, "w", force_zip64=length * row_bytes > 1 << 30) as sheet:
            for text in chain([start], _rows(chain([first], tables), style), [mark, end]):
                sheet.write(text.encode())


def _with_header(table: pl.DataFrame) -> tuple[io.BytesIO, int]:
    """A workbook with no rows yet, and the number of its style for text."""
    with xlsxwriter.Workbook(packed := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        text, bold = book.add_format({"num_format": "@"}), book.add_format({"bold": True})
        for at, (name, kind) in enumerate(table.schema.items()):
            sheet.set_column(at, at, *((18, text) if kind == pl.String else (10,)))
            sheet.write_string(0, at, name, bold)
    return packed, text.xf_index or 0


def _rows(tables: Iterable[pl.DataFrame], style: int) -> Iterator[str]:
    done = 1
    for table in (part for whole in tables for part in whole.iter_slices(_ROWS_AT_ONCE)):
        _check_lengths(table)
        number = pl.int_range(done + 1, done + 1 + pl.len()).cast(pl.String)
        cells = (
            pl.format(f'<c r="{xl_col_to_name(at)}{{}}"{{}}</c>', number, _cell(at, kind, style))
            for at, kind in enumerate(table.dtypes)
        )
        row = pl.format('<row r="{}">{}</row>', number, pl.concat_str(cells, ignore_nulls=True))
        yield table.select(row.str.join("")).item()
        done += len(table)


def _cell(at: int, kind: pl.DataType, style: int) -> pl.Expr:
    """What follows a cell's address; null for an empty cell."""
    cell = pl.nth(at)
    if kind != pl.String:
        number = cell if kind.is_integer() else cell.cast(pl.Float64)
        return pl.when(number.is_finite()).then(pl.format("><v>{}</v>", number))
    text = cell.str.replace_all("_(x[0-9A-Fa-f]{4})", "_x005F_$1").str.replace_many(_ESCAPES)
    spelled = f' s="{style}" t="inlineStr"><is><t xml:space="preserve">{{}}</t></is>'
    return pl.when(cell != "").then(pl.format(spelled, text))


def _check_lengths(table: pl.DataFrame) -> None:
    for column in table.select(pl.col(pl.String)):
        if (column.str.len_chars() > MAX_CELL_CHARACTERS).any():
            raise PostilError(
                f"A spreadsheet's cell holds at most {MAX_CELL_CHARACTERS:,} characters, and "
                f"one under “{column.name}” has more. Export as CSV instead."
            )
