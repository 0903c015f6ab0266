import pytest
import spacy

from postil.text import taggers
from tests.corpora import texts
from tests.model_hub import pipeline_files


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    pipeline_files(folder := tmp_path_factory.mktemp("rules"))
    return str(folder)


def test_the_english_model_gives_morphology_entities_and_its_scheme(new_corpus, write, tagger):
    corpus = new_corpus(write("a.txt", "The dogs chased a cat in London."), tagger=tagger)
    assert texts(corpus.search('[Number="Plur"]')) == ["dogs"]
    assert texts(corpus.search("<ent/>")) == texts(corpus.search('<ent type="GPE"/>')) == ["London"]
    assert corpus.documents()["relations"].item() == "ClearNLP"
    assert corpus.tokens()["feats"][5] == ""


def test_features_are_in_the_order_of_conllu(new_corpus, write, rules):
    corpus = new_corpus(write("a.txt", "Two thirds"), tagger=rules)
    assert corpus.tokens()["feats"].to_list() == ["", "Number=Plur|NumType=Frac"]
    assert "relations" not in corpus.documents()


def test_entities_keep_their_edges_across_batches(new_corpus, write, rules, monkeypatch):
    monkeypatch.setattr("postil.formats.annotating.pieces._CHARACTERS_AT_ONCE", 210)
    text = "Ann left New York\n\nParis New York Ann\n\nNo name is in this paragraph at all.\n\n" * 3
    corpus = new_corpus(write("a.txt", text), tagger=rules)
    assert texts(corpus.search("<ent/>")) == ["Ann", "New York", "Paris", "New York", "Ann"] * 3
    assert texts(corpus.search('<ent type="PERSON"/>')) == ["Ann"] * 6


def test_text_that_is_only_split_gets_no_empty_layers(new_corpus, write):
    corpus = new_corpus(write("a.txt", "The dogs are in Paris."))
    assert "feats" not in corpus.tokens() and "relations" not in corpus.documents()


@pytest.mark.parametrize(
    ("labels", "scheme"),
    [
        ("ROOT nsubj obj obl:mod case acl:relcl dep", "UD"),
        ("ROOT nsubj dobj prep pobj relcl", "ClearNLP"),
        ("ROOT sb oa nk mo punct", "TIGER"),
        # The first version of UD, which today's tools refuse.
        ("ROOT nsubj dobj nsubjpass case", "other"),
    ],
)
def test_the_scheme_is_judged_from_the_parser_s_labels(labels, scheme):
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("parser", name="any name")
    for label in labels.split():
        parser.add_label(label)
    assert taggers.relation_scheme(nlp) == scheme
