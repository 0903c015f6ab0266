"""Keeping labels such as `B-LOC I-LOC` well formed when their tokens are split or merged."""

import re
from collections.abc import Sequence

from postil.storage.layers import CORE_ATTRIBUTES
from postil.storage.snapshot import Snapshot

_LABEL = re.compile(r"([BIESLU])(-\w.*|)")
_OUTSIDE = ("", "O", "_")
# spaCy keeps the letter in one column, and the kind in one of these.
_KIND_COLUMNS = ("ent_type", "ent_type_")
_ENDINGS = {"E": "SE", "S": "SE", "L": "UL", "U": "UL"}
_MOST_LABELS = 2000


def columns(snapshot: Snapshot) -> list[str]:
    """The attributes that hold nothing but labels. One value cannot tell: `E-mail` is none."""

    def is_labelled(name: str) -> bool:
        if len(snapshot.lexicons[name]) > _MOST_LABELS:
            return False
        values = set(snapshot.lexicons[name].values())
        labels = values.difference(_OUTSIDE)
        is_sure = "O" in values or any(value.startswith("B-") for value in labels)
        return is_sure and all(map(_LABEL.fullmatch, labels))

    others = (name for name in snapshot.attributes if name not in CORE_ATTRIBUTES)
    return [name for name in others if name in _KIND_COLUMNS or is_labelled(name)]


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
