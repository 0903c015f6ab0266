"""Saving anything that can be painted as SVG or PNG."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from postil.exporting.output import replacing
from postil.progress import Progress
from postil.storage.snapshot import Snapshot
from postil_gui.tasks import Tasks
from postil_gui.widgets.dialogs import ask_save_path

_KINDS = (("SVG drawing", ".svg"), ("PNG image", ".png"))


def save_picture(
    parent: QWidget,
    tasks: Tasks,
    snapshot: Snapshot,
    name: str,
    size: QSize,
    paint: Callable[[QPainter], object],
) -> None:
    def draw(path: Path) -> None:
        buffer = QBuffer()
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        image = None
        if path.suffix.lower() == ".png":
            image = QImage(size * 2, QImage.Format.Format_RGB32)
            image.setDevicePixelRatio(2)
            image.fill(Qt.GlobalColor.white)
            with QPainter(image) as painter:
                paint(painter)
        else:
            drawing = QSvgGenerator()
            drawing.setOutputDevice(buffer)
            drawing.setResolution(parent.logicalDpiX())
            drawing.setSize(size)
            drawing.setViewBox(QRect(QPoint(), size))
            drawing.setTitle(name)
            with QPainter(drawing) as painter:
                paint(painter)
        svg = bytes(buffer.data().data())

        def write(_: Progress) -> None:
            with replacing(path, snapshot.reading) as temporary:
                if image is None:
                    temporary.write_bytes(svg)
                elif not image.save(str(temporary)):
                    raise OSError("the image could not be saved")

        tasks.export(write, path)

    ask_save_path(parent, "Save picture", name, _KINDS, draw)
