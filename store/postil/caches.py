"""Remember what is costly to make, safely across threads."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, cast

_ABSENT = object()


class Memo:
    """Each value is made once. A thread that wants one in the making waits for it."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def get[T](self, key: Hashable, make: Callable[[], T]) -> T:
        if (value := self._values.get(key, _ABSENT)) is _ABSENT:
            with self._locks.setdefault(key, threading.Lock()):
                if (value := self._values.get(key, _ABSENT)) is _ABSENT:
                    value = self._values[key] = make()
        return cast(T, value)

    def clear(self) -> None:
        for key in list(self._values):
            del self._values[key]

    def peek(self, key: Hashable) -> Any:
        return self._values.get(key)


class Recent[T]:
    """Keeps the values that were used last."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._values: OrderedDict[Hashable, T] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> T | None:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
            return self._values.get(key)

    def copy(self, keep: Callable[[Any], bool]) -> Recent[T]:
        other: Recent[T] = Recent(self._capacity)
        with self._lock:
            other._values.update((key, value) for key, value in self._values.items() if keep(key))
        return other

    def put(self, key: Hashable, value: T) -> None:
        with self._lock:
            self._values[key] = value
            if len(self._values) > self._capacity:
                self._values.popitem(last=False)
