"""Token tables in files that are not text: xlsx workbooks and Parquet."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from typing import ClassVar, Self

import polars as pl

from postil.errors import InputError
from postil.formats import guessing, headers
from postil.formats.batch import Batch
from postil.formats.margins import MAX_TITLE_LINES, count_titles, note_titles
from postil.formats.packages import open_package
from postil.formats.reader import Options
from postil.formats.rows import Assembler, Rows
from postil.formats.source import Source
from postil.wording import quoted

_ROWS_AT_ONCE = 1 << 17


@dataclass(frozen=True, eq=False)
class Sheet:
    """`first_line` is the number that its maker shows for the first row of `frame`."""

    frame: pl.DataFrame
    header: tuple[str, ...] | None
    names: tuple[str, ...]
    first_line: int


@dataclass(frozen=True, eq=False)
class WorkbookReader:
    name: ClassVar[str] = "xlsx"
    pools: ClassVar[bool] = False

    sheets: list[Sheet]

    @classmethod
    def recognise(cls, source: Source, options: Options) -> Self | None:
        data = open_package(source, "xl/workbook.xml")
        if data is None:
            return None
        import fastexcel

        sheets = []
        try:
            book = fastexcel.read_excel(data)
            for name in book.sheet_names:
                loaded = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
                frame = loaded.to_polars()
                if sheet := _sheet(source, options, frame):
                    sheets.append(sheet)
                elif len(frame):
                    source.note(f"The sheet {quoted(name)} is not a token table, and was left out.")
        except fastexcel.FastExcelError as error:
            raise source.error(None, f"the workbook is damaged ({_first_line(error)})") from error
        if not sheets:
            raise source.error(None, "no sheet of this workbook is a token table")
        return cls(sheets)

    def read(self, sources: Sequence[Source]) -> Iterator[Batch]:
        for sheet in self.sheets:
            frames = sheet.frame.iter_slices(_ROWS_AT_ONCE)
            yield from _batches(sources[0], frames, sheet.header, sheet.names, sheet.first_line)


@dataclass(frozen=True, eq=False)
class ParquetReader:
    name: ClassVar[str] = "parquet"
    pools: ClassVar[bool] = False

    table: pl.LazyFrame
    names: tuple[str, ...]

    @classmethod
    def recognise(cls, source: Source, options: Options) -> Self | None:
        if not source.raw_head.startswith(b"PAR1"):
            return None
        try:
            table = pl.scan_parquet(io.BytesIO(source.whole()))
            schema = table.collect_schema()
            for name in (nested := [name for name, kind in schema.items() if kind.is_nested()]):
                source.note(f"The column {quoted(name)} holds lists, and was left out.")
            table = table.drop(pl.selectors.by_name(nested)).cast(pl.String)
            table = table.select(pl.all().replace("", None))
            first = table.head(guessing.SAMPLE_ROWS).collect()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise _damaged(source, error) from error
        header = tuple(first.columns)
        names = guessing.named_by(options, source, len(header))
        if names is None and "word" in headers.meanings(header):
            names = headers.meanings(header, _counts_tokens(header, first))
        names = names or _guessed(source, options, pl.concat([_as_row(header), first]))[0]
        if not names:
            raise source.error(None, "this is not a token table: no column holds words")
        return cls(table, names)

    def read(self, sources: Sequence[Source]) -> Iterator[Batch]:
        try:
            frames = self.table.collect_batches(chunk_size=_ROWS_AT_ONCE)
            header = tuple(self.table.collect_schema())
            yield from _batches(sources[0], frames, header, self.names, 1)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise _damaged(sources[0], error) from error


def _as_row(header: tuple[str, ...]) -> pl.DataFrame:
    return pl.DataFrame({name: [name] for name in header})


def _counts_tokens(header: tuple[str, ...], frame: pl.DataFrame) -> bool:
    return len(frame) > 0 and headers.id_counts_tokens(header, [c or "" for c in frame.row(0)])


def _sheet(source: Source, options: Options, frame: pl.DataFrame) -> Sheet | None:
    if frame.is_empty():
        return None
    frame = frame.select(pl.all().cast(pl.String).replace("", None))
    top = [tuple(cell or "" for cell in row) for row in frame.head(MAX_TITLE_LINES).rows()]
    for number, header in enumerate(top, 1):
        if headers.is_header(header):
            note_titles(source, sum(map(any, top[: number - 1])))
            body = frame[number:]
            names = guessing.named_by(options, source, len(header))
            names = names or headers.meanings(header, _counts_tokens(header, body))
            return Sheet(body, header, names, number + 1)
    titles = count_titles(top, frame.width)
    guessed, skip = _guessed(source, options, frame[titles:])
    if not (names := guessing.named_by(options, source, frame.width) or guessed):
        return None
    note_titles(source, sum(map(any, top[:titles])), "table")
    return Sheet(frame[titles + skip :], None, names, titles + skip + 1)


def _guessed(source: Source, options: Options, frame: pl.DataFrame) -> tuple[tuple[str, ...], int]:
    def sample(count: int) -> list[list[str]]:
        return [[cell or "" for cell in row] for row in frame.head(count).rows() if any(row)]

    if not sample(12):
        return (), 0
    guess = guessing.settle_columns(source, options, "sheet", sample)
    if options.columns or not guessing.has_annotation(guess):
        return (), int(guess.has_header)
    return guessing.tell(source, options, guess), int(guess.has_header)


def _batches(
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


def _damaged(source: Source, error: BaseException) -> InputError:
    return source.error(None, f"the Parquet file is damaged ({_first_line(error)})")


def _first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0][:200]
