import pytest
from PySide6.QtCore import QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QColor, QFontMetricsF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from postil_gui import theme

TEXT = {
    "first": "The/DET cat/NOUN sat/VERB ./PUNCT\nCats/NOUN/cat nap/VERB ./PUNCT",
    "second": "A/DET real/ADJ -/PUNCT time/NOUN cat/VERB (/PUNCT CNN/PROPN )/PUNCT ./PUNCT",
}


@pytest.fixture
def ui(launch, corpus_of):
    return launch(corpus_of(**TEXT))


def test_filters_combine_and_are_taken_back(ui):
    grid, boxes = ui.window.grid, ui.window.grid.header.boxes
    assert ui.window.status.summary.text() == "2 documents  ·  3 sentences  ·  16 tokens"
    ui.type_into(boxes["lemma"], "cat")
    ui.press("Alt+Down", "E")
    assert (grid.table.rows.total, grid.count.text()) == (3, "3 of 16 tokens")
    ui.click(ui.chips()["lemma is cat"])
    assert (grid.table.rows.total, boxes["lemma"].text()) == (16, "")
    ui.type_into(boxes["word"], "cat")
    ui.type_into(boxes["pos"], "VERB")
    ui.press("Alt+Down", "N")
    assert "pos is not VERB" in ui.chips()
    assert ui.column(3) == ["cat", "Cats"]


@pytest.mark.parametrize("is_sorted", [False, True])
def test_the_keys_go_on_from_a_row_that_has_left_the_filter(launch, corpus_of, is_sorted):
    ui = launch(corpus_of(d="\n".join(f"the/DET w{number}/NOUN" for number in range(100, 400))))
    grid = ui.window.grid
    ui.type_into(grid.header.boxes["pos"], "NOUN")
    if is_sorted:
        grid.sort_by(3)
        ui.settle()

    def retag_and_press(row, key):
        ui.click_cell(grid.table, row, 5)
        ui.press("Ctrl+R")
        ui.type("DET")
        ui.press("Return", key)
        return grid.table.selected_ranges(), ui.window.session.selection[0] // 2

    assert retag_and_press(200, "Down") == ([range(200, 201)], 201)
    assert retag_and_press(200, "Up") == ([range(199, 200)], 199)
    assert retag_and_press(297, "Down") == ([range(296, 297)], 298)


def painted(view, ground):
    """The left and right edges of what is painted in a colour."""
    image = view.viewport().grab().toImage()
    ground = QColor(ground).rgb()
    points = [
        (x, y) for y in range(90) for x in range(image.width()) if image.pixel(x, y) == ground
    ]
    return min(x for x, _ in points), max(x for x, _ in points)


