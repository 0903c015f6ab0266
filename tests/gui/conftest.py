import gc
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication

from postil_gui.engine.client import Engine
from postil_gui.engine.messages import Kind
from postil_gui.settings import Settings
from postil_gui.shell.window import Window
from tests.gui import in_engine
from tests.gui.driver import Driver


def start_engine():
    """It can import the tests' own functions, and has no tagging model."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
        patch.delenv("POSTIL_TAGGER", raising=False)
        # Or each new engine would compile all that it imports.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        return closing(Engine())


@pytest.fixture(scope="session")
def shared_engine():
    with start_engine() as engine:
        yield engine


@pytest.fixture
def engine(request):
    """Starting one takes longer than most tests, so only those that harm it have their own."""
    if "own_engine" in request.keywords:
        with start_engine() as engine:
            yield engine
    else:
        yield request.getfixturevalue("shared_engine")


@pytest.fixture
def launch(qtbot, tmp_path, engine):
    """Starts the window. It fails the test on an unexpected error."""
    drivers, faults = [], []
    engine.call(Kind.WRITE, partial(in_engine.keep_models_in, tmp_path / "Models")).result(60)

    def launch(*paths):
        QApplication.setStyle("Fusion")
        paths = [getattr(path, "path", path) for path in paths]
        window = Window(Settings(tmp_path / "home"), paths, engine)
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
