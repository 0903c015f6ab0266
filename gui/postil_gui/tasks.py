"""Work that runs off the UI thread, and comes back to it."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QCoreApplication, QObject, Qt, Signal

from postil.errors import NO_MEMORY, Cancelled, PostilError, StaleError, lacks_memory
from postil.progress import Progress
from postil_gui.giving_way import PoliteProgress, RightOfWay

_PAUSE = 0.06


@dataclass(eq=False)
class Task:
    """One with a `label` is shown in the status bar, where it can be cancelled."""

    done: Callable[[Any], object] | None
    failed: Callable[[PostilError], object] | None
    label: str
    started: float = field(default_factory=time.monotonic)
    fraction: float | None = None
    superseded: bool = False
    future: Future[None] | None = None
    result: Any = None
    error: BaseException | None = None
    progress: Progress = field(default_factory=Progress)


class Tasks(QObject):
    """Reads run side by side, and writes one after another."""

    changed = Signal()
    # What no caller handled: a message for the user, a bug, or a snapshot that is out of date.
    failed = Signal(object)
    crashed = Signal(object)
    stale = Signal()
    exported = Signal(object)
    _finished = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.running: list[Task] = []
        # Small reads are mostly Python, and side by side they would only fight over its lock.
        self.page_pool = ThreadPoolExecutor(1, "pages")
        self._readers = ThreadPoolExecutor(6, "read")
        self._writer = ThreadPoolExecutor(1, "write")
        self._channels: dict[object, Task] = {}
        self._way = RightOfWay(self)
        self.closed = False
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def read[T](
        self,
        channel: object,
        work: Callable[[Progress], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[PostilError], object] | None = None,
        label: str = "",
    ) -> None:
        """A new task cancels the one before it on its channel, so a stale result cannot arrive."""
        self.drop(channel)
        self._channels[channel] = self._start(self._readers, work, Task(done, failed, label))

    def read_later[T](
        self, channel: object, work: Callable[[Progress], T], done: Callable[[T], object]
    ) -> None:
        """After a pause in which the text and the grid have Python's lock to themselves."""

        def after_pause(progress: Progress) -> T:
            time.sleep(_PAUSE)
            progress.check()
            return work(progress)

        self.read(channel, after_pause, done)

    def glance[T](
        self, channel: object, work: Callable[[], T], done: Callable[[T], object]
    ) -> None:
        """A read of a few tokens, to show them."""
        self.drop(channel)

        def unless_dropped(progress: Progress) -> T:
            progress.check()
            return work()

        self._channels[channel] = self._start(self.page_pool, unless_dropped, Task(done, None, ""))

    def write[T](
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[PostilError], object] | None = None,
        label: str = "",
    ) -> None:
        self._start(self._writer, work, Task(done, failed, label))

    def export(self, work: Callable[[Progress], object], path: Path) -> None:
        """Write a file of the user's, and say when it is there."""
        self.read(path, work, lambda _: self.exported.emit(path), label=f"Writing {path.name}")

    def is_running(self, channel: object) -> bool:
        return channel in self._channels

    def drop(self, channel: object) -> None:
        if (task := self._channels.pop(channel, None)) is not None:
            task.superseded = True
            task.progress.cancel()

    def retire(self, close: Callable[[], object]) -> None:
        """Close something once the work that is under way, and may be using it, has ended."""
        under_way = [task.future for task in self.running if task.future]

        def work(_: Progress) -> None:
            wait(under_way)
            close()

        self.write(work)

    def finish_within(self, seconds: float) -> None:
        """Wait for the work in hand, and for what it leads to, but no longer than this."""
        end = time.monotonic() + seconds
        while self.running and (left := end - time.monotonic()) > 0:
            wait([task.future for task in self.running if task.future], left)
            QCoreApplication.processEvents()

    def visible(self) -> list[Task]:
        return [task for task in self.running if task.label and not task.superseded]

    def cancel_visible(self) -> None:
        for task in self.visible():
            task.progress.cancel()

    def close(self) -> None:
        """Stop everything. A write either finishes or is rolled back."""
        self.closed = True
        for task in self.running:
            task.superseded = True
            task.progress.cancel()
        self._writer.shutdown()
        for pool in (self._readers, self.page_pool):
            pool.shutdown(cancel_futures=True)

    def report(self, error: BaseException) -> None:
        if isinstance(error, StaleError):
            self.stale.emit()
        elif isinstance(error, PostilError):
            self.failed.emit(error)
        else:
            self.crashed.emit(error)

    def _start(self, pool: ThreadPoolExecutor, work: Callable[[Progress], Any], task: Task) -> Task:
        def run() -> None:
            try:
                task.result = work(task.progress)
            except BaseException as error:  # A panic in Polars is not an Exception.
                task.error = PostilError(NO_MEMORY) if lacks_memory(error) else error
            self._finished.emit(task)

        if not self.closed:
            if pool is not self.page_pool:
                task.progress = PoliteProgress(partial(setattr, task, "fraction"), self._way)
            self.running.append(task)
            task.future = pool.submit(run)
            self.changed.emit()
        return task

    def _deliver(self, task: Task) -> None:
        result, error = task.result, task.error
        task.result = task.error = None
        try:
            if task.superseded:
                return
            if error is None:
                if task.done:
                    task.done(result)
            elif task.failed and isinstance(error, PostilError) and type(error) is not StaleError:
                task.failed(error)
            elif not isinstance(error, Cancelled):
                self.report(error)
        finally:
            # These may hold a snapshot, with all its arrays.
            task.done = task.failed = None
            self.running.remove(task)
            self._channels = {key: t for key, t in self._channels.items() if t is not task}
            self.changed.emit()
