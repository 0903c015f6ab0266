"""Writing CQL from the choices of a form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from postil.query.syntax import regex

# The operator, and what stands before and after the value.
MATCHES = {
    "is": ("=", "", ""),
    "is not": ("!=", "", ""),
    "starts with": ("=", "", ".*"),
    "ends with": ("=", ".*", ""),
    "contains": ("=", ".*", ".*"),
}
REPEATS = {
    "once": "",
    "optional": "?",
    "one or more": "+",
    "any number": "*",
    "up to 3": "{0,3}",
    "up to 5": "{0,5}",
}


@dataclass(frozen=True)
class Slot:
    """One token. An empty value or tag allows any."""

    attribute: str = "word"
    match: str = "is"
    value: str = ""
    tag: str = ""
    repeat: str = "once"


def write_query(slots: Sequence[Slot], match_case: bool, one_sentence: bool) -> str:
    tokens = []
    for slot in slots:
        tests = []
        if value := slot.value.strip(" "):
            operator, before, after = MATCHES[slot.match]
            pattern = f'"{before}{quote(value)[1:-1]}{after}"{"" if match_case else "%c"}'
            tests.append(spell_name(slot.attribute) + operator + pattern)
        if slot.tag:
            tests.append(f"pos={quote(slot.tag)}")
        tokens.append(f"[{' & '.join(tests)}]{REPEATS[slot.repeat]}")
    several = len(slots) > 1 or any(slot.repeat != "once" for slot in slots)
    return " ".join(tokens) + (" within s" if one_sentence and several else "")


def quote(value: str) -> str:
    """A string of the query language that matches just this value."""
    return '"' + regex.escape(value).replace('"', '\\"') + '"'


def spell_name(name: str) -> str:
    return name if re.fullmatch(r"[^\W\d][\w.:-]*(\[\w+\])?", name) else f"`{name}`"
