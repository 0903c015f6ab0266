"""Text that runs from right to left, or has no spaces."""

from itertools import pairwise

import pytest

HEBREW = "הוא קנה Apple Watch חדש בשנת 2019 בעיר"


def test_a_selection_across_a_change_of_direction_covers_only_its_words(launch, corpus_of):
    view = launch(corpus_of(d=HEBREW)).window.reading.view
    layout = view.flow.layout(0)
    centres = [layout.boxes(at, at + 1)[0].center() for at in range(8)]
    assert sorted(range(8), key=lambda at: -centres[at].x()) == [0, 1, 3, 2, 4, 5, 6, 7]
    assert [layout.token_at(centre) for centre in centres] == list(range(8))
    covered = [
        at for at in range(8) if any(box.contains(centres[at]) for box in layout.boxes(1, 3))
    ]
    assert covered == [1, 2]


@pytest.mark.parametrize("look", ["Ctrl+Shift+L", "Ctrl+Shift+T"])
def test_a_line_of_mostly_latin_names_or_numbers_runs_as_its_document_does(launch, corpus_of, look):
    ui = launch(
        corpus_of(
            d="\n".join(["קנה International Business Machines", "1 + 2", *[HEBREW] * 3, "The end"])
        )
    )
    ui.press(look)
    flow = ui.window.reading.view.flow
    assert [flow.layout(at).paragraph.right_to_left for at in range(6)] == [True] * 5 + [False]
    ui.click_word(0)
    ui.press("Left")
    assert ui.window.session.selection == (1, 2)


def test_a_line_that_runs_against_the_concordance_has_its_contexts_exchanged(launch, corpus_of):
    ui = launch(corpus_of(a="7 cats", b="7 dogs", c="7 חתולים"))
    ui.search("7")
    lines = ui.window.concordance.content.lines
    image = lines.viewport().grab().toImage()

    def has_ink(row, column):
        cell = lines.visualRect(lines.rows.index(row, column)).adjusted(3, 3, -3, -3)
        inks = (
            image.pixelColor(x, y)
            for x in range(cell.left(), cell.right())
            for y in range(cell.top(), cell.bottom())
        )
        return any(ink.lightness() < 128 for ink in inks)

    assert [(has_ink(row, 1), has_ink(row, 3)) for row in (1, 2)] == [(False, True), (True, False)]


@pytest.mark.parametrize("words", ["ພາສາ ລາວ ມີ ຄວາມ", "我 喜欢 看 书"])
def test_text_without_spaces_wraps_and_gets_none(launch, corpus_of, words):
    view = launch(corpus_of(d=" ".join([words] * 25))).window.reading.view
    layout = view.flow.layout(0)
    boxes = [layout.boxes(at, at + 1) for at in range(100)]
    assert layout.height > layout.line_height
    assert all(box.right() <= layout.style.width + 3 for each in boxes for box in each)
    beside = [(a[-1], b[0]) for a, b in pairwise(boxes) if a[-1].top() == b[0].top()]
    assert all(b.left() < a.right() for a, b in beside)
    if words.startswith("ພ"):
        assert all(len(each) == 1 for each in boxes)


def test_the_grid_and_tables_of_results_sort_in_the_order_of_the_language(launch, corpus_of):
    corpus = corpus_of(d="öl öl zon älg älg älg apa")
    corpus.set_metadata("d", {"language": "sv"})
    ui = launch(corpus)
    ui.window.grid.sort_by(3)
    ui.settle()
    assert list(dict.fromkeys(ui.column(3))) == ["apa", "zon", "älg", "öl"]
    ui.search("*")
    pane = ui.window.concordance.content
    ui.click(pane.view_buttons.button(1))
    pane.counts.sort_by(0)
    ui.settle()
    assert ui.column(0, pane.counts) == ["apa", "zon", "älg", "öl"]
