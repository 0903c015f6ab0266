"""The real window, in processes of its own. It uses the display if there is one."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time

import polars as pl

from tests.benchmarks.harness import duration, heading, imported, line, verdict

EMPTY = """
from PySide6.QtWidgets import QApplication, QMainWindow
import os
class Window(QMainWindow):
    def paintEvent(self, event):
        os.write(1, b"painted\\n")
        os._exit(0)
app = QApplication([])
window = Window()
window.resize(1360, 860)
window.show()
app.exec()
"""
# The app's own entry point, stopped once the text and the grid have both been painted.
POSTIL = """
import os
from postil_gui import app
def watch(kind, name, waiting):
    paint = getattr(kind, name)
    def painted(*given):
        paint(*given)
        waiting.discard(kind)
        if not waiting:
            os.write(1, b"painted\\n")
            os._exit(0)
    waiting.add(kind)
    setattr(kind, name, painted)
def watched(paths, open_window=app.open_window, **options):
    opened, waiting = open_window(paths, **options), set()
    from postil_gui.grid.cells import TokenCells
    from postil_gui.reading.layouts import ProseLayout
    watch(TokenCells, "paint_cell", waiting)
    watch(ProseLayout, "paint", waiting)
    return opened
app.open_window = watched
app.main()
"""


def environment(home):
    platform = {} if os.environ.get("DISPLAY") else {"QT_QPA_PLATFORM": "offscreen"}
    # A folder for each run, or the next would take the last one's abrupt end for a crash.
    return os.environ | platform | {"XDG_DATA_HOME": tempfile.mkdtemp(dir=home)}


def until_painted(code, path, home):
    start = time.perf_counter()
    command = [sys.executable, "-c", code, path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment(home)) as process:
        assert process.stdout.readline() == b"painted\n"
        return time.perf_counter() - start


def one_document(workload):
    def make(path):
        frame = workload.frame(1_000_000)
        frame = frame.with_columns(sid=pl.struct("id", "sid").rle_id() + 1, id=pl.lit("long"))
        frame.write_csv(path, separator="\t", quote_style="never")

    return imported(workload.folder / "long.postil", workload.made("long.tsv", make))


def run(workload):
    heading("In the window", "What", "Measured", "Target")
    with tempfile.TemporaryDirectory() as home:
        pairs = [
            [until_painted(c, workload.corpus, home) for c in (POSTIL, EMPTY)] for _ in range(7)
        ]
        ours, empty = (statistics.median(times) for times in zip(*pairs, strict=True))
        measured = f"{duration(ours)}, {ours / empty:.1f}x an empty window"
        line("Start to first painted page", measured, verdict("3x", ours <= 3 * empty))
        copy = shutil.copy(workload.corpus, workload.folder / "edited.postil")
        paths = [copy, one_document(workload), workload.table]
        if workload.tokens <= 10_000_000:
            paths.append(workload.files)
        command = [sys.executable, "-m", "tests.benchmarks.window_session", *paths]
        output = subprocess.check_output(command, env=environment(home), text=True)
    for what, value, limit, unit in map(json.loads, output.splitlines()):
        shown = duration(value / 1000) if unit == "ms" else f"{value:,.0f} {unit}"
        line(what, shown, verdict(f"{limit:,} {unit}", value <= limit) if limit else "")
