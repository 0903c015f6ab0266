import random
import re
import string

import pytest

from postil.errors import Cancelled
from postil.progress import Progress
from postil.text.repair import learning
from postil.text.repair.rebuilding import Repair, repair
from tests.benchmarks.repair import shatter, word_f1
from tests.text.essays import ESSAY, FRENCH

PROSE = (
    "The committee met on a cold morning to discuss the future of the harbour, and nobody "
    "expected that the debate would last until the evening."
)
VERSE = "The wind\nis low,\nthe boats\nare in,\n\nand I\ngo home\nto you.\n" * 30
SHORT_WORDS = ("a", "I", "an", "as", "at", "be", "by", "do", "go", "he", "if", "in", "is", "of")


def column(choices):
    return "\n".join(random.Random(1).choices(choices, k=600)) + "\n"


def ink(text):
    return "".join(text.split())


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_an_essay_reads_again(seed):
    repaired = repair(shatter(ESSAY, seed))
    assert word_f1(repaired.text, ESSAY) >= 97
    assert repaired.text.count("\n\n") == ESSAY.count("\n")


def test_another_language_is_rebuilt_from_its_own_words():
    # A word is learnt only if it recurs, among different neighbours.
    french = " ".join(random.Random(1).choices(FRENCH.split(), k=1500))
    repaired = repair(shatter(french)).text
    assert ink(repaired) == ink(french)
    assert word_f1(repaired, french) >= 65


@pytest.mark.parametrize(
    "sentence",
    [
        "One word, another word (CNN) [12]. Next came the rest; why not?",
        "It rose by 3.25% to $1,200 at 10:30 on the 21st day.",
        "She said, \"Come here,\" and he didn't move the dogs' bowls.",
        "A well-known “quoted” phrase, e.g. this one, isn’t hard.",
        "See https://www.example.org/data/index.html. Then write to jane.doe@example.com today.",
        "It has doi: 10.1234/5678.90 and was written by J. K. Smith.",
        "The scores were 91.25 88.50 79.75 in all.",
    ],
)
def test_punctuation(sentence):
    text = f"{PROSE} {sentence}"
    assert repair(shatter(text)) == Repair(text, 1.0, [])


def test_a_boundary_falls_at_every_space_and_otherwise_only_at_line_ends():
    text = "h\nar bo\nu\nr\n,\no\nft\nh\ne\n,\n" + shatter(PROSE)
    repaired = repair(text).text
    assert repaired.startswith("har bour, ")
    assert "of the," not in repaired


def test_a_long_fragment_may_begin_or_end_a_paragraph():
    text = "Commit\nt\ne\ne\n:\n" + shatter(PROSE) + "\nD\ni\nscussion\n"
    assert repair(text).text == f"Committee: {PROSE} Discussion\n"


def test_the_document_teaches_its_own_words():
    once, again = "w\nit\nh\nd\na\nta\nl\na\nk\ne\n,\n", "t\nh\ne\nd\na\ntal\na\nk\ne\n,\n"
    assert "with data lake," in repair(once + shatter(PROSE)).text
    assert "with datalake," in repair(once + again * 6 + shatter(PROSE)).text


def test_only_the_shattered_place_is_repaired():
    before, after = f"Part One\n\n{PROSE}  \n\t{PROSE}\n", f"\n\n\n{VERSE}{column(PROSE.split())}"
    text = before + shatter(f"{PROSE}\n{PROSE}") + after
    repaired = repair(text)
    assert repaired.text == f"{before}{PROSE}\n\n{PROSE}{after}"
    assert repaired.share == 2 * len(ink(PROSE)) / len(ink(text))


@pytest.mark.parametrize("choices", [SHORT_WORDS, ("1", "7", "12", "40")])
def test_a_list_beside_shattered_text_is_left_alone(choices):
    text = f"{column(choices)}\n{shatter(PROSE)}\n\n{column(choices)}"
    assert repair(text).text == f"{column(choices)}\n{PROSE}\n\n{column(choices)}"


def test_a_fused_table_is_reported():
    digits = "12 7 93 40 5 61 88 2 30"
    assert repair(shatter(f"{PROSE} Totals {digits} follow.")).fused_numbers == [ink(digits)]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "\n" * 100,
        f"{PROSE}\n" * 50,
        VERSE,
        PROSE.replace(" ", "\n") * 20,
        column(SHORT_WORDS),
        column([str(number) for number in range(100)]),
        column("ABCDEF"),
        column(string.ascii_lowercase),
        "\n".join(string.ascii_lowercase * 3),
        column("我们在北京学习中文的时候很高兴"),
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_other_text_is_left_alone_without_loading_words(text, monkeypatch):
    monkeypatch.setattr(learning, "english", None)
    repaired = repair(text)
    assert repaired.text is text
    assert (repaired.share, repaired.fused_numbers) == (0.0, [])


@pytest.mark.parametrize("prose", [ESSAY, FRENCH], ids=["English", "French"])
def test_a_token_a_line_is_left_alone(prose):
    text = "\n".join(re.findall(r"\w+|\S", prose)).replace(".\n", ".\n\n")
    assert repair(text).text is text


def test_only_white_space_ever_changes():
    rng = random.Random(2)
    odd = [*"İßΣǅ²½\u0301\u00a0\t\f\ud800𝑥中'’\"-./:@_)10 ", "\n\n", "http://", "--"]
    for _ in range(30):
        pieces = shatter(PROSE * 2, rng.random()).split("\n")
        for _ in range(40):
            pieces.insert(rng.randrange(len(pieces)), "".join(rng.choices(odd, k=2)))
        text = "\n".join(pieces)
        repaired = repair(text)
        assert repaired.share > 0
        assert ink(repaired.text) == ink(text)


def test_progress_and_cancelling():
    text, seen = shatter(f"{PROSE}\n" * 100), []
    repair(text, Progress(seen.append))
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == (0, 1)
    progress = Progress(lambda _: progress.cancel())
    with pytest.raises(Cancelled):
        repair(text, progress)
