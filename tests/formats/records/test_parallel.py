"""TMX and line-aligned files keep the links between translations."""

import polars as pl
import pytest

import postil

GERMAN = "Es regnet. Wir bleiben hier\n\nDas Fenster ist offen.\n"
ENGLISH = "It rains, so we stay\nUntranslated.\nThe window is open.\n"
TMX = """<?xml version="1.0" encoding="UTF-16"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header creationtool="Quill"/><body>
<tu><tuv xml:lang="EN-GB"><seg>Only here.</seg></tuv></tu>
<tu tuid="w"><prop type="x-Client">Mill</prop>
<tuv xml:lang="en-GB"><seg>The <bpt i="1">&lt;b></bpt>win<hi>dow</hi><ept i="1">&lt;/b></ept> is open.</seg></tuv>
<tuv lang="de"><seg>Das Fenster<ph>&lt;br/></ph>ist offen.</seg></tuv>
<tuv xml:lang="fr"><seg>La porte est ouverte.</seg></tuv></tu>
</body></tmx>"""


def translations(corpus, word):
    """The other languages' segments that are aligned with the one holding a word."""
    words = corpus.tokens()["word"]
    documents = corpus.documents()["document", "language", "alignment"]
    segments = corpus.regions("seg").join(documents, on="document")
    at = words.index_of(word)
    own = segments.filter(pl.col("start") <= at, pl.col("end") > at).row(0, named=True)
    others = segments.filter(pl.col("start") != own["start"], alignment=own["alignment"], n=own["n"])  # fmt: skip
    return {code: " ".join(words[a:b]) for code, a, b in others["language", "start", "end"].rows()}


@pytest.mark.parametrize("name", ["news.{}", "news.de-en.{}", "news.{}.txt"])
def test_links_last_through_edits_renaming_and_a_vertical(new_corpus, write, tmp_path, name):
    corpus = new_corpus(write(name.format("de"), GERMAN), tagger="none")
    corpus.import_files(write(name.format("en"), ENGLISH), tagger="none")
    corpus.merge_tokens(0, 2)
    corpus.rename_document(corpus.documents()[0, "document"], "other")
    corpus.export(tmp_path / "out.vrt", warn=False)
    for each in (corpus, new_corpus(tmp_path / "out.vrt")):
        assert translations(each, "Fenster") == {"en": "The window is open ."}
        assert translations(each, "Untranslated") == {}


def test_sides_of_different_length_are_noted(corpus, write):
    paths = [write("a.de", GERMAN), write("a.EN", ENGLISH + "One more.\n")]
    notes = [note for _, note in corpus.import_files(paths, tagger="none").notes]
    assert any("“a.de” has 3" in note and "“a.en” has 4" in note for note in notes)


def test_wrapped_prose_is_no_side(new_corpus, write):
    prose = "It rained all day and all night, and in the morning the\n" * 4 + "road was shut.\n"
    assert "alignment" not in new_corpus(write("tale.en.txt", prose), tagger="none").documents()


def test_tmx_gives_a_document_for_each_language(new_corpus, write):
    corpus = new_corpus(write("m.tmx", TMX.encode("utf-16")), tagger="none")
    assert corpus.documents()["document"].to_list() == ["m.en", "m.de", "m.fr"]
    assert translations(corpus, "porte") == {
        "en": "The window is open .",
        "de": "Das Fenster ist offen .",
    }
    assert len(corpus.search('[word="Fenster" & seg.x_client="Mill" & seg.tuid="w"]')) == 1
    with pytest.raises(postil.InputError, match="line 6: this <tuv> names no language"):
        new_corpus(write("n.tmx", TMX.replace(' lang="de"', "").encode("utf-16")))
