"""Where a file departs from the CoNLL-U specification. It is imported as it is, with a note."""

import unicodedata

import numpy as np
import polars as pl

from postil.arrays import Ints, chained, changes, run_at
from postil.formats.contractions import range_bounds
from postil.formats.treebanks.conllu.layout import Layout

_MAY_HOLD_SPACES = ("FORM", "LEMMA", "MISC")


def note_violations(layout: Layout, comments: pl.Series) -> None:
    _note_lines(layout, comments)
    _note_cells(layout)
    if not len(layout.tids) or "ID" not in layout.tokens:
        return
    lengths = np.diff(layout.sentences, append=len(layout.tids))
    firsts, sizes = np.repeat(layout.sentences, lengths), np.repeat(lengths, lengths)
    misnumbered = layout.tids != np.arange(1, len(firsts) + 1) - firsts
    layout.lines.note(layout.token_rows[misnumbered], "the IDs do not run 1, 2, 3.")
    _note_ranges(layout, sizes)
    _note_nodes(layout)
    if "HEAD" in layout.tokens:
        _note_heads(layout, firsts, sizes)


def _note_lines(layout: Layout, comments: pl.Series) -> None:
    lines, blank, note = layout.lines, layout.blank, layout.lines.note
    files = np.array([row for row, _ in lines.file_starts()], np.int64)
    doubled = blank & np.concatenate((False, blank[:-1]), axis=None)
    doubled[files] = blank[files]
    note(np.flatnonzero(doubled), "an extra empty line was left out.")
    note(np.flatnonzero(blank & (lines.starts < lines.ends)), "an empty line holds spaces.")
    lasts = chained(files[files > 0], len(blank)) - 1
    note(lasts[~blank[lasts]], "the last sentence lacks the empty line after it.")
    rows = layout.comment_rows
    is_comment = np.zeros(len(blank), bool)
    is_comment[rows] = True
    late = (
        (rows > 0)
        & ~(blank | is_comment)[rows - 1]
        & (layout.blocks[rows] == layout.blocks[rows - 1])
    )
    note(rows[late], "a comment stands inside a sentence.")
    full = np.zeros(layout.blocks[-1] + 1, bool)
    full[layout.blocks[layout.token_rows]] = True
    note(np.flatnonzero(~blank & ~full[layout.blocks]), "these lines belong to no token.")
    named = np.zeros(len(full), bool)
    named[layout.blocks[rows[comments.str.contains(r"^#\s*sent_id\b").to_numpy()]]] = True
    starts = layout.token_rows[layout.sentences]
    note(starts[~named[layout.blocks[starts]]], "a sentence has no sent_id.")
    note(starts[~changes(layout.blocks[starts])], "the empty line before a sentence is missing.")
    # An ASCII character matters only if another kind follows, which may combine with it.
    is_wide = lines.array > 127
    wide = lines.array[is_wide | np.roll(is_wide, -1)].tobytes().decode()
    if not unicodedata.is_normalized("NFC", wide):
        text = lines.series()
        note((text != text.str.normalize("NFC")).arg_true().to_numpy(), "letters are decomposed.")


def _note_cells(layout: Layout) -> None:
    lines = layout.lines
    for frame, rows in (
        (layout.tokens, layout.token_rows),
        (layout.ranges, layout.range_rows),
        (layout.nodes, layout.node_rows),
    ):
        for column in frame:
            if column.has_nulls():
                lines.note(
                    rows[column.is_null().to_numpy()], "a cell is empty, where _ is expected."
                )
    # Spaces are rare outside comments, so only the lines that have one are looked at.
    spaced = np.zeros(len(lines.ends), bool)
    spaced[lines.ends.searchsorted(np.flatnonzero(lines.array == ord(" ")))] = True
    suspects = spaced[layout.token_rows]
    for column in layout.tokens.filter(suspects) if suspects.any() else ():
        wrong = column.str.contains("^ | $|  " if column.name in _MAY_HOLD_SPACES else " ")
        rows = layout.token_rows[suspects][wrong.fill_null(False).to_numpy()]
        lines.note(rows, "a cell holds a space where none is allowed.")


def _note_ranges(layout: Layout, sizes: Ints) -> None:
    rows, ranges = layout.range_rows, layout.ranges
    firsts, lasts = range_bounds(ranges["ID"])
    at = np.minimum(layout.tokens_before[rows], len(sizes) - 1)
    wrong = (layout.tids[at] != firsts) | (layout.token_rows[at] != rows + 1)
    wrong |= (lasts < firsts) | (lasts > sizes[at])
    same_sentence = ~changes(run_at(layout.sentences, at))
    wrong[1:] |= same_sentence[1:] & (firsts[1:] <= lasts[:-1])
    layout.lines.note(rows[wrong], "a multiword range does not fit the tokens after it.")
    for name in ("LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS"):
        if name in ranges and len(ranges):
            filled = ~ranges[name].fill_null("_").is_in(["_", "Typo=Yes"]).to_numpy()
            layout.lines.note(rows[filled], "a multiword range has annotation of its own.")


def _note_nodes(layout: Layout) -> None:
    rows = layout.node_rows
    follows, numbers = range_bounds(layout.nodes["ID"].str.replace(".", "-", literal=True))
    before = np.maximum(layout.tokens_before[rows] - 1, 0)
    inside = (layout.tokens_before[rows] > 0) & (
        layout.blocks[layout.token_rows[before]] == layout.blocks[rows]
    )
    run_on = np.concatenate((False, np.diff(rows) == 1), axis=None)[: len(rows)]
    wrong = follows != np.where(inside, layout.tids[before], 0)
    wrong |= numbers != np.where(run_on, np.roll(numbers, 1) + 1, 1)
    layout.lines.note(rows[wrong], "an empty node's ID does not fit its place.")


def _note_heads(layout: Layout, firsts: Ints, sizes: Ints) -> None:
    cells = layout.tokens["HEAD"].fill_null("_")
    heads = cells.cast(pl.UInt32, strict=False).cast(pl.Int64).fill_null(-1).to_numpy()
    wrong = (heads > sizes) | ((heads < 0) & (cells != "_").to_numpy())
    layout.lines.note(layout.token_rows[wrong], "a HEAD is no token of its sentence.")
    # Following heads by doubling, every token reaches the root unless it is in or under a cycle.
    root = len(heads)
    above = chained(np.where((heads > 0) & ~wrong, firsts + heads - 1, root), root)
    for _ in range(int(sizes.max()).bit_length()):
        above = above.take(above)
    layout.lines.note(layout.token_rows[above[:-1] != root], "the heads form a cycle.")
