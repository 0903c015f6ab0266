"""How tokens moved from one revision to another, so that a position can follow its token."""

from typing import NamedTuple

import numpy as np

from postil.arrays import Ints
from postil.caches import LruCache

_REMEMBERED = 2000


class Move(NamedTuple):
    """The tokens from `start` up to `old_end` were replaced by others, which end at `new_end`."""

    start: int
    old_end: int
    new_end: int

    @staticmethod
    def between(start: int, old: Ints, new: Ints) -> Move:
        """Without the words at either end that stayed the same."""
        head = _shared_start(old, new)
        tail = _shared_start(old[head:][::-1], new[head:][::-1])
        return Move(start + head, start + len(old) - tail, start + len(new) - tail)

    def follow(self, position: int) -> int:
        if position < self.old_end:
            return min(position, self.start)
        return position + self.new_end - self.old_end


def _shared_start(one: Ints, other: Ints) -> int:
    shorter = min(len(one), len(other))
    return int(np.concatenate([one[:shorter] != other[:shorter], [True]]).argmax())


class Moves:
    """Those of the edits that were made through one open corpus."""

    def __init__(self) -> None:
        self._steps: LruCache[tuple[int, list[Move]]] = LruCache(_REMEMBERED)

    def record(self, old: int, new: int, moves: list[Move]) -> None:
        self._steps.put(new, (old, moves))

    def between(self, old: int, new: int) -> list[Move] | None:
        """In the order in which to follow them. None after another program's edit."""
        moves: list[Move] = []
        while new != old:
            if (step := self._steps.get(new)) is None:
                return None
            new, moves = step[0], step[1] + moves
        return moves
