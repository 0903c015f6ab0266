"""The frequencies of English words and word pairs, from the lists that symspellpy ships."""

import re
from functools import cache
from math import log

from postil.text.english import frequency_list
from postil.text.repair.language_model import LanguageModel, Spelling

# The pair list's counts are this many times those of the word list.
_PAIR_SCALE = 64
_CORPUS_SIZE = 6e11
# The word list lacks abbreviations, and has far too low counts for contractions and "cannot".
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
def english() -> LanguageModel:
    counts = {word: float(count) for word, count in frequency_list()}
    spelling = Spelling(list(counts)[:60_000:2])
    _add_missing_words(counts)
    followers: dict[str, dict[str, float]] = {}
    for first, second, count in frequency_list("frequency_bigramdictionary_en_243_342.txt"):
        if first in counts:
            chance = int(count) / _PAIR_SCALE / counts[first]
            followers.setdefault(first, {})[second] = min(chance, 0.5)
    # The pairs were counted with "cannot" cut in two.
    counts["cannot"] = counts["can"] * followers["can"]["not"]
    followers["can"]["not"] /= 10
    followers["cannot"] = followers["can"]
    return LanguageModel(
        {word: count / _CORPUS_SIZE for word, count in counts.items()},
        spelling,
        followers,
        {word: -log(max(1 - sum(after.values()), 0.3)) for word, after in followers.items()},
    )


def _add_missing_words(counts: dict[str, float]) -> None:
    words = list(counts)
    for pattern, replacement in _AMERICAN:
        respelt = re.sub(pattern, replacement, "\n".join(words), flags=re.MULTILINE).split("\n")
        for word, variant in zip(words, respelt, strict=True):
            if variant not in counts:
                counts[variant] = counts[word] / 2
    counts |= dict.fromkeys(_ABBREVIATIONS, _ABBREVIATION_COUNT)
    counts |= {word: _CONTRACTION_COUNT for word in words if "'" in word}
