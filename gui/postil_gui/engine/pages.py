"""What a view shows, fetched from the engine a page at a time."""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from postil.caches import LruCache
from postil.progress import Progress
from postil_gui.engine.client import Call
from postil_gui.engine.messages import Kind
from postil_gui.engine.tasks import Tasks

# Most pages take less than this, so waiting for one spares the user a blank frame.
_PATIENCE = 0.004
_FRAME = 0.016
_MAX_PENDING, _KEPT = 8, 48


class Pages[T](QObject):
    arrived = Signal()
    _loaded = Signal(object)

    def __init__(self, tasks: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self._tasks = tasks
        self._load: Callable[[Any, Progress], T] | None = None
        self._cache: LruCache[T] = LruCache(_KEPT)
        self._pending: dict[Any, Call[T]] = {}
        self._failed: set[Any] = set()
        self._waited = 0.0
        self._loaded.connect(self._store, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    def reset(
        self, load: Callable[[Any, Progress], T] | None, ready: dict[Any, T] | None = None
    ) -> None:
        for call in self._pending.values():
            call.stop()
        self._load, self._pending, self._failed = load, {}, set()
        self._cache = LruCache(_KEPT)
        for key, page in (ready or {}).items():
            self._cache.put(key, page)

    def has(self, key: Any) -> bool:
        return self._cache.get(key) is not None

    def get(self, key: Any) -> T | None:
        """The page, or None if it is still on its way; `arrived` then follows."""
        page = self._cache.get(key)
        if page is None and (call := self.fetch(key)):
            if time.monotonic() - self._waited > _FRAME:
                wait([call], _PATIENCE)
                self._waited = time.monotonic()
            if call.done() and call.exception() is None:
                del self._pending[key]
                self._cache.put(key, page := call.result())
        return page

    def fetch(self, key: Any) -> Call[T] | None:
        """Ask for a page that will be needed soon."""
        known = key in self._pending or key in self._failed or self.has(key)
        if known or self._load is None or self._tasks.closed:
            return None
        # Whoever drags a scroll bar no longer wants the pages that they have passed.
        for old in list(self._pending)[:-_MAX_PENDING]:
            self._pending.pop(old).stop()
        work = partial(self._load, key)
        call = self._pending[key] = self._tasks.engine.call(Kind.QUICK_READ, work)
        call.add_done_callback(self._announce)
        return call

    def _announce(self, call: Future[T]) -> None:
        # The view may have been deleted meanwhile.
        with suppress(RuntimeError):
            self._loaded.emit(call)

    def _store(self, call: Call[T]) -> None:
        key = next((key for key, pending in self._pending.items() if pending is call), None)
        if key is None or self._tasks.closed:
            return
        del self._pending[key]
        if error := call.exception():
            self._failed.add(key)
            self._tasks.report(error)
        else:
            self._cache.put(key, call.result())
            self.arrived.emit()
