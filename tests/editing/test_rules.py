"""A correction leaves the annotation well formed, in the same change."""

import random
import re
from itertools import product

import polars as pl
import pytest

import postil
from tests.editing.treebanks import TREE, document, tree, validation_errors


@pytest.fixture
def treebank(new_corpus, write):
    return lambda text: new_corpus(write("in.conllu", text))


@pytest.fixture
def exported(tmp_path):
    def exported(corpus, suffix="conllu"):
        corpus.export(path := tmp_path / f"out.{suffix}", warn=False)
        assert suffix != "conllu" or not validation_errors(path)
        return path.read_text()

    return exported


def arcs(corpus):
    return " ".join(f"{head}:{deprel}" for head, deprel in corpus.tokens()["head", "deprel"].rows())


@pytest.mark.parametrize("values", [{"head": 0, "deprel": "root"}, {"head": 0}, {"deprel": "root"}])
def test_a_new_root_takes_the_old_one_under_it(treebank, exported, values):
    corpus = treebank(TREE)
    corpus.edit(2, **values)
    assert arcs(corpus) == "2:compound 3:compound 0:root 3:dep" and exported(corpus)
    corpus.undo()
    assert exported(corpus) == TREE


@pytest.mark.parametrize(
    ("where", "values", "message"),
    [
        (2, {"head": ""}, "needs a head"),
        (2, {"head": "_"}, "needs a head"),
        (2, {"deprel": ""}, "needs a head"),
        (2, {"head": 3}, "another token"),
        (2, {"head": 9}, "another token"),
        (2, {"head": "04"}, "another token"),
        (2, {"head": 1}, "depend on itself"),
        (3, {"head": 1}, "depend on itself"),
        ([0, 1], {"head": 0}, "1:1 “New”: A sentence has only one root"),
        (3, {"deprel": "obj"}, "The root"),
        (0, {"head": 3, "deprel": "root"}, "The root"),
        (0, {"head": 0, "deprel": "obj"}, "The root"),
        (2, {"feats": "plural"}, "Write features"),
        (2, {"feats": "Number=plur"}, "Write features"),
        (2, {"feats": "Number=Plur|Number=Sing"}, "Write features"),
        (2, {"feats": "Number=Plur|"}, "Write features"),
        (0, {"deps": "1:amod"}, "itself"),
        (0, {"deps": "7:amod"}, "Write deps"),
        (0, {"deps": "amod"}, "Write deps"),
        (0, {"deps": "0:amod"}, "root"),
        (0, {"pos": "NO UN"}, "spaces"),
        (0, {"word": " "}, "empty"),
        (0, {"contraction": "x"}, "No contraction"),
    ],
)
def test_what_would_be_ill_formed_is_refused(treebank, exported, where, values, message):
    corpus = treebank(TREE)
    with pytest.raises(postil.PostilError, match=message):
        corpus.edit(where, lemma="changed", **values)
    assert exported(corpus) == TREE


def test_values_are_written_as_conllu_wants_them(treebank, exported):
    corpus = treebank(TREE)
    corpus.edit(
        2, feats="Number=Plur|NumType=Card|Case=Nom,Acc", lemma=" cafe\u0301  noir ", xpos="_"
    )
    assert "café noir\tNOUN\t_\tCase=Acc,Nom|Number=Plur|NumType=Card\t" in exported(corpus)


def test_features_of_another_scheme_are_left_as_typed(new_corpus, write):
    corpus = new_corpus(write("d.tsv", "word\tfeats\nHund\tsg|masc\nbellt\tsg|3\n"))
    corpus.edit(0, feats="pl|masc")
    assert corpus.tokens()["feats"][0] == "pl|masc"


def test_a_sentence_can_be_parsed_a_word_at_a_time(treebank):
    corpus = treebank(tree("dogs _ _", "bark _ _"))
    corpus.edit(0, head=2, deprel="nsubj"), corpus.edit(1, head=0)
    assert arcs(corpus) == "2:nsubj 0:root"
    corpus.edit(0, head="", deprel="")


