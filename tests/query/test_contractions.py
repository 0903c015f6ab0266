"""A plain search finds a contraction as it is written."""

import pytest

from tests.corpora import spans


def sentence(text):
    """`du=de+le` is a contraction."""
    rows, number = [], 1
    for token in text.split():
        form, _, parts = token.partition("=")
        words = parts.split("+") if parts else [form]
        rows += [(f"{number}-{number + len(words) - 1}", form)] * bool(parts)
        rows += enumerate(words, number)
        number += len(words)
    return "".join(f"{id}\t{form}" + "\t_" * 8 + "\n" for id, form in rows) + "\n"


@pytest.fixture
def french(new_corpus, write):
    texts = ["Au=À+le bord du=de+le lac", "du pain de le voir", "don’t=do+n’t aux=à+les"]
    return new_corpus(write("a.conllu", "".join(map(sentence, texts))))


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("au", [(0, 2)]),
        ("DU", [(3, 5), (6, 7)]),
        ("de le", [(3, 5), (8, 10)]),
        ("de", [(3, 4), (8, 9)]),
        ("au bord du lac", [(0, 6)]),
        ("bord du|au", [(2, 5)]),
        ("au*", [(0, 2), (13, 15)]),
        ("don't", [(11, 13)]),
        ("des", []),
        ('"du"', [(6, 7)]),
    ],
)
def test_a_contraction_is_one_hit_over_its_words(french, text, found):
    assert spans(french.search(text)) == found


def test_contractions_are_found_as_they_are_now(french):
    assert spans(french.search("au", all_forms=True)) == [(0, 2)]
    french.edit(0, contraction="Ô")
    assert (spans(french.search("au")), spans(french.search("ô"))) == ([], [(0, 2)])
    for start in (13, 11, 3, 0):
        french.merge_tokens(start, start + 2)
    assert spans(french.search("du")) == [(2, 3), (4, 5)]
