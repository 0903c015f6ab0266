"""Trees in brackets."""

import pytest

import postil
from tests.formats.annotation.samples import PENN, column, notes, spans


def test_words_are_restored_and_traces_left_out(corpus, write):
    report = corpus.import_files(write("a.mrg", PENN))
    assert column(corpus) == "Ann 's cat was fed ( 1/2 ) . 0 *".split()
    assert column(corpus, "pos")[4:8] == ["VBN", "-LRB-", "CD", "-RRB-"]
    assert column(corpus, "sid") == [1] * 9 + [2] * 2
    assert notes(report).startswith("line 4: traces")


def test_phrases_are_regions_but_for_wrappers_and_empty_ones(new_corpus, write):
    corpus = new_corpus(write("a.mrg", PENN))
    assert spans(corpus, "constituent", "label", "category") == [
        ("Ann 's cat was fed ( 1/2 ) .", "S", "S"),
        ("Ann 's cat", "NP-SBJ-1", "NP"),
        ("was fed ( 1/2 )", "VP", "VP"),
        ("fed ( 1/2 )", "VP", "VP"),
        ("( 1/2 )", "PRN", "PRN"),
        ("0 *", "FRAG", "FRAG"),
        ("0 *", "NP", "NP"),
    ]
    assert len(corpus.search('<constituent category="NP"/>')) == 2


@pytest.mark.parametrize(
    "form",
    [
        "(S (NP (PRP I)) (VP (VBP go)))",
        "((S(NP(PRP I))(VP(VBP go))))",
        "(TOP\n\t(S\n(NP (PRP\nI))\n\n(VP (VBP go)\n)))",
        "*x* Copyright (C) *x*\n# id = 1 :)\n( (S (NP (PRP I)) (VP (VBP go))))",
        "<DOC>\n<S ID=1>\n( (S (NP (PRP I)) (VP (VBP go))))\n</S>\n</DOC>",
        "/*\nsource (1\n*/\n(S (NP (PRP I)) (VP (VBP go)))\n(())",
    ],
)
def test_the_layout_makes_no_difference(new_corpus, write, form):
    corpus = new_corpus(write("a.txt", form))
    assert spans(corpus, "constituent", "label") == [("I go", "S"), ("I", "NP"), ("go", "VP")]


def test_a_historical_corpus_has_ids_codes_and_bare_traces(new_corpus, write):
    text = """( (CODE <P_1>))
( (IP-MAT (NP-SBJ *con*) (CODE {COM:x}) (VBD seide) (CP-THT (C 0) (NUM 0) (NP *T*-1)))
  (ID TALE,1.2))
( (CODE <heading>) (ID TALE,1.3))
( (FRAG (N Amen)) (ID TALE,1.4))"""
    corpus = new_corpus(write("a.psd", text))
    assert spans(corpus, "s", "sent_id") == [("seide 0", "TALE,1.2"), ("Amen", "TALE,1.4")]


def test_lemmas_after_a_hyphen_and_id_as_a_tag(new_corpus, write):
    text = "( (IP-MAT (N-N Menn$-maður) (D $nir-hinn) (N A-s-a-s) (, ---) (. .-.)) (ID X,1))"
    corpus = new_corpus(write("a.psd", text))
    assert column(corpus) == ["Menn", "nir", "A-s", "-", "."]
    assert column(corpus, "lemma") == ["maður", "hinn", "a-s", "-", "."]
    assert column(new_corpus(write("b.txt", "(S (N a\xa0b) (ID c))"))) == ["a\xa0b", "c"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("(S (NP (N a))\n(S (N b))", "never closes"),
        ("(S (N a)))", "never opened"),
        ("(S (N a)) b", "“b” stands outside"),
        ("(S " * 100 + "(N a)" + ")" * 100, "more than 100 deep"),
    ],
)
def test_a_fault_is_refused_with_its_line(corpus, write, fault, cause):
    with pytest.raises(postil.InputError, match=cause) as raised:
        corpus.import_files(write("a.mrg", "(S (N a) (N b))\n" * 2 + fault))
    assert raised.value.line == 3


@pytest.mark.parametrize(
    "prose",
    ["(Laughter (off stage)) and then we all went home.", "((a b)) is how they write it down."],
)
def test_prose_in_brackets_is_prose(new_corpus, write, prose):
    assert column(new_corpus(write("a.txt", prose), tagger="none"))[0] == "("
