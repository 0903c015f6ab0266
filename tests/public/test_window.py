"""The window on real papers."""

from tests.gui.conftest import engine as engine
from tests.gui.conftest import launch as launch
from tests.gui.conftest import shared_engine as shared_engine
from tests.public.data import TABLES, shared


def test_the_papers_open_and_filter(launch):
    ui = launch(*(shared("papers") / name for name in TABLES))
    grid, boxes = ui.window.grid, ui.window.grid.header.boxes
    assert ui.window.status.summary.text() == "4 documents  ·  792 sentences  ·  17,846 tokens"
    assert "flattened onto one line" in ui.window.notice.details.toPlainText()

    ui.type_into(boxes["lemma"], "network")
    ui.press("Alt+Down", "E")
    assert (grid.table.rows.total, grid.count.text()) == (162, "162 of 17,846 tokens")
    ui.click(ui.chips()["lemma is network"])
    assert (grid.table.rows.total, boxes["lemma"].text()) == (17_846, "")

    ui.type_into(boxes["word"], ".")
    ui.press("Alt+Down", "E")
    ui.type_into(boxes["pos"], "PUNCT")
    ui.press("Alt+Down", "N")
    assert list(ui.chips()) == ["word is .", "pos is not PUNCT"]
    assert grid.table.rows.total == 79
