"""Writing verticals that Postil and Corpus Workbench read as they were meant."""

import shlex

import pytest
from click.testing import CliRunner

from postil.cli.files import export
from tests.corpora import texts
from tests.fuzz.samples import SAMPLES


@pytest.mark.parametrize(
    ("metadata", "named"),
    [
        ({"title": 'one\ttwo\r\n"three" <&>'}, None),
        ({"summary": "Long. " * 1000}, None),
        ({"id": "isbn-1", "own_id": "mine"}, "“id”"),
        ({"first author": "Ann", "first_author": "Bo"}, "“first author”"),
        ({"a=b": "1", "a/b": "2", "2nd": "3"}, "“2nd”, “a/b”, “a=b”"),
    ],
    ids=range(5),
)
def test_metadata_comes_back_from_a_vertical(corpus_of, new_corpus, tmp_path, metadata, named):
    corpus = corpus_of(a="Dogs bark", b="Cats")
    corpus.set_metadata("a", metadata)
    said = corpus.export_losses("out.vrt")
    assert f"metadata key {named}" in said if named else "cannot spell" not in said
    corpus.export(tmp_path / "out.vrt", warn=False)
    back = new_corpus(tmp_path / "out.vrt")
    assert back.documents().equals(corpus.documents()) and back.tokens().equals(corpus.tokens())


def test_a_tab_in_a_tags_value_does_not_make_it_a_token(new_corpus, write):
    corpus = new_corpus(write("t", '<text id="a" title="one\ttwo">\n<s>\n<b>\tX\n</s>\n</text>\n'))
    assert corpus.documents().select("document", "title").rows() == [("a", "one\ttwo")]
    assert corpus.tokens()["word"].to_list() == ["<b>"]


def test_a_vertical_keeps_its_lines(new_corpus, write, tmp_path):
    new_corpus(write("t", SAMPLES["vertical"])).export(out := tmp_path / "out.vrt", warn=False)
    declaration, *lines = out.read_text().splitlines()
    assert declaration == "<!-- #vrt positional-attributes: word pos lemma -->"
    assert sorted(lines) == sorted(SAMPLES["vertical"].splitlines())


@pytest.mark.parametrize("language", ["fr", ""])
def test_a_correction_overrules_the_enclosing_tag(new_corpus, write, tmp_path, language):
    corpus = new_corpus(write("t", SAMPLES["vertical"]))
    corpus.set_metadata("d", {"corpus_n": language})
    corpus.export(tmp_path / "out.vrt", warn=False)
    assert new_corpus(tmp_path / "out.vrt").documents().equals(corpus.documents())


def test_documents_with_different_tags_stay_documents(new_corpus, write, tmp_path):
    other = write("b", '<doc id="b">\n<text>\n<s>\nHi\n</s>\n</text>\n</doc>\n')
    new_corpus(write("a", SAMPLES["vertical"]), other).export(tmp_path / "out.vrt", warn=False)
    back = new_corpus(tmp_path / "out.vrt")
    assert back.documents()["document"].to_list() == ["d", "b"]
    assert texts(back.search("<text/>")) == ["Hi"]


def test_the_command_for_cwb_declares_or_skips_every_line_that_is_no_token(
    new_corpus, write, tmp_path
):
    corpus = new_corpus(write("a.txt", "Hello, world."), tagger="none")
    corpus.set_metadata("a", {"first author": "Ann"})
    said = corpus.export_losses(out := tmp_path / "My text.vrt")
    assert shlex.split(said.splitlines()[-1]) == [
        *("cwb-encode", "-x", "-s", "-9", "-c", "utf8", "-f", str(out), "-d", "."),
        *("-R", "./my_text", "-P", "lemma", "-P", "pos"),
        *("-S", "text:0+id+first_author+language+tagger", "-S", "s:0", "-S", "p:0"),
    ]
    assert CliRunner().invoke(export, [str(corpus.path), str(out)]).stderr == said + "\n"
    lines = out.read_text().splitlines()
    assert "<g/>" in lines
    assert [x for x in lines if x[0] != "<"] == ["Hello\thello", ",\t,", "world\tworld", ".\t."]
