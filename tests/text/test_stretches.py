"""Raw texts with stretches, as any reader hands them over."""

import random
from collections.abc import Iterator

import pytest

from postil.annotation import region_layers
from postil.formats.annotating import pieces
from postil.formats.documents.reader import TextReader
from postil.formats.raw_text import RawText, Stretch
from postil.formats.source import Source
from postil.text.prose import read_prose

type Found = list[tuple[str, dict[str, str]]]


@pytest.fixture
def read(new_corpus, write, monkeypatch):
    def imported(texts: list[RawText], names: list[str], tagger="none") -> dict[str, Found]:
        def given(self: TextReader, source: Source) -> Iterator[RawText]:
            return iter(texts)

        monkeypatch.setattr(TextReader, "texts", given)
        snapshot = new_corpus(write("a.txt", "Some text."), tagger=tagger).file.snapshot()
        return {
            name: [
                (str(read_prose(snapshot, each.start, each.end)), dict(each.fields))
                for each in region_layers.read(snapshot, name).rows()
            ]
            for name in names
        }

    return imported


def over(text: str, name: str, part: str, **fields: str) -> Stretch:
    return Stretch(name, text.index(part), text.index(part) + len(part), fields)


def test_stretches_nest_cross_and_cut_tokens(read):
    text = "  The   unhappy\tcat sat.\n\n\nIt left."
    stretches = [
        over(text, "x", "The   un", n="1"),
        over(text, "x", "nhappy\tcat ", n="2"),
        over(text, "x", "cat", n="3"),
        over(text, "y", "sat.\n\n\nIt"),
    ]
    found = read([RawText("a", "First."), RawText("b", text, stretches=stretches)], ["x", "y", "p"])
    assert found["x"] == [("The un", {"n": "1"}), ("nhappy cat", {"n": "2"}), ("cat", {"n": "3"})]
    assert found["y"] == [("sat. It", {})]
    assert [text for text, _ in found["p"]] == ["First.", "The unhappy cat sat.", "It left."]


@pytest.mark.parametrize("is_tagged", [False, True])
def test_sentences_and_paragraphs_are_forced(read, tagger, is_tagged):
    text = "It rained. We\n\nleft and then it was over. She slept."
    stretches = [
        over(text, "s", "It rained. We\n\nleft", id="a"),
        over(text, "p", "She slept.", n="2"),
    ]
    found = read(
        [RawText("a", text, stretches=stretches)], ["s", "p"], tagger if is_tagged else "none"
    )
    assert found["s"] == [
        ("It rained. We left", {"id": "a"}),
        ("and then it was over.", {}),
        ("She slept.", {}),
    ]
    assert [fields for _, fields in found["p"]] == [{}, {"n": "2"}]


def test_entities_of_the_file_replace_those_of_the_tagger(read, tagger):
    text = "The cat of Barack Obama went to Chicago."
    own = RawText("a", text, stretches=[over(text, "ent", "cat", type="PET")])
    found = read([own, RawText("b", "She lives in London.")], ["ent"], tagger)
    assert found["ent"] == [("cat", {"type": "PET"}), ("London", {"type": "GPE"})]


def test_stretches_follow_the_joining_of_broken_words(read):
    text = "It was the beginning of a long and most extra-\nordinary day in the old town."
    raw = RawText("a", text, stretches=[over(text, "x", "old town")], is_typeset=True)
    assert read([raw], ["x"])["x"] == [("old town", {})]


def test_random_stretches_across_batches(read, monkeypatch):
    monkeypatch.setattr(pieces, "_CHARACTERS_AT_ONCE", 90)
    monkeypatch.setattr(pieces, "LONGEST_PIECE", 40)
    rng, texts, expected = random.Random(1), [], {}
    for number in range(30):
        words = ["the", "cat's", "is", "(it)", "and.", "\n\n", "\n", "  "]
        text = f"w{number} " + " ".join(rng.choices(words, k=rng.choice([2, 80])))
        stretches = []
        for at in range(6):
            start, end = sorted(rng.sample(range(len(text) + 1), 2))
            stretches.append(Stretch("x", start, end, {"n": f"{number}.{at}"}))
            if letters := "".join(text[start:end].split()):
                expected[f"{number}.{at}"] = letters
        texts.append(RawText(str(number), text, stretches=stretches))
    found = read(texts, ["x"])["x"]
    assert {fields["n"]: "".join(text.split()) for text, fields in found} == expected
