import gc
import threading

import pytest
from PySide6.QtWidgets import QApplication

from postil.storage.database import Database
from postil_gui.settings import Settings
from postil_gui.shell.window import Window
from tests.gui.driver import Driver


@pytest.fixture
def launch(qtbot, tmp_path, monkeypatch):
    """Starts the window. It fails the test on an unexpected error, or SQL on the UI thread."""
    drivers, faults = [], []
    read = Database.read

    def guarded_read(self):
        if threading.current_thread() is threading.main_thread() and drivers:
            ours = [opened.corpus._database for d in drivers for opened in d.window.session.corpora]
            assert self not in ours, "the UI thread read the corpus file"
        return read(self)

    monkeypatch.setattr(Database, "read", guarded_read)

    def launch(*paths):
        QApplication.setStyle("Fusion")
        window = Window(Settings(tmp_path / "home"), [getattr(p, "path", p) for p in paths])
        window.tasks.crashed.connect(faults.append)
        window.resize(1300, 820)
        window.show()
        drivers.append(Driver(window))
        drivers[-1].settle()
        return drivers[-1]

    yield launch
    for driver in drivers:
        driver.window.close()
        driver.window.deleteLater()
    QApplication.processEvents()
    # The window freezes the collector's objects, which Hypothesis would take for a leak.
    gc.unfreeze()
    for fault in faults:
        raise fault
