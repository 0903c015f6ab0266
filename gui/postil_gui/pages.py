"""What a view shows, fetched a page at a time off the UI thread."""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from postil.caches import Recent
from postil_gui.tasks import Tasks

# Most pages take less than this, so waiting for one spares the user a blank frame.
_PATIENCE = 0.004
_FRAME = 0.016
_MAX_PENDING = 8


class Pages[T](QObject):
    arrived = Signal()
    _loaded = Signal(object)

    def __init__(self, tasks: Tasks, parent: QObject, capacity: int = 48) -> None:
        super().__init__(parent)
        self._tasks = tasks
        self._capacity = capacity
        self._load: Callable[[Any], T] | None = None
        self._cache: Recent[T] = Recent(capacity)
        self._pending: dict[Any, Future[T]] = {}
        self._failed: set[Any] = set()
        self._waited = 0.0
        self._loaded.connect(self._store, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    def reset(self, load: Callable[[Any], T] | None, ready: dict[Any, T] | None = None) -> None:
        for future in self._pending.values():
            future.cancel()
        self._load, self._pending, self._failed = load, {}, set()
        self._cache = Recent(self._capacity)
        for key, page in (ready or {}).items():
            self._cache.put(key, page)

    def has(self, key: Any) -> bool:
        return self._cache.get(key) is not None

    def get(self, key: Any) -> T | None:
        """The page, or None if it is still on its way; `arrived` then follows."""
        page = self._cache.get(key)
        if page is None and (future := self.fetch(key)):
            if time.monotonic() - self._waited > _FRAME:
                wait([future], _PATIENCE)
                self._waited = time.monotonic()
            if future.done() and future.exception() is None:
                del self._pending[key]
                self._cache.put(key, page := future.result())
        return page

    def fetch(self, key: Any) -> Future[T] | None:
        """Ask for a page that will be needed soon."""
        known = key in self._pending or key in self._failed or self.has(key)
        if known or self._load is None or self._tasks.closed:
            return None
        # Whoever drags a scroll bar no longer wants the pages that they have passed.
        for old in list(self._pending)[:-_MAX_PENDING]:
            if self._pending[old].cancel():
                del self._pending[old]
        future = self._pending[key] = self._tasks.page_pool.submit(self._load, key)
        future.add_done_callback(
            lambda _: None if future.cancelled() else self._loaded.emit(future)
        )
        return future

    def _store(self, future: Future[T]) -> None:
        key = next((key for key, pending in self._pending.items() if pending is future), None)
        if key is None or self._tasks.closed:
            return
        del self._pending[key]
        if error := future.exception():
            self._failed.add(key)
            self._tasks.report(error)
        else:
            self._cache.put(key, future.result())
            self.arrived.emit()
