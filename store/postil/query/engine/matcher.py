"""Run a pattern over many places at once, to the right or to the left."""

from dataclasses import dataclass, replace

import numpy as np

from postil.arrays import Bools, Ints, run_at
from postil.query.engine.context import Context
from postil.query.engine.partial_matches import NO_TARGET, Threads
from postil.query.syntax import limits, tree

RIGHT, LEFT = 1, -1
# In real text most repetitions die out within this many rounds, and so need no bookkeeping.
_QUICK_ROUNDS = 12


@dataclass(frozen=True, eq=False)
class Sweep:
    """A thread may start at one of the `fence`'s gaps, or end at one, but not pass through."""

    context: Context
    fence: Bools
    direction: int

    def run(self, pattern: tree.Pattern, threads: Threads) -> Threads:
        """Every way in which the threads can go on through the pattern."""
        if not len(threads):
            return threads
        self.context.spend(len(threads))
        match pattern:
            case tree.Token():
                return self._token(pattern, threads)
            case tree.Edge():
                return threads.keep(self.context.edge_mask(pattern).take(threads.gaps))
            case tree.Sequence(parts):
                for part in parts[:: self.direction]:
                    threads = self.run(part, threads)
                return threads
            case tree.Choice(options):
                found = threads.pick(threads.gaps[:0])
                for option in options:
                    found = self._union([found, self.run(option, threads)], len(threads))
                return found
            case tree.Repeat():
                return self._repeat(pattern, threads)
            case tree.Enclosed():
                return self._enclosed(pattern, threads)

    def _free(self, threads: Threads) -> Bools:
        """Which threads may take another token."""
        free = self.fence.take(threads.gaps)
        np.logical_not(free, out=free)
        free |= threads.gaps == threads.origins
        return free

    def _token(self, token: tree.Token, threads: Threads) -> Threads:
        passed = self._free(threads)
        if token.condition != tree.ANYTHING:
            if self.direction == RIGHT:
                positions = np.minimum(threads.gaps, self.context.length - 1)
            else:
                positions = np.maximum(threads.gaps, 1) - 1
            passed &= self.context.filter(token.condition).test(positions)
        return self.consume(token, threads.keep(passed))

    def consume(self, token: tree.Token, threads: Threads) -> Threads:
        """Step over a token that is known to pass."""
        moved = threads.moved(self.direction)
        if not token.target or threads.targets is None:
            return moved
        if self.direction == RIGHT:
            return replace(moved, targets=threads.gaps)
        unset = threads.targets == NO_TARGET
        return replace(moved, targets=np.where(unset, moved.gaps, threads.targets))

    def _union(self, parts: list[Threads], before: int) -> Threads:
        """Merging is costly, so it waits until the threads have multiplied."""
        if sum(map(len, parts)) > limits.MAX_THREADS:
            raise limits.too_wide()
        joined = Threads.join(parts)
        if len(joined) <= 1.5 * before:
            return joined
        # Threads that are sparse in the text have few twins to lose.
        if len(joined) < (int(joined.gaps.max()) - int(joined.gaps.min())) // 4:
            return joined
        self.context.spend(2 * len(joined))
        return joined.merged()

    def _repeat(self, repeat: tree.Repeat, threads: Threads) -> Threads:
        body = repeat.body
        for _ in range(repeat.least):
            threads = self.run(body, threads)
        rounds = self.context.length if repeat.most is None else repeat.most - repeat.least
        parts = [threads]
        quick = _QUICK_ROUNDS if tree.shortest(body) else 0
        while rounds and len(parts[-1]) and len(parts) <= quick:
            parts.append(self.run(body, parts[-1]))
            rounds -= 1
            if rounds > 3 and sum(map(len, parts)) > self._crowd(threads):
                break
        if rounds and len(parts[-1]):
            simple = isinstance(body, tree.Token) and not body.target
            parts.append((self._leap if simple else self._iterate)(body, parts.pop(), rounds))
        return self._union(parts, len(threads))

    def _crowd(self, threads: Threads) -> int:
        """So many threads that, where these ones lie, many must be twins."""
        extent = abs(int(threads.gaps[-1]) - int(threads.gaps[0]))
        return min(max(extent, 2 * len(threads)), limits.MAX_THREADS // 4)

    def _window(self, threads: Threads) -> tuple[int, int]:
        """The first and last gap that the threads could ever reach."""
        documents = self.context.snapshot.documents
        low, high = int(threads.gaps.min()), int(threads.gaps.max())
        if self.direction == RIGHT:
            return low, documents.span(documents.of(min(high, self.context.length - 1)))[1]
        return documents.span(documents.of(max(low - 1, 0)))[0], high

    def _leap(self, token: tree.Pattern, threads: Threads, rounds: int) -> Threads:
        """Repeat one token by doubling: a run of a million takes twenty rounds, not a million.

        The threads have all taken a token already.
        """
        assert isinstance(token, tree.Token)
        low, high = self._window(threads)
        stopped: Bools = self.fence[low : high + 1].copy()
        if token.condition != tree.ANYTHING and high > low:
            failed = ~self.context.filter(token.condition).mask(low, high)
            stopped[slice(0, -1) if self.direction == RIGHT else slice(1, None)] |= failed
        stops = np.flatnonzero(stopped) + low
        threads = threads.merged()
        covered = 0
        while covered < rounds:
            self.context.spend(3 * len(threads))
            distance = min(covered + 1, rounds - covered)
            leaping = threads.keep(self._room(stops, threads.gaps) >= distance)
            if not len(leaping):
                break
            if len(threads) + len(leaping) > limits.MAX_THREADS:
                raise limits.too_wide()
            threads = Threads.join([threads, leaping.moved(distance * self.direction)]).merged()
            covered += distance
        return threads

    def _room(self, stops: Ints, gaps: Ints) -> Ints:
        if self.direction == RIGHT:
            return stops.take(stops.searchsorted(gaps)) - gaps
        return gaps - stops.take(run_at(stops, gaps))

    def _iterate(self, body: tree.Pattern, threads: Threads, rounds: int) -> Threads:
        """Repeat anything, following only threads that better those in their state before."""
        low, high = self._window(threads)
        if high - low > 2 * limits.MAX_THREADS:
            raise limits.too_wide()
        self.context.spend((high - low) // 16)
        best = np.zeros(2 * (high - low + 1), np.uint32)
        parts: list[Threads] = []
        held = 0
        for rounds_left in range(rounds, -1, -1):
            threads = threads.merged()
            states, scores = threads.states() - 2 * low, self.context.length + 1 - threads.origins
            better = scores > best.take(states)
            best[states[better]] = scores[better]
            threads = threads.keep(better)
            parts.append(threads)
            held += len(threads)
            if held > len(best):
                parts = [self._union(parts, 0)]
                held = len(parts[0])
            if not len(threads) or not rounds_left:
                break
            self.context.spend(3 * len(threads))
            threads = self.run(body, threads)
        return self._union(parts, held)

    def _enclosed(self, enclosed: tree.Enclosed, threads: Threads) -> Threads:
        threads = threads.keep(self._free(threads))
        found = [threads.pick(threads.gaps[:0])]
        for depth, level in enumerate(self.context.levels(enclosed.region)):
            if not len(level.starts):
                continue
            near, far = (level.starts, level.ends)[:: self.direction]
            which = np.maximum(run_at(near, threads.gaps), 0)
            entering = threads.keep(near.take(which) == threads.gaps).merged()
            fence = self.context.fence_around(self.fence, enclosed.region, depth)
            # Inside, a thread's origin is its region's edge, so threads are run one edge at a time:
            # those that have started before it, then those that start on it.
            for started in (True, False):
                outer = entering.keep((entering.gaps != entering.origins) == started)
                inner = Threads(outer.gaps, outer.gaps, outer.targets)
                inner = replace(self, fence=fence).run(enclosed.body, inner)
                inner = inner.keep(inner.gaps == far.take(run_at(near, inner.origins)))
                origins = outer.origins.take(run_at(outer.gaps, inner.origins))
                found.append(replace(inner, origins=origins))
        return Threads.join(found)
