"""A small panel that drops from a widget, and goes when the user clicks elsewhere."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QWidget


class Popup(QFrame):
    def __init__(self, anchor: QWidget) -> None:
        super().__init__(anchor.window(), Qt.WindowType.Popup)
        self.setObjectName("popup")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._anchor = anchor

    def drop(self) -> None:
        """Below the anchor if there is room, else above it."""
        self.adjustSize()
        screen = self._anchor.screen().availableGeometry()
        corner = self._anchor.mapToGlobal(QPoint(0, self._anchor.height() + 2))
        if corner.y() + self.height() > screen.bottom():
            corner.setY(max(corner.y() - self._anchor.height() - self.height() - 4, screen.top()))
        corner.setX(max(min(corner.x(), screen.right() - self.width()), screen.left()))
        self.move(corner)
        self.show()
        self.focusNextChild()

    def accept(self) -> None:
        self.close()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.accept()
        else:
            super().keyPressEvent(event)
