"""Using the window as a person does: with clicks and keys."""

import time
from functools import partial

from PySide6.QtCore import QCoreApplication, QDeadlineTimer, QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QPushButton

from postil_gui.engine.messages import Kind
from postil_gui.engine.pages import Pages
from postil_gui.widgets.in_engine import PAGE_ROWS, load_page
from tests.gui import in_engine

LEFT = Qt.MouseButton.LeftButton


class Driver:
    def __init__(self, window):
        self.window = window

    def settle(self):
        """Until no work is under way, and everything has been painted."""
        deadline, calm = QDeadlineTimer(60_000), 0
        while calm < 4:
            assert not deadline.hasExpired()
            QApplication.processEvents()
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            pages = self.window.findChildren(Pages)
            busy = self.window.tasks.running or any(each.busy for each in pages)
            calm = 0 if busy else calm + 1
            time.sleep(0.001)

    def click(self, widget, point=None, modifier=Qt.KeyboardModifier.NoModifier):
        assert widget.isVisible()
        QTest.mouseClick(widget, LEFT, modifier, widget.rect().center() if point is None else point)
        self.settle()

    def focus(self):
        popup = QApplication.activePopupWidget() or QApplication.activeModalWidget()
        if popup:
            return popup.focusWidget() or popup
        self.window.activateWindow()
        QApplication.processEvents()
        return self.window.focusWidget()

    def press(self, *sequences):
        for sequence in sequences:
            QTest.keySequence(self.focus(), sequence)
            self.settle()

    def type(self, text):
        QTest.keyClicks(self.focus(), text)
        self.settle()

    def type_into(self, box, text):
        self.click(box)
        self.press("Ctrl+A", "Backspace")
        self.type(text)

    def search(self, text):
        self.press("Ctrl+F")
        self.type(text)
        self.window.search_bar.box.dismiss_completions()
        self.press("Return")

    def command(self, name):
        assert self.window.commands[name].isEnabled()
        self.window.commands[name].trigger()
        self.settle()

    def dialog(self):
        return next(each for each in self.window.findChildren(QDialog) if each.isVisible())

    def push(self, text):
        """The dialog's button whose label starts so."""
        buttons = self.dialog().findChildren(QPushButton)
        self.click(next(each for each in buttons if each.text().startswith(text)))

    def answer_file(self, path):
        assert isinstance(self.dialog(), QFileDialog)
        self.press("Ctrl+A")
        self.type(str(path))
        self.dialog().accept()
        self.settle()

    def click_cell(self, table, row, column=1):
        index = table.rows.index(row - table.rows.offset, column)
        table.scrollTo(index)
        self.click(table.viewport(), table.visualRect(index).center())

    def click_word(self, position, **options):
        view = self.window.reading.view
        self.click(view.viewport(), view.token_box(position).center().toPoint(), **options)

    def click_node(self, *rows, **options):
        tree = self.window.tree
        index = tree.model.index(rows[0], 0)
        for row in rows[1:]:
            tree.view.expand(index)
            index = tree.model.index(row, 0, index)
        tree.view.scrollTo(index)
        self.click(tree.view.viewport(), tree.view.visualRect(index).center(), **options)

    def ask(self, work):
        """The engine's answer."""
        return self.window.tasks.engine.call(Kind.READ, work).result(60)

    def change(self, method, *arguments, **values):
        """Call a method of the corpus, as a write of the window."""
        self.window.session.write(partial(in_engine.call, method, arguments, values))
        self.settle()

    def subjects(self, table):
        """What each of a table's first rows stands for."""
        return [
            row[-1] for row in self.ask(partial(load_page, table.rows.load, table.rows.total, 0))
        ]

    def rows(self, table=None, count=PAGE_ROWS):
        model = (table or self.window.grid.table).rows
        page = (
            self.ask(partial(load_page, model.load, min(count, model.total), 0))
            if model.total
            else []
        )
        return [[str(cell) for cell in row[: len(model.headings)]] for row in page]

    def column(self, number, table=None):
        return [row[number] for row in self.rows(table)]

    def chips(self, pane=None):
        buttons = (pane or self.window.grid).chips.buttons
        return {chip.accessibleName().removeprefix("Remove: "): chip for chip in buttons}
