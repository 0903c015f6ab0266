"""Token tables as delimited text: the Distant Reader's `.pos`, and any CSV or TSV."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import Self

import polars as pl

from postil.formats import headers
from postil.formats.batch import Batch
from postil.formats.lines import read_lines
from postil.formats.reader import Options, Reader
from postil.formats.source import Source
from postil.formats.tables.assembler import Assembler
from postil.formats.tables.delimited import Dialect, split_line, uses_quotes
from postil.formats.tables.guessing import named_by
from postil.formats.tables.text_table.style import StyleRecorder, header_style
from postil.formats.tables.text_table.unescaping import may_be_escaped, without_escapes
from postil.formats.tables.titles_and_totals import MAX_TITLE_LINES, note_titles

SEPARATORS = "\t,;| "
MAX_HEADER_BYTES = 10_000


@dataclass(frozen=True)
class TableReader(Reader):
    name = "table"

    dialect: Dialect
    header: tuple[str, ...]
    names: tuple[str, ...]
    skip: int

    @classmethod
    def recognise(cls, source: Source, options: Options) -> Self | None:
        lines = io.BytesIO(source.head)
        titles = 0
        for number, line in enumerate(islice(lines, MAX_TITLE_LINES), 1):
            if found := len(line) < MAX_HEADER_BYTES and _header(line):
                separator, header = found
                first = split_line(lines.readline().decode(errors="replace"), separator)
                if separator == " " and len(first) != len(header):
                    return None
                note_titles(source, titles)
                quoted = b'"' in line or uses_quotes(source.head, separator, len(header))
                names = named_by(options, source, len(header))
                names = names or headers.meanings_above(header, first)
                from_r = line.count(b'"') == 2 * len(header)
                return cls(Dialect(separator, quoted, from_r), header, names, number)
            titles += bool(line.strip(b"\n\t,; "))
        return None

    def read(self, sources: Sequence[Source]) -> Iterator[Batch]:
        assembler, separator = Assembler(self.header), self.dialect.separator
        recorder = StyleRecorder(
            header_style(self.header, self.names, separator, self.dialect.quoted, self.skip)
        )
        # If the header is padded with spaces to line up, so are the rows.
        padded = sum(cell != cell.strip(" ") for cell in self.header) > len(self.header) // 2
        for lines in read_lines(sources, self.skip, self.dialect.cut):
            rows = self.dialect.rows(lines, self.names)
            if padded:
                rows = replace(rows, frame=rows.frame.select(pl.all().str.strip_chars(" ")))
            escaped: list[Source] = []
            if may_be_escaped(separator, self.header):
                rows, escaped = without_escapes(rows, lines.data)
            yield recorder.with_styles(assembler.batch(rows), rows, escaped)


@lru_cache(maxsize=64)
def _header(line: bytes) -> tuple[str, tuple[str, ...]] | None:
    text = line.decode(errors="replace").rstrip("\n")
    for separator in SEPARATORS:
        cells = tuple(split_line(text, separator))
        # A sentence of prose can hold the words "word" and "tag" too.
        is_prose = separator == " " and not all(map(headers.is_known, headers.meanings(cells)))
        if headers.is_header(cells) and not is_prose:
            return separator, cells
    return None
