"""The window loses neither a correction nor what was typed for one."""

from PySide6.QtWidgets import QApplication

from tests.corpora import rows_of, table_of
from tests.editing.treebanks import TREE, document


def test_undo_just_after_starting_an_import_takes_back_the_import(launch, corpus_of, write):
    corpus = corpus_of(a="the fog")
    corpus.edit(0, pos="DET")
    ui = launch(corpus)
    ui.window.files.take([write("wrong.tsv", table_of(rows_of({"wrong": "x"})))])
    ui.window.edits.step(back=True)
    ui.settle()
    assert corpus.tokens()["pos"].to_list() == ["DET", "X"]
    assert corpus.history()["undone"].to_list() == [False, False, True]
    assert ui.window.notice.headline.text().startswith("Undone: Import “wrong”")
    ui.press("Ctrl+Z", "Ctrl+Z")
    ui.click(ui.window.notice.offer)
    ui.press("Ctrl+Y")
    assert corpus.tokens()["pos"].to_list() == ["DET", "X"] and not ui.window.notice.isVisible()


def test_a_refused_form_comes_back_with_what_was_typed(launch, new_corpus, write):
    corpus = new_corpus(write("a.conllu", TREE))
    ui = launch(corpus)
    ui.click_word(2)
    ui.press("Ctrl+R")
    for name, value in {"lemma": "dog", "head": "1"}.items():
        QApplication.activeModalWidget().boxes[name].setText(value)
    ui.press("Return")
    form = QApplication.activeModalWidget()
    assert "depend on itself" in form.warning.text() and form.boxes["lemma"].text() == "dog"
    form.boxes["head"].setText("0")
    ui.press("Return")
    assert corpus.tokens()["lemma", "head"].rows()[2:] == [("dog", "0"), ("bark", "3")]


def test_a_contraction_is_corrected_in_the_form(launch, new_corpus, write):
    ui = launch(new_corpus(write("a.conllu", document("phare"))))
    ui.window.session.select(3, 4)
    ui.settle()
    ui.press("Ctrl+R")
    QApplication.activeModalWidget().boxes["contraction"].setText("des")
    ui.press("Return")
    ui.window.session.select(2, 3)
    ui.settle()
    assert "contraction was “du”" in ui.window.inspector.toPlainText()
