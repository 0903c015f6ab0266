import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication

from postil_gui.statistics.bars import ticks


def spot(chart, wanted):
    """A point of a chart at which a click means this word or row."""
    points = (
        QPointF(x, y) for y in range(0, chart.height(), 5) for x in range(0, chart.width(), 5)
    )
    return next(point for point in points if chart.figure.at(point) == wanted).toPoint()


def test_every_statistics_page_leads_to_its_examples(launch, tmp_path):
    ui = launch()
    ui.search("the")
    ui.press("Ctrl+3")
    pane = ui.window.statistics.content
    for number, page in enumerate(pane.pages):
        ui.press("Ctrl+3")
        ui.click(pane.page_buttons.button(number))
        first = pane.table.shown.row(0, named=True)
        says_so = f"Left out: punctuation, {page.stopped}" in pane.summary.text()
        assert says_so == (page.title not in ("Distribution", "Word profile"))
        pane.table.row_activated.emit(0)
        ui.settle()
        assert ui.window.concordance.isVisible(), page.title
        assert ui.window.concordance.content.lines.rows.total == first["count"] > 0
    ui.command("collocates")
    pane.pages[3].least.setValue(1)
    ui.settle()
    network = pane.chart.figure
    words, second = len(network.places), list(network.places)[1]
    ui.click(pane.chart, spot(pane.chart, second))
    assert len(network.places) > words > 3
    pane.save_chart()
    ui.answer_file(tmp_path / "network.svg")
    picture = (tmp_path / "network.svg").read_text()
    assert f">{second}<" in picture and ">Collocates<" in picture
    ui.click_node(0, 1)
    ui.command("about document")
    assert "fog" in ui.column(0, pane.table)[:2]
    assert QApplication.activeModalWidget() is None


@pytest.mark.parametrize("listed", [1, 2], ids=["tags", "sentence lengths"])
def test_a_bar_opens_what_it_counts(launch, listed):
    ui = launch()
    ui.press("Ctrl+3")
    pane = ui.window.statistics.content
    pane.page.of.setCurrentIndex(listed)
    pane.page.of.activated.emit(listed)
    ui.settle()
    count = pane.table.shown["count"][1]
    ui.click(pane.chart, spot(pane.chart, 1))
    assert ui.window.concordance.content.lines.rows.total == count


def test_axes_are_marked_at_round_numbers():
    assert ticks(0, 2839, 6, True) == [0, 500, 1000, 1500, 2000, 2500]
    assert ticks(0, 2, 9, True) == [0, 1, 2]
    assert ticks(-0.25, 0.3, 6, False) == pytest.approx([-0.2, -0.1, 0, 0.1, 0.2, 0.3])
