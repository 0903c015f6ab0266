"""The engine process: it may die at any moment, ends with the window, and keeps the store from it."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication

from postil.errors import NO_MEMORY, PostilError
from postil_gui.engine.messages import EngineError
from postil_gui.shell.in_engine import FOR_LATER, load_modules
from tests.corpora import rows_of, table_of
from tests.editing.treebanks import TREE
from tests.gui import in_engine

KILLS = int(os.environ.get("POSTIL_KILLS", "6"))
pytestmark = pytest.mark.own_engine


def text(rng, sentences):
    words = [f"w{number}/{tag}" for number in range(300) for tag in ("NOUN", "VERB")]
    return "\n".join(" ".join(rng.choices(words, k=12)) for _ in range(sentences))


def run_for(seconds):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        QApplication.processEvents()


def kill(ui, qtbot):
    with qtbot.waitSignal(ui.window.tasks.interrupted, timeout=60_000):
        ui.window.tasks.engine.process.kill()
    ui.settle()


@pytest.mark.timeout(60 + 20 * KILLS)
def test_no_confirmed_change_is_lost_when_the_engine_is_killed(launch, corpus_of, write, qtbot):
    rng = random.Random(KILLS)
    corpus = corpus_of(a=text(rng, 3000))
    ui = launch(corpus)
    window, session = ui.window, ui.window.session
    untouched, edits, imports = rng.sample(range(len(corpus)), 16 * KILLS), {}, []

    def search(number):
        window.search_bar.search_for(f'[pos="NOUN"] []{{0,{number % 5}}} "w1.*"')

    def edit(number):
        for at in [untouched.pop() for _ in range(8)]:
            work = partial(in_engine.call, "edit", [at], {"lemma": f"new{number}"})
            session.write(work, lambda _, at=at: edits.update({at: f"new{number}"}))

    def add(number):
        path = write(f"{number}.pos", table_of(rows_of({f"d{number}": text(rng, 300)})))
        work = partial(in_engine.call, "import_files", [path], {})
        session.write(work, lambda _: imports.append(f"d{number}"), "Importing")

    for number in range(KILLS):
        act = (search, edit, add)[number % 3]
        # Once to the end, which also says how long it takes; then again, to be cut short.
        ui.ask(partial(load_modules, FOR_LATER))
        started = time.monotonic()
        act(number + KILLS)
        ui.settle()
        taken = time.monotonic() - started
        act(number)
        run_for(rng.uniform(0, taken))
        kill(ui, qtbot)
        assert "was started again" in window.notice.headline.text()
        lemmas, documents = corpus.tokens()["lemma"], corpus.documents()
        assert {at: lemmas[at] for at in edits} == edits
        assert set(imports) <= set(documents["document"])
        assert documents["tokens"].to_list() == [36_000] + [3600] * (len(documents) - 1)
        assert window.grid.table.rows.total == len(corpus)
        assert ui.column(4) == lemmas[:48].to_list()
    assert edits and imports
    ui.search("w7")
    assert window.search.result.total == len(corpus.search("w7"))


def test_every_pane_comes_back_and_undo_still_works(launch, corpus_of, qtbot):
    corpus = corpus_of(a="the fog/NOUN\n" * 30 + "the fog/VERB .")
    ui = launch(corpus)
    ui.change("edit", 0, word="a")
    ui.search("fog")
    ui.command("tab 3")
    listed = ui.rows(ui.window.review.content.queue)
    kill(ui, qtbot)
    assert "was started again" in ui.window.notice.headline.text()
    assert ui.rows(ui.window.review.content.queue) == listed != []
    assert len(ui.rows(ui.window.concordance.content.lines)) == 31
    ui.command("undo")
    assert ui.column(3)[0] == corpus.tokens()["word"][0] == "the"


@pytest.mark.parametrize(("keys", "rows"), [("Ctrl+R", 1), ("Ctrl+R", 2), ("Ctrl+T", 1)])
def test_what_was_typed_in_a_form_outlasts_the_engine(launch, corpus_of, qtbot, keys, rows):
    ui = launch(corpus := corpus_of(a="the/DET fog/NOUN lifts/VERB"))
    ui.click_cell(ui.window.grid.table, 1, 5)
    ui.press(*["Shift+Down"] * (rows - 1), keys)
    ui.type("DET")
    kill(ui, qtbot)
    ui.press("Return")
    assert corpus.history(edits=True)["new"].to_list() == ["DET"] * rows


def test_work_that_may_have_ended_the_engine_is_named_and_not_repeated(launch, corpus_of, qtbot):
    ui = launch(corpus_of(a="the fog lifts"))
    pane, process = ui.window.statistics.content, ui.window.tasks.engine.process
    process.send_signal(signal.SIGSTOP)
    ui.window.show_tab(2)
    qtbot.waitUntil(lambda: bool(ui.window.tasks.visible()))
    kill(ui, qtbot)
    assert ui.window.notice.headline.text().endswith("It was in the middle of counting.")
    assert "lack of memory" in pane.table.empty_text and not pane.table.rows.total
    ui.click(pane.page_buttons.button(1))
    assert ui.column(0, pane.table) == ["fog", "lifts"]


def test_a_corpus_that_ends_every_engine_is_closed(launch, corpus_of, qtbot):
    ui = launch(corpus_of(a="x"))
    tasks = ui.window.tasks
    tasks.interrupted.connect(
        lambda: tasks.engine.process.kill() if ui.window.session.corpora else None
    )
    tasks.engine.process.kill()
    qtbot.waitUntil(lambda: not ui.window.session.corpora, timeout=60_000)
    assert "again and again" in ui.window.notice.headline.text()


def test_a_lack_of_memory_and_a_bug_are_told_apart_and_the_engine_goes_on(launch, corpus_of):
    ui = launch(corpus_of(a="x y"))
    with pytest.raises(EngineError, match=r"(?s)in fail.*ZeroDivisionError"):
        ui.ask(in_engine.fail)
    ui.ask(partial(in_engine.limit_memory, 1000))
    with pytest.raises(PostilError, match=NO_MEMORY):
        ui.ask(in_engine.take_memory)
    assert ui.column(3) == ["x", "y"]


def test_an_edit_made_just_before_closing_is_stored(launch, corpus_of):
    ui = launch(corpus := corpus_of(a="x y"))
    ui.window.session.write(partial(in_engine.call, "edit", [1], {"pos": "NEW"}))
    ui.window.close()
    assert corpus.tokens()["pos"][1] == "NEW"


TOUR = """
import json, os, sys
from pathlib import Path
from postil_gui.app import open_window
from postil_gui.engine.client import Engine
from tests.gui.driver import Driver