def test_a_table_keeps_its_own_way_of_marking_the_root(new_corpus, write):
    rows = "sid\ttid\tword\thead\tdeprel\n0\t0\ta\t1\tnsubj\n0\t1\tb\t1\tROOT\n0\t2\tc\t1\tdobj\n"
    corpus = new_corpus(write("d.tsv", rows))
    corpus.edit(2, deprel="ROOT")
    assert arcs(corpus) == "1:nsubj 2:dep 2:ROOT"


@pytest.mark.parametrize(
    ("position", "values", "deps"),
    [
        (0, {"head": 4, "deprel": "advmod"}, "4:advmod 0:root 4:cc 2:conj:and 6:case 4:obl:in"),
        (5, {"head": 2}, "2:nsubj|4:nsubj 0:root 4:cc 2:conj:and 6:case 2:obl:in"),
        (3, {"head": 0}, "2:nsubj|4:nsubj 4:dep 4:cc 0:root 6:case 4:obl:in"),
        (
            2,
            {"deps": "4:cc|2:dep|4:cc"},
            "2:nsubj|4:nsubj 0:root 2:dep|4:cc 2:conj:and 6:case 4:obl:in",
        ),
    ],
)
def test_enhanced_dependencies_follow(treebank, exported, position, values, deps):
    corpus = treebank(document("keeper"))
    first = len(corpus) - 6
    corpus.edit(first + position, **values)
    assert " ".join(corpus.tokens(first)["deps"]).replace("|4:nsubj", "", position == 0) == deps
    assert exported(corpus)


@pytest.mark.parametrize("deps", ["", "5:dep"])
def test_the_enhanced_graph_stays_connected(treebank, deps):
    corpus = treebank(document("keeper"))
    with pytest.raises(postil.PostilError, match="cut a word off"):
        corpus.edit(len(corpus) - 1, deps=deps)


def test_a_contraction_follows_its_words(treebank, exported):
    corpus = treebank(document("keeper").replace("does", "dpes"))
    corpus.edit(5, word="does")
    assert exported(corpus) == document("keeper")
    assert "here doesn't sleep." in exported(corpus, "txt")
    corpus.split_token(5, ["d", "id"])
    assert "6-8\tdidn't" in exported(corpus) and "here didn't sleep" in exported(corpus)


def test_a_contraction_that_is_no_sum_stays_and_can_be_corrected(treebank, exported):
    corpus = treebank(document("phare"))
    corpus.edit(3, word="les")
    assert "Il parle du phare." in exported(corpus)
    assert corpus.edit(3, contraction="des") == 1
    assert "Il parle des phare." in exported(corpus) and "3-4\tdes\t" in exported(corpus)


def test_a_preview_shows_what_follows(treebank):
    changes = treebank(TREE).search("dogs").changes({"head": "0"})
    assert sorted(changes["word", "attribute", "new"].rows()) == [
        ("bark", "deprel", "dep"),
        ("bark", "head", "3"),
        ("dogs", "deprel", "root"),
        ("dogs", "head", "0"),
    ]


@pytest.fixture
def labelled(new_corpus, write):
    def labelled(*sentences):
        rows = (f"{n}\tw\t{label}\n" for n, each in enumerate(sentences) for label in each.split())
        return new_corpus(write("d.tsv", "sid\ttoken\tner\n" + "".join(rows)))

    return labelled


@pytest.mark.parametrize(
    ("labels", "position", "label", "expected"),
    [
        ("B-LOC I-LOC", 0, "O", "O B-LOC"),
        ("B-LOC I-LOC I-LOC", 1, "B-PER", "B-LOC B-PER B-LOC"),
        ("B-LOC O O", 2, "I-LOC", "B-LOC O B-LOC"),
        ("B-LOC O O", 1, "I-LOC", "B-LOC I-LOC O"),
        ("B-X I-X E-X", 1, "O", "S-X O S-X"),
        ("U-X O B-X L-X", 1, "L-X", "B-X L-X B-X L-X"),
        # In IOB1 a span begins with I.
        ("I-LOC I-LOC O I-PER", 0, "O", "O I-LOC O I-PER"),
    ],
)
def test_span_labels_follow(labelled, labels, position, label, expected):
    corpus = labelled(labels)
    corpus.edit(position, ner=label)
    assert " ".join(corpus.tokens()["ner"]) == expected
    corpus.undo()
    assert " ".join(corpus.tokens()["ner"]) == labels


