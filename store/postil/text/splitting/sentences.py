"""Finding sentences from punctuation and spacing."""

import numpy as np

from postil.arrays import Bools, chained
from postil.text.splitting.words import GLUED, Words


def sentence_starts(words: Words, language: str) -> Bools:
    is_stop = words.texts.str.contains(r"^\p{Sentence_Terminal}$").to_numpy()
    is_sign = words.texts.str.contains(r"^\p{P}+$").to_numpy()
    opens = np.zeros(len(is_stop), bool)
    opens[1:] = words.gaps[:-1] != GLUED
    candidates = np.flatnonzero(~is_sign | (opens & (words.gaps == GLUED) & ~is_stop))
    starts = np.zeros(len(is_stop) + 1, bool)
    following = chained(candidates, len(is_stop))
    starts[following[candidates.searchsorted(np.flatnonzero(is_stop))]] = True
    return starts[:-1]
