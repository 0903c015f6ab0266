"""The values that the rest of the corpus suggests for a new word, or for a word with a new tag."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from postil.arrays import Ints
from postil.query.engine.catalogue import Catalogue
from postil.storage.snapshot import Snapshot

_USES_LOOKED_AT = 200
_TAGGED_USES_LOOKED_AT = 5000
# What goes with a tag, each of them judged together with those before it.
_WITH_TAG = ("xpos", "feats", "lemma")


def usual_annotations(snapshot: Snapshot, words: Iterable[str]) -> dict[str, tuple[str, str]]:
    """The commonest in each word's first uses. A word that the corpus lacks has none."""
    uses = _first_uses(snapshot, "word", words, _USES_LOOKED_AT)
    table = pl.DataFrame([snapshot.series(name, uses) for name in ("word", "lemma", "pos")])
    kinds = table.group_by(pl.all(), maintain_order=True).len()
    usual = kinds.sort("len", descending=True, maintain_order=True).unique("word", keep="first")
    return {word: (lemma, tag) for word, lemma, tag, _ in usual.rows()}


def accompanying(snapshot: Snapshot, cells: pl.DataFrame) -> pl.DataFrame:
    """The cells that go with some accepted ones: `position`, `attribute` and `new`."""
    words = cells.filter(attribute="word")
    at = words["position"].to_numpy()
    # A lemma that only copies a damaged word is damaged in the same way.
    copies = words.filter(snapshot.series("lemma", at) == snapshot.series("word", at))
    tags = cells.filter(attribute="pos")
    more = _with_tags(snapshot, tags["position"].to_numpy(), tags["new"]) if len(tags) else []
    return pl.concat([copies.with_columns(attribute=pl.lit("lemma")), *more])


def _with_tags(snapshot: Snapshot, positions: Ints, tags: pl.Series) -> list[pl.DataFrame]:
    """A value stays if the word has it elsewhere with the new tag; or it takes its commonest.

    Where the word never has that tag, the tag's other words decide, but not on the lemma.
    """
    names = [name for name in _WITH_TAG if name in snapshot.attributes]
    tokens = pl.DataFrame([snapshot.series(name, positions) for name in ("word", *names)])
    tokens = tokens.with_columns(position=positions, pos=tags)
    of_words, of_tags = (
        pl.DataFrame([snapshot.series(name, uses) for name in ("word", "pos", *names)])
        for key in ("word", "pos")
        for uses in [_first_uses(snapshot, key, tokens[key], _TAGGED_USES_LOOKED_AT)]
    )
    found = []
    for number, name in enumerate(names):
        keys = ["pos", *names[:number]]
        new = _fitting(tokens, of_words, ["word", *keys], name)
        new = new.fill_null(_fitting(tokens, of_words, ["word", "pos"], name))
        if name != "lemma":
            new = new.fill_null(_fitting(tokens, of_tags, keys, name))
        new = new.fill_null(tokens[name])
        # A column that the token's document does not use stays empty.
        is_used = (tokens[name] != "") | (name == "feats" and _has_features(snapshot, positions))
        changes = is_used & (new != tokens[name])
        found.append(tokens.select("position", attribute=pl.lit(name), new=new).filter(changes))
        tokens = tokens.with_columns(new.alias(name))
    return found


def _has_features(snapshot: Snapshot, positions: Ints) -> pl.Series:
    """Whether a token nearby in the same sentence has any."""
    starts, ends = snapshot.sentences_around(positions)
    near = (positions + np.arange(-4, 5)[:, None]).clip(starts, ends - 1)
    ids = snapshot.columns["feats"].take(near.ravel()).reshape(near.shape)
    return pl.Series(ids.any(axis=0))


def _fitting(tokens: pl.DataFrame, uses: pl.DataFrame, keys: list[str], name: str) -> pl.Series:
    """A token's own value, unless it is rare among the uses with its keys; or their commonest.

    Null where there are no such uses.
    """
    counts = uses.group_by(*keys, name, maintain_order=True).len()
    usual = counts.sort("len", descending=True, maintain_order=True).unique(keys, keep="first")
    usual = usual.select(*keys, usual=name, most="len")
    table = tokens.join(usual, on=keys, how="left", maintain_order="left")
    table = table.join(counts, on=[*keys, name], how="left", maintain_order="left")
    fits = pl.col("len").fill_null(0) * 20 >= pl.col("most")
    return table.select(pl.when(fits).then(name).otherwise("usual")).to_series()


def _first_uses(snapshot: Snapshot, name: str, values: Iterable[str], limit: int) -> Ints:
    if not (values := set(values)):
        return np.zeros(0, np.int64)
    ids = Catalogue.of(snapshot).field(name).vocabulary.exactly(tuple(values))
    counts = snapshot.lexicons[name].counts()
    wanted = np.zeros(len(counts), np.int64)
    wanted[ids] = np.minimum(counts[ids], limit)
    return snapshot.columns[name].first_positions(wanted)
