import pytest

from postil.formats.reader import Options
from postil.formats.readers import recognise
from tests.formats.documents.reading import read, refusal, source_of


@pytest.mark.parametrize(
    ("text", "paragraphs"),
    [
        (
            "#\xa0Rye {#rye}\nIt *must*\nrest, `x_y`.\n\n- a\n- [x] b\n\n> c  \n> d",
            ["Rye", "It must rest, x_y.", "a", "b", "c\nd"],
        ),
        (
            'A [bowl](b.html "Buy") ![photo](p.png) and a [lid][1].\n\n[1]: lid.html',
            ["A bowl and a lid."],
        ),
        ("| Flour | Grams |\n|---|--:|\n| rye | 500 |", ["Flour", "Grams", "rye", "500"]),
        ("Salt[^a] it.\n\n[^a]: Sea salt.\n\n[^b]: Unused.", ["Salt it.", "Sea salt.", "Unused."]),
        (
            '<p align="center">Top</p>\n\n<!-- draft -->\nFrom $5 to $6 &amp; \\*more\\*',
            ["Top", "From $5 to $6 & *more*"],
        ),
        ("See [[Rye bread|rye]] {{< figure src=a >}}", ["See rye"]),
        (
            "\tThe dough rests overnight.\n\n\tThen it is baked.",
            ["The dough rests overnight.", "Then it is baked."],
        ),
        ("---\n\nA rule above.\n\n---\n", ["A rule above."]),
    ],
    ids=range(8),
)
def test_syntax(text, paragraphs):
    assert read(text, "a.md")[:2] == ("markdown", paragraphs)


def test_code_is_left_out_with_a_note():
    found = read(
        "Run this first of all:\n\n```sh\nbake --hot\n```\n\n    cool\n\n$$\nx^2\n$$\n\nDone.",
        "a.md",
    )
    assert found.paragraphs == ["Run this first of all:", "Done."]
    assert "line 3 and others: Blocks of code" in found.notes


@pytest.mark.parametrize(
    "matter",
    [
        "---\nTitle: 'Rye: a life'\ndate: 2020-01-02\nlang: no\ntags: [a, b]\nmenu: {x: 1}\n---",
        '+++\ntitle = "Rye: a life"\ndate = 2020-01-02T10:00:00\nlang = "no"\ntags = ["a", "b"]\n+++',
        "---\ntitle: Rye: a life\ndate: 2020-01-02\nlang: no\ntags: a; b\n---",
    ],
)
def test_front_matter(matter):
    found = read(f"{matter}\nBread.\n")
    assert found.metadata == {"title": "Rye: a life", "date": "2020-01-02", "tags": "a; b"}
    assert (found.language, found.paragraphs) == ("no", ["Bread."])


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("# Rye\n\nIt must **rest** for a night.\n", "markdown"),
        ("# 1 in the charts\n\nThat was our song, that year.\n", "text"),
        ("We paid 2*3 pounds for it.\n\n- Too much, she said.\n\n* * *\n", "text"),
    ],
)
def test_without_its_extension_it_must_be_clear(text, format):
    assert read(text, "a.txt").format == format


def test_nesting_is_limited():
    assert "nest more than 100" in refusal("a\n\n" + ">" * 200 + " deep", "a.md").cause


def test_data_with_comments_is_not_taken_for_it():
    columns = "# sent 1\nDogs NNS\nbark VBP\n. .\n\n# sent 2\nCats NNS\nsleep VBP\n. .\n"
    assert recognise(source_of(columns), Options()).name != "markdown"
    assert "settings" in refusal("# Paths\n\n# Main\n\n[main]\na = 1\nb = 2\n").cause
