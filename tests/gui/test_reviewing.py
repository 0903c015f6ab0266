import gc
from itertools import groupby

import pytest

from postil_gui.theme import colour, colours
from tests.corpora import texts
from tests.gui import in_engine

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
    ui.push("Correct 11 tokens")
    assert corpus.search('[pos="X"]').starts.tolist() == list(range(6, 48, 4))


def test_the_selected_concordance_lines_are_corrected(ui, corpus):
    ui.search("lifts")
    ui.click_cell(ui.window.concordance.content.lines, 1)
    ui.press("Shift+Down", "Ctrl+R")
    ui.type("X")
    ui.push("Correct 2 tokens")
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
    assert "PUNCT in 12 of 13 other uses" in pane.panel.explanation.text()
    ui.type("d")
    ui.type("g")
    assert len(corpus.search('[word="\\." & pos!="PUNCT"]')) == 1
    assert corpus.findings().filter(word=".").is_empty()
    ui.click(pane.view_buttons.button(2))
    assert [row[1][:7] for row in ui.rows(pane.table)] == [
        "Accept ",
        "Dismiss",
        "Accept ",
        "Import ",
    ]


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


def test_fast_keys_do_what_slow_keys_do(ui, queue, corpus):
    keys = "a" * (queue.rows.total - 1) + "d"

    def outcome():
        return ui.rows(count=99)[48:], queue.rows.total

    for key in keys:
        ui.type(key)
    slowly = outcome()
    ui.press(*["Ctrl+Z"] * (len(corpus.history()) - 1))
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
    first = ui.subjects(queue)[queue.current_row]
    ui.type("d")
    ui.press("Ctrl+Z")
    assert ui.subjects(queue)[queue.current_row].span[1:] == first.span[1:]


def test_a_new_check_keeps_the_place_in_the_queue(ui, queue):
    ui.press("Down")
    queue.findings.check()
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
    assert ui.dialog().textValue() == "fog" and ui.dialog().labelText().count("\n") == 2
    ui.press("Esc", "Ctrl+Shift+M")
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
    ui.push("&Every use")
    ui.push("Correct 12 tokens")
    assert texts(corpus.search('[pos="PROPN"]')) == ["fog"] * 12


def test_the_sentence_under_the_queue_follows_it_and_can_be_edited(ui, queue, corpus):
    text = ui.window.review.content.panel.text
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
@pytest.mark.own_engine
def test_an_edit_frees_the_snapshot_before_it(ui, keys):
    ui.search("fog")
    ui.press("Ctrl+3", "Ctrl+4", "Ctrl+1")
    ui.click_word(1)
    gc.disable()
    try:
        ui.press("Ctrl+U")
        ui.press("Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+1")
        before = ui.ask(in_engine.count_snapshots)
        ui.click_word(5)
        ui.press(keys)
        ui.press("Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+1")
        assert ui.ask(in_engine.count_snapshots) == before == 1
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
    model = ui.window.search_bar.box.completions.list.model()
    return [str(model.index(0, column).data()) for column in range(model.columnCount())]


def test_the_queue_follows_a_merge_and_a_split_that_cancel_out(ui, corpus):
    ui.press("Ctrl+4", "Ctrl+1")
    ui.change("merge_tokens", 0, 2), ui.change("split_token", 53, ". .")
    ui.press("Ctrl+4")
    listed = ui.subjects(ui.window.review.content.queue)
    assert sorted(each.span.start for each in listed) == sorted(corpus.findings()["position"]) != []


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
    ui.push("Correct 12 tokens")
    ui.press("Ctrl+Z")
    assert corpus.history()["undone"].to_list() == [False, True]


def test_keys_typed_before_the_form_appears_go_to_the_form(ui, corpus):
    ui.press("Ctrl+4")
    show_kind(ui, "tag against shape")
    queue = ui.window.review.content.queue
    ui.click_cell(queue, 0)
    position = ui.subjects(queue)[0].span.start
    ui.type("edet")
    ui.press("Return")
    assert (corpus.tokens()["pos"][position], len(corpus.history())) == ("DET", 2)


def test_the_selection_stays_on_its_token_when_a_merge_is_undone(ui):
    ui.click_word(0)
    ui.press("Ctrl+M")
    ui.click_word(5)
    ui.press("Ctrl+Z")
    assert ui.window.session.selection == (6, 7)


def test_accepting_a_group_shows_its_lines_and_count_first(launch, corpus_of):
    corpus = corpus_of(d="\n".join(["fog/NOUN ./PUNCT"] * 20 + ["fog/NOUN ./ADJ"] * 3))
    ui = launch(corpus)
    ui.press("Ctrl+4")
    ui.click_cell(ui.window.review.content.queue, 0)
    ui.type("g")
    assert [row[2:] for row in ui.rows(ui.dialog().table)] == [["ADJ", "PUNCT"]] * 3
    ui.push("Cancel")
    assert len(corpus.search('[pos="ADJ"]')) == 3
    ui.press("Ctrl+A")
    ui.type("a")
    ui.push("Accept 3 suggestions")
    assert len(corpus.search('[pos="ADJ"]')) == 0
