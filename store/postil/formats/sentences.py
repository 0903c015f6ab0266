"""Finding sentences in tokens whose source marks none."""

import numpy as np
import polars as pl

from postil.arrays import Bools

_STOPS = [".", "!", "?", "…", "...", "?!", "。", "！", "？", "؟", "।"]
_STOP_TAGS = ["SENT", "$."]
_CLOSERS = ["”", "’", "»", ")", "]", "''", "」", "』"]


class SentenceEnds:
    NOTE = "It marks no sentences, so they were found from its punctuation."

    def __init__(self) -> None:
        self._ended = False

    def starts(self, tokens: pl.DataFrame) -> Bools:
        """Which tokens start a sentence. A tagger's mark for the end is trusted if there is one."""
        words = tokens["word"].fill_null("")
        stops = np.zeros(len(words), bool)
        if "pos" in tokens:
            stops = tokens["pos"].fill_null("").is_in(_STOP_TAGS).to_numpy()
        trailing = np.zeros(len(words), bool)
        if not stops.any():
            stops = words.is_in(_STOPS).to_numpy()
            trailing = stops | words.is_in(_CLOSERS).to_numpy()
        ended = np.concatenate((self._ended, stops), axis=None)
        for _ in range(2):
            ended[1:] |= ended[:-1] & trailing
        self._ended = bool(ended[-1])
        return ended[:-1] & ~trailing
