"""What every page of statistics has, and what counting on one gives."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QSpinBox, QWidget

from postil.analysis.counted_tokens import Analysis, Counted, Options
from postil.errors import PostilError
from postil.hits import Hits
from postil.progress import Progress
from postil.storage.snapshot import Snapshot
from postil.wording import counted as in_words
from postil_gui.state.search import SearchState
from postil_gui.state.session import Session
from postil_gui.widgets.basics import named, row

# Given what to count, it gives the analysis and a line about it. It runs off the UI thread.
Work = Callable[[Counted], tuple[Analysis, str]]


class Page(QObject):
    """`measure` is the column that the chart shows until the user sorts by another."""

    changed = Signal()
    title: str
    measure = "count"
    chooses_tokens = True
    is_about_hits = False
    # What choosing "No stop words" leaves out.
    stopped = "stop words"

    def __init__(self, session: Session, state: SearchState) -> None:
        super().__init__(session)
        self.session, self.state = session, state

    @cached_property
    def controls(self) -> QWidget:
        """Made when the page is first turned to, which must be before `work` is called."""
        return row(*self.make_controls(), None, margins=(0, 0, 0, 0))

    def make_controls(self) -> list[QWidget]:
        return []

    def left_out(self, options: Options) -> list[str]:
        """What the choices keep out of this page's table."""
        chosen = {
            "punctuation": not options.punctuation,
            self.stopped: options.stop_words,
            "other tags": options.tags,
        }
        return [name for name, is_so in chosen.items() if is_so]

    def work(self) -> Work:
        raise NotImplementedError

    def choice(self, name: str, items: list[str]) -> QComboBox:
        box = named(QComboBox(), name)
        box.addItems(items)
        box.activated.connect(self.changed)
        return box

    def number(self, name: str, low: int, high: int, value: int) -> QSpinBox:
        box = named(QSpinBox(minimum=low, maximum=high, value=value), name)
        box.setKeyboardTracking(False)
        box.valueChanged.connect(self.changed)
        return box

    def text(self, name: str, hint: str) -> QLineEdit:
        box = named(QLineEdit(placeholderText=hint), name)
        box.setMinimumWidth(110)
        box.returnPressed.connect(self.changed)
        return box

    def hits(self) -> Callable[[Counted], tuple[Hits, str]]:
        find, name = self.state.typed_hits(), self.state.typed_label()

        def within(counted: Counted) -> tuple[Hits, str]:
            if find is None:
                raise PostilError(
                    "Search for a word or a query first. This page is about its hits."
                )
            found = find(counted.snapshot, counted.progress).inside(counted.scope)
            return found, f"{in_words(len(found), 'hit')} of {name}"

        return within


@dataclass(frozen=True)
class Outcome:
    """A table with all that its rows need, since the controls may have moved on."""

    page: Page
    counted: Counted
    analysis: Analysis
    about: str
    # The choices, for a picture that is seen without them.
    choices: str
    # The search that the table is about, if any.
    search: str
    is_series: bool


type Analyse = Callable[[Snapshot, Progress], Outcome]
