"""Each kind of query on a text that is small enough to work the answers out by eye."""

import pytest

from tests.corpora import texts

TEXT = {
    "one": "The/DT old/JJ sea/NN wall/NN fell/VBD/fall .\nThe/DT son/NN of/IN Ann/NNP ran/VBD/run",
    "two": "Été/NNP , Bo/NNP , and Cy/NNP are/VBP/be here/RB",
}


@pytest.mark.parametrize(
    ("query", "longest", "standard"),
    [
        ('"wall"', ["wall"], None),
        ('"al"', [], None),
        (r'[word="\."]', ["."], None),
        ('"ete"%cd', ["Été"], None),
        ('"É.*"%c', ["Été"], None),
        ('"son" "of" [pos="NNP"]', ["son of Ann"], None),
        ('[pos="V.*" & lemma!="be|fall"]', ["ran"], None),
        ('[pos="JJ" | word="HERE"%c]', ["old", "here"], None),
        ('[pos="NN" & !(lemma="sea|son")]', ["wall"], None),
        ('[pos="NN"]+', ["sea wall", "son"], ["sea", "wall", "son"]),
        ('[pos="JJ"]? [pos="NN"]', ["old sea", "wall", "son"], None),
        ('"old" [pos="NN"]*', ["old sea wall"], ["old"]),
        ('"The" []{1,3} [pos="NN"] within s', ["The old sea wall"], ["The old sea"]),
        ('([pos="NNP"] ","){2,} "and" [pos="NNP"]', ["Été , Bo , and Cy"], None),
        ('"old" ([pos="NN"] [pos="RB"]? | [pos="VBD"])+', ["old sea wall fell"], ["old sea"]),
        (r'"\." [pos="DT"]', [". The"], None),
        (r'"\." [pos="DT"] within s', [], None),
        ('"ran" []', [], None),
        ("<s> []", ["The", "The", "Été"], None),
        ('[pos="NNP"] [] </s>', ["Ann ran"], None),
    ],
)
def test_the_matches_of_both_strategies(corpus_of, query, longest, standard):
    corpus = corpus_of(**TEXT)
    assert texts(corpus.search(query)) == longest
    assert texts(corpus.search(query, "standard")) == (standard or longest)