def test_the_right_word_is_highlighted_after_letters_outside_the_bmp(launch, corpus_of):
    before = "𝑥𝑦𝑧 𝑎𝑏𝑐 𝑑𝑒𝑓 "
    ui = launch(corpus_of(d=before + "target and more words"))
    view = ui.window.reading.view
    ui.type_into(ui.window.grid.header.boxes["word"], "target")
    # Where the word must be is worked out apart from the view, from the font alone.
    advance = QFontMetricsF(view.flow.style.font).horizontalAdvance
    start = view.token_box(0).left() + 1.5 + advance(before)
    left, right = painted(view, theme.LIGHT.match)
    assert left == pytest.approx(start, abs=4)
    assert right == pytest.approx(start + advance("target"), abs=4)
    ui.click(view.viewport(), QPoint((left + right) // 2, int(view.token_box(0).center().y())))
    assert ui.window.session.selection == (3, 4)
    assert ui.window.inspector.toPlainText().startswith("target")


@pytest.mark.parametrize(
    ("text", "keys", "words"),
    [
        ("at", "", ["cat", "sat", "Cats", "cat"]),
        ("cat", "E", ["cat", "cat"]),
        ("c", "S", ["cat", "Cats", "cat", "CNN"]),
        ("C", "SM", ["Cats", "CNN"]),
        (".a[pt]", "R", ["cat", "sat", "nap", "cat"]),
        ("(", "", ["("]),
    ],
)
def test_filter_modes(ui, text, keys, words):
    ui.type_into(ui.window.grid.header.boxes["word"], text)
    for key in keys:
        ui.press("Alt+Down", key)
    assert ui.column(3) == words


def test_address_columns_filter_too(ui):
    boxes = ui.window.grid.header.boxes
    ui.type_into(boxes["document"], "fir")
    ui.type_into(boxes["sid"], "2")
    ui.type_into(boxes["tid"], "1")
    assert ui.rows() == [["first", "2", "1", "Cats", "cat", "NOUN"]]


def test_a_bad_pattern_is_explained_in_place(ui):
    ui.press("Ctrl+L", "Alt+Down", "R")
    ui.type("ca(")
    assert "word: ( is never closed" in ui.window.grid.problem.text()
    ui.type("t)")
    assert (ui.window.grid.problem.text(), ui.column(3)) == ("", ["cat", "cat"])


def test_the_tag_list_has_counts_and_filters(ui):
    ui.click(ui.window.grid.header.boxes["pos"])
    ui.press("Down")
    tags = QApplication.activePopupWidget().list
    items = [tags.topLevelItem(at) for at in range(3)]
    assert [[item.text(c) for c in range(3)] for item in items[:2]] == [
        ["PUNCT", "punctuation", "6"],
        ["NOUN", "noun", "3"],
    ]
    ui.press("Down", "Space", "Down", "Space", "Escape")
    assert set(ui.column(5)) == {"NOUN", "VERB"}


def test_sorting_hiding_and_copying(ui):
    grid = ui.window.grid
    title = QPoint(grid.header.sectionViewportPosition(3) + 30, 8)
    ui.click(grid.header.viewport(), title)
    ui.click(grid.header.viewport(), title)
    assert ui.column(3)[:4] == ["time", "The", "sat", "real"]
    ui.click(grid.header.viewport(), title)
    grid.columns_menu.aboutToShow.emit()
    grid.columns_menu.actions()[4].trigger()
    ui.click_cell(grid.table, 8)
    ui.press("Shift+Down", "Ctrl+C")
    assert QApplication.clipboard().text() == (
        "document\tsid\ttid\tword\tpos\nsecond\t1\t2\treal\tADJ\nsecond\t1\t3\t'-\tPUNCT\n"
    )


def test_one_selection_across_the_panes_with_back_and_forward(ui):
    window = ui.window
    ui.click_word(1)
    assert window.grid.table.current_row == 1
    ui.click_cell(window.grid.table, 11)
    assert (window.reading.title.text(), window.reading.view.selection) == ("second", (11, 12))
    ui.click_node(0, 0, 1)
    assert ui.column(3) == ["Cats", "nap", "."]
    assert window.reading.view.selection == (4, 7)
    ui.click_word(2)
    assert list(ui.chips()) == ["in first, sentence 1"]
    ui.press("Alt+Left", "Alt+Left")
    assert (window.session.selection, window.grid.table.rows.total) == ((11, 12), 16)
    ui.press("Alt+Right")
    assert ui.column(3) == ["Cats", "nap", "."]


def test_the_inspector_explains_and_links_to_rows(ui):
    ui.click_word(1)
    inspector = ui.window.inspector
    assert "noun" in inspector.toPlainText()
    assert "2 times in 2 of 2 documents" in inspector.toPlainText()
    inspector.anchorClicked.emit(QUrl("#2"))
    ui.settle()
    assert ui.rows() == [["second", "1", "5", "cat", "cat", "VERB"]]


def test_markup_in_a_corpus_stays_text(launch, corpus_of):
    ui = launch(corpus_of(**{"<b>doc": "<img>/<i>/&amp; x"}))
    ui.click_word(0)
    shown = ui.window.inspector.toPlainText()
    assert all(text in shown for text in ("<img>", "<i>", "&amp;", "<b>doc"))


def test_text_is_selected_and_copied_with_its_spacing(ui):
    ui.press("Ctrl+PgDown")
    view = ui.window.reading.view
    points = [view.token_box(position).center().toPoint() for position in (8, 15)]
    QTest.mousePress(view.viewport(), Qt.MouseButton.LeftButton, pos=points[0])
    QTest.mouseMove(view.viewport(), points[1])
    QTest.mouseRelease(view.viewport(), Qt.MouseButton.LeftButton, pos=points[1])
    ui.press("Ctrl+C")
    assert QApplication.clipboard().text() == "real-time cat (CNN)."


@pytest.mark.parametrize("look", ["Ctrl+Shift+L", "Ctrl+Shift+T"])
def test_reading_by_keyboard_in_other_looks(ui, look):
    ui.press(look, "Ctrl+Shift+C", "Ctrl++")
    ui.click_word(0)
    ui.press("Down", "Right", "Shift+Right")
    assert ui.window.session.selection == (5, 7)
    assert "verb" in ui.window.reading.legend.text()


def test_next_and_previous_match_go_round(ui):
    ui.type_into(ui.window.grid.header.boxes["lemma"], "cat")
    visited = []
    for key in ("F3", "F3", "F3", "F3", "Shift+F3"):
        ui.press(key)
        visited.append(ui.window.session.selection[0])
    assert visited == [1, 4, 11, 1, 11]
    assert ui.window.reading.match_count.text() == "3 of 3"


@pytest.mark.parametrize(
    ("address", "selection"), [("second:1", (7, 16)), ("2", (4, 7)), ("sec 1:3", (9, 10))]
)
def test_go_to(ui, address, selection):
    ui.press("Ctrl+G")
    ui.type(address)
    ui.press("Return")
    assert ui.window.session.selection == selection


def test_a_long_document_is_reached_to_its_end_in_every_pane(launch, corpus_of, monkeypatch):
    monkeypatch.setattr("postil_gui.widgets.paged_model.WINDOW_ROWS", 10_000)
    ui = launch(corpus_of(long="\n".join(f"w{n} x y" for n in range(20_000))))
    table, view = ui.window.grid.table, ui.window.reading.view
    table.bar.setValue(table.bar.maximum() // 2)
    ui.click_cell(table, table.top_row + 1)
    assert view.selection[0] == table.top_row + 1 > 29_000
    assert view.viewport().rect().contains(view.token_box(view.selection[0]).toRect())
    ui.press("Ctrl+End")
    assert (table.current_row, view.selection) == (59_999, (59_999, 60_000))
    ui.press("Ctrl+A")
    table.bar.setValue(0)
    assert table.selected_ranges() == [range(60_000)]
    bar = view.verticalScrollBar()
    bar.setValue(0)
    ui.settle()
    assert view.position_at(QPointF(0, 0)) == 0
    ui.click_node(0, 0, 199, 99)
    assert ui.column(3) == ["w19999", "x", "y"]


def luminance(name):
    parts = QColor(name).getRgbF()[:3]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05


@pytest.mark.parametrize("c", [theme.LIGHT, theme.DARK])
def test_all_text_has_contrast_on_every_ground(c):
    for ink in (c.text, c.muted, c.accent, c.error, *c.hues):
        for ground in (c.base, c.window, c.stripe, c.selection, c.match, c.hit):
            pair = luminance(ink), luminance(ground)
            assert max(pair) / min(pair) >= 4.5, (ink, ground)


@pytest.mark.parametrize("way", ["bar", "pages", "key"])
def test_the_end_of_a_long_text_is_reached_though_it_is_read_late(launch, corpus_of, way):
    # Long words make the paragraphs far taller than is guessed before they are read.
    corpus = corpus_of(d="\n".join([" ".join(["incomprehensibilities"] * 20)] * 120))
    ui = launch(corpus)
    view = ui.window.reading.view
    bar = view.verticalScrollBar()
    if way == "bar":
        bar.setValue(bar.maximum())
        ui.settle()
    else:
        ui.press(*(["PgDown"] * 130 if way == "pages" else ["End"]))
    assert 0 < view.token_box(len(corpus) - 1).bottom() <= view.viewport().height()
    assert view.token_box(len(corpus) - 1).bottom() > view.viewport().height() - 70
