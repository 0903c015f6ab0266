"""What the CoNLL readers share: rows of any length, in sentences between empty lines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from postil.arrays import Bools, Ints, changes, owners_of
from postil.errors import InputError
from postil.formats import headers
from postil.formats.headers import Guess
from postil.formats.lines import Lines
from postil.formats.reader import Options
from postil.formats.source import Source
from postil.formats.tables.guessing import declared, named_by
from postil.wording import counted, quoted

ARGUMENT = "argument"
_COMMENT = r"^(#|<[^\t]*>$)"
_HEADING = r"^#\s*(begin|end) document"
_SAMPLE_BYTES = 30_000
_SPREADSHEET_QUOTES = {'""""': '"', '","': ",", '";"': ";"}


def first_rows(source: Source, size: int = _SAMPLE_BYTES) -> tuple[bool, list[list[str]]]:
    """Whether tabs divide the cells, as opposed to spaces; and the first rows' cells."""
    lines = (line.strip(" \t") for line in source.first_lines(size))
    rows = [line for line in lines if line and not re.match(_COMMENT, line)]
    has_tabs = bool(rows) and rows[0].count("\t") >= min(len(re.findall(" +", rows[0])), 5)
    return has_tabs, [re.split(" *\t *" if has_tabs else "[ \t]+", row) for row in rows]


def roles(source: Source, options: Options, usual: tuple[str, ...]) -> tuple[str, ...] | None:
    """The user's names for the columns, or the usual ones. None if they meant another format."""
    if options.columns and len(options.columns) != len(usual) and not options.format:
        return None
    return named_by(options, source, len(usual)) or usual


def shown(source: Source, names: tuple[str, ...]) -> Guess:
    """For the import plan."""
    rows = [row[: len(names)] for row in first_rows(source, 5000)[1][: headers.SHOWN_ROWS]]
    return declared(source, (), names, rows)


def after_last_sentence(data: bytes) -> int:
    gap = re.match(rb"(?s:.*)\n[ \t]*\n", data)
    return gap.end() if gap else 0


@dataclass(frozen=True, eq=False)
class Rows:
    """`cells` has a list for each token, and `rows` its line."""

    lines: Lines
    cells: pl.Series
    rows: Ints
    widths: Ints
    keeps_quotes: bool = False

    @staticmethod
    def of(lines: Lines, texts: pl.Series, has_tabs: bool, least: int) -> Rows:
        """`texts` are the lines, and `least` the number of cells that every row must have."""
        texts = texts.str.strip_chars(" \t")
        is_token = (texts != "") & ~texts.str.contains(_COMMENT)
        is_comment = (texts != "") & ~is_token & ~texts.str.contains(_HEADING)
        lines.note(np.flatnonzero(is_comment.to_numpy()), "comments and tags were left out.")
        texts = texts.filter(is_token)
        cells = texts.str.split("\t") if has_tabs else texts.str.extract_all("[^ \t]+")
        found = Rows(lines, cells, np.flatnonzero(is_token.to_numpy()), cells.list.len().to_numpy())
        found.check_widths(found.widths < least, least)
        return found

    def __len__(self) -> int:
        return len(self.rows)

    def error(self, token: int, cause: str) -> InputError:
        return self.lines.row_error(self.rows[token], cause)

    def check_widths(self, is_wrong: Bools, wanted: int | Ints) -> None:
        for at in np.flatnonzero(is_wrong)[:1].tolist():
            found, width = int(self.widths[at]), np.broadcast_to(wanted, len(self))[at]
            raise self.error(at, f"this line has {counted(found, 'cell')}; there should be {width}")

    def column(self, at: int) -> pl.Series:
        cells = self.cells.list.get(at, null_on_oob=True).str.strip_chars(" ")
        is_plain = self.keeps_quotes or not cells.str.starts_with('"').any()
        return cells if is_plain else cells.replace(_SPREADSHEET_QUOTES)

    def numbers(self, at: int) -> Ints:
        """The Mate tools put the sentence's number first, as in 3_1."""
        cells = self.column(at)
        numbers = cells.str.replace(r"^\d+_", "").cast(pl.UInt32, strict=False)
        for token in numbers.is_null().arg_true()[:1]:
            raise self.error(token, f"{quoted(cells[token] or '')} is not a token's number")
        return numbers.to_numpy()

    def sentences(self, tids: Ints) -> Ints:
        """Where the empty line is missing, the numbers starting again still show a new one."""
        breaks = self.lines.blank()
        breaks[[row for row, _ in self.lines.file_starts()]] = True
        starts = changes(np.cumsum(breaks)[self.rows])
        starts[1:] |= (tids[1:] <= 1) & (tids[1:] <= tids[:-1])
        return np.flatnonzero(starts)

    def attributes(self, names: Sequence[str], blanks: Sequence[str]) -> pl.DataFrame:
        """The named columns that hold anything. A word, and its lemma, may look like a blank."""
        words = self.column(names.index("word"))
        columns = [words.alias("word")]
        for at, name in enumerate(names):
            if name not in ("word", *headers.STRUCTURE) and not name.startswith("#"):
                cells = self.column(at)
                is_empty = cells.is_in([*blanks, ""])
                if name.endswith("lemma") and not is_empty.all():
                    is_empty &= cells != words
                if not is_empty.all():
                    columns.append(cells.set(is_empty, None).alias(name))
        return pl.DataFrame(columns)

    def ragged(
        self, start: int, spare: int, sentences: Ints, blanks: Sequence[str]
    ) -> pl.DataFrame:
        """The `cell`s from `start` on but for the last `spare`, by `sentence`, then by `column`."""
        counts = np.maximum(self.widths.astype(np.int64) - start - spare, 0)
        frame = pl.DataFrame(
            {
                "token": np.arange(len(self)),
                "sentence": owners_of(sentences, len(self)),
                "cell": self.cells.list.slice(start, pl.lit(pl.Series(counts))),
            }
        )
        return (
            frame.filter(counts > 0)
            .with_columns(column=pl.int_ranges(pl.col("cell").list.len()))
            .explode("cell", "column")
            .with_columns(pl.col("cell").str.strip_chars(" "))
            .filter(~pl.col("cell").is_in([*blanks, ""]))
            .sort("sentence", "column", maintain_order=True)
        )
