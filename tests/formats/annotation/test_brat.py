"""Reading brat's stand-off."""

import pytest

import postil
from tests.formats.annotation.samples import column, notes, spans

TEXT = "Ann met Bo in New\nYork.\nThe left and right hand.\n"
ANN = """\
T1\tPerson 0 3\tAnn
T2\tPerson 8 10\tBo
T3\tPlace 14 17;18 22\tNew York
T4\tBody 28 32;43 47\tleft hand
T5\tBody 37 47\tright hand
A1\tNegated T1
A2\ttype T1 Main
#1\tAnnotatorNotes T2\tWho is he?
N1\tReference T3 Wikidata:Q60\tNew York
"""


@pytest.fixture
def read(corpus, write):
    def read(text, annotations):
        write("a.ann", annotations)
        return corpus.import_files(write("a.txt", text), tagger="none")

    return read


def test_entities_have_their_attributes_notes_and_fragments(corpus, read):
    read(TEXT, ANN)
    assert spans(corpus, "ent", "type", "fragment_of") == [
        ("Ann", "Person", ""),
        ("Bo", "Person", ""),
        ("New York", "Place", ""),
        ("left", "Body", "T4"),
        ("right hand", "Body", ""),
        ("hand", "Body", "T4"),
    ]
    assert corpus.regions("ent").select("Negated", "own_type", "note", "reference").rows()[:3] == [
        ("true", "Main", "", ""),
        ("", "", "Who is he?", ""),
        ("", "", "", "Wikidata:Q60"),
    ]


def test_what_is_not_kept_is_said(read):
    links = "R1\tKnows Arg1:T1 Arg2:T2\t\nE1\tMeet:T1 Who:T2\nA3\tPast E1\n*\tAlias T1 T2\n"
    said = notes(read(TEXT, ANN + links))
    for line, what in enumerate(["its relations", "its events", "attributes", "its equiv"], 10):
        assert f"line {line}: {what}" in said


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("a\r\nb\r\nOslo", 6),
        ("a\r\nb\r\nOslo", 4),
        ("a\nb\nOslo", 6),
        ("a\r\nb\nOslo", 5),
        ("😀😀 Oslo", 3),
        ("😀😀 Oslo", 5),
        ("éé Oslo", 5),
        ("\ufeffa Oslo", 3),
        ("\ufeffa Oslo", 2),
        ("a\r\nOslo".encode("utf-16"), 3),
    ],
)
def test_the_quoted_text_shows_how_offsets_are_counted(corpus, read, text, start):
    read(text, f"T1\tPlace {start} {start + 4}\tOslo\r\n")
    assert spans(corpus, "ent", "type") == [("Oslo", "Place")]


def test_entities_may_cross_and_cut_a_word(corpus, read):
    read("prewar red car", "T1\tA 3 10\twar red\nT2\tB 7 14\tred car\n")
    assert spans(corpus, "ent", "type") == [("war red", "A"), ("red car", "B")]


def test_a_wrong_quote_is_left_out_and_reported(corpus, read):
    report = read(TEXT, ANN + "T6\tPerson 4 7\tBob\nT7\tPerson 900 903\tBob")
    assert "line 10 and others: left out 2 annotations" in notes(report)
    assert len(corpus.regions("ent")) == 6


@pytest.mark.parametrize(
    ("text", "annotations", "line", "cause"),
    [
        ("Then " + TEXT, ANN, 1, "a.txt does not have “Ann”"),
        (TEXT, ANN + "T9\tPerson x y\tAnn", 10, "not an annotation"),
    ],
)
def test_a_fault_is_refused_with_its_line(read, text, annotations, line, cause):
    with pytest.raises(postil.InputError, match=cause) as raised:
        read(text, annotations)
    assert (raised.value.file, raised.value.line) == ("a.ann", line)


def test_annotations_need_their_text_but_may_be_none(corpus, read, write):
    with pytest.raises(postil.InputError, match="beside their X"):
        corpus.import_files(write("alone.ann", ANN))
    read("Dogs\tNN\nbark\tVB\n", "")
    assert column(corpus) == ["Dogs", "NN", "bark", "VB"]
