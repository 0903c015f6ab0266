"""A message across the top of the panes, such as an import's report. It blocks nothing."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPlainTextEdit, QPushButton

from postil_gui.widgets.basics import button, label, mark_invalid, named, stack
from postil_gui.widgets.deferred import Deferred

_SHOWN_LINES = 5
_MAX_LINES = 2000


def _details_box() -> QPlainTextEdit:
    box = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Details")
    box.setFrameShape(QFrame.Shape.NoFrame)
    box.document().setDocumentMargin(0)
    return box


class Notice(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Notice")
        self.setObjectName("notice")
        self.headline = label(wrap=True)
        self.headline.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._details = Deferred(_details_box)
        self.offer = QPushButton()
        self._offered: Callable[[], object] | None = None
        # Whether the next change takes it away.
        self.is_passing = False
        self._is_report = False
        self.offer.clicked.connect(self._accept)
        top = QHBoxLayout()
        top.addWidget(self.headline, 1)
        top.addWidget(self.offer)
        top.addWidget(button("Close this notice", self.hide, "close"))
        layout = stack(self, self._details, spacing=2)
        layout.insertLayout(0, top)
        layout.setContentsMargins(12, 5, 6, 5)
        self.hide()

    @property
    def details(self) -> QPlainTextEdit:
        return self._details.content

    def say(
        self,
        headline: str,
        details: Sequence[str] = (),
        bad: bool = False,
        offer: tuple[str, Callable[[], object]] | None = None,
    ) -> None:
        self.is_passing = self._is_report = False
        self.headline.setText(headline)
        more = [f"… and {len(details) - _MAX_LINES:,} more"] if len(details) > _MAX_LINES else []
        self.details.setPlainText("\n".join([*details[:_MAX_LINES], *more]))
        self._details.setVisible(bool(details))
        metrics, width = self.fontMetrics(), max(self.window().width() - 60, 200)
        lines = sum(1 + metrics.horizontalAdvance(line) // width for line in details[:_SHOWN_LINES])
        self.details.setFixedHeight(min(lines, _SHOWN_LINES) * (metrics.lineSpacing() + 1) + 4)
        self.offer.setVisible(offer is not None)
        self.offer.setText(offer[0] if offer else "")
        self._offered = offer[1] if offer else None
        mark_invalid(self, bad)
        self.show()

    def report(
        self,
        headline: str,
        details: Sequence[str] = (),
        bad: bool = False,
        offer: tuple[str, Callable[[], object]] | None = None,
    ) -> None:
        """What a change has done. Undo and Redo take it away."""
        self.say(headline, details, bad, offer)
        self._is_report = True

    def withdraw_report(self) -> None:
        if self._is_report:
            self.hide()

    def refuse(self, reason: str) -> None:
        self.say(reason, bad=True)
        self.is_passing = True

    def withdraw_passing(self) -> None:
        """Left in view, it would seem to be about the next change."""
        if self.is_passing:
            self.hide()

    def _accept(self) -> None:
        self.hide()
        if self._offered:
            self._offered()
