"""Find a query's matches, starting from its cheapest condition.

The rarest part that every match must have is looked up. A sweep from there finds where matches
could begin, and a sweep through the whole pattern finds the matches. Where threads meet, the one
with the least origin goes on. Sweeping right, that is the earliest start, which is what `longest`
needs; sweeping left it is the earliest end, which is what `standard` needs.
"""

from itertools import pairwise
from typing import Literal, NamedTuple, cast

import numpy as np

from postil import parallel
from postil.arrays import POSITION, Bools, Ints, changes, distinct, gather
from postil.errors import QueryError
from postil.progress import Progress
from postil.query.engine.context import Context
from postil.query.engine.matcher import LEFT, RIGHT, Sweep
from postil.query.engine.partial_matches import Threads, sort_pairs
from postil.query.syntax import tree
from postil.query.syntax.rewriting import simplified
from postil.spans import Spans
from postil.view import View

# Seeds are swept in pieces that fit the processor's cache and bound the memory used.
_PIECE_SEEDS = 1 << 16
_PIECE_TOKENS = 1 << 22
_TOP = 0xFFFFFFFF


class Matches(NamedTuple):
    starts: Ints
    ends: Ints
    targets: Ints | None = None

    def pick(self, which: Ints | Bools) -> Matches:
        rows = np.flatnonzero(which) if which.dtype == bool else cast(Ints, which)
        return Matches(*(gather(each, rows) for each in self if each is not None))


def execute(
    view: View, query: tree.Query, strategy: str = "longest", progress: Progress | None = None
) -> Matches:
    if strategy not in tree.STRATEGIES:
        raise QueryError(f"the strategy is {' or '.join(tree.STRATEGIES)}, not {strategy}")
    context = Context(view.snapshot, progress or Progress())
    context.progress.check()
    choices = context.allowed(query.within, view.limits)
    where = None if query.where == tree.ANYTHING else context.filter(query.where)
    pattern = simplified(query.pattern)
    direction = RIGHT if (query.strategy or strategy) == "longest" else LEFT

    def match_within(allowed: Spans | None) -> Matches:
        if not isinstance(pattern, tree.Token):
            sweep = Sweep(context, context.fence(query.within, allowed), direction)
            return _match(sweep, pattern, allowed)
        starts = context.filter(pattern.condition).positions(context.progress)
        starts = starts if allowed is None else allowed.restrict(starts)
        return Matches(starts, starts + 1, starts if pattern.target else None)

    matches = _joined(list(map(match_within, choices)))
    if len(choices) > 1:
        origins, gaps = (matches.starts, matches.ends)[::direction]
        matches = _best(Threads(gaps=gaps, origins=origins, targets=matches.targets), direction)
    return matches if where is None else matches.pick(where.test(matches.starts))


def _match(sweep: Sweep, pattern: tree.Pattern, allowed: Spans | None) -> Matches:
    context = sweep.context
    targeted = False
    for node in tree.walk(pattern):
        # Every part is prepared first, so that a mistake is reported whatever the text holds.
        _cost(context, node)
        targeted |= isinstance(node, tree.Token) and node.target
    # A seed is a gap. The first token taken from it lies `ahead` of it.
    ahead = 0 if sweep.direction == RIGHT else -1
    seeds = _inside(_seeds(sweep, pattern), -ahead, context.length - ahead)
    if allowed is not None:
        seeds = allowed.restrict(seeds + ahead) - ahead
    known, rest = _known_first(sweep, pattern)

    def match_piece(piece: Ints) -> Matches:
        threads = Threads.at(piece, targeted)
        threads = sweep.run(rest, threads if known is None else sweep.consume(known, threads))
        return _best(threads, sweep.direction)

    return _joined(parallel.each(match_piece, _pieces(sweep, seeds)))


def _joined(pieces: list[Matches]) -> Matches:
    if len(pieces) == 1:
        return pieces[0]
    return Matches(
        *(np.concatenate(parts) for parts in zip(*pieces, strict=True) if parts[0] is not None)
    )


def _cost(context: Context, pattern: tree.Pattern) -> float:
    """How many seeds the pattern would give, or infinity if it may be skipped."""
    match pattern:
        case tree.Token(condition):
            return context.filter(condition).count
        case tree.Edge(region):
            return sum(len(level.starts) for level in context.levels(region))
        case tree.Enclosed(region):
            return _cost(context, tree.Edge(region, True))
        case tree.Sequence(parts):
            return min((_cost(context, part) for part in parts), default=np.inf)
        case tree.Choice(options):
            return sum(_cost(context, option) for option in options)
        case tree.Repeat(body, least):
            return _cost(context, body) if least else np.inf


def _anchor(sweep: Sweep, parts: tuple[tree.Pattern, ...]) -> int:
    """Which part to start from, in the sweep's order. Any but the first costs a second sweep."""
    costs = [_cost(sweep.context, part) for part in parts]
    return min(range(len(parts)), key=lambda at: costs[at] * (2.5 if at else 1))


