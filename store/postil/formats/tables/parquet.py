"""Token tables in Parquet files."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import polars as pl

from postil.errors import InputError
from postil.formats import headers
from postil.formats.batch import Batch
from postil.formats.reader import Options
from postil.formats.source import Source
from postil.formats.tables import guessing
from postil.formats.tables.frames import (
    ROWS_AT_ONCE,
    batches,
    counts_tokens,
    first_line_of,
    guessed_names,
)
from postil.wording import quoted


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
            table = table.drop(pl.selectors.by_name(nested))
            table = table.with_columns(pl.selectors.duration().dt.to_string("iso")).cast(pl.String)
            table = table.select(pl.all().replace("", None))
            first = table.head(guessing.SAMPLE_ROWS).collect()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise _damaged(source, error) from error
        header = tuple(first.columns)
        names = guessing.named_by(options, source, len(header))
        if names is None and "word" in headers.meanings(header):
            names = headers.meanings(header, counts_tokens(header, first))
        names = names or guessed_names(source, options, pl.concat([_as_row(header), first]))[0]
        if not names:
            raise source.error(None, "this is not a token table: no column holds words")
        return cls(table, names)

    def read(self, sources: Sequence[Source]) -> Iterator[Batch]:
        try:
            frames = self.table.collect_batches(chunk_size=ROWS_AT_ONCE)
            header = tuple(self.table.collect_schema())
            yield from batches(sources[0], frames, header, self.names, 1)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise _damaged(sources[0], error) from error


def _as_row(header: tuple[str, ...]) -> pl.DataFrame:
    return pl.DataFrame({name: [name] for name in header})


def _damaged(source: Source, error: BaseException) -> InputError:
    if "invalid utf" in str(error).lower():
        return source.error(None, "a column holds bytes that are not text. Save it without them")
    return source.error(None, f"the Parquet file is damaged ({first_line_of(error)})")
