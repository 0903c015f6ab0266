from concurrent.futures import wait

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication, QSpinBox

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
        first = ui.subjects(pane.table)[0]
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
    count = ui.subjects(pane.table)[1]["count"]
    ui.click(pane.chart, spot(pane.chart, 1))
    assert ui.window.concordance.content.lines.rows.total == count


def test_axes_are_marked_at_round_numbers():
    assert ticks(0, 2839, 6, True) == [0, 500, 1000, 1500, 2000, 2500]
    assert ticks(0, 2, 9, True) == [0, 1, 2]
    assert ticks(-0.25, 0.3, 6, False) == pytest.approx([-0.2, -0.1, 0, 0.1, 0.2, 0.3])


@pytest.fixture
def many(launch, corpus_of):
    corpus = corpus_of(**{f"{name}{n}": f"fog w{n} w{n}" for n, name in enumerate("ab" * 30)})
    for n, name in enumerate(corpus.documents()["document"]):
        corpus.set_metadata(name, {"year": 1959 - n})
    return launch(corpus)


def test_a_chart_says_how_many_rows_it_has_and_takes_more(many, tmp_path):
    many.window.show_statistics("Frequencies")
    many.settle()
    pane = many.window.statistics.content
    assert (pane.chart.note, len(pane.chart.figure.values)) == ("First 20 of 61", 20)
    pane.bars.setValue(55)
    many.settle()
    assert spot(pane.chart, 54).y() < pane.chart.height()
    pane.save_chart()
    many.answer_file(tmp_path / "bars.svg")
    picture = (tmp_path / "bars.svg").read_text()
    assert ">First 55 of 61<" in picture and ">w53<" in picture and "the whole corpus" in picture
    many.type_into(pane.row_filter, "w1")
    assert pane.chart.note == "The 11 with “w1”"


def test_a_series_over_years_is_never_cut(many):
    many.search("fog")
    many.command("distribution")
    pane = many.window.statistics.content
    assert pane.chart.note == "First 20 of 60"
    pane.page.key.setCurrentText("doc.year")
    pane.page.changed.emit()
    many.settle()
    assert (pane.chart.note, pane.chart.figure.names) == ("", [str(y) for y in range(1900, 1960)])
    many.click(pane.chart, spot(pane.chart, 59))
    assert many.column(0, many.window.concordance.content.lines) == ["a0:1"]


@pytest.mark.parametrize("moment", ["after an edit", "as the count ends"])
def test_an_old_row_opens_its_own_hits_or_is_gone(many, moment):
    many.window.show_statistics("Frequencies")
    many.settle()
    pane = many.window.statistics.content
    many.type_into(pane.row_filter, "fog")
    if moment == "after an edit":
        many.press("Ctrl+1")
        many.click_word(1)
        many.press("Ctrl+Return")
        many.window.show_tab(2)
    pane.turn_to("N-grams")
    pane.pages[2].controls.findChildren(QSpinBox)[-1].setValue(1)
    pane._run()
    while moment == "as the count ends" and "sequence" not in pane.summary.text():
        wait([task.call for task in many.window.tasks.running])
        QApplication.sendPostedEvents(many.window.tasks)
    pane.table.row_activated.emit(0)
    many.settle()
    found = many.window.search.result
    if moment == "after an edit":
        assert (many.window.search.request.label, found.total) == ("frequencies: fog", 60)
    else:
        assert found is None or many.window.search.request.label == "n-grams: fog w0 w0"
