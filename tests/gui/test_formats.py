import postil

TREE = "".join(
    f"{number}\t{word}\t{word}\tX\t_\t_\t{head}\t{relation}\t_\t_\n"
    for number, (word, head, relation) in enumerate(
        [("la", 3, "det"), ("grande", 3, "amod"), ("partie", 4, "nsubj"), ("finit", 0, "root")], 1
    )
)
PROSE = "The keeper lit the lamp at dusk and watched the ships come into the harbour. " * 8


def test_guessed_columns_are_shown_before_importing(launch, write):
    ui = launch(write("t.txt", "Dogs\tNNS\tdog\nbark\tVBP\tbark\n"))
    assert [box.currentText() for box in ui.dialog().preview.boxes] == ["word", "pos", "lemma"]
    ui.dialog().preview.boxes[2].setCurrentText("stem")
    ui.push("Import")
    assert ui.rows()[0][3:] == ["Dogs", "", "NNS", "dog"]


def choose(ui, setting, value):
    box = ui.dialog().settings[setting]
    box.setCurrentIndex(box.findData(value))
    box.activated.emit(box.currentIndex())
    ui.settle()


def test_a_guessed_encoding_is_shown_and_can_be_changed(launch, write):
    text = "Он ушёл домой и лёг спать."
    ui = launch(write("old.txt", text.encode("cp1251")))
    assert ui.dialog().preview.text.toPlainText() == text
    choose(ui, "encoding", "koi8-r")
    assert ui.dialog().preview.text.toPlainText() == text.encode("cp1251").decode("koi8-r")
    choose(ui, "encoding", "utf-8")
    assert "this is not UTF-8 text" in ui.dialog().problem.text()
    choose(ui, "encoding", "cp1251")
    ui.push("Import")
    assert ui.column(3) == [*text[:-1].split(), "."]


def test_the_language_can_be_overruled(launch, write):
    ui = launch()
    ui.command("import as")
    ui.answer_file(write("note.txt", "Die Fähre legt heute wegen des Sturms nicht ab."))
    assert ui.dialog().settings["language"].currentText() == "German"
    choose(ui, "language", "nl")
    ui.push("Import")
    with postil.open(ui.window.session.current.file.path) as corpus:
        assert corpus.documents()["language"].to_list() == ["nl"]


def test_a_refused_file_can_be_given_a_format_and_nothing_is_made_on_cancel(launch, write):
    ui, path = launch(), write("refs.bib", "@book{owls,\ntitle = Owls}\n")
    for button, corpora in (("Cancel", 1), ("Import", 2)):
        ui.command("import as")
        ui.answer_file(path)
        assert "BibTeX" in ui.dialog().problem.text()
        choose(ui, "format", "text")
        assert ui.dialog().problem.isHidden()
        ui.push(button)
        assert len(ui.window.session.corpora) == corpora
    assert "Owls" in ui.column(3)


def test_roles_hold_for_their_own_files_and_must_include_the_word(launch, write):
    tagged = write("a.txt", "Dogs\tNNS\tdog\nbark\tVBP\tbark\n")
    ui = launch(tagged, write("b.tsv", "word\tpos\tlemma\nCats\tNNS\tcat\n"))
    dialog = ui.dialog()
    dialog.preview.boxes[0].setCurrentText("(leave out)")
    dialog.files.setCurrentRow(1)
    ui.push("Import")
    assert (dialog.files.currentRow(), dialog.problem.text()) == (
        0,
        "One of the columns must be named word.",
    )
    dialog.preview.boxes[2].setCurrentText("word")
    ui.push("Import")
    assert ui.column(3) == ["dog", "bark", "Cats"]


def test_arcs_are_drawn_and_saved_and_features_filter(launch, tmp_path, write):
    ui = launch(write("tree.conllu", TREE + "\n"))
    ui.press("Ctrl+Shift+A")
    for name, start in (("arcs.svg", b"<?xml"), ("arcs.png", b"\x89PNG")):
        ui.command("save arcs")
        ui.answer_file(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    assert ">nsubj<" in (tmp_path / "arcs.svg").read_text()
    ui.window.grid.toggle_derived("head.lemma")
    ui.window.grid.header.boxes["head.lemma"].change(text="partie")
    ui.settle()
    assert ui.column(3) == ["la", "grande"]


def test_a_lossy_export_asks_first(launch, tmp_path):
    ui = launch()
    ui.command("export")
    ui.answer_file(tmp_path / "out.pos")
    assert "metadata" in ui.dialog().text() and not (tmp_path / "out.pos").exists()
    ui.push("Export")
    assert (tmp_path / "out.pos").exists()


def test_raw_text_says_how_to_get_tags_and_shows_its_original(launch, write):
    ui = launch(write("shattered.txt", "\n".join(PROSE.replace(" ", ""))))
    assert "Tagging model" in ui.window.notice.details.toPlainText()
    ui.click(ui.window.reading.show_original)
    assert (
        ui.window.reading.original.content.toPlainText().replace("\u200b", "").startswith("T·h·e·k")
    )
    ui.command("tag")
    assert ui.window.notice.offer.text() == "Tagging model…"


def test_a_survey_goes_from_the_drop_to_keywords_by_region(launch, write):
    answers = {
        "Nord": "Die Fähre ist zu teuer, und die Fähre fährt zu selten.",
        "Süd": "Die Mieten sind hier viel zu hoch, und es fehlen Ärzte.",
    }
    rows = [f"{at};{region};{text}\n" for at, (region, text) in enumerate([*answers.items()] * 3)]
    ui = launch(write("umfrage.csv", "Nr;region;Antwort\n" + "".join(rows)))
    ui.window.show_statistics("Keywords")
    ui.settle()
    pane = ui.window.statistics.content
    assert pane.page.lead.text() == "The document “0”, compared with"
    pane.options.scope.setCurrentText("region: Nord")
    pane.options.scope.activated.emit(pane.options.scope.currentIndex())
    ui.settle()
    assert ui.rows(pane.table)[0][:2] == ["fähre", "6"]
    assert pane.page.lead.text() == "Compared with"
