"""Sequences of tokens within sentences: of a fixed length, or of a pattern of tags."""

import re

import numpy as np
import polars as pl

from postil import parallel
from postil.analysis.counted import Analysis, Counted, Row
from postil.arrays import Bools, Ints, changes
from postil.errors import QueryError
from postil.query import concordance, counting, grammar, tree
from postil.query.executor import Matches
from postil.query.ordering import order_by
from postil.storage.regions import SENTENCE

SLOT = "*"
MAX_LENGTH = 8
_KEY_BITS = 64
_PIECE = 1 << 19


def ngrams(
    counted: Counted,
    length: int,
    min_count: int = 1,
    around: str = "",
    open_slot: int | None = None,
) -> Analysis:
    """`around` keeps those that hold a value. The token at `open_slot`, from 0, may be any."""
    if not 2 <= length <= MAX_LENGTH:
        raise QueryError(f"an n-gram has from 2 to {MAX_LENGTH} tokens")
    if open_slot is not None and not 0 <= open_slot < length:
        raise QueryError(f"the open slot is a number from 0 to {length - 1}")
    offsets = [offset for offset in range(length) if offset != open_slot]
    around = around.lower() if counted.options.ignore_case else around
    starts = _starts(counted, length, offsets, around)
    ids, counts = _count(counted, starts, offsets, min_count)
    order = order_by([counts.max(initial=0) - counts], len(counts))
    columns = [counted.values.gather(each[order]).alias(str(at)) for at, each in enumerate(ids)]
    spelled = [
        pl.lit(SLOT) if at == open_slot else pl.nth(offsets.index(at)) for at in range(length)
    ]
    table = pl.DataFrame(columns).select(
        ngram=pl.concat_str(spelled, separator=" "),
        count=pl.Series(counts[order]),
        per_million=pl.Series(counts[order] * (1e6 / max(len(counted.scope), 1))),
        parts=pl.concat_list(pl.all()),
    )

    def examples(row: Row) -> Matches:
        values = dict(zip(offsets, map(counted.is_value, row["parts"]), strict=True))
        tokens = (
            tree.And((values.get(at, tree.ANYTHING), counted.condition(False)))
            for at in range(length)
        )
        found = counted.find(tree.Sequence(tuple(map(tree.Token, tokens))), counted.scope.joined())
        return found.pick(np.flatnonzero(_has_content(counted, found.starts, offsets)))

    return Analysis(table, examples)


def _has_content(counted: Counted, starts: Ints, offsets: list[int]) -> Bools:
    """An n-gram is stopped only if every word of it is a stop word."""
    stopped = counted.context.filter(counted.stop_words)
    content: Bools = ~np.logical_and.reduce([stopped.test(starts + offset) for offset in offsets])
    return content


def _starts(counted: Counted, length: int, offsets: list[int], around: str) -> Bools:
    """For each position, whether an n-gram that counts starts there."""
    allowed = counted.mask(counted.condition(stop_words=False))
    count = max(len(allowed) - length + 1, 0)
    going_on = allowed & ~counted.context.breaks(SENTENCE)[:-1]
    starts = allowed[:count].copy()
    for offset in range(1, length):
        starts &= going_on[offset : offset + count]
    wanted = [tree.Not(counted.stop_words)] * bool(counted.options.stop_words)
    for condition in [*wanted, counted.is_value(around)] if around else wanted:
        mask = counted.mask(condition)
        starts &= np.logical_or.reduce([mask[offset : offset + count] for offset in offsets])
    return starts


def _count(
    counted: Counted, starts: Bools, offsets: list[int], min_count: int
) -> tuple[list[Ints], Ints]:
    """The ids at each offset of every frequent n-gram, and its count.

    Ids are packed into one number. When the next would not fit, the numbers so far are replaced
    by their ranks, which are few enough; so the count is exact for any vocabulary.
    """
    bits = max(len(counted.values) - 1, 1).bit_length()
    pieces = range(0, len(starts), _PIECE)
    bounds = np.cumsum([0, *(np.count_nonzero(starts[at : at + _PIECE]) for at in pieces)])
    keys = np.zeros(bounds[-1], np.uint64)
    stages: list[tuple[Ints | None, int]] = []
    waiting, used, ranked = list(offsets), 0, None
    while waiting:
        fitting = max((_KEY_BITS - used) // bits, 1)
        now, waiting = waiting[:fitting], waiting[fitting:]

        def pack(number: int, now: list[int] = now, keys: Ints = keys) -> None:
            counted.progress.check()
            first = pieces[number]
            chosen, part = (
                starts[first : first + _PIECE].nonzero()[0],
                keys[bounds[number] : bounds[number + 1]],
            )
            ids = counted.field.between(
                first, min(first + _PIECE + MAX_LENGTH, counted.field.length)
            )
            for offset in now:
                part <<= np.uint64(bits)
                part |= ids[offset:].take(chosen)

        parallel.each(pack, range(len(pieces)))
        stages.append((ranked, len(now)))
        if waiting:
            ranked, ranks = np.unique(keys, return_inverse=True)
            keys, used = ranks.astype(np.uint64), len(ranked).bit_length()
    counted.progress.check()
    keys.sort()
    # A run of equal keys is long enough if its first equals the one that far on.
    reach = max(min_count, 1) - 1
    firsts = np.flatnonzero(
        changes(keys)[: max(len(keys) - reach, 0)]
        & (keys[reach:] == keys[: max(len(keys) - reach, 0)])
    )
    found = keys[firsts]
    counts = keys.searchsorted(found, "right") - firsts
    ids: list[Ints] = []
    for earlier, count in reversed(stages):
        for _ in range(count):
            ids.insert(0, (found & np.uint64((1 << bits) - 1)).astype(np.int64))
            found = found >> np.uint64(bits)
        found = found if earlier is None else earlier[found]
    return ids, counts


def by_pattern(counted: Counted, pattern: str, min_count: int = 1) -> Analysis:
    """`pattern` is CQL, or tags with its operators, such as `ADJ* NOUN+`."""
    if not grammar.looks_like_cql(pattern):
        pattern = re.sub(
            r"\{[^}]*\}|([^\s()|?*+{]+)",
            lambda m: f"[pos={grammar.quote(m[1])}]" if m[1] else m[0],
            pattern,
        )
    found = counted.find(grammar.parse(pattern).pattern)._replace(targets=None)
    ids, values = concordance.groups(counted.field, found, per_token=True)
    table = counting.count_table(values, "ngram", counting.count_ids(ids, len(values)))
    table = table.filter(pl.col("count") >= min_count).with_columns(
        per_million=pl.col("count") * (1e6 / max(len(counted.scope), 1))
    )
    return Analysis(
        table, lambda row: found.pick(np.flatnonzero((values == row["ngram"]).to_numpy()[ids]))
    )
