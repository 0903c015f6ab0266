"""Caches that threads can share."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, cast

_ABSENT = object()


class Cache:
    """Each value is made once. A thread that asks for one while it is being made waits."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def get[T](self, key: Hashable, make: Callable[[], T]) -> T:
        if (value := self._values.get(key, _ABSENT)) is _ABSENT:
            with self._locks.setdefault(key, threading.Lock()):
                if (value := self._values.get(key, _ABSENT)) is _ABSENT:
                    value = self._values[key] = make()
        return cast(T, value)

    def peek(self, key: Hashable) -> Any:
        return self._values.get(key)


class LruCache[T]:
    """When it is full, the least recently used value is dropped."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._values: OrderedDict[Hashable, T] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> T | None:
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
            return self._values.get(key)

    def copy(self, keep: Callable[[Any], bool]) -> LruCache[T]:
        other: LruCache[T] = LruCache(self._capacity)
        with self._lock:
            other._values.update((key, value) for key, value in self._values.items() if keep(key))
        return other

    def put(self, key: Hashable, value: T) -> None:
        with self._lock:
            self._values[key] = value
            if len(self._values) > self._capacity:
                self._values.popitem(last=False)
