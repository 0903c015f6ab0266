"""The lemma and tag for a word that a split has made."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from postil.query.catalogue import Catalogue
from postil.storage.snapshot import Snapshot

_USES_LOOKED_AT = 200


def usual_annotations(snapshot: Snapshot, words: Iterable[str]) -> dict[str, tuple[str, str]]:
    """The commonest in each word's first uses. A word that the corpus lacks has none."""
    if not (words := set(words)):
        return {}
    ids = Catalogue.of(snapshot).field("word").vocabulary.exactly(tuple(words))
    counts = snapshot.lexicons["word"].counts()
    wanted = np.zeros(len(counts), np.int64)
    wanted[ids] = np.minimum(counts[ids], _USES_LOOKED_AT)
    uses = snapshot.columns["word"].first_positions(wanted)
    table = pl.DataFrame(
        {name: snapshot.texts(name, uses) for name in ("word", "lemma", "pos")},
        dict.fromkeys(("word", "lemma", "pos"), pl.String),
    )
    kinds = table.group_by(pl.all(), maintain_order=True).len()
    usual = kinds.sort("len", descending=True, maintain_order=True).unique("word", keep="first")
    return {word: (lemma, tag) for word, lemma, tag, _ in usual.rows()}
