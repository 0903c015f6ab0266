"""Where tokens start and end in any language, from Unicode's properties and ICU's dictionaries."""

import re
import unicodedata
from functools import cache

import numpy as np
lazy from icu4py.breakers import WordBreaker
lazy from spacy.lang.char_classes import ALPHA_LOWER

from postil.arrays import Bools, Ints

_ATTACHED, _ALONE, _FLAG, _UNSPACED, _RARE = (1 << n for n in range(5))
_JOINER = 0x200D
# Thai and Lao, Burmese, Khmer, kana, and Han with its extensions.
_WITHOUT_SPACES = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff\u3400-\u9fff"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff]"
)
# Signs that can stand inside a word or a number, or that spaCy's rules know what to do with.
_INSIDE_WORDS = "’‘′″\u00b7‧־׳״՚՛՜՞֊٫٬؉؊٪°№§©®™‐‑–…．"
_SKIN_TONES, _FLAG_LETTERS = range(0x1F3FB, 0x1F400), range(0x1F1E6, 0x1F200)


@cache
def _kind(code: int) -> int:
    character = chr(code)
    category = unicodedata.category(character)
    is_unspaced = _UNSPACED * bool(_WITHOUT_SPACES.match(character))
    if category[0] == "M" or code in _SKIN_TONES or category == "Cf":
        return _ATTACHED | is_unspaced | _RARE * (code >= 0x590 and category[0] == "M")
    if character not in _INSIDE_WORDS and (category[0] == "P" or category == "So"):
        return _ALONE | _FLAG * (code in _FLAG_LETTERS)
    if code < 0x530 or 0x1D00 <= code < 0x2000:
        is_small = category in ("Ll", "Lm", "Lo") and code > 0xFF
        return _RARE * (is_small and not re.match(f"[{ALPHA_LOWER}]", character))
    return is_unspaced | _RARE * (category[0] == "L")


def correct(cuts: Bools, codes: Ints, text: str, language: str) -> None:
    """`cuts` says of each character whether a token starts there. It has one more at the end."""
    if not len(places := np.flatnonzero(codes > 127)):
        return
    present, which = np.unique(codes[places], return_inverse=True)
    kinds = np.zeros(len(cuts), np.uint8)
    kinds[places] = np.array([_kind(code) for code in present.tolist()], np.uint8)[which]
    # Korean has spaces, also around the Chinese characters in it.
    if language != "ko":
        _split_unspaced(cuts, kinds & _UNSPACED > 0, text, language)
    is_attached = kinds & _ATTACHED > 0
    # A sign stands alone, with whatever is attached to it.
    bases = np.flatnonzero(~is_attached)
    alone = np.flatnonzero(kinds[bases] & _ALONE)
    cuts[bases[alone]] = cuts[bases[alone + 1]] = True
    # spaCy knows only some letters, and leaves the others' punctuation on them.
    ends = places[kinds[places] & _RARE > 0] + 1
    ends = ends[np.isin(codes.take(ends, mode="clip"), [*b".,!?:;"])]
    ends = ends[
        ((codes.take(ends + 1, mode="clip") <= ord(" ")) | is_attached.take(ends + 1, mode="clip"))
        & ~cuts[ends - 1]
    ]
    cuts[ends] = True
    cuts[is_attached] = False
    joiners = np.flatnonzero(codes == _JOINER)
    cuts[joiners[kinds[joiners + 1] & _ALONE > 0] + 1] = False
    # Two of these letters make a flag.
    edges = np.flatnonzero(np.diff(kinds & _FLAG > 0, prepend=False)).reshape(-1, 2)
    for start, end in edges.tolist():
        cuts[start + 1 : end : 2] = False


def _split_unspaced(cuts: Bools, is_unspaced: Bools, text: str, language: str) -> None:
    if not is_unspaced.any():
        return
    cuts[is_unspaced] = False
    edges = np.flatnonzero(np.diff(is_unspaced, prepend=False))
    cuts[edges] = True
    for start, end in edges.reshape(-1, 2).tolist():
        for word in WordBreaker(text[start:end], language):
            cuts[start := start + len(word)] = True
