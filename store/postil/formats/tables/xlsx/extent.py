"""Refusing a sheet whose cells lie too far apart.

fastexcel holds the whole rectangle around a sheet's cells, and ends the process if it cannot.
"""

import re

from postil.formats.office_files import open_package
from postil.formats.source import Source

MAX_CELLS = 100_000_000

# A cell that has a format but no content ends in `/>`, and is not matched.
_PAST_Z = re.compile(rb' r="([A-Z]{2,})\d+"[^<>]*(?<!/)>')
_ROW = re.compile(rb' r="[A-Z]+(\d+)"[^<>]*(?<!/)>')
_PAST_THE_END = re.compile(rb' r="[A-Z]*\d{8}')


def check_extents(source: Source) -> None:
    with open_package(source) as package:
        for name in package.namelist():
            if name.startswith("xl/worksheets/"):
                _check(source, package.read(name))


def _check(source: Source, sheet: bytes) -> None:
    if _PAST_THE_END.search(sheet):
        raise source.error(None, "the workbook is damaged (a row lies past the end of its sheet)")
    if letters := set(_PAST_Z.findall(sheet)):
        column = max(letters, key=lambda name: (len(name), name)).decode()[:9]
        width = sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(column)))
        if width * (rows := max(map(int, _ROW.findall(sheet)))) > MAX_CELLS:
            cause = f"a sheet has cells as far out as column {column} and row {rows:,}"
            raise source.error(None, f"{cause}. Delete what is not part of the table")
