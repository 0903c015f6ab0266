"""Text in large pieces of whole lines, with the file and line that each byte came from.

Small files share a piece. One call to a parser costs more than a small file's whole content,
so this is what makes a folder of them nearly as fast as one large file.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from postil.arrays import Bools, Ints, bounds_of, chained, changes, expand, run_at
from postil.errors import InputError
from postil.formats.source import Source, wrong_encoding
from postil.storage.packing import Texts

MAX_RECORD_BYTES = 32 << 20
NEWLINE = ord("\n")


@dataclass(frozen=True)
class Part:
    """From `offset` on, the text is `source`'s, starting at its line `line`."""

    offset: int
    source: Source
    line: int
    opens_file: bool
    closes_file: bool = True


@dataclass(frozen=True)
class Lines:
    data: bytes
    parts: list[Part]

    @cached_property
    def array(self) -> NDArray[np.uint8]:
        return np.frombuffer(self.data, np.uint8)

    @cached_property
    def ends(self) -> Ints:
        """The offset of each line's newline."""
        return np.flatnonzero(self.array == NEWLINE)

    @cached_property
    def _part_rows(self) -> Ints:
        """The row at which each part begins, then the number of rows. Cheaper than `ends`."""
        offsets = [*(part.offset for part in self.parts), len(self.data)]
        texts = (self.array[start:end] for start, end in pairwise(offsets))
        return bounds_of([int(np.count_nonzero(text == NEWLINE)) for text in texts])

    @property
    def is_last(self) -> bool:
        """Whether a file ends where this text does."""
        return self.parts[-1].closes_file

    @property
    def count(self) -> int:
        return int(self._part_rows[-1])

    @cached_property
    def starts(self) -> Ints:
        return chained(0, self.ends[:-1] + 1)

    def blank(self) -> Bools:
        """Which lines hold nothing, or only spaces and tabs."""
        blank: Bools = self.starts == self.ends
        first, last = self.array[self.starts], self.array[self.ends - 1]
        spaced = ((first == 32) | (first == 9)) & ((last == 32) | (last == 9))
        for row in np.flatnonzero(spaced).tolist():
            blank[row] = not self.data[self.starts[row] : self.ends[row]].strip(b" \t")
        return blank

    def texts(self, rows: Ints) -> Texts:
        chosen = self.array.take(expand(self.starts[rows], self.ends[rows] + 1))
        chosen[chosen == NEWLINE] = 0
        return Texts(chosen.tobytes())

    def note(self, rows: Ints, text: str) -> None:
        """Add a note to each file that has one of these rows, with the first lines concerned."""
        owners = run_at(self._part_rows, rows)
        firsts = changes(owners)
        firsts[1:] |= firsts[:-1].copy()
        for row, owner in zip(rows[firsts].tolist(), owners[firsts].tolist(), strict=True):
            part = self.parts[owner]
            part.source.note(text, [part.line + row - int(self._part_rows[owner])])

    def place(self, offset: int) -> tuple[Source, int]:
        part = self.parts[bisect_right(self.parts, offset, key=lambda p: p.offset) - 1]
        return part.source, part.line + self.data.count(b"\n", part.offset, offset)

    def row_place(self, row: int, ends: Ints | None = None) -> tuple[Source, int]:
        """Where a line starts; or a record, given the `ends` of records that span lines."""
        return self.place(int((self.ends if ends is None else ends)[row - 1]) + 1 if row else 0)

    def places(self, rows: Ints) -> Callable[[int], tuple[Source, int]]:
        """For a batch's `place`, given the row of each token."""
        return lambda token: self.row_place(int(rows[token]))

    def error(self, offset: int, cause: str) -> InputError:
        source, line = self.place(offset)
        return source.error(line, cause)

    def row_error(self, row: int, cause: str) -> InputError:
        return self.error(int(self.starts[row]), cause)

    def file_starts(self, ends: Ints | None = None) -> list[tuple[int, Source]]:
        """The row at which each file begins."""
        rows = (
            self._part_rows if ends is None else ends.searchsorted([p.offset for p in self.parts])
        )
        starts = zip(rows.tolist(), self.parts, strict=False)
        return [(row, part.source) for row, part in starts if part.opens_file]

    def check_no_nul(self) -> None:
        if (offset := self.data.find(b"\0")) >= 0:
            raise self.error(offset, "it holds a NUL character, so the text is damaged")

    def decoded(self) -> str:
        try:
            return self.data.decode()
        except UnicodeDecodeError as error:
            raise self.error(error.start, wrong_encoding("UTF-8")) from error

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Polars does not say where text is badly encoded, so its error is replaced by ours."""
        try:
            yield
        except pl.exceptions.PolarsError:
            self.decoded()
            raise

    def series(self) -> pl.Series:
        """A string a line."""
        with self.decoding():
            return pl.Series([self.data[:-1]]).cast(pl.String).str.split("\n").explode()


def after_last_line(data: bytes) -> int:
    return data.rfind(b"\n") + 1


def read_lines(
    sources: Sequence[Source],
    skip: int = 0,
    cut: Callable[[bytes], int] = after_last_line,
    pieces: Callable[[Source], Iterable[bytes]] = Source.pieces,
) -> Iterator[Lines]:
    """The text of one file, or of several small ones, without the first `skip` lines of each.

    `cut` says how much of some text can be parsed without what follows it.
    """
    if len(sources) == 1:
        found: Iterable[Lines] = _stream(sources[0], pieces(sources[0]), skip, cut)
    else:
        found = [_joined(sources, pieces, skip)]
    for lines in found:
        lines.check_no_nul()
        if lines.data:
            yield lines


def _skipped(data: bytes, lines: int) -> bytes:
    start = 0
    for _ in range(lines):
        start = data.find(b"\n", start) + 1 or len(data)
    return data[start:]


def _ended(data: bytes) -> bytes:
    return data if not data or data.endswith(b"\n") else data + b"\n"


def _joined(
    sources: Sequence[Source], pieces: Callable[[Source], Iterable[bytes]], skip: int
) -> Lines:
    texts, parts, offset = [], [], 0
    for source in sources:
        if text := _ended(_skipped(b"".join(pieces(source)), skip)):
            texts.append(text)
            parts.append(Part(offset, source, skip + 1, True))
            offset += len(text)
    return Lines(b"".join(texts), parts)


def _stream(
    source: Source, pieces: Iterable[bytes], skip: int, cut: Callable[[bytes], int]
) -> Iterator[Lines]:
    line = skip + 1
    waiting: bytes | None = None
    for piece in pieces:
        if waiting is None:
            waiting = _skipped(piece, skip)
            continue
        # The file's last piece is never cut, so each waits until the next one has been read.
        if end := cut(waiting):
            lines = Lines(waiting[:end], [Part(0, source, line, line == skip + 1, False)])
            line += lines.count
            yield lines
        elif len(waiting) > MAX_RECORD_BYTES:
            limit = MAX_RECORD_BYTES >> 20
            raise source.error(line, f"what starts here runs on for more than {limit} MB")
        waiting = waiting[end:] + piece
    yield Lines(_ended(waiting or b""), [Part(0, source, line, line == skip + 1)])
