"""The regions of a corpus (documents, sentences and any others) with their metadata."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from postil.arrays import Ints, run_at
from postil.query.engine.fields import RunField, code_texts
from postil.spans import Spans
from postil.storage import regions as stored
from postil.storage.layers import CONLLU_BEFORE
from postil.storage.snapshot import Snapshot


@dataclass(frozen=True, eq=False)
class Regions:
    """Regions of one name in order of start. They nest only if `depths` is given."""

    starts: Ints
    ends: Ints
    keys: Callable[[], list[str]]
    values: Callable[[str], pl.Series]
    tags: Callable[[], pl.Series]
    depths: Ints | None = None

    @cached_property
    def levels(self) -> list[Ints]:
        """The regions' indexes, in groups within which none overlap."""
        if self.depths is None:
            return [np.arange(len(self.starts))]
        return [np.flatnonzero(self.depths == depth) for depth in np.unique(self.depths)]

    def field(self, key: str, length: int) -> RunField:
        """At each token, the value of the innermost region around it."""
        ids, values = code_texts(self.values(key))
        bounds = np.unique(np.concatenate([[0, length], self.starts, self.ends]))
        runs = np.zeros(len(bounds) - 1, ids.dtype)
        for level in self.levels:
            inside = Spans(self.starts[level], self.ends[level]).holds(bounds[:-1])
            runs[inside] = ids[level][run_at(self.starts[level], bounds[:-1][inside])]
        return RunField(bounds, runs, values)


def documents(snapshot: Snapshot) -> Regions:
    found = snapshot.documents

    def keys() -> list[str]:
        return list(dict.fromkeys([*found.metadata_keys(), "id", "name"]))

    def values(key: str) -> pl.Series:
        return pl.Series(found.metadata.get(key, found.names), dtype=pl.String)

    return Regions(found.token_bounds[:-1], found.token_bounds[1:], keys, values, pl.Series)


def sentences(snapshot: Snapshot) -> Regions:
    starts = snapshot.sentence_starts.whole()

    def tags() -> pl.Series:
        marks = snapshot.blocks.marks(stored.OPENS + stored.SENTENCE, 0, len(snapshot))
        empty = pl.repeat("", len(starts), eager=True)
        return empty.scatter(run_at(starts, marks.offsets), marks.texts.to_series())

    def comments() -> pl.DataFrame:
        """CoNLL-U's `# key = value`."""
        marks = snapshot.blocks.marks(CONLLU_BEFORE, 0, len(snapshot))
        pairs = marks.texts.to_series().str.extract_groups(
            r"^#\s*(?<key>[\w:.-]+)\s*= ?(?<value>.*)"
        )
        return pairs.struct.unnest().with_columns(at=run_at(starts, marks.offsets)).drop_nulls()

    def keys() -> list[str]:
        return list(dict.fromkeys([*_keys(tags()), *comments()["key"].unique(maintain_order=True)]))

    def values(key: str) -> pl.Series:
        said = comments().filter(key=key).unique("at", keep="first", maintain_order=True)
        return _values(tags(), key).scatter(said["at"], said["value"])

    ends = np.concatenate((starts, len(snapshot)), axis=None)[1:]
    return Regions(starts, ends, keys, values, tags)


def marked(snapshot: Snapshot, name: str) -> Regions:
    opens = snapshot.blocks.marks(stored.OPENS + name, 0, len(snapshot))
    starts = opens.offsets
    ends = snapshot.blocks.marks(stored.CLOSES + name, 0, len(snapshot)).offsets + 1
    # A region's closing mark is the next one that returns to the depth at which it opened.
    depths = np.arange(len(starts)) - ends.searchsorted(starts, side="right")
    closing_depths = starts.searchsorted(ends) - np.arange(len(ends)) - 1
    paired = np.empty_like(ends)
    paired[np.argsort(depths, kind="stable")] = ends[np.argsort(closing_depths, kind="stable")]
    tags = opens.texts.to_series
    return Regions(
        starts,
        paired,
        lambda: _keys(tags()),
        lambda key: _values(tags(), key),
        tags,
        depths if depths.any() else None,
    )


def _keys(tags: pl.Series) -> list[str]:
    shapes = tags.str.replace_all(stored.PAIR, "$1").unique(maintain_order=True)
    return list(dict.fromkeys(key for shape in shapes for key in shape.split()))


def _values(tags: pl.Series, key: str) -> pl.Series:
    pair = stored.PAIR.replace(r"""([^\s="']+)""", f"(?:{pl.escape_regex(key)})")
    others = re.sub(r"\((?!\?)", "(?:", stored.PAIR)
    groups = tags.str.extract_groups(rf"^\s*(?:{others}\s+)*?{pair}").struct.unnest()
    values = groups.select(pl.coalesce(pl.all())).to_series()
    return values.str.replace_many(stored.ESCAPES)
