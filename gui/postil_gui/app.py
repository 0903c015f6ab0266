"""The `postil-app` command."""

import argparse
import gc
import sys
from pathlib import Path

from PySide6.QtWidgets import QApplication

from postil_gui.settings import Settings
from postil_gui.shell.window import Window
from postil_gui.theme import icon


def open_window(paths: list[Path]) -> tuple[QApplication, Window]:
    app = QApplication(sys.argv[:1])
    app.setApplicationName("Postil")
    app.setStyle("Fusion")
    app.setWindowIcon(icon("postil"))
    # The UI thread asks for Python's lock hundreds of times a frame, and a worker may keep it
    # for this long each time.
    sys.setswitchinterval(0.0002)
    window = Window(Settings())
    window.start(paths)
    window.show()
    # What exists by now lives as long as the app, and scanning it again would stall the window.
    gc.freeze()
    return app, window


def main() -> int:
    parser = argparse.ArgumentParser("postil-app", description="Open the Postil window.")
    parser.add_argument(
        "paths",
        metavar="PATH",
        nargs="*",
        type=Path,
        help="a corpus, or files and folders to import",
    )
    app, window = open_window(parser.parse_args().paths)
    sys.excepthook = lambda _kind, error, _trace: window.report_crash(error)
    return app.exec()
