"""Keeping what is written about a sentence true when its values are corrected."""

import numpy as np
import polars as pl

from postil.arrays import Ints, bounds_of, chained, distinct, expand
from postil.errors import PostilError
from postil.review.operations import SetMarks
from postil.review.transaction import Transaction
from postil.storage import layers
from postil.storage.snapshot import Snapshot
from postil.text.dependencies import NO_HEAD, head_offsets
from postil.text.spacing import running_text


def spelling_changes(
    snapshot: Snapshot, positions: Ints, attribute: str, new: pl.Series
) -> list[tuple[str, Ints, pl.Series]]:
    """The hidden attributes that follow a correction: a word's old spelling, or its spacing."""
    following = np.minimum(positions + 1, len(snapshot) - 1)
    surfaces = [
        pl.Series(snapshot.texts(layers.SURFACE, at), dtype=pl.String)
        for at in (positions, following)
    ]
    alone = ((surfaces[0] != layers.ABSORBED) & (surfaces[1] != layers.ABSORBED)).to_numpy()
    if attribute == "word" and (stale := alone & (surfaces[0] != "").to_numpy()).any():
        return [(layers.SURFACE, positions[stale], pl.repeat("", int(stale.sum()), eager=True))]
    if attribute == "misc":
        glued = new.filter(alone).str.contains("SpaceAfter=No", literal=True).cast(pl.UInt8)
        return [
            (layers.SPACE, positions[alone], pl.Series([layers.SPACED, layers.GLUED]).gather(glued))
        ]
    return []


def rewrite_texts(transaction: Transaction, before: Snapshot, positions: Ints) -> None:
    """Give the `# text` comment of each changed sentence its new words."""
    starts, ends = before.sentence_spans(distinct(before.sentences_at(positions)))
    marks = before.blocks.marks(layers.CONLLU_BEFORE, int(starts[0]), int(starts[-1]) + 1)
    if not len(marks):
        return
    lines = pl.DataFrame({"start": marks.offsets + int(starts[0]), "old": marks.texts.to_series()})
    lines = lines.filter(pl.col("old").str.contains(r"^#\s*text\s*="))
    tokens, now = expand(starts, ends), transaction.snapshot
    table = pl.DataFrame(
        {name: now.texts(name, tokens) for name in ("word", layers.SPACE, layers.SURFACE)}
    )
    texts = running_text(table, bounds_of(ends - starts)[:-1], guess=False).str.strip_chars_end(" ")
    wanted = pl.DataFrame({"start": starts.astype(np.int64), "new": "# text = " + texts})
    changed = lines.join(wanted, on="start", maintain_order="left").filter(
        pl.col("old") != pl.col("new")
    )
    if len(changed):
        start, old, new = changed.get_columns()
        transaction.apply(
            SetMarks(layers.CONLLU_BEFORE, start.to_numpy(), old.to_list(), new.to_list())
        )


def check_heads(snapshot: Snapshot, positions: Ints, new: pl.Series) -> None:
    """Refuse a head that is no token of the sentence, or that would make a cycle."""
    starts, ends = snapshot.sentence_spans(distinct(snapshot.sentences_at(positions)))
    tokens = expand(starts, ends)
    edited = tokens.searchsorted(positions)
    cells = pl.Series(snapshot.texts("head", tokens)).scatter(edited, new)
    numbers = cells.cast(pl.Int64, strict=False).fill_null(-1).to_numpy()
    heads = head_offsets(numbers, snapshot.tids.take(tokens), bounds_of(ends - starts)[:-1])
    is_wrong = (heads[edited] == NO_HEAD) | ~new.str.contains("^[1-9][0-9]*$").to_numpy()
    if (is_wrong & ~new.is_in(["", "0"]).to_numpy()).any():
        raise PostilError("A head must be the number of another token of the sentence, or 0.")
    above = chained(np.where(heads == NO_HEAD, len(heads), heads), len(heads))
    for _ in range(int((ends - starts).max()).bit_length()):
        above = above.take(above)
    if (above[edited] != len(heads)).any():
        raise PostilError("That head would make the token depend on itself.")