def _seeds(sweep: Sweep, pattern: tree.Pattern) -> Ints:
    """Sorted gaps that include every one from which the sweep can match the pattern."""
    context = sweep.context
    match pattern:
        case tree.Token(condition):
            positions = context.filter(condition).positions(context.progress)
            return positions if sweep.direction == RIGHT else positions + 1
        case tree.Edge():
            return context.edges(pattern)
        case tree.Enclosed(region):
            return context.edges(tree.Edge(region, opens=sweep.direction == RIGHT))
        case tree.Choice(options):
            seeds = _seeds(sweep, options[0])
            for option in options[1:]:
                seeds = distinct(seeds, _seeds(sweep, option))
            return seeds
        case tree.Repeat(body):
            return _seeds(sweep, body)
        case tree.Sequence(parts):
            ordered = parts[:: sweep.direction]
            anchor = _anchor(sweep, ordered)
            seeds = _seeds(sweep, ordered[anchor])
            if not anchor:
                return seeds
            before = tree.Sequence(ordered[:anchor][:: sweep.direction])
            return _swept_back(sweep, before, seeds)


def _swept_back(sweep: Sweep, pattern: tree.Pattern, gaps: Ints) -> Ints:
    back = Sweep(sweep.context, sweep.fence, -sweep.direction)
    length = sweep.context.length
    # From the very end of the corpus no step can be taken, but the pattern may need none.
    end = 0 if back.direction == LEFT else length
    movable = _inside(gaps, int(end == 0), length + int(end == 0))

    def sweep_piece(piece: Ints) -> Ints:
        return distinct(back.run(pattern, Threads.at(piece)).gaps.astype(POSITION))

    found = parallel.each(sweep_piece, _pieces(back, movable))
    if len(movable) < len(gaps):
        found.insert(len(found) if end else 0, np.array([end], POSITION))
    joined = np.concatenate(found)
    return joined if (joined[1:] > joined[:-1]).all() else distinct(joined)


def _inside(gaps: Ints, low: int, high: int) -> Ints:
    first, last = gaps.searchsorted(np.array([low, high], gaps.dtype)).tolist()
    return gaps[first:last]


def _known_first(sweep: Sweep, pattern: tree.Pattern) -> tuple[tree.Token | None, tree.Pattern]:
    """If the seeds are just the positions of the first token, it needs no second test."""
    if isinstance(pattern, tree.Sequence):
        first, *rest = ordered = pattern.parts[:: sweep.direction]
        if isinstance(first, tree.Token) and _anchor(sweep, ordered) == 0:
            return first, tree.Sequence(tuple(rest[:: sweep.direction]))
    return None, pattern


def _pieces(sweep: Sweep, seeds: Ints) -> list[Ints]:
    """The seeds, cut at the fence, so that no two pieces have matches that overlap."""
    fence = sweep.fence
    wanted = seeds[_PIECE_SEEDS::_PIECE_SEEDS].tolist()
    if len(seeds) > _PIECE_SEEDS // 2:
        wanted += range(_PIECE_TOKENS, sweep.context.length, _PIECE_TOKENS)
    gaps = [0]
    for gap in sorted(wanted):
        if gap > gaps[-1]:
            gaps.append(gap + int(fence[gap:].argmax()))
    # A seed on the fence belongs with the text that the sweep goes into.
    side: Literal["left", "right"] = "left" if sweep.direction == RIGHT else "right"
    cuts = seeds.searchsorted(np.array(gaps[1:], seeds.dtype), side).tolist()
    return [seeds[a:b] for a, b in pairwise([0, *cuts, len(seeds)]) if a < b] or [seeds]


def _best(threads: Threads, direction: int) -> Matches:
    """The matches that the strategy keeps, in corpus order."""
    starts, ends = (threads.origins, threads.gaps)[::direction]
    targets = threads.targets
    # Matches that already rise at both ends can be neither twins nor inside each other.
    if not ((starts[1:] > starts[:-1]).all() and (ends[1:] > ends[:-1]).all()):
        if direction == RIGHT:
            starts, shortfalls, targets = sort_pairs(starts, _TOP - ends, targets)
            ends = _TOP - shortfalls
            kept = changes(np.maximum.accumulate(ends)).nonzero()[0]
        else:
            starts, ends, targets = sort_pairs(starts, ends, targets)
            kept = changes(starts).nonzero()[0]
            by_end, firsts, _ = sort_pairs(ends.take(kept), kept, None)
            kept = np.sort(firsts.compress(changes(by_end)))
        starts, ends, targets = Matches(starts, ends, targets).pick(kept)
    return Matches(
        starts.astype(POSITION),
        ends.astype(POSITION),
        None if targets is None else targets.astype(POSITION),
    )
