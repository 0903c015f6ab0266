"""A workbook's cells, as text."""

import polars as pl
lazy import fastexcel

from postil.formats.batch import MAX_COLUMNS
from postil.formats.source import Source
from postil.formats.tables.xlsx.extent import check_extents
from postil.wording import first_line_of

WORKBOOK = "xl/workbook.xml"


def load_sheets(source: Source) -> dict[str, pl.DataFrame]:
    """Each sheet by its name, from its first row."""
    check_extents(source)
    sheets = {}
    try:
        book = fastexcel.read_excel(source.whole())
        for name in book.sheet_names:
            frame = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            if frame.width > MAX_COLUMNS:
                # One stray cell far to the right brings thousands of empty columns with it.
                frame = pl.DataFrame([column for column in frame if column.count()])
            sheets[name] = frame
    except fastexcel.FastExcelError as error:
        raise source.error(None, f"the workbook is damaged ({first_line_of(error)})") from error
    return sheets


def as_shown(frame: pl.DataFrame) -> pl.DataFrame:
    """With no nulls. A date has no time of day, and a time has no date."""
    cell = pl.all().cast(pl.String).fill_null("")
    cell = cell.str.replace(r"^1899-12-3[01] (\d\d:\d\d:\d\d)$", "$1")
    return frame.select(cell.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1"))
