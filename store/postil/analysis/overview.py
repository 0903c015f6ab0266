"""The first facts of a corpus: its sizes, its sentence lengths, and its documents."""

import numpy as np
import polars as pl

from postil.analysis import measures
from postil.analysis.counted import Analysis, Counted, Row
from postil.arrays import Ints, bounds_of, chained, changes, stable_order
from postil.query import tree
from postil.query.executor import Matches
from postil.query.spans import Spans

MATTR_WINDOW = 100


def totals(counted: Counted) -> dict[str, int]:
    """`counted` and `types` follow the options; the others are the whole scope's."""
    counts = counted.counts()
    return {
        "documents": int(
            np.count_nonzero(np.diff(counted.scope.before(counted.snapshot.documents.token_bounds)))
        ),
        "sentences": len(_sentences(counted).starts),
        "tokens": len(counted.scope),
        "counted": int(counts.sum()),
        "types": int(np.count_nonzero(counts)),
    }


def _sentences(counted: Counted) -> Spans:
    """Those with a token in the scope."""
    bounds = chained(counted.snapshot.sentence_starts.whole(), len(counted.snapshot))
    return Spans.between(bounds).pick(np.diff(counted.scope.before(bounds)) > 0)


def sentence_lengths(counted: Counted) -> Analysis:
    sentences = _sentences(counted)
    left_out = counted.left_out
    lengths = sentences.ends - sentences.starts
    lengths = lengths - (left_out.before(sentences.ends) - left_out.before(sentences.starts))
    counts = np.bincount(lengths)

    def examples(row: Row) -> Matches:
        found = sentences.pick(lengths == row["length"])
        return Matches(found.starts.astype(np.int32), found.ends.astype(np.int32))

    return Analysis(
        pl.DataFrame({"length": np.flatnonzero(counts), "count": counts[counts > 0]}), examples
    )


def documents(counted: Counted) -> Analysis:
    """`count` is the tokens that are counted, of which `types` and `mattr` are measured."""
    index = counted.snapshot.documents
    bounds = index.token_bounds
    sizes, types, windows = np.zeros((3, len(index)), np.int64)
    for positions in counted.pieces():
        own = np.diff(positions.searchsorted(bounds.astype(positions.dtype)))
        found = _diversity(counted.field.take(positions), own)
        sizes, types, windows = sizes + own, types + found[0], windows + found[1]
    width = np.minimum(sizes, MATTR_WINDOW)
    tokens = np.diff(counted.scope.before(bounds))
    table = pl.DataFrame(
        {
            "document": pl.Series(index.names, dtype=pl.String),
            "tokens": tokens,
            "sentences": np.diff(_sentences(counted).starts.searchsorted(bounds)),
            "count": sizes,
            "types": types,
            "mattr": measures.ratio(windows, width * (sizes - width + 1)),
        }
    )
    described = [
        pl.Series(f"doc.{k}" if k in table else k, v, pl.String) for k, v in index.metadata.items()
    ]

    def examples(row: Row) -> Matches:
        scope = counted.scope & Spans.of([index.span(index.index(row["document"]))])
        return counted.find(tree.Token(counted.condition()), scope)

    return Analysis(table.hstack(described).filter(tokens > 0), examples)


def _diversity(ids: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """Each document's types, and its types summed over all its windows.

    A token is a window's first of its type in those windows that start after the type's last use.
    """
    owners = np.repeat(np.arange(len(sizes)), sizes)
    firsts, order = bounds_of(sizes)[owners], stable_order(ids)
    previous = np.empty(len(ids), np.int64)
    previous[order] = np.where(changes(ids[order]), -1, np.roll(order, 1))
    here, previous = np.arange(len(ids)) - firsts, np.maximum(previous - firsts, -1)
    width = np.minimum(sizes, MATTR_WINDOW)
    spans = np.minimum(here, (sizes - width)[owners]) - np.maximum(previous, here - width[owners])
    types = np.bincount(owners[previous < 0], minlength=len(sizes))
    return types, np.bincount(owners, spans.clip(0), len(sizes)).astype(np.int64)
