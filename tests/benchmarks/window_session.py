"""One sitting at the window, timed. It prints a JSON line for each figure."""

import json
import random
import statistics
import sys
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, QTimer

from postil.query.syntax.filters import Mode
from postil_gui.app import open_window
from postil_gui.engine.client import Engine
from postil_gui.engine.pages import Pages
from tests.benchmarks.harness import megabytes
from tests.gui.in_engine import call

rng = random.Random(0)


def say(what, value, limit=None, unit="ms"):
    print(json.dumps([what, value, limit, unit]), flush=True)


class Sitting:
    def __init__(self, window):
        self.window = window
        self.stall = 0
        self._beat = time.perf_counter()
        self._heart = QTimer(interval=1)
        self._heart.timeout.connect(self._pulse)
        self._heart.start()

    def _pulse(self):
        now = time.perf_counter()
        self.stall, self._beat = max(self.stall, now - self._beat), now

    def wait(self, ready):
        loop, poll = QEventLoop(), QTimer(interval=1)
        poll.timeout.connect(lambda: ready() and loop.quit())
        poll.start()
        loop.exec()
        poll.stop()

    def settle(self, pause=0.0):
        end = time.perf_counter() + pause
        for _ in range(3):
            self.wait(lambda: time.perf_counter() > end and not self.busy())

    def megabytes(self):
        """The peaks of both processes."""
        return megabytes() + megabytes(self.window.tasks.engine.process.pid)

    def busy(self):
        return self.window.tasks.running or any(
            pages.busy for pages in self.window.findChildren(Pages)
        )

    @contextmanager
    def stalls(self, what):
        self.stall, self._beat = 0, time.perf_counter()
        yield
        self.settle()
        say(f"Longest stall: {what}", self.stall * 1000, 33)

    def frames(self, what, view, move):
        """The slowest frame in twenty."""
        times = []
        for _ in range(100):
            start = time.perf_counter()
            move()
            view.viewport().repaint()
            times.append(time.perf_counter() - start)
            self.settle(0.012)
        say(f"Frame, 95th percentile: {what}", statistics.quantiles(times, n=20)[-1] * 1000, 16)

    def to_rows(self, table, act):
        """Until the new rows are painted."""
        before, start = table.rows.load, time.perf_counter()
        act()
        self.wait(
            lambda: table.rows.load is not before and (not table.rows.total or table.rows.cells(0))
        )
        table.viewport().repaint()
        taken = time.perf_counter() - start
        self.settle()
        return taken * 1000


def browse(sitting, label):
    view = sitting.window.reading.view
    bar = view.verticalScrollBar()
    sitting.frames(f"scroll the text, {label}", view, lambda: view.scroll_by(75))
    sitting.frames(
        f"jump in the text, {label}", view, lambda: bar.setValue(rng.randrange(bar.maximum()))
    )


def correct(sitting, position):
    """Until both the grid and the text have painted the new tag."""
    session, grid, text = (
        sitting.window.session,
        sitting.window.grid.table,
        sitting.window.reading.view,
    )
    before, start = session.revision, time.perf_counter()

    def shown():
        cells = grid.rows.cells(position - grid.rows.offset)
        in_text = text.document.revision is not before and text.token_box(position)
        return in_text and cells and str(cells[5]) == "new"

    session.write(partial(call, "edit", [position], {"pos": "new"}))
    sitting.wait(shown)
    # Any painting that is still waiting its turn.
    QCoreApplication.sendPostedEvents(None, QEvent.Type.UpdateRequest)
    taken = time.perf_counter() - start
    sitting.settle(0.2)
    return taken * 1000


