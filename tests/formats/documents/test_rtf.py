import pytest

from tests.formats.documents.reading import read, refusal

HEADER = (
    r"{\rtf1\ansi\ansicpg1250\deff0{\fonttbl{\f0 Arial;}{\f1\fcharset204 Arial Cyr;}{\f2\fcharset128 Mincho;}}"
    r"{\stylesheet{\s1 Title;}}{\info{\title P\'f8\'edliv}{\author Ann}{\operator Bo}}{\header Page\par}"
)


@pytest.mark.parametrize(
    ("body", "paragraphs"),
    [
        (r"\'e8aj {\f1 \'f7\'e0\'e9} \'e8aj \f2\'83\\\'83A\plain  \'e8", ["čaj чай čaj ソア č"]),
        (
            r"na\u239?ve {\uc2\u28023\'8a\'43}\u-10180?\u-8438?{\uc0\u955 x}\u233\'e9",
            ["naïve 海🌊λxé"],
        ),
        ("se\r\na\\line b\\\nc\\tab\\{d\\}\\emdash e\\-f\\_g", ["sea\nb", "c {d}—ef-g"]),
        (r"\trowd a\cell b\cell\row c", ["a", "b", "c"]),
        (r'A {\field{\*\fldinst{HYPERLINK "x.html"}}{\fldrslt{\ul link}}}.', ["A link."]),
        (r"{\field{\*\fldinst EQ \\* jc2 \\o\\ad(\\s\\up 9(kee),quay)}{\fldrslt}}", ["quay"]),
        (
            r"Sea{\super\chftn}{\footnote\pard{\chftn} A note.} air{\*\footnote Two.}",
            ["Sea air", "A note.", "Two."],
        ),
        (
            r"a {\deleted old }{\revised new }{\v hidden }b{\*\annotation Hm}{\xe entry}",
            ["a new b"],
        ),
        (
            r"High{\shp{\*\shpinst{\sp{\sn x}{\sv 1}}{\shptxt Boxed}}{\shprslt Boxed}} tide\par End",
            ["High tide", "Boxed", "End"],
        ),
        (r"a{\pict\bin3 }}{ 00ff}{\*\unknown b}{\upr{?}{\*\ud{\u955?}}}", ["aλ"]),
        ("čaj, written by a script", ["čaj, written by a script"]),
    ],
    ids=range(11),
)
def test_rtf(body, paragraphs):
    found = read(HEADER + body + "}")
    assert (found.paragraphs, found.metadata) == (paragraphs, {"title": "Příliv"})


def test_one_that_was_cut_short_is_noted():
    found = read(HEADER + r"High {\b ti")
    assert (found.paragraphs, "cut short" in found.notes) == (["High ti"], True)


def test_refusals():
    assert "nest more than 1000" in refusal(HEADER + "{" * 1000).cause
    assert "cp77777 is not known" in refusal(r"{\rtf1\ansicpg77777 \'e8}").cause


def test_a_western_font_is_believed_if_others_have_character_sets():
    start = r"{\rtf1\ansicpg1251{\fonttbl{\f0\fcharset0 Arial;}"
    assert read(start + r"{\f1\fcharset204 Cyr;}}\f0 caf\'e9}").paragraphs == ["café"]
    assert read(start + r"}\f0 \'f7\'e0\'e9}").paragraphs == ["чай"]
