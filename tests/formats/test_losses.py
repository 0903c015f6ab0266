"""What every export says beforehand of the work that a user has done."""

import pytest
from click.testing import CliRunner

from postil.cli.files import export
from postil.formats.writers import WRITERS

EXTENSIONS = [writer.extensions[0] for writer in WRITERS]


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_notes_exclusions_and_review_marks_are_named(corpus_of, extension):
    corpus = corpus_of(a="New York dogs bark", b="Cats")
    out, clean = "out" + extension, corpus.export_losses("out" + extension, "b")
    corpus.note(0, "check")
    corpus.exclude(0, 2)
    corpus.mark_reviewed(0, 1)
    for phrase in ("your notes", "exclusions", "reviewed"):
        assert phrase in corpus.export_losses(out) and phrase not in clean
    assert corpus.export_losses(out, "b") == clean


@pytest.mark.parametrize("extension", [".tsv", ".conllu", ".vrt", ".csv", ".sqlite"])
def test_notes_are_exported_only_when_asked_for(corpus_of, tmp_path, extension):
    corpus, out = corpus_of(a="Dogs bark"), tmp_path / f"out{extension}"
    corpus.note(1, "ask\nAnn")
    corpus.note(1, "doubtful", sentence=True)
    for asked in (False, True):
        run = CliRunner().invoke(export, [str(corpus.path), str(out), *["--notes"] * asked])
        assert [text in out.read_bytes() for text in (b"ask Ann", b"doubtful")] == [asked] * 2
        assert ("only if you ask" in run.stderr) != asked


def test_notes_do_not_take_the_place_of_an_attribute(new_corpus, write, tmp_path):
    corpus = new_corpus(write("a.tsv", "word\tpos\tnote\nDogs\tNOUN\ttheirs\n"))
    corpus.note(0, "mine")
    corpus.export(tmp_path / "out.tsv", notes=True, warn=False)
    expected = "word\tpos\tnote\tnote_2\nDogs\tNOUN\ttheirs\tmine\n"
    assert (tmp_path / "out.tsv").read_text() == expected


def test_plain_text_cannot_hold_notes_even_when_asked(corpus_of):
    (corpus := corpus_of(a="Dogs bark")).note(0, "check")
    said = corpus.export_losses("out.txt", notes=True)
    assert "“note”" in said and "are in the file" not in said


def test_an_empty_column_is_named_where_it_is_dropped(new_corpus, write):
    corpus = new_corpus(write("a.tsv", "word\tpos\tgloss\nDogs\tNOUN\t\n"))
    assert "empty attributes “gloss”" in corpus.export_losses("out.conllu")
    assert corpus.export_losses("out.tsv") == corpus.export_losses("out.parquet") == ""


def test_a_reconstructed_texts_original_and_the_subcorpora_are_named(new_corpus, write):
    letters = "".join("the dogs of the town all run to their resting places at ten".split()) * 3
    corpus = new_corpus(write("a.txt", "\n".join(letters)), tagger="none")
    corpus.save_subcorpus("mine", where='name="a"')
    said = corpus.export_losses("out.vrt")
    assert "before it was reconstructed" in said and "subcorpora “mine”" in said


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_an_export_of_no_tokens_is_a_file_with_none(corpus_of, tmp_path, extension):
    corpus, out = corpus_of(a="Dogs bark"), tmp_path / f"out{extension}"
    corpus.export(out, corpus.search("cats"))
    assert b"Dogs" not in out.read_bytes()
