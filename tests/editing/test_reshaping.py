"""What else a split or a merge must keep true."""

import re
from itertools import product

import polars as pl
import pytest

import postil
from postil.editing.structure import MERGE_TOKENS, Reshape, reshape
from tests.corpora import texts


def test_breaks_put_and_taken_at_once_leave_numbers_rising(corpus_of):
    corpus = corpus_of(d="a b\nc d e\nf g")
    breaks = {
        "position": [2, 3],
        "word": ["c", "d"],
        "action": ["merge sentences", "split sentence"],
    }
    rest = dict.fromkeys(["suggestion", "attribute", "group"], "") | {"length": 1}
    corpus.accept(pl.DataFrame(breaks | rest))
    assert corpus.tokens()["sid"].to_list() == [1, 1, 1, 3, 3, 4, 4]


def test_a_token_merged_over_two_entities_stays_in_the_first(new_corpus, write):
    text = '<s>\nI\tP\n<ent type="PER">\nAnn\tN\n</ent>\n<ent type="LOC">\nNew\tN\nYork\tN\n</ent>\n</s>\n'
    corpus = new_corpus(write("d.vrt", text))
    corpus.merge_tokens(1, 3)
    found = [texts(corpus.search(f'<ent type="{kind}"> []+ </ent>')) for kind in ("PER", "LOC")]
    assert found == [["AnnNew"], ["York"]]


@pytest.mark.parametrize(
    ("labels", "split", "merged"),
    [
        ("B-X I-X I-X", "B-X I-X I-X I-X", "B-X I-X"),
        ("O B-X I-X", "O O B-X I-X", "B-X I-X"),
        ("B-X O O", "B-X I-X O O", "B-X O"),
        ("S-X O O", "B-X E-X O O", "S-X O"),
        ("B-X L-X O", "B-X I-X L-X O", "U-X O"),
        ("B-X B-Y I-Y", "B-X I-X B-Y I-Y", "B-Y I-Y"),
    ],
)
def test_span_labels_stay_well_formed(new_corpus, write, labels, split, merged):
    corpus = new_corpus(write("d", "word\tner\n" + "".join(f"w\t{x}\n" for x in labels.split())))
    corpus.split_token(0, "a b")
    assert " ".join(corpus.tokens()["ner"]) == split
    corpus.undo(), corpus.merge_tokens(0, 2)
    assert " ".join(corpus.tokens()["ner"]) == merged


@pytest.mark.parametrize(("single", "end"), ["SE", "UL"])
def test_any_merge_leaves_every_span_closed(new_corpus, write, single, end):
    """Every well-formed row of four labels, with every run of them merged."""
    closed = re.compile(rf"(O |{single}-. |B-(.) (I-\2 )*{end}-\2 )*")
    labels = ["O", *(f"{letter}-{kind}" for letter in f"BI{single}{end}" for kind in "XY")]
    rows = [row for row in product(labels, repeat=4) if closed.fullmatch(" ".join(row) + " ")]
    runs = [(start, stop) for start in range(3) for stop in range(start + 2, 5)]
    cases = list(enumerate(product(rows, runs)))
    text = "".join(f"{sid}\tw\t{label}\n" for sid, (row, _) in cases for label in row)
    corpus = new_corpus(write("d", "sid\tword\tner\n" + text))
    merges = [Reshape(MERGE_TOKENS, 4 * sid + a, b - a) for sid, (_, (a, b)) in cases]
    with corpus.reviewer().change(lambda: "Merge") as editor:
        reshape(editor, merges)
    after = corpus.tokens().group_by("sid").agg("ner")["ner"].list.join(" ")
    assert len(corpus) == sum(5 - merge.length for merge in merges)
    assert [row for row in after if not closed.fullmatch(row + " ")] == []


@pytest.mark.parametrize(
    ("name", "text", "pattern"),
    [
        ("d.vrt", '<s id="s" who="A">\n' + "w\tN\n" * 6 + "</s>\n", '<s id="(.*)" who="A">'),
        (
            "d.conllu",
            "# sent_id = s\n" + "".join(f"{n}\tw\t_\tN" + "\t_" * 6 + "\n" for n in range(1, 7)),
            "sent_id = (.*)",
        ),
    ],
)
def test_each_part_of_a_sentence_has_its_own_id(new_corpus, write, tmp_path, name, text, pattern):
    corpus = new_corpus(write(f"in/{name}", text))
    corpus.split_sentence(2), corpus.split_token(0, "a b"), corpus.split_sentence(2)
    corpus.export(tmp_path / name, warn=False)
    assert re.findall(pattern, (tmp_path / name).read_text()) == ["s", "s.4", "s.3"]


def test_a_value_that_only_looks_like_a_label_is_kept(new_corpus, write):
    corpus = new_corpus(write("d", "word,pos,norm\nemail,N,E-mail\nb52,N,B-52\nit,P,it\n"))
    corpus.split_token(0, "e mail")
    assert corpus.tokens()["norm"].to_list() == ["E-mail", "", "B-52", "it"]


def test_merging_with_what_is_left_out_hides_no_text(corpus_of):
    corpus = corpus_of(d="accidents 12 happen")
    corpus.exclude(1, 2), corpus.merge_tokens(0, 2)
    assert texts(corpus.search("[]")) == ["accidents12", "happen"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda corpus: corpus.edit(corpus.tokens()["word"] == "c", pos="N"),
        lambda corpus: corpus.edit(0, lemma="caf\udce9"),
        lambda corpus: corpus.set_metadata("d", {"a": "caf\udce9"}),
        lambda corpus: corpus.exclude(2, 1),
        lambda corpus: corpus.edit(1.5, pos="N"),
        lambda corpus: corpus.edit(0, word=None),
        lambda corpus: corpus.split_token(0, ["a", "b" * 10_001]),
        lambda corpus: corpus.merge_tokens(0, 2, "a\tb"),
        lambda corpus: corpus.search("a").changes({"word": ""}),
    ],
)
def test_what_cannot_be_meant_is_refused(corpus_of, edit):
    corpus = corpus_of(d="a b c")
    with pytest.raises(postil.PostilError):
        edit(corpus)
    assert len(corpus.history()) == 1


def test_none_is_empty_and_a_number_is_its_text(corpus_of):
    corpus = corpus_of(d="a b c")
    corpus.edit(0, pos=None, lemma=3), corpus.note(1, None), corpus.set_metadata("d", {"y": None})
    assert corpus.tokens().select("lemma", "pos").row(0) == ("3", "")
    assert corpus.info()["metadata"] == []


def test_an_old_finding_does_not_overrule_a_correction(corpus_of):
    corpus = corpus_of(d="\n".join(["a/N ./PUNCT"] * 9 + ["a/N ./N"]))
    found = corpus.findings().filter(position=19, attribute="pos")
    corpus.edit(19, pos="SYM")
    corpus.accept(found)
    assert (len(found), corpus.tokens()["pos"][19]) == (1, "SYM")
