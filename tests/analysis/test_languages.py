"""Counting, stop words and order in languages other than English."""

import random

import polars as pl
import pytest

from postil.index.collation import sort_keys
from postil.query.engine import counting
from tests.corpora import texts

SWEDISH = (
    "Det var en kall morgon och hon gick ner till sjön för att se om isen hade lagt sig .\n"
    "Där stod en älg som åt av träden , och hon ville inte skrämma den ."
)


def in_languages(corpus_of, **documents):
    corpus = corpus_of(**documents)
    for name in documents:
        corpus.set_metadata(name, {"language": name})
    return corpus


def counts(table):
    return list(zip(table.to_series(), table["count"], strict=True))


def test_composed_and_decomposed_words_share_a_row(corpus_of, tmp_path):
    corpus = corpus_of(d="le cafe\u0301 le café le café")
    assert counts(corpus.frequencies()) == [("le", 3), ("café", 3)]
    assert counts(corpus.frequencies("lemma", punctuation=False)) == [("le", 3), ("café", 3)]
    assert counts(corpus.ngrams(2))[0] == ("le café", 3)
    assert counts(corpus.search("le").collocates(left=0, right=1)) == [("café", 3)]
    hits = corpus.search("café")
    assert counts(hits.frequencies()) == [("café", 3)]
    assert len(hits.having("word", "café")) == 3
    assert corpus.profile("café").row(0) == ("forms", "café", 3)
    corpus.export(tmp_path / "out.tsv")
    assert (tmp_path / "out.tsv").read_text().count("cafe\u0301") == 2


def test_turkish_capitals_are_counted_with_their_own_small_letters(corpus_of):
    corpus = in_languages(corpus_of, tr="Işık ışık IŞIK İnce ince")
    assert counts(corpus.frequencies(ignore_case=True)) == [("ışık", 3), ("ince", 2)]


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("de", "Apfel Äpfel Arm Öl Ort Straße Strauß Zug"),
        ("sv", "apa ort zon åsna älg öl"),
        ("da", "abe zebra æble øl Aarhus ås"),
        ("cs", "cena čaj hora chata les"),
        ("es", "nube ñandú oso"),
        ("pl", "lody łąka mama zupa źle żaba"),
        ("tr", "cam çay hız Işık ız İnce iz"),
        ("uk", "гай ґанок день єнот їжак яр"),
        ("fa", "باد پا تب گل لب"),
        ("zh", "爱 北京 上海 中国"),
        ("th", "กา เก่า ขา ไข่"),
        ("tlh", "älg apa łąka zon"),
    ],
)
def test_each_language_has_its_order(corpus_of, language, words):
    words = words.split()
    corpus = in_languages(
        corpus_of, **{language: " ".join(random.Random(1).sample(words, len(words)))}
    )
    assert texts(corpus.search("[]").sort("hit")) == words
    assert corpus.frequencies()["word"].to_list() == words


def test_the_order_is_that_of_most_of_the_scope(corpus_of):
    corpus = in_languages(corpus_of, sv="älg zon", de="Zug Äpfel")
    assert texts(corpus.search("[]").sort("hit")) == ["älg", "Äpfel", "zon", "Zug"]
    assert texts(corpus.search("[]", scope="sv").sort("hit")) == ["zon", "älg"]


def test_a_few_hits_sort_as_they_do_among_all(corpus_of):
    corpus = in_languages(corpus_of, sv=SWEDISH)
    assert texts(corpus.search("älg|åt|var|Där").sort("hit")) == ["Där", "var", "åt", "älg"]


def test_ties_are_ordered_only_in_whole_runs_near_the_top(corpus_of, monkeypatch):
    monkeypatch.setattr(counting, "ORDERED_ROWS", 3)
    corpus = in_languages(corpus_of, sv="ö z ö z c b a")
    assert corpus.frequencies()["word"].to_list() == list("zöcba")


@pytest.mark.parametrize("language", ["und", "da", "cs", "th", "zh", "ja"])
def test_keys_made_together_are_those_made_alone(language):
    chance = random.Random(2)
    words = [
        "".join(chance.choices("aåché\u0301เกー中\0\ufffe\uffff𠀀 ", k=chance.randrange(4)))
        for _ in range(300)
    ]
    together = sort_keys(pl.Series(words), language)
    alone = [sort_keys(pl.Series([word]), language).item() for word in words]
    assert [key.partition(b"\1")[0] for key in together] == alone


def test_each_document_has_the_stop_words_of_its_language(corpus_of):
    corpus = in_languages(
        corpus_of, de="Die Katze war the Hund", en="the war will die", la="Gallia"
    )
    assert sorted(corpus.frequencies(stop_words=True)["word"]) == [
        "Gallia",
        "Hund",
        "Katze",
        "die",
        "the",
        "war",
    ]
    corpus.set_stop_words(["WAR"])
    assert {"Die", "the", "war"} & set(corpus.frequencies(stop_words=True)["word"]) == {
        "Die",
        "the",
    }


def test_a_corpus_that_names_no_language_is_recognised(corpus_of):
    corpus = corpus_of(d=SWEDISH)
    assert {"och", "hon", "älg"} & set(corpus.frequencies(stop_words=True)["word"]) == {"älg"}
    assert texts(corpus.search("älg|åt|var").sort("hit")) == ["var", "åt", "älg"]


def test_stop_words_keep_apart_the_letters_that_differ(corpus_of):
    corpus = corpus_of(d="sık sik SIK Maße Masse l’ ﬁn")
    kept = corpus.frequencies(stop_words=["sık", "maße", "l'", "fin"])["word"]
    assert kept.to_list() == ["sik", "Masse"]


def test_punctuation_of_any_script_can_be_left_out(corpus_of):
    corpus = corpus_of(d="。 「 ، ؟ ـــ । ॥ ׃ ። ։ ๚ \u200b 猫 की ٣")
    assert corpus.frequencies(punctuation=False)["word"].to_list() == ["猫", "की", "٣"]
