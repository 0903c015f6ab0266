import pytest

from tests.corpora import texts
from tests.formats.documents.reading import read, refusal

SRT = (
    "1\n00:00:01,5 --> 00:00:02,000\n{\\an8}<i>The tide</i>\n\n"
    '2\n00:00:02,100 --> 00:00:03,000 X1:1 X2:2\n<font color="red">turns at</font>\n<big>12</big>\n\n'
    "3\n01:00:00,000 --> 01:00:01,000\nANN: Is 1 < 2?\n- Yes.\n"
)


def cues(found):
    return [(text, *fields.values()) for _, text, fields in found.stretches]


@pytest.mark.parametrize(
    "content",
    [
        SRT,
        SRT.replace("\n", "\r").encode("utf-16"),
        SRT.replace("\n", " \n\n"),
        SRT.replace("\n\n", "\n").strip(),
    ],
    ids=["plain", "mac", "doubled", "dense"],
)
def test_subrip(content):
    assert cues(read(content)) == [
        ("The tide", "1", "00:00:01.500", "00:00:02.000"),
        ("turns at 12", "2", "00:00:02.100", "00:00:03.000"),
        ("Is 1 < 2?", "3", "01:00:00.000", "01:00:01.000", "ANN"),
        ("- Yes.", "3", "01:00:00.000", "01:00:01.000"),
    ]


def test_a_sentence_runs_over_cues(new_corpus, write):
    corpus = new_corpus(write("a.srt", SRT), tagger="none")
    assert texts(corpus.search("<s/>"))[0] == "The tide turns at 12"
    assert texts(corpus.search('<cue start="00:00:02.100"/>')) == ["turns at 12"]


def test_webvtt():
    found = read(
        "WEBVTT - Tides\nLanguage: en\n\nSTYLE\n::cue { color: red }\n\nfirst\n00:01.000 --> 00:02.000 line:0\n"
        "<v.loud Ann Lee>Salt &amp; <c.x>sea</c></v>\n<v Bo><ruby>海<rt>うみ</rt></ruby>\n\nNOTE a remark\nof two lines\n\n"
        "second cue\n00:02.000 --> 00:03.000\nNOTE the time: noon\n"
    )
    assert [(cue[0], cue[4:]) for cue in cues(found)] == [
        ("Salt & sea", ("Ann Lee",)),
        ("海", ("Bo",)),
        ("NOTE the time: noon", ()),
    ]
    assert (found.format, found.language) == ("vtt", "en")


def vtt(*bodies):
    return "WEBVTT\n" + "".join(
        f"\n00:0{n}.000 --> 00:0{n}.900\n{body}\n" for n, body in enumerate(bodies)
    )


def test_a_meetings_speakers():
    found = read(vtt("Ann Lee: Shall we", "Ann Lee: begin", "Bo: Yes"))
    assert found.paragraphs == ["Shall we begin", "Yes"]
    assert [cue[4] for cue in cues(found)] == ["Ann Lee", "Ann Lee", "Bo"]
    assert read(vtt("Listen: no.", "Why?", "So.")).paragraphs == ["Listen: no. Why? So."]


def test_rolling_captions_are_read_once_but_repeated_speech_stays():
    rolling = vtt(
        " \nthe<00:00:00.500><c> tide</c>",
        "the tide\n ",
        "the tide\nturns<00:00:02.500><c> now</c>",
    )
    assert read(rolling).paragraphs == ["the tide turns now"]
    assert read(vtt("Row!", "Row!")).paragraphs == ["Row! Row!"]


def test_times_that_cannot_be_read():
    error = refusal(SRT.replace("00:00:02,100 -->", "00:00:0x,100 -->"))
    assert (error.line, "cannot be read" in error.cause) == (6, True)


def test_a_timetable_is_prose():
    assert read("1\n06:15 --> 07:00\nWe walked to the mill and back again.\n").format == "text"
