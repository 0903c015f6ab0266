import numpy as np
import polars as pl
import pytest

from postil.text.damage import mend
from tests.corpora import shared

# Before a citation, before a comma, and after a section's number.
JOINED = (19, 54, 83, 112, 74)


def test_tag_findings_differ_from_gold(new_corpus):
    corpus = new_corpus(shared("oracle/ewt-machine-tagged.tsv"))
    gold = np.array(shared("oracle/ewt-gold-tags.txt").read_text().split())
    positions = corpus.findings().filter(attribute="pos")["position"].to_numpy()
    wrong = corpus.tokens()["pos"].to_numpy()[positions] != gold[positions]
    assert wrong[:100].sum() >= 80
    assert wrong[:1000].sum() >= 600


def test_every_kind_of_fault_in_the_papers_is_found(papers):
    found = papers.findings()
    for document, sid, tid, attribute, suggestion in [
        ("fcis-15817", 140, 3, "pos", "PUNCT"),
        ("iogr-453", 1, 10, "pos", "SYM"),
        ("fcis-15262", 1, 7, "pos", None),
        ("ajst-12714", 45, 5, "pos", None),
        ("ajst-12714", 3, 63, "token", "accidents [ 1"),
        ("fcis-15817", 24, 2, "token", "two - stage"),
        ("fcis-15817", 2, 1, "sentence", "join to the sentence before"),
        ("fcis-15817", 3, 1, "sentence", "join to the sentence before"),
        *(("fcis-15817", sid, 1, "sentence", "join to the sentence before") for sid in JOINED),
        ("ajst-12714", 2, 49, "sentence", "start a sentence here"),
        ("ajst-12714", 20, 12, "text", "leave out"),
        ("ajst-12714", 29, 76, "text", "leave out"),
        ("ajst-12714", 65, 16, "text", "leave out"),
        ("fcis-15817", 72, 6, "text", "leave out"),
    ]:
        here = found.filter(document=document, sid=sid, tid=tid, attribute=attribute)
        assert len(here) == 1 and suggestion in (None, here["suggestion"].item()), (document, sid)
    assert len(found.filter(word=".", suggestion="PUNCT")) == 79
    assert len(found.filter(word="data", suggestion="datum")) == 8
    assert len(found.filter(word="flux", attribute="pos"))
    assert len(found.filter(pl.col("group").str.contains("citation"))) >= 36
    mended = dict(found.filter(kind="damaged characters").select("word", "suggestion").rows())
    assert (mended["βˆ—"], mended["\uf0b4"], mended["\uf02b"]) == ("∗", "×", "+")
    assert found.filter(kind="reference list")["length"].sum() / len(papers) == pytest.approx(
        0.178, abs=0.003
    )


def test_accepting_and_dismissing_empty_the_queue_and_are_undone(papers):
    before, found = papers.tokens(), papers.findings()
    papers.dismiss(found.filter(kind="two lemmas"))
    papers.accept(found.filter(pl.col("score") >= 0.9, pl.col("kind") != "unlikely tag"))
    after = papers.findings()
    assert after.filter(
        pl.col("group").is_in(found.filter(kind="two lemmas")["group"].implode())
    ).is_empty()
    assert len(papers.search('[word="\\." & pos!="PUNCT"] [pos="NUM"]')) < len(
        found.filter(word=".")
    )
    assert after.filter(pl.col("group").str.contains("citation")).is_empty()
    papers.undo()
    assert papers.tokens().equals(before)


def test_lower_cased_text_has_missed_breaks_too(corpus_of):
    text = "\n".join(
        ["however it rains ."] * 3 + ["cats , etc . however dogs . maybe fig . however"]
    )
    found = corpus_of(d=text).findings().filter(kind="missed sentence break")
    assert found.select("sid", "tid").rows() == [(4, 5)]


def test_a_break_that_was_decided_is_not_doubted(corpus_of):
    corpus = corpus_of(d="see vol . 3 .\nIt rained . Then it stopped .\nsee vol .\n3 .")
    assert corpus.findings().filter(attribute="sentence")["position"].sort().to_list() == [8, 15]
    corpus.split_sentence(3)
    corpus.merge_sentences(5)
    corpus.split_sentence(8)
    corpus.merge_sentences(8)
    assert corpus.findings().filter(attribute="sentence")["position"].to_list() == [15]


def test_confirming_a_tag_answers_the_doubt(corpus_of):
    corpus = corpus_of(d="\n".join(["fog/NOUN ./PUNCT"] * 9 + ["fog/NOUN ./X"]))
    assert corpus.findings()["position"].to_list() == [19]
    assert corpus.reviewer().set([17, 19], {"pos": "X"}, confirm=True) == 1
    assert corpus.findings().is_empty()
    corpus.undo()
    assert corpus.findings()["position"].to_list() == [19]


def test_a_running_head_is_found(corpus_of):
    pages = [
        " ".join(f"w{page}x{n}" for n in range(300 + page))
        + f" Journal of Fog Studies , volume {page}"
        for page in range(5)
    ]
    found = corpus_of(d="\n".join(pages)).findings().filter(kind="running head")
    assert found.select("word", "length").rows() == [("Journal", 7)] * 5


@pytest.mark.parametrize(
    ("word", "text", "certain"),
    [
        ("cafÃ©", "café", True),
        ("itâ€™s", "it’s", True),
        ("caf\ufffd", "café", False),
        ("â€", "”", False),
    ],
)
def test_damage_is_mended_and_a_guess_is_called_one(word, text, certain):
    found = mend(word, pl.Series(["cafe", "café"]))
    assert (found.is_certain, "guess" in found.reason) == (certain, not certain)
    assert found.text == text or word == "â€"


@pytest.mark.parametrize("word", ["βάρος", "Вода", "São", "château", "πως", "Ärger"])
def test_real_words_are_not_taken_for_damage(word):
    assert mend(word) is None


@pytest.mark.parametrize("text", ["a", ". 1", "a/N\nb/V"])
def test_tiny_corpora_are_checked(corpus_of, text):
    assert "reason" in corpus_of(d=text).findings()
