"""What each line of some CoNLL-U is, and which token and sentence it belongs to."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from postil.arrays import Bools, Ints, bounds_of, changes
from postil.formats.headers import free_name
from postil.formats.lines import Lines
from postil.formats.tables.delimited import Dialect
from postil.wording import counted, quoted

STANDARD = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_NAMES = {"FORM": "word", "UPOS": "pos"}


def attribute_name(column: str) -> str:
    if column in STANDARD:
        return _NAMES.get(column, column.lower())
    return free_name(column.lstrip("#"), _NAMES.values())


@dataclass(frozen=True, eq=False)
class Layout:
    """Each `…_rows` holds line numbers. `blocks` numbers, for each line, its run of full lines."""

    lines: Lines
    blank: Bools
    blocks: Ints
    tokens_before: Ints
    comment_rows: Ints
    token_rows: Ints
    range_rows: Ints
    node_rows: Ints
    tokens: pl.DataFrame
    ranges: pl.DataFrame
    nodes: pl.DataFrame
    tids: Ints
    sentences: Ints


def lay_out(lines: Lines, columns: tuple[str, ...]) -> Layout:
    blank = lines.blank()
    comments = lines.array[lines.starts] == ord("#")
    is_row = ~(blank | comments)
    rows = np.flatnonzero(is_row)
    dialect = Dialect("\t")
    widths = dialect.widths(lines)[rows]
    for at in np.flatnonzero(widths != len(columns))[:1].tolist():
        found = counted(int(widths[at]), "cell")
        cause = f"this line has {found}; there should be {len(columns)}"
        raise lines.row_error(
            int(rows[at]), cause + ", with tabs between them" * int(widths[at] == 1)
        )
    frame = dialect.chosen_rows(lines, columns, is_row)
    ids = frame["ID"].fill_null("") if "ID" in frame else pl.repeat("1", len(frame), eager=True)
    numbers = ids.cast(pl.UInt32, strict=False)
    is_token = (numbers.is_not_null() & (ids >= "1") | (ids == "0")).to_numpy()
    others, other_rows = frame.filter(~is_token), rows[~is_token]
    other_ids = ids.filter(~is_token)
    is_range = other_ids.str.contains(r"^[1-9][0-9]{0,8}-[1-9][0-9]{0,8}$").to_numpy()
    is_node = other_ids.str.contains(r"^[0-9]{1,9}\.[1-9][0-9]{0,8}$").to_numpy()
    for at in np.flatnonzero(~(is_range | is_node))[:1].tolist():
        cause = f"the ID {quoted(other_ids[at])} is not like 1, 2-3 or 4.1"
        raise lines.row_error(other_rows[at], cause)
    breaks = blank.copy()
    breaks[[row for row, _ in lines.file_starts()]] = True
    blocks = np.cumsum(breaks.view(np.int8), dtype=np.int64)
    token_rows = rows[is_token]
    counted_lines = np.zeros(len(blank), np.int8)
    counted_lines[token_rows] = 1
    tids = numbers.filter(is_token).to_numpy()
    starts = changes(blocks[token_rows])
    # Where the empty line is missing, the numbers starting again still show a new sentence.
    starts[1:] |= (tids[1:] == 1) & (tids[:-1] > 1)
    return Layout(
        lines,
        blank,
        blocks,
        bounds_of(counted_lines),
        np.flatnonzero(comments),
        token_rows,
        other_rows[is_range],
        other_rows[is_node],
        frame.filter(is_token) if len(others) else frame,
        others.filter(is_range),
        others.filter(is_node),
        tids,
        np.flatnonzero(starts),
    )
