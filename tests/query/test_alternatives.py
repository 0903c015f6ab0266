import pytest

from postil import QueryError

TEXT = "a neural network\nthe Model works\na neural model\nnets a|b x | y || do n't\nmodels/X/model"


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("network|model", ["network", "Model", "model"]),
        ("net*|work?", ["network", "works", "nets"]),
        ("neural network|model", ["neural network", "neural model"]),
        ("neural network | the model", ["neural network", "the Model"]),
        ("a (neural model|neural network)", ["a neural network", "a neural model"]),
        ("net(work|s)", ["network", "nets"]),
        ("don't|works", ["works", "do n't"]),
        ("a|b", ["a", "a", "a|b"]),
        (r"a\|b", ["a|b"]),
        (r"x \| y", ["x | y"]),
        ("|", ["|"]),
        ("||", ["||"]),
        ("x |", ["x |"]),
    ],
)
def test_a_bar_in_plain_text_offers_alternatives(corpus_of, typed, found):
    assert corpus_of(d=TEXT).search(typed).lines()["hit"].to_list() == found


def test_alternatives_take_all_forms_and_are_limited(corpus_of):
    corpus = corpus_of(d=TEXT)
    assert len(corpus.search("network|model", all_forms=True)) == 4
    with pytest.raises(QueryError, match="at most 200 alternatives"):
        corpus.search("x|y " * 400)
