"""CoNLL-X, CoNLL-2009 and CoNLL-2012."""

import pytest

import postil
from tests.formats.annotation.samples import CONLL_2009, CONLL_2012, CONLL_X, column, notes, spans


@pytest.mark.parametrize("separator", ["\t", " ", "   "])
@pytest.mark.parametrize("more", ["", "\t0\tROOT"])
def test_conll_x(new_corpus, write, separator, more):
    text = "\n".join(line and line + more for line in CONLL_X.split("\n"))
    corpus = new_corpus(write("a.txt", text.replace("\t", separator)))
    assert corpus.tokens().select("sid", "word", "lemma", "xpos", "feats", "head").rows() == [
        (1, "Katte", "kat", "NC", "pl|indef", "2"),
        (1, "sover", "sove", "VA", "", "0"),
        (2, "_", "_", "XP", "", "0"),
    ]
    assert ("phead" in corpus.attributes) == bool(more) and "deps" not in corpus.attributes


def test_the_users_names_for_the_columns_are_obeyed(new_corpus, write):
    columns = "tid word - xpos pos - head deprel".split()
    corpus = new_corpus(write("a.txt", CONLL_X), columns=columns)
    assert column(corpus, "pos") == ["NC", "VA", "XP"] and column(corpus, "lemma") == [""] * 3


def test_conll_2009_has_gold_and_predicted_values_and_arguments(new_corpus, write):
    corpus = new_corpus(write("a.txt", CONLL_2009))
    assert corpus.tokens().select("lemma", "plemma", "pos", "ppos", "pred").row(2) == (
        "fish",
        "fishing",
        "VBG",
        "NN",
        "fish.01",
    )
    assert spans(corpus, "argument", "role", "predicate") == [
        ("Cats", "A0", "try.01"),
        ("Cats", "A0", "fish.01"),
        ("fishing", "A1", "try.01"),
    ]


def test_predicted_values_stand_in_for_missing_gold_ones(new_corpus, write):
    text = "1_1 Cats _ cat _ NNS _ pl -1 2 _ SBJ _ _\n1_2 go _ go _ VBP _ _ -1 0 _ ROOT _ _\n"
    corpus = new_corpus(write("a.txt", text.replace(" ", "\t")))
    found = corpus.tokens().select("lemma", "pos", "feats", "head", "deprel")
    assert found.row(0) == ("cat", "NNS", "pl", "2", "SBJ")


def test_conll_2012(new_corpus, write):
    corpus = new_corpus(write("a.gold_conll", CONLL_2012))
    assert corpus.documents()["document"].to_list() == ["bc/talk_01", "bc/talk_02"]
    assert spans(corpus, "part", "n") == [
        ("Ann Lee ( sings .", "000"),
        ("Her", "001"),
        ("Oslo", "000"),
    ]
    assert column(corpus, "speaker") == ["Bo_Li"] * 5 + ["Cy", ""]
    assert spans(corpus, "ent", "type") == [("Ann Lee", "PERSON"), ("Oslo", "GPE")]
    assert spans(corpus, "coref", "chain") == [("Ann Lee (", "3"), ("Ann Lee", "7"), ("Her", "7")]
    assert spans(corpus, "constituent", "label")[1:4] == [
        ("Ann Lee (", "NP"),
        ("Ann Lee", "NP"),
        ("sings", "VP"),
    ]
    assert spans(corpus, "argument", "role", "predicate") == [
        ("Ann Lee (", "ARG0", "sing.01"),
        ("sings", "V", "sing.01"),
    ]


def test_conll_2012_without_its_headings_is_the_same(new_corpus, write):
    bare = "\n".join(line for line in CONLL_2012.split("\n") if not line.startswith("#"))
    whole, corpus = new_corpus(write("a.txt", CONLL_2012)), new_corpus(write("b.txt", bare))
    assert corpus.tokens().equals(whole.tokens())
    assert spans(corpus, "coref", "chain") == spans(whole, "coref", "chain")


@pytest.mark.parametrize("start", ["d\t0\t", ""])
@pytest.mark.parametrize("blank", ["-", ""])
def test_mentions_may_cross_in_a_file_with_few_columns(new_corpus, write, start, blank):
    rows = ["0\ta\t(1", "1\tb\t(2", "2\tc\t1)", "3\t7\t2)", f"4\t8\t{blank}"]
    text = "#begin document (d);\n" + "".join(f"{start}{row}\n" for row in rows) + "#end document"
    corpus = new_corpus(write("a.conll", text))
    assert spans(corpus, "coref", "chain") == [("a b c", "1"), ("b c 7", "2")]
    assert corpus.attributes == ["word", "lemma", "pos"]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (CONLL_X.replace("\tXP", ""), 4, "7 cells; there should be 8"),
        (CONLL_X.replace("2\tsover", "b\tsover"), 2, "“b” is not a token's number"),
        (CONLL_2009.rstrip() + "\tA0", 5, "belongs to no predicate"),
        (CONLL_2012.replace("(GPE)", "(GPE*"), 14, "never closes"),
        (CONLL_2012.replace("(7)", "7)"), 10, "never opened"),
    ],
)
def test_a_fault_is_refused_with_its_line(corpus, write, text, line, cause):
    with pytest.raises(postil.InputError, match=cause) as raised:
        corpus.import_files(write("a.conll", text))
    assert raised.value.line == line


def test_tags_around_sentences_and_spaces_in_cells(corpus, write):
    rows = "1\tNew York\tNew York\tN\tN\tN Prop Gen Sg a b c d e f\t0\tmain\t_\t_\n</s>\n"
    report = corpus.import_files(write("a.conll", f'<s><loc line="1"/>\n{rows}' * 2))
    assert corpus.tokens().select("sid", "word").rows() == [(1, "New York"), (2, "New York")]
    assert notes(report) == "line 1 and others: comments and tags were left out."


def test_sentences_are_found_where_conll_2012_marks_none(corpus, write):
    rows = "".join(f"{at}\t{word}\t_\n" for at, word in enumerate("Go . Stop .".split()))
    report = corpus.import_files(write("a.conll", f"# begin document \n{rows}\n# end document\n"))
    assert column(corpus, "sid") == [1, 1, 2, 2] and "marks no sentences" in notes(report)


def test_conllu_with_further_columns_is_not_taken_for_conll_2009(corpus, write):
    rows = "1 Go go VERB VB _ 0 root _ _ go.01 _\n2 on on ADP RP _ 1 prt _ _ _ A1\n"
    corpus.import_files(write("a.txt", rows.replace(" ", "\t")), strict=False)
    assert "plemma" not in corpus.attributes and column(corpus) == ["Go", "on"]
