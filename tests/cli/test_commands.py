import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from postil.cli.main import main
from tests.corpora import HEADER, rows_of, spans, table_of

TABLE = table_of(rows_of({"a": "big/A dogs/N bark/V", "b": "dogs/N \x1b[2J"}))


def run(*arguments):
    return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)


def test_import_info_export(tmp_path, write):
    corpus = tmp_path / "c.postil"
    assert run("import", corpus, write("t.pos", TABLE)).exit_code == 0
    info = json.loads(run("info", corpus, "--json").stdout)
    assert (info["documents"], info["sentences"], info["tokens"]) == (2, 2, 5)
    assert info["attributes"] == ["word", "lemma", "pos"]
    assert run("export", corpus, tmp_path / "a.pos", "--document", "a").exit_code == 0
    assert (tmp_path / "a.pos").read_text() == TABLE.partition("b\t1")[0]


def test_good_files_are_imported_when_others_fail(tmp_path, write):
    bad = write("bad.pos", HEADER + "oops\n")
    result = run("import", tmp_path / "c.postil", bad, write("t.pos", TABLE))
    assert result.exit_code == 1
    assert "bad.pos, line 2: this row has 1 cell" in result.stderr
    assert "5 tokens" in result.stdout
    assert run("import", tmp_path / "none.postil", bad).exit_code == 1
    assert not (tmp_path / "none.postil").exists()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["export", "out.doc"], 1, "must end in"),
        (["export", "out.pos", "--document", "aa"], 1, "did you mean a?"),
        (["export", "no/folder/out.pos"], 1, "cannot be written"),
        (["import", "x", "--encoding", "klingon"], 1, "no text encoding"),
        (["search", '[lema="x"]'], 1, "column 2: no attribute lema"),
        (["search", "x", "--strategy", "best"], 2, "Usage"),
    ],
)
def test_failures_are_one_plain_message(corpus_of, arguments, status, message):
    result = run(arguments[0], corpus_of(a="w").path, *arguments[1:])
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr


def test_search_gives_the_hits_that_python_does(new_corpus, write):
    corpus, query = new_corpus(write("t.pos", TABLE)), '[pos="A"]? "dogs"'
    lines = [json.loads(x) for x in run("search", corpus.path, query, "--json").stdout.splitlines()]
    assert [(line["start"], line["end"]) for line in lines] == spans(corpus.search(query))
    assert run("search", corpus.path, query, "--count").stdout == "2\n"
    assert run("search", corpus.path, query, "--by", "pos").stdout == "pos\tcount\nA N\t1\nN\t1\n"
    assert "\x1b" not in run("search", corpus.path, query).stdout


@pytest.mark.parametrize(("name", "loaded"), [("info", []), ("import", ["polars"])])
def test_a_command_loads_only_the_libraries_that_it_needs(name, loaded, corpus_of, write):
    code = (
        "import sys; from postil.cli.main import main\n"
        "main(sys.argv[1:], standalone_mode=False)\n"
        "print([name for name in ('polars', 'PySide6', 'spacy', 'chardet') if name in sys.modules])"
    )
    command = [sys.executable, "-c", code, name, corpus_of(a="w").path]
    command += [write("b.tsv", "word\tpos\nFog\tNOUN\n")] * (name == "import")
    assert subprocess.check_output(command, text=True).endswith(f"{loaded}\n")


def test_every_command_and_option_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/command-line.md").read_text()
    for name, command in main.commands.items():
        assert f"postil {name}" in manual
        for parameter in command.params:
            assert all(option in manual for option in parameter.opts if option.startswith("--"))


