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
