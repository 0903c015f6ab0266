"""Dashes, combining accents and line ends, in any language."""

import random
import textwrap
import unicodedata

import pytest


@pytest.fixture
def split(new_corpus, write):
    def sentences(text, language):
        corpus = new_corpus(write("a.txt", text), language=language, tagger="none")
        rows = corpus.tokens().group_by("sid", maintain_order=True).agg("word")
        return [" ".join(words) for words in rows["word"].to_list()]

    return sentences


@pytest.mark.parametrize("language", ["nl", "fr", "fi", "yo", "en"])
def test_dashes_part_words(split, language):
    dashes = ["--", "---", "—", "―"] + ["–"] * (language != "fi")
    text = "\n\n".join(f"{d}Kwam{d}en zeide:{d}naar huizen.{d}Toen!{d}riep hij." for d in dashes)
    assert split(text, language) == [
        sentence
        for d in dashes
        for sentence in (f"{d} Kwam {d} en zeide : {d} naar huizen . {d}", f"Toen ! {d} riep hij .")
    ]


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        ("nl", "-Hola, amigo", "- Hola , amigo"),
        ("de", "Ein- und -ausgang", "Ein- und -ausgang"),
        ("de", "auf https://example.org/a--b steht", "auf https://example.org/a--b steht"),
        ("fi", "Helsinki–Turku 5–7", "Helsinki–Turku 5–7"),
        ("de", "--", "--"),
        ("de", "\u0301 a \u0301\u0301 b", "\u0301 a \u0301\u0301 b"),
    ],
)
def test_what_is_a_dash(split, language, text, words):
    assert split(text, language) == [words]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("language", "text", "sentences"),
    [
        ("fr", "Voilà l'été. A-t-il mangé? Là-bas.", "Voilà l' été .|A -t-il mangé ?|Là-bas ."),
        ("vi", "Tôi về nhà. Cảm ơn chị.", "Tôi về nhà .|Cảm ơn chị ."),
        ("yo", "Ó sọ̀rọ̀. Mo ka á. Mo fẹ́.", "Ó sọ̀rọ̀ .|Mo ka á .|Mo fẹ́ ."),
        ("ru", "Это вода́. Он мой.", "Это вода́ .|Он мой ."),
        ("yo", "Он ноћ. Ол жоқ. Ён быў.", "Он ноћ .|Ол жоқ .|Ён быў ."),
        ("el", "Ἐν ἀρχῇ. Ἦν ἐν αὐτῷ.", "Ἐν ἀρχῇ .|Ἦν ἐν αὐτῷ ."),
    ],
)
def test_accents_may_be_written_apart(split, form, language, text, sentences):
    found = split(unicodedata.normalize(form, text), language)
    assert unicodedata.normalize("NFC", "|".join(found)) == unicodedata.normalize("NFC", sentences)


def phrases(count, longest):
    chance, words = random.Random(1), "ons huis staat naast het water onder hoge bomen".split()
    return [" ".join(chance.choices(words, k=chance.randint(2, longest))) for _ in range(count)]


@pytest.mark.parametrize("longest", [6, 18])
@pytest.mark.parametrize(
    ("case", "stops"),
    [(str.capitalize, ".. "), (str.capitalize, ".  "), (str.lower, " "), (str.lower, ".")],
)
def test_one_sentence_a_line(split, longest, case, stops):
    lines = [(case(each), stops[n % len(stops)]) for n, each in enumerate(phrases(60, longest))]
    found = split("\n".join(line + stop for line, stop in lines), "nl")
    assert found == [f"{line} {stop}".strip() for line, stop in lines]


def test_line_ends_count_throughout_a_long_text(split):
    lines = phrases(20_000, 9)
    assert split("\n".join(lines), "nl") == lines


@pytest.mark.parametrize("width", [30, 70])
def test_wrapped_lines_end_no_sentence(split, width):
    text = " ".join(phrases(120, 9))
    assert split(textwrap.fill(text, width), "nl") == [text]


def test_a_sentence_of_verse_runs_over_its_lines(split):
    lines = [each.capitalize() + ["", ",", "", "."][n % 4] for n, each in enumerate(phrases(40, 6))]
    assert len(split("\n".join(lines), "nl")) == 10