@pytest.mark.parametrize(
    ("letters", "pattern"),
    [("BI", r"(O |B-(.) (I-\2 )*)*"), ("BIES", r"(O |S-. |B-(.) (I-\2 )*E-\2 )*")],
)
def test_any_corrections_leave_every_span_closed(labelled, letters, pattern):
    labels, rng = ["O", *(f"{a}-{b}" for a in letters for b in "XY")], random.Random(0)
    rows = [" ".join(row) for row in product(labels, repeat=4)]
    corpus = labelled(*(row for row in rows if re.fullmatch(pattern, row + " ")))
    for label in labels * 2:
        corpus.edit(rng.sample(range(len(corpus)), len(corpus) // 3), ner=label)
    for at in range(2, 40, 4):
        corpus.split_sentence(at)
    after = corpus.tokens().group_by("sid").agg("ner")["ner"].list.join(" ")
    assert [row for row in after if not re.fullmatch(pattern, row + " ")] == []
    with pytest.raises(postil.PostilError, match="a label such as"):
        corpus.edit(0, ner="LOC")


def test_many_corrections_are_made_in_batches_as_one_change(treebank, monkeypatch):
    monkeypatch.setattr("postil.editing.rules.applying.BATCH_TOKENS", 10)
    corpus = treebank("".join(TREE.replace("= 1", f"= {n}") for n in range(9)))
    assert corpus.edit('"dogs"', head=0) == 9
    assert arcs(corpus) == " ".join(["2:compound 3:compound 0:root 3:dep"] * 9)
    assert corpus.undo() == "Set head to “0” on 9 tokens"


def accept(corpus, position, tag):
    finding = {"position": position, "word": corpus.tokens()["word"][position], "suggestion": tag}
    corpus.accept(
        pl.DataFrame(finding | {"attribute": "pos", "action": "set", "group": "", "length": 1})
    )
    return corpus.tokens()["lemma", "pos", "xpos", "feats"].row(position)


def test_what_goes_with_a_tag_follows_an_accepted_one(new_corpus, write):
    rows = [
        "building build VERB VBG VerbForm=Ger",
        "building building NOUN NN Number=Sing",
        "walls wall NOUN NNS Number=Plur",
        "; ; NOUN NN Number=Sing",
        "plenty plenty ADJ JJ Degree=Pos",
        "building build VERB VBG VerbForm=Ger",
        ", , PUNCT , ",
    ]
    text = "".join(row.replace(" ", "\t") + "\n" for row in ["word lemma pos xpos feats", *rows])
    corpus = new_corpus(write("d.tsv", text))
    assert accept(corpus, 0, "NOUN") == ("building", "NOUN", "NN", "Number=Sing")
    assert accept(corpus, 3, "PUNCT") == (";", "PUNCT", ",", "")
    assert accept(corpus, 4, "NOUN") == ("plenty", "NOUN", "NN", "Number=Sing")
    corpus.edit(5, lemma="mine")
    assert accept(corpus, 5, "NOUN") == ("mine", "NOUN", "NN", "Number=Sing")


def test_merging_a_whole_contraction_keeps_its_spelling(treebank, exported):
    corpus = treebank(document("phare"))
    corpus.merge_tokens(2, 4)
    assert "# text = Il parle du phare." in exported(corpus) and corpus.tokens()["word"][2] == "du"


@pytest.mark.parametrize("deps", ["0:root", "3:obj|2:nmod"])
def test_the_first_enhanced_edge_starts_a_whole_graph(treebank, exported, deps):
    corpus = treebank(TREE)
    corpus.edit(0, deps=deps)
    assert "\t3:compound\t" in exported(corpus)
