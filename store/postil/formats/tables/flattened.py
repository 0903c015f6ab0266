"""A token table on one line: every tab and line break has become a space.

Only U+0020 separates, and every row has the same number of cells, so the table comes back exactly.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from postil.errors import InputError
from postil.formats import headers
from postil.formats.batch import Batch
from postil.formats.lines import read_lines
from postil.formats.reader import Options, Reader
from postil.formats.source import Source
from postil.formats.tables.assembler import Assembler
from postil.formats.tables.delimited import Dialect

_MAX_COLUMNS = 64
# The first row numbers its sentence and its token.
_NUMBERS = re.compile(rb" [0-9]++ (?:[^ ]*+ ){0,%d}?[0-9]++(?: |$)" % _MAX_COLUMNS)


@dataclass(frozen=True)
class FlattenedReader(Reader):
    name = "flattened"
    title = "Token table on one line"

    header: tuple[str, ...]

    @classmethod
    def recognise(cls, source: Source, options: Options) -> Self | None:
        start = source.head[:4096].lstrip(b"\n").partition(b"\n")[0]
        if b"\t" in start or not (_NUMBERS.search(start) and headers.may_hold_header(start)):
            return None
        cells = start.decode(errors="replace").split(" ")
        for width in range(3, min(_MAX_COLUMNS, len(cells) // 2) + 1):
            names = headers.meanings(tuple(cells[:width]))
            numbered = [at for at, name in enumerate(names) if name in (headers.SID, headers.TID)]
            first = cells[width : 2 * width]
            if "word" in names and len(numbered) > 1 and all(first[n].isdigit() for n in numbered):
                source.note("The table was flattened onto one line. Its rows were recovered.")
                return cls(tuple(cells[:width]))
        return None

    def read(self, sources: Sequence[Source]) -> Iterator[Batch]:
        assembler = Assembler(self.header)
        names = headers.meanings(self.header)
        try:
            for lines in read_lines(sources, 1, pieces=self._unflattened):
                yield assembler.batch(Dialect("\t").rows(lines, names))
        except InputError as error:
            if error.line is None:
                raise
            cause = f"in row {error.line} of the flattened table, {error.cause}"
            hint = "A cell before it may be missing, or hold a space"
            raise InputError(error.file, 1, f"{cause}. {hint}") from error

    def _unflattened(self, source: Source) -> Iterator[bytes]:
        width = len(self.header)
        seen = 0
        for piece in source.pieces():
            data = np.frombuffer(piece if seen else piece.lstrip(b"\n"), np.uint8).copy()
            gaps = np.flatnonzero((data == ord(" ")) | (data == ord("\n")))
            data[gaps] = ord("\t")
            data[gaps[(width - 1 - seen) % width :: width]] = ord("\n")
            seen += len(gaps)
            yield data.tobytes()
