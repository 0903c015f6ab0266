"""Writing any table as CSV, so that a spreadsheet shows text as text."""

import re
from collections.abc import Iterable
from pathlib import Path

import polars as pl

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
