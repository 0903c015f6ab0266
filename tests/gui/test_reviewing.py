import gc
import os
import subprocess
import sys
import weakref
from itertools import groupby
from pathlib import Path

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication, QPushButton

from postil_gui.statistics.bars import ticks
from postil_gui.theme import colour, colours
from tests.corpora import shared, texts

TEXT = {
    "d": "\n".join(
        ["the/DET fog/NOUN lifts/VERB ./PUNCT"] * 12
        + ["see/VERB fog[1/NOUN ./NOUN", "it/PRON went/VERB ./ADJ"]
    )
}


@pytest.fixture
def corpus(corpus_of):
    return corpus_of(**TEXT)


@pytest.fixture
def ui(launch, corpus):
    return launch(corpus)


def spot(chart, wanted):
    """A point of a chart at which a click means this word or row."""
    points = (
        QPointF(x, y) for y in range(0, chart.height(), 5) for x in range(0, chart.width(), 5)
    )
    return next(point for point in points if chart.figure.at(point) == wanted).toPoint()


def push(ui, text):
    ui.click(next(b for b in ui.dialog().findChildren(QPushButton) if b.text().startswith(text)))


def show_kind(ui, kind):
    kinds = ui.window.review.content.kinds
    kinds.setCurrentIndex(kinds.findData(kind))
    kinds.activated.emit(kinds.currentIndex())
    ui.settle()


def test_correcting_by_keyboard_with_completion_and_undo(ui):
    ui.click_word(1)
    ui.press("Ctrl+R")
    ui.type("pro")
    ui.type("p")
    ui.press("Return")
    assert ui.rows()[1][5] == "PROPN"
    assert "pos was “NOUN”" in ui.window.inspector.toPlainText()
    ui.press("Ctrl+Z")
    assert ui.rows()[1][5] == "NOUN"


def test_every_hit_is_corrected_but_the_unticked(ui, corpus):
    ui.search("lifts")
    ui.press("Ctrl+Shift+R")
    ui.type("X")
    ui.click_cell(ui.dialog().table, 0, 0)
    push(ui, "Correct 11 tokens")
    assert corpus.search('[pos="X"]').starts.tolist() == list(range(6, 48, 4))


def test_the_selected_concordance_lines_are_corrected(ui, corpus):
    ui.search("lifts")
    ui.click_cell(ui.window.concordance.content.lines, 1)
    ui.press("Shift+Down", "Ctrl+R")
    ui.type("X")
    push(ui, "Correct 2 tokens")
    assert corpus.search('[pos="X"]').starts.tolist() == [6, 10]


def test_splits_merges_notes_and_marks(ui, corpus):
    ui.click_word(1)
    ui.press("Ctrl+P")
    ui.type("f og")
    ui.press("Return")
    assert ui.column(3)[:3] == ["the", "f", "og"]
    ui.press("Ctrl+M", "Ctrl+Shift+P", "Ctrl+T")
    ui.type("why?")
    ui.press("Return", "Ctrl+Return", "Ctrl+U")
    assert corpus.notes().select("sid", "tid", "word", "note").rows() == [(2, 1, "fog", "why?")]
    assert ui.window.tree.model.roots[0].reviewed == 3
    ui.search("fog")
    assert ui.window.concordance.content.count.text() == "11 hits"
    ui.window.status.excluded.click()
    ui.settle()
    assert ui.window.concordance.content.count.text() == "12 hits"


def test_the_queue_is_worked_with_single_keys(ui, corpus):
    ui.press("Ctrl+4")
    pane = ui.window.review.content
    show_kind(ui, "glued token")
    ui.click_cell(pane.queue, 0)
    ui.type("a")
    assert texts(corpus.search('"fog" "\\[" "1"')) == ["fog [ 1"]
    show_kind(ui, "")
    ui.click_cell(pane.queue, 0)
    assert "PUNCT in 12 of 13 other uses" in pane.desk.explanation.text()
    ui.type("d")
    ui.type("g")
    assert len(corpus.search('[word="\\." & pos!="PUNCT"]')) == 1
    assert corpus.findings().filter(word=".").is_empty()
    ui.click(pane.view_buttons.button(2))
    assert [row[1][:7] for row in ui.rows(pane.table)] == ["Accept ", "Dismiss", "Accept "]