def main(corpus, long, *sources):
    _app, window = open_window([Path(corpus)], Engine())
    sitting = Sitting(window)
    sitting.wait(lambda: window.grid.table.rows.total and window.reading.view.flow)
    sitting.settle(0.05)
    with sitting.stalls("warming up in the background"):
        sitting.settle(0.6)
    grid = window.grid.table
    is_huge = grid.rows.total >= 100_000_000
    sitting.frames("scroll the grid", grid, lambda: grid.bar.setValue(grid.bar.value() + 3))
    sitting.frames(
        "jump in the grid", grid, lambda: grid.bar.setValue(rng.randrange(grid.bar.maximum()))
    )
    browse(sitting, "short document")
    with sitting.stalls("selecting anywhere, the last row in the largest type, Select All"):
        for _ in range(10):
            grid.choose_row(rng.randrange(grid.rows.total))
            sitting.settle()
        window.reading.resize_text(99)
        grid.choose_row(grid.rows.total - 1)
        sitting.settle()
        assert window.reading.view.token_box(grid.rows.total - 1) is not None
        window.reading.resize_text(0)
        sitting.settle()
        grid.selectAll()
    tree = window.tree.view
    tree.expandRecursively(tree.model().index(0, 0, tree.model().index(0, 0)), 0)
    tree.expand(tree.model().index(0, 0, tree.model().index(0, 0, tree.model().index(0, 0))))
    sitting.settle()
    rows = tree.verticalScrollBar()
    sitting.frames(
        "jump in the tree", tree, lambda: rows.setValue(rng.randrange(rows.maximum() + 1))
    )
    say("Memory after browsing", sitting.megabytes(), 400 if is_huge else None, "MB")

    window.search_bar.box.focused.emit()
    sitting.settle(0.1)
    boxes = window.grid.header.boxes
    filters = [
        ("lemma", "network", Mode.EXACT),
        ("word", "e", Mode.CONTAINS),
        ("word", "pre", Mode.STARTS),
        ("word", "[a-m].*(ing|ed)", Mode.REGEX),
        ("pos", "NOUN", Mode.EXACT),
        ("document", "beta", Mode.CONTAINS),
        ("tid", "1", Mode.EXACT),
    ]
    with sitting.stalls("filtering and sorting the grid"):
        times = []
        for column, text, mode in filters:
            times.append(
                sitting.to_rows(
                    grid, lambda c=column, t=text, m=mode: boxes[c].change(text=t, mode=m)
                )
            )
            sitting.to_rows(grid, lambda: window.session.set_filters(()))
        say(
            f"Filter to first rows, slowest of {len(times)} kinds",
            max(times),
            None if is_huge else 100,
        )
        say("Sort the whole grid by word", sitting.to_rows(grid, lambda: window.grid.sort_by(3)))
        sitting.to_rows(grid, lambda: window.rows.sort(None))

    from tests.benchmarks.searching import QUERIES

    with sitting.stalls("searching"):
        window.show_tab(1)
        lines = window.concordance.content.lines
        searches = [*QUERIES, "neural net*", "the"]
        times = [
            sitting.to_rows(lines, lambda q=q: window.search_bar.search_for(q)) for q in searches
        ]
        say(f"Search to first lines, slowest of {len(times)}", max(times), None if is_huge else 100)
        say(
            "Sort the hits of `the`",
            sitting.to_rows(lines, lambda: lines.header.sectionClicked.emit(3)),
        )
    sitting.frames(
        "scroll the concordance", lines, lambda: lines.bar.setValue(lines.bar.value() + 3)
    )
    sitting.frames(
        "jump in the concordance",
        lines,
        lambda: lines.bar.setValue(rng.randrange(lines.bar.maximum())),
    )
    say("Memory after searching", sitting.megabytes(), 3000 if is_huge else None, "MB")

    window.search.clear()
    with sitting.stalls("statistics"):
        window.show_tab(2)
        pane = window.statistics.content
        sitting.settle()
        window.search_bar.search_for("network")
        sitting.settle()
        for page in pane.pages[::-1]:
            say(
                f"Statistics: {page.title}",
                sitting.to_rows(pane.table, lambda page=page: window.show_statistics(page.title)),
            )
    window.search.clear()
    window.show_tab(0)
    with sitting.stalls("correcting"):
        times = []
        for _ in range(21):
            at = rng.randrange(grid.rows.total)
            window.session.select(at, at + 1)
            sitting.settle(0.2)
            times.append(correct(sitting, at))
        say("One correction, stored and shown", statistics.median(times), None if is_huge else 50)
    with sitting.stalls("checking"):
        start = time.perf_counter()
        window.show_tab(3)
        sitting.wait(lambda: window.review.content.queue.rows.total)
        say("Fill the review queue", (time.perf_counter() - start) * 1000)

    window.close_corpus()
    window.show_tab(0)
    window.files.take([Path(long)])
    sitting.settle(1)
    browse(sitting, "1M-token document")
    for label, source in zip(("one file", "a folder"), sources, strict=False):
        window.close_corpus()
        sitting.settle()
        with sitting.stalls(f"importing {label}"):
            window.files.take([Path(source)])
            sitting.wait(lambda: window.session.current)
            sitting.settle(0.6)
    window.close()
    window.tasks.engine.close()


def glance(corpus):
    """A short tour of any corpus. It prints the longest stall, in seconds."""
    _app, window = open_window([Path(corpus)], Engine())
    sitting = Sitting(window)
    grid = window.grid.table
    sitting.wait(lambda: grid.rows.total and window.reading.view.flow)
    sitting.settle(0.05)
    sitting.stall = 0
    for step in (
        lambda: window.reading.resize_text(99),
        lambda: grid.choose_row(grid.rows.total - 1),
        grid.selectAll,
        lambda: window.reading.resize_text(0),
        lambda: window.tree.name_filter.setText("d"),
        lambda: window.grid.header.boxes["word"].change(text="e"),
        lambda: window.grid.sort_by(3),
        lambda: window.search_bar.search_for("the*"),
    ):
        step()
        sitting.settle(0.4)
    print(sitting.stall)
    window.close()
    window.tasks.engine.close()


if __name__ == "__main__":
    (glance if len(sys.argv) == 2 else main)(*sys.argv[1:])
