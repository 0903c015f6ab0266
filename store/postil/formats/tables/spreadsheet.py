"""Escaping text that a spreadsheet would run as a formula, and writing results as CSV."""

import re
from collections.abc import Iterable
from pathlib import Path

import polars as pl

# A sign with no letter or digit after it, such as a dash, is text to a spreadsheet.
_FORMULA = r"\s*(?:=|[+\-@].*\w)"
_SIGNED_NUMBER = r"\s*[+\-][0-9]*[.,]?[0-9]+%?$"

# On pasting, a spreadsheet hides the apostrophe, so numbers, dates and truth values get one too.
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_CONVERTED = re.compile(
    r"(?is)^'*(?:\s*[=+\-@].*|[\t\r].*|true|false|#(?:n/a|name\?|ref!|value!|div/0!|num!|null!)"
    rf"|[\s$£€(.,]*[0-9](?:[0-9\s.,:/%$£€()+\-et]|[ap]m?|(?:{_MONTH})[a-z]*)*"
    rf"|(?:{_MONTH})[a-z]*[\s.\-/]*[0-9][0-9\s,/\-]*)$"
)


def is_formula(text: pl.Expr, apostrophes: str = "") -> pl.Expr:
    """`apostrophes` is a pattern for the apostrophes that may stand before the formula."""
    # Patterns are slow, so they test only the distinct values that start with no letter or digit.
    rare = text.filter((text < "0") | ((text >= "=") & (text < "A")) | (text > "\x7f")).unique()
    is_number = pl.element().str.contains(f"^{apostrophes}{_SIGNED_NUMBER}")
    is_found = pl.element().str.contains(f"(?s)^{apostrophes}{_FORMULA}") & ~is_number
    return text.is_in(rare.implode().list.filter(is_found))


def needs_escape(text: pl.Expr) -> pl.Expr:
    """A value that looks escaped already is escaped again, so that it reads back unchanged."""
    return is_formula(text, "'*")


def is_escaped(text: pl.Expr) -> pl.Expr:
    return is_formula(text, "'+")


def escaped(text: pl.Expr) -> pl.Expr:
    return pl.when(needs_escape(text)).then("'" + text).otherwise(text)


def guard_for_pasting(text: str) -> str:
    return "'" + text if _CONVERTED.match(text) else text


def write_csv(tables: Iterable[pl.DataFrame], path: Path) -> None:
    with path.open("wb") as out:
        # Without this mark, Excel reads UTF-8 as a Windows code page.
        out.write("\ufeff".encode())
        for number, table in enumerate(tables):
            if not number:
                names = pl.DataFrame({"name": table.columns}).select(escaped(pl.col("name")))
                names.transpose().write_csv(out, include_header=False)
            cells = table.select(
                (escaped(pl.nth(at)) if dtype == pl.String else pl.nth(at)).alias(str(at))
                for at, dtype in enumerate(table.dtypes)
            )
            cells.write_csv(out, include_header=False)
