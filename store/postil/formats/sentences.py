"""Finding sentences in tokens whose source marks none."""

import numpy as np
import polars as pl

from postil.arrays import Bools, Ints, runs_holding

_STOPS = [".", "!", "?", "…", "...", "?!", "。", "！", "？", "؟", "।"]
_STOP_TAGS = ["SENT", "$."]
_CLOSERS = ["”", "’", "»", ")", "]", "''", "」", "』"]


class SentenceEnds:
    NOTE = "It marks no sentences, so they were found from its punctuation."

    def __init__(self) -> None:
        self._ended = False
        self._has_stop_tags = np.zeros(1, bool)

    def starts(self, tokens: pl.DataFrame, firsts: Ints) -> Bools:
        """Which tokens start a sentence. `firsts` are those that start a file.

        Where a tagger has marked the ends, its marks are trusted.
        """
        words = tokens["word"].fill_null("")
        tagged = np.zeros(len(words), bool)
        if "pos" in tokens:
            tagged = tokens["pos"].fill_null("").is_in(_STOP_TAGS).to_numpy()
        self._has_stop_tags = runs_holding(np.flatnonzero(tagged), firsts, self._has_stop_tags)
        untagged = np.repeat(~self._has_stop_tags, np.diff(firsts, prepend=0, append=len(words)))
        stops, trailing = tagged, untagged
        if untagged.any():
            stops = tagged | (untagged & words.is_in(_STOPS).to_numpy())
            trailing = untagged & (stops | words.is_in(_CLOSERS).to_numpy())
        ended = np.concatenate((self._ended, stops), axis=None)
        ended[firsts] = False
        for _ in range(2):
            ended[1:] |= ended[:-1] & trailing
            ended[firsts] = False
        self._ended = bool(ended[-1])
        return ended[:-1] & ~trailing
