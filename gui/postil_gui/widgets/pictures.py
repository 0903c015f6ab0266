"""Saving anything that can be painted as SVG or PNG."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from postil_gui.engine.corpus import Revision
from postil_gui.engine.tasks import Tasks
from postil_gui.widgets.dialogs import ask_save_path
from postil_gui.widgets.in_engine import save_bytes

_KINDS = (("SVG drawing", ".svg"), ("PNG image", ".png"))


def _as_png(image: QImage) -> bytes:
    QImageWriter(buffer := QBuffer(), b"png").write(image)
    return bytes(buffer.data().data())


def save_picture(
    parent: QWidget,
    tasks: Tasks,
    revision: Revision,
    name: str,
    size: QSize,
    paint: Callable[[QPainter], object],
) -> None:
    def store(path: Path, data: bytes) -> None:
        tasks.export(partial(save_bytes, revision, data, path), path)

    def draw(path: Path) -> None:
        if path.suffix.lower() == ".png":
            image = QImage(size * 2, QImage.Format.Format_RGB32)
            image.setDevicePixelRatio(2)
            image.fill(Qt.GlobalColor.white)
            with QPainter(image) as painter:
                paint(painter)
            tasks.beside(partial(_as_png, image), partial(store, path))
            return
        drawing = QSvgGenerator()
        drawing.setOutputDevice(buffer := QBuffer())
        drawing.setResolution(parent.logicalDpiX())
        drawing.setSize(size)
        drawing.setViewBox(QRect(QPoint(), size))
        drawing.setTitle(name)
        with QPainter(drawing) as painter:
            paint(painter)
        store(path, bytes(buffer.data().data()))

    ask_save_path(parent, "Save picture", name, _KINDS, draw)
