"""Writing entities as BIO columns and for brat."""

import zipfile

import pytest
from spacy.training.converters import conll_ner_to_docs

import postil
from tests.formats.annotation.samples import WEBANNO, column, spans
from tests.formats.annotation.test_brat import ANN, TEXT

SOURCES = {
    "a.tsv": "word\tner\nAnn\tB-PER\nLee\tE-PER\nOslo\tS-LOC\n#\tO\n",
    "a.vrt": '<text>\n<s>\n<persName>\nAnn\nLee\n</persName>\n<ne class="LOC">\nOslo\n</ne>\n#\n</s>\n'
    "</text>\n",
    "a.conllu": "".join(
        f"{n}\t{word}\t_\t_\t_\t_\t_\t_\t_\tNER={label}\n"
        for n, word, label in [(1, "Ann", "B-PER"), (2, "Lee", "I-PER"), (3, "Oslo", "B-LOC")]
    )
    + "4\t#\t_\t_\t_\t_\t_\t_\t_\t_\n",
}


def exported(corpus, path, *scope):
    corpus.export(path, *scope, warn=False)
    if path.suffix != ".zip":
        return path.read_text()
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.mark.parametrize("name", SOURCES)
def test_entities_are_written_whatever_they_came_in(new_corpus, write, tmp_path, name):
    corpus = new_corpus(write(name, SOURCES[name]))
    text = exported(corpus, tmp_path / "out.bio")
    assert text == "-DOCSTART- -X- O O\n\nAnn\tB-PER\nLee\tI-PER\nOslo\tB-LOC\n#\tO\n\n"
    files = exported(corpus, tmp_path / "out.zip")
    assert files["a.txt"] == "Ann Lee Oslo #\n"
    assert files["a.ann"] == "T1\tPER 0 7\tAnn Lee\nT2\tLOC 8 12\tOslo\n"
    assert files["annotation.conf"].startswith("[entities]\nLOC\nPER\n")


def test_spacy_reads_the_columns(corpus_of, tmp_path):
    corpus = corpus_of(a="New York sleeps", b="Cats")
    corpus.add_region("ent", 0, 2, type="big city")
    corpus.edit(2, word="a b")
    docs = list(conll_ner_to_docs(exported(corpus, tmp_path / "a.iob"), n_sents=0, no_print=True))
    assert [[token.text for token in doc] for doc in docs] == [["New", "York", "a_b"], ["Cats"]]
    assert [(ent.text, ent.label_) for ent in docs[0].ents] == [("New York", "big_city")]


def test_what_one_column_cannot_hold_is_named(new_corpus, write, tmp_path):
    corpus = new_corpus(write("a.tsv", WEBANNO))
    corpus.add_region("ent", 3, 5, type="X")
    said = corpus.export_losses("out.bio")
    assert "1 of the entities" in said and "cut at 1 sentence end" in said and "“part”" in said
    exported(corpus, tmp_path / "out.bio")
    back = new_corpus(tmp_path / "out.bio")
    assert column(back, "ner") == ["B-ORG", "I-ORG", "O", "B-X", "B-X", "O", "B-LOC|old"]
    assert back.export_losses("again.bio") == "again.bio will leave out: the documents' names."


def test_brat_comes_back_with_its_fields_and_fragments(new_corpus, write, tmp_path):
    write("a.ann", ANN)
    corpus = new_corpus(write("a.txt", TEXT), tagger="none")
    assert "cannot spell" not in corpus.export_losses("out.zip")
    files = exported(corpus, tmp_path / "out.zip")
    assert "T4\tBody 28 32;43 47\tleft hand\n" in files["a.ann"]
    back = new_corpus(tmp_path / "out.zip", tagger="none")
    assert back.regions("ent").drop("region_id").equals(corpus.regions("ent").drop("region_id"))


def test_brat_has_a_fragment_on_each_line_and_safe_names(corpus_of, new_corpus, tmp_path):
    corpus = corpus_of(a="😀 New York", b="x", c="y", d="z")
    corpus.split_sentence(2)
    corpus.add_region("ent", 1, 3, type="LOC")
    for old, new in [("b", "../up"), ("c", "A"), ("d", "README")]:
        corpus.rename_document(old, new)
    files = exported(corpus, tmp_path / "out.zip")
    assert files["a.ann"] == "T1\tLOC 2 5;6 10\tNew York\n"
    back = new_corpus(tmp_path / "out.zip", tagger="none")
    assert {*back.documents()["document"]} == {"a", "_.._up", "A_2", "_README"}
    assert spans(back, "ent", "type") == [("New York", "LOC")]
    with pytest.raises(postil.PostilError, match="was imported from"):
        back.export(tmp_path / "out.zip", warn=False)


def test_an_entity_in_a_contraction_takes_all_of_it(new_corpus, write, tmp_path):
    rows = [("1-2", "du", "_"), ("1", "de", "NER=O"), ("2", "le", "NER=B-X"), ("3", "Mans", "_")]
    text = "".join(f"{id}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{misc}\n" for id, form, misc in rows)
    files = exported(new_corpus(write("a.conllu", text)), tmp_path / "out.zip")
    assert (files["a.txt"], files["a.ann"]) == ("du Mans\n", "T1\tX 0 2\tdu\n")
