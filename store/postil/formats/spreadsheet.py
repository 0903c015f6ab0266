"""Writing any table as CSV or xlsx, so that a spreadsheet shows text as text."""

import re
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from postil.errors import PostilError

XLSX_ROWS = 1_048_576
XLSX_CELL_CHARACTERS = 32_767

# What a spreadsheet would take for a formula, a number, a date or a truth value. Such a cell is
# written with an apostrophe before it. So is one that is already written like that, which lets
# the reader take the apostrophe off again without doubt.
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_RISKY = (
    r"(?:\s*[=+\-@].*|[\t\r].*|true|false|#(?:n/a|name\?|ref!|value!|div/0!|num!|null!)"
    rf"|[\s$£€(.,]*[0-9](?:[0-9\s.,:/%$£€()+\-et]|[ap]m?|(?:{_MONTH})[a-z]*)*"
    rf"|(?:{_MONTH})[a-z]*[\s.\-/]*[0-9][0-9\s,/\-]*)"
)
NEEDS_GUARD = f"(?is)^'*{_RISKY}$"
GUARDED = f"(?is)^'+{_RISKY}$"
_NEEDS_GUARD = re.compile(NEEDS_GUARD)


def guarded(text: pl.Expr) -> pl.Expr:
    return pl.when(text.str.contains(NEEDS_GUARD)).then("'" + text).otherwise(text)


def unguarded(table: pl.DataFrame) -> pl.DataFrame:
    cell = pl.all()
    return table.select(pl.when(cell.str.contains(GUARDED)).then(cell.str.slice(1)).otherwise(cell))


def guard_for_pasting(text: str) -> str:
    return "'" + text if _NEEDS_GUARD.match(text) else text


def write_csv(tables: Iterable[pl.DataFrame], path: Path) -> None:
    with path.open("wb") as out:
        # Without this mark, Excel reads UTF-8 as a Windows code page.
        out.write("\ufeff".encode())
        for number, table in enumerate(tables):
            if not number:
                names = pl.DataFrame({"name": table.columns}).select(guarded(pl.col("name")))
                names.transpose().write_csv(out, include_header=False)
            cells = table.select(
                (guarded(pl.nth(at)) if dtype == pl.String else pl.nth(at)).alias(str(at))
                for at, dtype in enumerate(table.dtypes)
            )
            cells.write_csv(out, include_header=False)


def write_xlsx(tables: Iterable[pl.DataFrame], length: int, path: Path) -> None:
    import xlsxwriter

    if length >= XLSX_ROWS:
        raise PostilError(
            f"A spreadsheet holds at most {XLSX_ROWS - 1:,} rows, and this has {length:,}. "
            "Export as CSV instead."
        )
    try:
        with xlsxwriter.Workbook(path, {"constant_memory": True, "use_zip64": True}) as book:
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            text, bold = book.add_format({"num_format": "@"}), book.add_format({"bold": True})
            row = 0
            for table in tables:
                _check_lengths(table)
                is_text = [dtype == pl.String for dtype in table.dtypes]
                for column, name in enumerate(table.columns if not row else []):
                    sheet.set_column(column, column, 18 if is_text[column] else 10)
                    sheet.write_string(0, column, name, bold)
                for cells in table.iter_rows():
                    row += 1
                    for column, cell in enumerate(cells):
                        if is_text[column] and cell:
                            sheet.write_string(row, column, cell, text)
                        elif not is_text[column] and cell is not None:
                            sheet.write_number(row, column, cell)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from error


def _check_lengths(table: pl.DataFrame) -> None:
    for column in table.select(pl.col(pl.String)):
        if (column.str.len_chars() > XLSX_CELL_CHARACTERS).any():
            raise PostilError(
                f"A spreadsheet's cell holds at most {XLSX_CELL_CHARACTERS:,} characters, and "
                f"one under “{column.name}” has more. Export as CSV instead."
            )
