"""Columns that are translations, or annotation, and tables with no rows."""

import json

import pytest

import postil

PAIRS = [
    ("The window in the kitchen is open.", "Das Fenster in der Küche ist offen."),
    ("We're staying at home today.", ""),
    ("It has been raining since this morning.", "Es regnet schon seit heute Morgen."),
]
SENTENCES = ["The dog barks at night.", "A cat sleeps here.", "Birds sing in the old tree."]
TAGS = ["DET NOUN VERB ADP NOUN", "DET NOUN VERB ADV", "NOUN VERB ADP DET ADJ NOUN"]
TREES = [f"(S (NP {each[:5]}) (VP {each[5:]}))" for each in SENTENCES]


def table(header, rows):
    return "".join(",".join(row) + "\n" for row in [header, *rows])


@pytest.mark.parametrize("name", ["t.csv", "t.json"])
@pytest.mark.parametrize(
    "header",
    [
        ("en", "de"),
        ("English", "German"),
        ("English", "Deutsch"),
        ("en_sentence", "de_sentence"),
        ("textEN", "textDE"),
        ("translation.en", "translation.de"),
        ("Title (en-GB)", "Title (de-AT)"),
        ("eng_Latn", "deu_Latn"),
        ("source", "target"),
    ],
)
def test_columns_named_for_languages_are_translations(new_corpus, write, name, header):
    records = json.dumps([dict(zip(header, pair, strict=True)) for pair in PAIRS])
    corpus = new_corpus(
        write(name, table(header, PAIRS) if "csv" in name else records), tagger="none"
    )
    documents = corpus.documents()
    assert documents["language"].to_list() == ["en", "de"]
    assert documents["alignment"].n_unique() == 1
    assert corpus.regions("seg")["n"].to_list() == ["1", "2", "3", "1", "3"]


@pytest.mark.parametrize("options", [{}, {"columns": ["id", "n", "text", "text"]}])
def test_other_columns_describe_the_segments(new_corpus, write, options):
    rows = [(f"s{at}", "7", *pair) for at, pair in enumerate(PAIRS)]
    path = write("t.csv", table(("id", "n", "en", "de"), rows))
    corpus = new_corpus(path, tagger="none", **options)
    assert corpus.documents()["document"].to_list() == ["t.en", "t.de"]
    assert corpus.regions("seg")["n", "row_n"].row(-1) == ("3", "7")


@pytest.mark.parametrize("header", [("id", "en"), ("no", "de"), ("pro", "con")])
def test_ids_and_short_words_are_no_languages(new_corpus, write, header):
    firsts = reversed(SENTENCES) if "pro" in header else ["a1", "b2", "c3"]
    corpus = new_corpus(
        write(
            "t.csv",
            table(
                (*header, "year"), [(*row, "1990") for row in zip(firsts, SENTENCES, strict=True)]
            ),
        ),
        tagger="none",
    )
    assert len(corpus.documents()) == 3 and "alignment" not in corpus.documents()


def test_tags_trees_and_a_gloss_are_metadata(new_corpus, write):
    header = ("Satz", "German translation", "POS", "Parse", "year")
    glosses = [f"Das ist der {n} Satz von allen." for n in ("erste", "zweite", "dritte")]
    rows = zip(SENTENCES, glosses, TAGS, TREES, ["1990"] * 3, strict=True)
    corpus = new_corpus(write("t.csv", table(header, rows)), tagger="none")
    assert len(corpus.tokens()) == 18
    assert corpus.documents()["german_translation", "pos", "parse"].row(0) == (
        glosses[0],
        TAGS[0],
        TREES[0],
    )


@pytest.mark.parametrize(
    ("cells", "kind"),
    [(TREES, "bracketed trees"), (TAGS, "tags"), (["ART NN VVFIN ADJD", "PPER VVFIN ADV"], "tags")],
)
def test_annotation_alone_is_refused_by_name(corpus, write, cells, kind):
    path = write("t.json", json.dumps([{"sentence": cell} for cell in cells]))
    with pytest.raises(postil.PostilError, match=f"“sentence” holds {kind}"):
        corpus.import_files(path, tagger="none")


@pytest.mark.parametrize("spell", [str.upper, "(AP) {} (Reuters)".format, "[USER] [URL] {}".format])
def test_capitals_and_brackets_stay_text(new_corpus, write, spell):
    rows = [(str(at), spell(each)) for at, each in enumerate(SENTENCES)]
    assert (
        len(new_corpus(write("t.csv", table(("id", "Q1"), rows)), tagger="none").documents()) == 3
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", "id,text\n"),
        ("t.csv", "text"),
        ("t.csv", "Survey 2020\n\nid,answer\n"),
        ("t.txt", "id,age,answer\r\n"),
        ("t.csv", "Nr;Region;Was fehlt Ihnen im Ort?\n;;\n"),
        (
            "t.csv",
            'id,Q1\nResponse ID,What do you think of it?\n"{""ImportId"":1}","{""ImportId"":2}"\n',
        ),
    ],
)
def test_a_header_alone_is_refused(corpus, write, name, content):
    with pytest.raises(postil.PostilError, match="headings, but no rows"):
        corpus.import_files(write(name, content), tagger="none")


def test_columns_with_no_headings_are_told_apart_by_their_languages(new_corpus, write):
    rows = [f"{n} {en}\t{n} {de}\n" for n in range(4) for en, de in PAIRS if de]
    corpus = new_corpus(write("t.tsv", "".join(rows)), tagger="none")
    assert corpus.documents()["language", "segments"].rows() == [("en", "8"), ("de", "8")]


def test_answers_in_one_language_each_are_no_translations(new_corpus, write):
    rows = [("1", PAIRS[0][0], ""), ("2", "", PAIRS[2][1])]
    path = write("t.csv", table(("id", "answer_en", "answer_de"), rows))
    assert new_corpus(path, tagger="none").documents()["document"].to_list() == ["1", "2"]