def test_guessed_columns_are_shown_before_importing(launch, write):
    ui = launch(write("t.txt", "Dogs\tNNS\tdog\nbark\tVBP\tbark\n"))
    assert [box.currentText() for box in ui.dialog().names] == ["word", "pos", "lemma"]
    ui.dialog().names[2].setCurrentText("stem")
    push(ui, "Import")
    assert ui.rows()[0][3:] == ["Dogs", "", "NNS", "dog"]


def test_arcs_are_drawn_and_saved_and_features_filter(launch, tmp_path):
    ui = launch(shared("data/conllu/fr_pud-ud-test.conllu"))
    ui.press("Ctrl+Shift+A")
    for name, start in (("arcs.svg", b"<?xml"), ("arcs.png", b"\x89PNG")):
        ui.command("save arcs")
        ui.answer_file(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    assert ">nsubj<" in (tmp_path / "arcs.svg").read_text()
    ui.window.grid.toggle_derived("head.lemma")
    ui.window.grid.header.boxes["head.lemma"].change(text="partie")
    ui.settle()
    assert ui.column(3)[:2] == ["la", "grande"]


def test_a_lossy_export_asks_first(launch, tmp_path):
    ui = launch()
    ui.command("export")
    ui.answer_file(tmp_path / "out.pos")
    assert "metadata" in ui.dialog().text() and not (tmp_path / "out.pos").exists()
    push(ui, "Export")
    assert (tmp_path / "out.pos").exists()


def test_raw_text_says_how_to_get_tags_and_shows_its_original(launch):
    ui = launch(shared("papers/telkomnika-18878.txt"))
    assert "Tagging model" in ui.window.notice.details.toPlainText()
    ui.click(ui.window.reading.show_original)
    assert (
        ui.window.reading.original.content.toPlainText().replace("\u200b", "").startswith("T·E·L·K")
    )
    ui.command("tag")
    assert ui.window.notice.offer.text() == "Tagging model…"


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


@pytest.fixture
def queue(ui):
    ui.press("Ctrl+4")
    return ui.window.review.content.queue


def test_clicking_the_review_tab_gives_the_keys_to_the_queue(ui):
    ui.click_node(0, 0)
    bar = ui.window.tabs.tabBar()
    ui.click(bar, bar.tabRect(3).center())
    queue = ui.window.review.content.queue
    assert ui.focus() is queue and queue.current_row == 0
    assert ["ADJ", "PUNCT"] in [row[2:4] for row in ui.rows(queue)]


def test_fast_keys_do_what_slow_keys_do(ui, queue):
    keys = "a" * (queue.rows.total - 1) + "d"

    def outcome():
        return ui.rows(count=99)[48:], queue.rows.total

    for key in keys:
        ui.type(key)
    slowly = outcome()
    ui.press(*["Ctrl+Z"] * len(keys))
    ui.press("Home")
    assert outcome() != slowly and queue.rows.total == len(keys) > 2
    ui.type(keys)
    assert outcome() == slowly


def test_the_offer_to_undo_ends_with_the_next_change(ui, queue):
    ui.press("Ctrl+U")
    assert ui.window.status.currentMessage().endswith("Ctrl+Z undoes it.")
    ui.type("d")
    assert ui.window.status.currentMessage() == ""


def test_undo_returns_to_the_finding(ui, queue):
    first = queue.finding
    ui.type("d")
    ui.press("Ctrl+Z")
    assert queue.finding == first


def test_a_new_check_keeps_the_place_in_the_queue(ui, queue):
    ui.press("Down")
    queue.backlog.check()
    ui.settle()
    assert queue.current_row == 1


def test_an_emptied_kind_does_not_say_that_all_is_well(ui, queue):
    show_kind(ui, "glued token")
    ui.type("d")
    assert queue.empty_text.startswith("None of this kind")


def test_editing_a_finding_starts_at_its_attribute(launch, write):
    rows = [f"d\t{n}\t1\tis\t{'is' if n == 9 else 'be'}\tAUX" for n in range(1, 30)]
    ui = launch(write("d.pos", "\n".join(["id\tsid\ttid\ttoken\tlemma\tpos", *rows])))
    ui.press("Ctrl+4")
    ui.type("e")
    assert ui.focus().accessibleName() == "lemma"


def test_a_refusal_goes_with_the_next_change(ui):
    ui.click_word(1)
    ui.press("Ctrl+P", "Return")
    assert ui.window.notice.isVisible()
    ui.press("Ctrl+M")
    assert not ui.window.notice.isVisible()


def test_left_out_tokens_are_in_no_rate_and_their_switch_goes_with_the_corpus(ui):
    ui.click_word(1)
    ui.press("Ctrl+U")
    ui.search("lifts")
    pane = ui.window.concordance.content
    ui.click(pane.view_buttons.button(2))
    assert ui.column(2, pane.strips) == [f"{12e6 / 53:,.2f}"]
    ui.press("Ctrl+W")
    assert not ui.window.status.excluded.isVisible()


def test_a_tag_from_outside_the_tag_set_is_entered_twice(ui):
    ui.click_word(1)
    ui.press("Ctrl+R")
    ui.type("NUON")
    ui.press("Return")
    assert "“NUON”" in ui.dialog().warning.text() and ui.rows()[1][5] == "NOUN"
    ui.press("Return")
    assert ui.rows()[1][5] == "NUON"


def test_a_correction_is_widened_to_every_use_of_the_word(ui, corpus):
    ui.click_word(1)
    ui.press("Ctrl+R")
    ui.type("prop")
    push(ui, "&Every use")
    push(ui, "Correct 12 tokens")
    assert texts(corpus.search('[pos="PROPN"]')) == ["fog"] * 12


def test_the_sentence_under_the_queue_follows_it_and_can_be_edited(ui, queue, corpus):
    text = ui.window.review.content.desk.text
    show_kind(ui, "glued token")
    assert text.selection == (49, 50)
    ui.click(text.viewport(), text.token_box(48).center().toPoint())
    ui.press("Ctrl+U", "Escape")
    assert len(corpus.search('"see"')) == 0
    assert ui.focus() is queue and text.selection == (49, 50)
    ui.type("e")
    assert ui.dialog().windowTitle() == "Split token"


def test_the_inspectors_bars_are_as_long_as_their_counts(ui):
    ui.click_word(3)
    picture = ui.window.inspector.grab().toImage()
    accent, columns = colour(colours(ui.window).accent).rgb(), range(picture.width())
    rows = (
        sum(picture.pixel(x, y) == accent for x in columns[90:-40]) for y in range(picture.height())
    )
    lengths = [length for length, run in groupby(rows) if length and len(list(run)) > 2]
    # Twelve full stops are PUNCT, one is NOUN and one is ADJ.
    assert 8 < lengths[0] / lengths[1] < 16


@pytest.mark.parametrize("keys", ["Ctrl+U", "Ctrl+M"])
def test_an_edit_frees_the_snapshot_before_it(ui, keys):
    ui.search("fog")
    ui.press("Ctrl+3", "Ctrl+4", "Ctrl+1")
    ui.click_word(1)
    gc.disable()
    try:
        ui.press("Ctrl+U")
        ui.press("Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+1")
        earlier = weakref.ref(ui.window.session.snapshot)
        ui.click_word(5)
        ui.press(keys)
        ui.press("Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+1")
        assert earlier() is None
    finally:
        gc.enable()


def test_several_grid_rows_are_merged_or_left_out(ui, corpus):
    ui.click_cell(ui.window.grid.table, 0, 3)
    ui.press("Shift+Down", "Shift+Down", "Ctrl+M")
    assert ui.column(3)[:3] == ["thefoglifts", ".", "the"]
    ui.click_cell(ui.window.grid.table, 2, 3)
    ui.press("Shift+Down", "Shift+Down", "Ctrl+U")
    assert texts(corpus.search("[]"))[:3] == ["thefoglifts", ".", "."]
    assert ui.window.status.currentMessage() == "Leave out 3 tokens. Ctrl+Z undoes it."


def test_lines_that_are_apart_are_left_out_but_not_merged(ui, corpus):
    ui.search("lifts")
    ui.click_cell(ui.window.concordance.content.lines, 0)
    ui.press("Shift+Down", "Ctrl+M")
    assert "side by side" in ui.window.notice.headline.text()
    ui.press("Ctrl+U")
    assert corpus.search("lifts").starts[0] == 10
    assert "with 2 in text that is left out" in ui.window.inspector.toPlainText()
    ui.type_into(ui.window.search_bar.box, "lif")
    assert "10" in " ".join(offered(ui))


def offered(ui):
    model = ui.window.search_bar.box.offers.list.model()
    return [str(model.index(0, column).data()) for column in range(model.columnCount())]


def test_the_queue_follows_a_merge_and_a_split_that_cancel_out(ui, corpus):
    ui.press("Ctrl+4", "Ctrl+1")
    ui.window.session.write(lambda c, _: (c.merge_tokens(0, 2), c.split_token(53, ". .")))
    ui.settle()
    ui.press("Ctrl+4")
    listed = ui.window.review.content.queue.listing.table
    assert sorted(listed["position"]) == sorted(corpus.findings()["position"]) != []


def test_the_next_line_is_corrected_when_a_corrected_hit_has_gone(ui, corpus):
    ui.search('[word="lifts" & pos="VERB"]')
    ui.click_cell(ui.window.concordance.content.lines, 1)
    for _ in range(2):
        ui.press("Ctrl+R")
        ui.type("NOUN")
        ui.press("Return")
    assert corpus.search('[word="lifts" & pos="NOUN"]').starts.tolist() == [6, 10]


def test_undo_after_correcting_from_the_search_box_is_the_corpus_s(ui, corpus):
    ui.search("lifts")
    ui.press("Ctrl+Shift+R")
    ui.type("NOUN")
    push(ui, "Correct 12 tokens")
    ui.press("Ctrl+Z")
    assert corpus.history()["undone"].to_list() == [True]


def test_keys_typed_before_the_form_appears_go_to_the_form(ui, corpus):
    ui.press("Ctrl+4")
    show_kind(ui, "tag against shape")
    queue = ui.window.review.content.queue
    ui.click_cell(queue, 0)
    position = queue.finding["position"]
    ui.type("edet")
    ui.press("Return")
    assert (corpus.tokens()["pos"][position], len(corpus.history())) == ("DET", 1)


def test_the_selection_stays_on_its_token_when_a_merge_is_undone(ui):
    ui.click_word(0)
    ui.press("Ctrl+M")
    ui.click_word(5)
    ui.press("Ctrl+Z")
    assert ui.window.session.selection == (6, 7)


@pytest.mark.parametrize("listed", [1, 2], ids=["tags", "sentence lengths"])
def test_a_bar_opens_what_it_counts(ui, listed):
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


WATCHED = """
import sys, threading
from pathlib import Path
from postil_gui.app import open_window
from tests.gui.driver import Driver

in_workers = set()

class Watcher:
    def find_spec(self, name, *_):
        if threading.current_thread() is not threading.main_thread():
            in_workers.add(name)

sys.meta_path.insert(0, Watcher())
app, window = open_window([Path(sys.argv[1])])
ui = Driver(window)
ui.settle()
ui.click_word(1)
ui.press("Ctrl+R", "Esc")
while "postil_gui.statistics.pane" not in sys.modules:
    ui.settle()
window.close()
for name in in_workers & sys.modules.keys():
    kinds = [each for each in vars(sys.modules[name]).values() if isinstance(each, type)]
    if any("PySide6" in base.__module__ for kind in kinds for base in kind.__mro__):
        print(name)
print("postil.analysis.overview" in in_workers)
"""


def test_no_worker_imports_qt_classes(corpus, tmp_path):
    """PySide crashes if it gains a class in one thread while Qt paints in another."""
    command = [sys.executable, "-c", WATCHED, corpus.path]
    home = os.environ | {"XDG_DATA_HOME": str(tmp_path)}
    assert (
        subprocess.check_output(command, env=home, text=True, cwd=Path(__file__).parents[2])
        == "True\n"
    )