app, window = open_window([Path(sys.argv[1])], engine := Engine())
ui = Driver(window)
ui.settle()
ui.click_word(1)
ui.press("Ctrl+Shift+A", "Ctrl+R", "Esc", "Ctrl+T", "Esc", "Ctrl+B", "Esc", "Ctrl+H", "Esc")
ui.search("the")
for page in window.statistics.content.pages:
    window.show_statistics(page.title)
    ui.settle()
for command in ("tab 3", "model", "export"):
    ui.command(command)
print(json.dumps([engine.process.pid, list(sys.modules)]), flush=True)
sys.stdin.read()
"""


def test_the_window_never_loads_the_store_and_takes_the_engine_with_it(write, tmp_path, qtbot):
    source = write("a.conllu", TREE)
    home, root = os.environ | {"XDG_DATA_HOME": str(tmp_path)}, Path(__file__).parents[2]
    command, pipe = [sys.executable, "-c", TOUR, source], subprocess.PIPE
    with subprocess.Popen(command, env=home, cwd=root, stdin=pipe, stdout=pipe) as window:
        pid, modules = json.loads(window.stdout.readline())
        opened = [str(each.readlink()) for each in Path(f"/proc/{pid}/fd").iterdir()]
        mapped = Path(f"/proc/{pid}/maps").read_text()
        window.kill()
    assert {"polars", "peewee", "sqlite3", "spacy"}.isdisjoint(modules)
    assert any(name.endswith("a.postil") for name in opened) and "PySide6" not in mapped
    assert not any(name.startswith("socket:") for name in opened)
    status = Path(f"/proc/{pid}/stat")
    qtbot.waitUntil(lambda: not status.exists() or ") Z " in status.read_text(), timeout=20_000)