def test_counting_and_correcting(new_corpus, write):
    path = new_corpus(write("t.pos", TABLE)).path

    def first(*arguments):
        return json.loads(run(arguments[0], path, *arguments[1:], "--json").stdout.split("\n")[0])

    assert first("freq", "-a", "pos", "--dispersion")["documents"] == 2
    assert first("ngrams", "-n", "3")["ngram"] == "big dogs bark"
    assert first("collocates", "bark")["word"] == "big"
    assert first("keywords", "--scope", "a")["word"] == "big"
    assert first("distribution", "dogs")["count"] == first("overview")["documents"] - 1 == 1
    assert first("profile", "dogs")["value"] == "dogs"
    assert (
        "a\t1\t2\tdogs\tpos\tN\tNOUN"
        in run("edit", path, "dogs", "--set", "pos=NOUN", "--dry-run").stdout
    )
    assert run("history", path, "--json").stdout.count("\n") == 1
    assert run("edit", path, "dogs", "--set", "pos=NOUN").stdout == "Changed 2 values.\n"
    assert run("edit", path, "dogs", "--set", "gloss=x").exit_code == 1
    assert (
        run("undo", path).exit_code == 0
        and '"undone":true' in run("history", path, "--json").stdout
    )
    assert run("redo", path).exit_code == 0 and run("check", path).exit_code == 0
    assert [run("attribute", path, "gloss").exit_code for _ in range(2)] == [0, 1]
    assert run("edit", path, "dogs", "--set", "gloss=x").stdout == "Changed 2 values.\n"


def test_counted_hits_are_written_and_idle_options_refused(corpus_of, tmp_path):
    path = corpus_of(d="a/N , a/V a/N").path
    run("search", path, "a", "--by", "pos", "--out", tmp_path / "by.csv")
    assert (tmp_path / "by.csv").read_text("utf-8-sig").split() == ["pos,count", "N,2", "V,1"]
    assert ["," in run("freq", path, *x).stdout for x in ([], ["--no-punctuation"])] == [
        True,
        False,
    ]
    assert run("distribution", path, "a", "--tag", "N").exit_code == 2
    assert run("subcorpus", path, "nope", "--remove").exit_code == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["export", "corpus0.postil", "out.parquet"], "out.parquet cannot be written"),
        (["freq", "corpus0.postil"], "output cannot be written"),
        (["import", "new.postil", "made.pos"], "disk is full"),
    ],
)
def test_a_full_disk_is_told_and_leaves_nothing(corpus_of, tmp_path, arguments, message):
    corpus_of(d=" ".join(f"w{n * 7919}" for n in range(9000)))
    code = """
import resource, signal, postil.cli.main
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))
postil.cli.main.main()
"""
    with (tmp_path / "printed").open("w") as printed:
        before = set(tmp_path.iterdir())
        command = [sys.executable, "-BE", "-c", code, *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, stdout=printed, stderr=subprocess.PIPE, text=True
        )
    assert message in done.stderr and "Traceback" not in done.stderr
    assert (done.returncode, set(tmp_path.iterdir())) == (1, before)


def test_on_windows_only_paths_are_expanded(tmp_path, write, monkeypatch, capsys):
    for name in ("unable", "a[1]", "a1"):
        write(f"{name}.pos", table_of(rows_of({name: f"undo {name}"})))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NAME", "c")
    monkeypatch.setattr("platform.system", lambda: "Windows")
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))

    def typed(*arguments):
        monkeypatch.setattr("sys.argv", ["postil", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, capsys.readouterr().out

    assert typed("import", "$NAME.postil", "un*.pos", "a[1].pos")[0] == 0
    assert typed("search", "*.postil", "un*", "--count") == (0, "3\n")
    assert typed("search", "c.postil", "a1", "--count") == (0, "0\n")
    assert typed("export", "c.postil", "*.pos")[0] == 2


def test_a_colleague_s_patch_is_not_overwritten_for_want_of_apply(corpus_of, tmp_path):
    mine, theirs, patch = corpus_of(a="x y"), corpus_of(a="x y"), tmp_path / "theirs.jsonl"
    theirs.edit(0, pos="N")
    assert (
        run("patch", theirs.path, patch).exit_code
        == run("patch", theirs.path, patch).exit_code
        == 0
    )
    assert "Add --apply" in run("patch", mine.path, patch).stderr
    assert run("patch", mine.path, patch, "--apply").stdout.startswith("Applied 1 edit")
    assert run("copy", mine.path, tmp_path / "copy.postil").exit_code == 0
    assert run("copy", mine.path, theirs.path, "--backup").exit_code == 1
