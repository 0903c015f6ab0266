"""What the readers of workbooks and Parquet share, whose cells come as data frames."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, pairwise

import polars as pl

from postil.formats import headers
from postil.formats.batch import Batch
from postil.formats.reader import Options
from postil.formats.source import Source
from postil.formats.tables import guessing
from postil.formats.tables.assembler import Assembler
from postil.formats.tables.rows import Rows

ROWS_AT_ONCE = 1 << 17


def header_names(
    source: Source, options: Options, header: tuple[str, ...], body: pl.DataFrame
) -> tuple[str, ...]:
    given = guessing.named_by(options, source, len(header))
    rows = [[cell or "" for cell in row] for row in body.head(headers.SHOWN_ROWS).rows()]
    names = given or headers.meanings_above(header, rows[0] if rows else ())
    source.guess = source.guess or guessing.declared(source, header, names, rows)
    return names


def guessed_names(
    source: Source, options: Options, frame: pl.DataFrame
) -> tuple[tuple[str, ...], int]:
    """The names, which are empty unless it is a token table; and how many rows are its header."""

    def sample(count: int) -> list[list[str]]:
        return [[cell or "" for cell in row] for row in frame.head(count).rows() if any(row)]

    if not sample(12):
        return (), 0
    guess = guessing.guess_columns(source, sample)
    if options.columns or not guessing.has_annotation(guess):
        return (), int(guess.has_header)
    return guessing.reported(source, guess), int(guess.has_header)


def batches(
    source: Source,
    frames: Iterator[pl.DataFrame],
    header: tuple[str, ...] | None,
    names: tuple[str, ...],
    first_line: int,
) -> Iterator[Batch]:
    assembler, line = Assembler(header), first_line
    for frame, following in pairwise(chain(frames, [None])):
        assert frame is not None
        frame = frame.rename(dict(zip(frame.columns, names, strict=True)))
        broken = frame.select(pl.any_horizontal(pl.all().str.contains("\0", literal=True)))
        for row in broken.to_series().arg_true()[:1]:
            raise source.error(line + row, "it holds a NUL character, so the text is damaged")
        files = [(0, source)] if line == first_line else []
        yield assembler.batch(Rows(frame, files, partial(_place, source, line), following is None))
        line += len(frame)


def _place(source: Source, line: int, row: int) -> tuple[Source, int]:
    return source, line + row
