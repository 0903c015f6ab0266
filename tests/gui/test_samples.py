"""A sample keeps its lines through edits and in a saved search, and says what its numbers cover."""

import pytest

from postil.search import Near, Sample, Sort
from postil_gui.state.place import whole_document


@pytest.fixture
def corpus(corpus_of):
    return corpus_of(
        **{
            name: "\n".join(
                f"{'big' if n % 2 else 'old'} {name}{n}/NOUN barks ." for n in range(50)
            )
            for name in "ab"
        }
    )


def lines(ui):
    return ui.column(2, ui.window.concordance.content.lines)


def search(ui, *steps, query='[pos="NOUN"]'):
    ui.search(query)
    for step in steps:
        ui.window.search.add(step)
        ui.settle()
    return lines(ui)


def open_saved(ui, name):
    ui.command("history")
    menu = ui.focus()
    next(action for action in menu.actions() if action.text() == name).trigger()
    menu.close()
    ui.settle()


def save(ui, name):
    ui.command("save search")
    ui.type(name)
    ui.press("Return")


@pytest.mark.parametrize("in_tree", [False, True])
def test_a_sample_keeps_its_other_lines_through_edits(launch, corpus, write, in_tree):
    ui = launch(corpus)
    if in_tree:
        ui.window.search_bar.scope.restore(whole_document(ui.window.session.revision.documents, 0))
    drawn = search(ui, Sample(20, 0))
    ui.click_cell(ui.window.concordance.content.lines, 3)
    ui.press("Ctrl+R")
    ui.type("VERB")
    ui.press("Return")
    others = drawn[:3] + drawn[4:]
    assert lines(ui) == others
    for edit in (("split_token", 0, ["o", "l", "d"]), ("merge_tokens", 4, 6)):
        ui.change(*edit)
        assert lines(ui) == others
    ui.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert lines(ui) == drawn
    ui.press("Ctrl+Shift+Z")
    ui.change("import_files", [write("c.tsv", "word\tpos\ncat\tNOUN\n")])
    assert lines(ui) == others


def test_a_sample_is_drawn_again_when_a_step_before_it_is_taken_back(launch, corpus):
    ui = launch(corpus)
    plain = search(ui, Sample(20, 0))
    narrowed = search(ui, Near("big", 1, 0, True), Sample(20, 0), Sort(("L1",)))
    pane = ui.window.concordance.content
    ui.click(ui.chips(pane)["sorted by L1"])
    assert lines(ui) == narrowed != plain
    ui.click(ui.chips(pane)["with “big” in L1–R0"])
    assert lines(ui) == plain


def test_every_rate_of_a_sample_is_that_of_all_the_hits(launch, corpus):
    ui = launch(corpus)
    search(ui, Sample(10, 0))
    pane = ui.window.concordance.content
    assert pane.count.text() == "10 of 100 hits"
    assert pane.summary.text().endswith("; all 100 are in 2 documents, 250,000.0 per million")
    ui.click(pane.view_buttons.button(2))
    assert ui.column(2, pane.strips) == ["250,000.00"] * 2
    ui.command("distribution")
    statistics = ui.window.statistics.content
    assert [row["per_million"] for row in ui.subjects(statistics.table)] == [250_000] * 2
    assert "(sample of 10, seed 0); the rates are those of all 100" in statistics.summary.text()
    ui.change("exclude", 2, 4)
    assert sum(row["count"] for row in ui.subjects(statistics.table)) == 10
    assert pane.summary.text().endswith("in the 398 tokens searched")


def test_a_saved_search_gives_the_same_lines_when_the_corpus_is_opened_again(launch, corpus):
    corpus.edit('"b1.*"', lemma="hound")
    corpus.edit('"a1.*"', lemma="hound")
    corpus.exclude(240, 260)
    ui = launch(corpus)
    bar = ui.window.search_bar
    bar.scope.restore(whole_document(ui.window.session.revision.documents, 1))
    bar.all_forms.setChecked(True)
    bar.set_strategy("standard")
    ui.window.status.excluded.setChecked(True)
    steps = (Near("old", 1, 0, False), Sample(4, 2), Sort(("hit",)))
    drawn = search(ui, *steps, query="hound")
    assert len(drawn) == 4
    save(ui, "study")
    ui.window.close()
    corpus.split_token(0, ["o", "ld"])
    corpus.split_token(201, ["ol", "d"])
    corpus.edit(f'"{drawn[0]}"', lemma="cur")

    ui = launch(corpus)
    open_saved(ui, "study")
    bar = ui.window.search_bar
    assert (lines(ui), ui.window.search.steps) == (drawn[1:], steps)
    assert (bar.scope.currentText(), bar.strategy) == ("Tree: b", "standard")
    assert bar.all_forms.isChecked() and ui.window.status.excluded.isChecked()
    assert corpus.saved_searches.all() == {"study": "hound"}


def test_a_search_saved_as_a_bare_query_opens_without_steps(launch, corpus):
    ui = launch(corpus)
    search(ui, Sample(2, 0))
    save(ui, "mine")
    corpus.saved_searches.put("mine", "a4?")
    corpus.saved_searches.put("theirs", "b7")
    open_saved(ui, "mine")
    assert len(lines(ui)) == 10
    open_saved(ui, "theirs")
    assert lines(ui) == ["b7"]


def test_the_lines_behind_a_row_of_a_sample_claim_no_rate(launch, corpus):
    ui = launch(corpus)
    search(ui, Sample(10, 0))
    ui.command("distribution")
    ui.click_cell(ui.window.statistics.content.table, 0)
    assert ui.window.concordance.content.summary.text() == "for “distribution: a” in 1 document"
