import os
import subprocess
import sys
from pathlib import Path

WATCHED = """
import sys, threading
from pathlib import Path
from postil_gui.app import open_window
from tests.gui.driver import Driver

in_workers = set()

class Watcher:
    def find_spec(self, name, *_):
        if threading.current_thread() is not threading.main_thread():
            in_workers.add(name)

sys.meta_path.insert(0, Watcher())
app, window = open_window([Path(sys.argv[1])])
ui = Driver(window)
ui.settle()
ui.click_word(1)
ui.press("Ctrl+R", "Esc")
while "postil_gui.statistics.pane" not in sys.modules:
    ui.settle()
window.close()
for name in in_workers & sys.modules.keys():
    kinds = [each for each in vars(sys.modules[name]).values() if isinstance(each, type)]
    if any("PySide6" in base.__module__ for kind in kinds for base in kind.__mro__):
        print(name)
print("postil.analysis.overview" in in_workers)
"""


def test_no_worker_imports_qt_classes(corpus_of, tmp_path):
    """PySide crashes if it gains a class in one thread while Qt paints in another."""
    command = [sys.executable, "-c", WATCHED, corpus_of(d="the/DET fog/NOUN lifts/VERB").path]
    home = os.environ | {"XDG_DATA_HOME": str(tmp_path)}
    assert (
        subprocess.check_output(command, env=home, text=True, cwd=Path(__file__).parents[2])
        == "True\n"
    )
