"""Reference lists, which skew every count."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from postil.arrays import chained
from postil.checks.evidence import Evidence, Kind
from postil.editing.history.edits import LEAVE_OUT

_HEADINGS = "(?i)r[eé]f[eé]rences|referencias|bibliogra(phy|phie|f[ií]a)|literaturverzeichnis"
_BEFORE_A_NOUN = "(?i)a|the|some|any|more|no|these|those|my|your|our|their|of|for|with|and|in|to"
_CITATION_TOKENS = r"[0-9].*|\p{L}\.?|[.,:;\[\]()]|(?i)pp|vol|doi|et|al"
_SAMPLE = 60


def check(e: Evidence) -> Iterator[pl.DataFrame]:
    cited = e.where(e.matching("(?i)cited"))
    two_words = cited[e.matching("(?i)works|literature")[e.word_at(cited - 1)]] - 1
    at = np.sort(chained(e.where(e.matching(_HEADINGS)), two_words.clip(0)))
    documents = e.snapshot.documents
    owners = documents.at(at)
    starts, ends = documents.token_bounds[owners], documents.token_bounds[owners + 1]
    # The word is a heading if it comes late, and names, years and initials follow it.
    following = e.word_at(at[:, None] + np.arange(1, _SAMPLE + 1))
    cites = e.matching(_CITATION_TOKENS)[following].mean(axis=1) > 0.3
    # Not "some references" in the middle of a sentence.
    plausible = (
        ~e.matching(_BEFORE_A_NOUN)[e.word_at(at - 1)]
        & cites
        & (at - starts > 0.4 * (ends - starts))
        & (ends - at > _SAMPLE // 2)
    )
    _, firsts = np.unique(owners[plausible], return_index=True)
    which = np.flatnonzero(plausible)[firsts]
    lengths = (ends - at)[which]
    percent = 100 * lengths // (ends - starts)[which]
    yield e.findings(
        Kind("reference list", "text", LEAVE_OUT, "leave out to the document's end"),
        pl.DataFrame({"position": at[which], "length": lengths, "percent": percent}),
        evidence="a references heading, with {length} tokens from here on "
        "({percent}% of the document)",
        group="reference lists",
        # First in the queue: leaving these out clears away many other findings.
        score=1.0,
    )
