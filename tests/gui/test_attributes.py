"""Single features, and attributes of the user's own, in the window."""

from tests.editing.treebanks import document


def test_an_attribute_is_added_filled_and_taken_back(launch, corpus_of):
    ui = launch(corpus := corpus_of(d="the bank closes"))
    ui.command("add attribute")
    ui.type("sense")
    ui.press("Return")
    ui.click_cell(ui.window.grid.table, 1, 6)
    ui.press("Ctrl+R")
    ui.type("money")
    ui.press("Return")
    assert ui.column(6) == corpus.tokens()["sense"].to_list() == ["", "money", ""]
    ui.type_into(ui.window.grid.header.boxes["sense"], "money")
    ui.command("undo"), ui.command("undo")
    assert (ui.column(3), len(ui.window.grid.table.rows.headings)) == (["the", "bank", "closes"], 6)


def test_a_single_feature_is_corrected_in_its_column_and_counted(launch, new_corpus, write):
    ui = launch(corpus := new_corpus(write("a.conllu", document("keeper"))))
    grid = ui.window.grid
    grid.toggle_derived("feats.Number")
    ui.settle()
    ui.click_cell(grid.table, 1, len(grid.table.rows.headings) - 1)
    ui.press("Ctrl+R")
    ui.type("p")
    ui.press("Return")
    assert corpus.tokens()["feats"][1] == "Number=Plur"
    ui.window.show_statistics("Frequencies")
    ui.settle()
    pane = ui.window.statistics.content
    pane.options.attribute.setCurrentText("feats.Number")
    pane.refresh()
    ui.settle()
    assert ["Plur", "2"] in [row[:2] for row in ui.rows(pane.table)]
