"""Rewriting a text as the rules for splitting expect it: dashes set apart, and accents composed."""

import re
import unicodedata
from functools import cache

import numpy as np

from postil.arrays import Bools, Ints

_ACCENTS = ((0x300, 0x36F), (0x483, 0x489), (0x1AB0, 0x1AFF), (0x1DC0, 0x1DFF), (0xFE20, 0xFE2F))
_ACCENTED = re.compile(f"[^ ][{''.join(f'{chr(a)}-{chr(b)}' for a, b in _ACCENTS)}]+")
# One pattern for each first sign, which makes it quick to find.
_DASHES = {
    "--": r"--+",
    "—": "—+",
    "―": "―+",
    # Not in a range of numbers, nor as a minus.
    "–": r"–(?<!\d.)(?<!\d\..)(?=[^\W\d]|[¿¡«\"“])|–(?<=[^\W\d][.,;:!?].)",
    # A hyphen that opens a line of dialogue.
    "-": r"-(?<!\S-)(?=[A-ZÀ-ÞĞİŞΑ-ΩА-ЯЁ¿¡])",
}
# These languages join words with an en dash.
_JOINING = ("fi", "hu", "ka")
_ADDRESS = re.compile(r"://|www\.|\w@\w")
_LONGEST_ADDRESS = 300


def simplified(text: str, codes: Ints, language: str) -> tuple[str, Bools]:
    """Also says which characters are left out. Otherwise only spaces are added."""
    is_dropped = np.zeros(len(codes), bool)
    places = np.flatnonzero(codes[1:] >= _ACCENTS[0][0]) + 1
    high = codes[places]
    places = places[np.logical_or.reduce([(a <= high) & (high <= b) for a, b in _ACCENTS])]
    if len(places):
        is_dropped[places] = ~np.isin(codes[places - 1], [*b" \n"])
        text = _ACCENTED.sub(lambda found: _composed(found[0]), text)
    return _with_dashes_apart(text, language), is_dropped


@cache
def _composed(letter: str) -> str:
    return unicodedata.normalize("NFC", letter)[0]


def _with_dashes_apart(text: str, language: str) -> str:
    def apart(found: re.Match[str]) -> str:
        whole, (start, end) = found.string, found.span()
        before = whole[max(start - _LONGEST_ADDRESS, 0) : start].rpartition(" ")[2]
        joins = found[0] == "–" and language in _JOINING and before[-1:].isalpha()
        if joins or (found[0] == "--" and _ADDRESS.search(before)):
            return found[0]
        return " " * bool(before) + found[0] + " " * (whole[end : end + 1] != " ")

    for sign, pattern in _DASHES.items():
        text = re.sub(pattern, apart, text) if sign in text else text
    return text
