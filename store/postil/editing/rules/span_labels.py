"""Keeping labels such as `B-LOC I-LOC` well formed when they are corrected, split or merged."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from postil.arrays import Bools
from postil.editing.rules.sentences import Sentences, mask
from postil.storage.layers import CORE_ATTRIBUTES
from postil.storage.snapshot import Snapshot

_LABEL = re.compile(r"([BIESLU])(-\w.*|)")
_OUTSIDE = ("", "O", "_")
# spaCy keeps the letter in one column, and the kind in one of these.
_KIND_COLUMNS = ("ent_type", "ent_type_")
_ENDINGS = {"E": "SE", "S": "SE", "L": "UL", "U": "UL"}
_MOST_LABELS = 2000
_TOKENS_LOOKED_AT = 60_000


def columns(snapshot: Snapshot) -> list[str]:
    """The attributes that hold nothing but labels, or the kinds that go with them."""
    return [n for n in snapshot.attributes if n in _KIND_COLUMNS or _labels(snapshot, n)]


def _labels(snapshot: Snapshot, name: str) -> set[str]:
    """Empty for any other attribute. One value cannot tell: `E-mail` is no label."""
    if name in CORE_ATTRIBUTES or name not in snapshot.attributes:
        return set()
    if len(snapshot.lexicons[name]) > _MOST_LABELS:
        return set()
    values = set(snapshot.lexicons[name].values())
    labels = values.difference(_OUTSIDE)
    is_sure = "O" in values or any(value.startswith("B-") for value in labels)
    return labels if is_sure and all(map(_LABEL.fullmatch, labels)) else set()


def letters(snapshot: Snapshot, name: str) -> str | None:
    """The letters of a token that is inside a span, begins one, ends one, and is one alone.

    None if there is nothing to keep: no labels, or IOB1, in which a span may begin with I.
    """
    if not (labels := _labels(snapshot, name)):
        return None
    used = {label[0] for label in labels}
    if used & set("ESLU"):
        return ("IBLU" if used & set("LU") else "IBES") if used & set("BI") else None
    start = _first_use(snapshot, name)
    values = snapshot.series(name, np.arange(start, min(start + _TOKENS_LOOKED_AT, len(snapshot))))
    firsts = values.filter(values.shift(1, fill_value="").is_in(_OUTSIDE)).str.slice(0, 1)
    return None if (firsts == "I").sum() > (firsts == "B").sum() else "IBIB"


def _first_use(snapshot: Snapshot, name: str) -> int:
    """Where the first label stands. The documents before it may have come without the column."""
    lexicon = snapshot.lexicons[name]
    wanted = (lexicon.counts() > 0) & ~mask(lexicon.values().is_in(_OUTSIDE))
    firsts = snapshot.columns[name].first_positions(wanted.astype(np.int64))
    return int(firsts.min(initial=len(snapshot)))


def keep_spans_closed(sentences: Sentences, name: str, letters: str, touched: Bools) -> None:
    """The labels of some tokens, and of their neighbours, say where each span begins and ends."""
    s, values = sentences, sentences.value(name)
    inside = mask(values.str.contains(f"^(?:{_LABEL.pattern})$"))
    s.refuse(
        s.changed(name) & ~inside & ~mask(values.is_in(_OUTSIDE)),
        f"A value of {name} is O, or a label such as B-LOC or I-LOC.",
    )
    kinds = values.str.slice(1)
    goes_on, is_open = (mask(values.str.contains(f"^[{each}]")) for each in ("IEL", "BI"))
    # Whether each token is in one span with the token before it.
    linked = inside & np.roll(inside, 1) & mask(kinds == kinds.shift(1)) & goes_on
    linked &= np.roll(is_open, 1) | s.is_asked(name) | (letters == "IBIB")
    linked[s.starts] = False
    is_first = np.zeros(len(s), bool)
    is_first[s.starts] = True
    before = touched | (np.roll(touched, 1) & ~is_first)
    after = touched | (np.roll(touched & ~is_first, -1))
    begins = np.where(before, ~linked, ~goes_on)
    ends = np.where(after, ~np.roll(linked, -1), ~is_open)
    tokens = inside & (before | after)
    new = pl.Series(list(letters)).gather((begins + 2 * ends)[tokens])
    s.put(name, tokens, new + kinds.filter(tokens))


def split(value: str, count: int) -> list[str]:
    """A label for each part."""
    if found := _LABEL.fullmatch(value):
        return [_part([found], at == 0, at == count - 1) for at in range(count)]
    return [value] * count


def merged(values: Sequence[str]) -> str:
    """That of the last span among the tokens, since it may go on after them."""
    if labels := [found for value in values if (found := _LABEL.fullmatch(value))]:
        return _part([each for each in labels if each[2] == labels[-1][2]], True, True)
    return next(filter(None, reversed(values)), "")


def before_merged(value: str, values: Sequence[str]) -> str:
    """The label of the token before: it ends its span, if the merged token joins another."""
    own, label = _LABEL.fullmatch(value), _LABEL.fullmatch(merged(values))
    if own is None or label is None or own[1] not in "BI" or own[2] == label[2]:
        return value
    rest = (found for each in values if (found := _LABEL.fullmatch(each)) and found[1] != "I")
    ending = next(rest, None)
    return _part([own, ending], True, True) if ending and ending[1] in "EL" else value


def _part(labels: Sequence[re.Match[str]], is_first: bool, is_last: bool) -> str:
    begins = is_first and labels[0][1] in "BSU"
    single, last = list((is_last and _ENDINGS.get(labels[-1][1])) or "BI")
    return (single if begins else last) + labels[-1][2]
