"""Keeping labels such as `B-LOC I-LOC` well formed when their tokens are split or merged."""

import re
from collections.abc import Sequence

from postil.storage.layers import CORE_ATTRIBUTES, is_hidden

_LABEL = re.compile(r"([BIESLU])(-\w.*)")
# spaCy keeps the letter and the kind in two columns.
_BARE = re.compile(r"([BIESLU])()")
_KIND_COLUMNS = ("ent_type", "ent_type_")
_ENDINGS = {"E": "SE", "S": "SE", "L": "UL", "U": "UL"}


def split(attribute: str, value: str, count: int) -> list[str] | None:
    """A label for each part; None if the value is no label."""
    if found := _label(attribute, value):
        return [_part([found], at == 0, at == count - 1) for at in range(count)]
    is_shared = attribute in _KIND_COLUMNS or (value == "O" and _may_label(attribute))
    return [value] * count if is_shared else None


def merged(attribute: str, values: Sequence[str]) -> str | None:
    """That of the last span among the tokens, since it may go on after them."""
    labels = [found for value in values if (found := _label(attribute, value))]
    if labels:
        return _part([each for each in labels if each[2] == labels[-1][2]], True, True)
    return next(filter(None, reversed(values)), "") if attribute in _KIND_COLUMNS else None


def _may_label(attribute: str) -> bool:
    return attribute not in (*CORE_ATTRIBUTES, "xpos") and not is_hidden(attribute)


def _label(attribute: str, value: str) -> re.Match[str] | None:
    pattern = _BARE if "iob" in attribute else _LABEL
    return pattern.fullmatch(value) if _may_label(attribute) else None


def _part(labels: Sequence[re.Match[str]], is_first: bool, is_last: bool) -> str:
    begins = is_first and labels[0][1] in "BSU"
    single, last = list((is_last and _ENDINGS.get(labels[-1][1])) or "BI")
    return (single if begins else last) + labels[-1][2]
