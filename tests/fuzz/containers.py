"""Valid containers around any content, so that a fuzzer gets past their checksums."""

import io
import re
import zipfile
from contextlib import suppress

import polars as pl
import xlsxwriter
from fpdf import FPDF

_HEADING = re.compile(rb"\n==> ([ -~]+) <==\n")


def listing(parts: dict[str, str]) -> bytes:
    """Several files as one text, each under its name."""
    return "".join(f"\n==> {name} <==\n{text}" for name, text in parts.items()).encode()


def zipped(listed: bytes, method: int = zipfile.ZIP_DEFLATED) -> bytes:
    """The archive of a listing."""
    _, *parts = _HEADING.split(listed)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, content in dict(zip(parts[::2], parts[1::2], strict=True)).items():
            archive.writestr(name.decode(), content)
    return packed.getvalue()


def unzipped(packed: bytes) -> bytes:
    """The listing of an Office file's data, with a tag a line."""
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        names = [name for name in archive.namelist() if not re.search("theme|docProps", name)]
        return listing({name: archive.read(name).decode().replace("><", ">\n<") for name in names})


def workbook(table: bytes) -> bytes:
    """Tab-separated cells as xlsx. A form feed starts another sheet."""
    options = {"in_memory": True, "strings_to_numbers": True, "strings_to_urls": False}
    with xlsxwriter.Workbook(packed := io.BytesIO(), options) as book:
        for part in table.split(b"\f")[:4]:
            sheet = book.add_worksheet()
            for number, row in enumerate(_rows(part)):
                sheet.write_row(number, 0, row)
    return packed.getvalue()


def parquet(table: bytes) -> bytes:
    """Tab-separated cells as Parquet. A column's type goes by its content and its name's length."""
    header, *rows = _rows(table)
    kinds = (pl.Float64, pl.Categorical, pl.Binary, pl.Int64, pl.String, pl.List(pl.String))
    columns = {}
    for at, name in enumerate(header):
        columns[name] = pl.Series([row[at] if at < len(row) else None for row in rows], dtype=str)
        with suppress(pl.exceptions.PolarsError):
            columns[name] = columns[name].cast(kinds[len(name) % 11 % len(kinds)])
    pl.DataFrame(columns).write_parquet(packed := io.BytesIO(), compression="uncompressed")
    return packed.getvalue()


def pdf(text: bytes) -> bytes:
    """A page for each paragraph, uncompressed."""
    document = FPDF()
    document.set_compression(False)
    document.set_font("helvetica")
    for page in text.decode("latin-1").split("\n\n")[:9]:
        document.add_page()
        for number, line in enumerate(page.split("\n")):
            document.text(10, 10 + 5 * number, line)
    return bytes(document.output())


def _rows(table: bytes) -> list[list[str]]:
    return [line.split("\t") for line in table.decode(errors="replace").split("\n")]
