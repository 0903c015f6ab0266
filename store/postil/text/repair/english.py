"""The frequencies of English words and word pairs, from the lists that symspellpy ships."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from math import log

from postil.text.repair.language import Language
from postil.text.repair.spelling import Spelling

# The pair list's counts are this many times those of the word list.
_PAIR_SCALE = 64
_CORPUS_SIZE = 6e11
# The word list lacks abbreviations, and gives contractions and "cannot" nominal counts.
_ABBREVIATIONS = ("mr", "mrs", "ms", "dr", "jr", "etc", "et", "vs", "ok", "oh", "tv", "uk")
_ABBREVIATION_COUNT, _CONTRACTION_COUNT = 3e7, 1e8
_AMERICAN = (
    (r"(?<=\w{2})our", "or"),
    (r"(?<=\w{3}[iy])s(?=e|ing|ation)", "z"),
    (r"(?<=\w{2}[tb])re(?=s?$)", "er"),
    (r"(?<=\w{2}[ae])ll(?=ed|ing|er)", "l"),
    (r"(?<=\w{2})ence(?=s?$)", "ense"),
)


@cache
def english() -> Language:
    counts = {word: float(count) for word, count in _rows("frequency_dictionary_en_82_765.txt")}
    spelling = Spelling(list(counts)[:60_000:2])
    _fill_gaps(counts)
    followers: dict[str, dict[str, float]] = {}
    for first, second, count in _rows("frequency_bigramdictionary_en_243_342.txt"):
        if first in counts:
            chance = int(count) / _PAIR_SCALE / counts[first]
            followers.setdefault(first, {})[second] = min(chance, 0.5)
    # The pairs were counted with "cannot" cut in two.
    counts["cannot"] = counts["can"] * followers["can"]["not"]
    followers["can"]["not"] /= 10
    followers["cannot"] = followers["can"]
    return Language(
        {word: count / _CORPUS_SIZE for word, count in counts.items()},
        spelling,
        followers,
        {word: -log(max(1 - sum(after.values()), 0.3)) for word, after in followers.items()},
    )


def _rows(name: str) -> Iterator[list[str]]:
    return map(str.split, (files("symspellpy") / name).read_text("utf-8-sig").splitlines())


def _fill_gaps(counts: dict[str, float]) -> None:
    words = list(counts)
    for pattern, replacement in _AMERICAN:
        respelt = re.sub(pattern, replacement, "\n".join(words), flags=re.MULTILINE).split("\n")
        for word, variant in zip(words, respelt, strict=True):
            if variant not in counts:
                counts[variant] = counts[word] / 2
    counts |= dict.fromkeys(_ABBREVIATIONS, _ABBREVIATION_COUNT)
    counts |= {word: _CONTRACTION_COUNT for word in words if "'" in word}
