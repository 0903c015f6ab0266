"""Characters that were damaged on the way: mojibake, the Symbol font's codes, and U+FFFD."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from postil.checks.evidence import Evidence, findings, in_quotes
from postil.text.damage import SUSPECT, Mend, mend


def check(e: Evidence) -> Iterator[pl.DataFrame]:
    suspects = np.flatnonzero(e.word_values.str.contains(SUSPECT).to_numpy() & (e.word_counts > 0))
    lost = e.word_values.gather(suspects).str.contains("\ufffd").any()
    known = (
        e.word_values.filter(e.is_alphabetic).gather(np.argsort(-e.word_counts[e.is_alphabetic]))
        if lost
        else None
    )
    mends: dict[int, Mend] = {}
    for id, word in zip(suspects.tolist(), e.word_values.gather(suspects), strict=True):
        e.progress.check()
        if found := mend(word, known if len(mends) < 500 else None):
            mends[id] = found
    wanted = np.zeros(len(e.word_values), bool)
    wanted[list(mends)] = True
    everywhere = e.where(wanted)
    for has_repair in (True, False):
        wanted[list(mends)] = [bool(each.text) == has_repair for each in mends.values()]
        positions = everywhere[wanted[e.words[everywhere]]]
        positions = positions[e.few(positions)]
        each = [mends[id] for id in e.words[positions].tolist()]
        repairs = pl.Series([one.text for one in each], dtype=pl.String)
        yield findings(
            "damaged characters",
            positions,
            attribute="word",
            action="set" if has_repair else "",
            suggestion=repairs,
            reason=[one.reason for one in each],
            group=in_quotes(e.texts(positions)) + (" → " + repairs if has_repair else ""),
            score=np.array([0.95 if one.is_certain else 0.6 for one in each]),
        )
