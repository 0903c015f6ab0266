import polars as pl
import pytest

from postil.text.damage import correction_of


def prose(first, count):
    """Sentences of ten tokens, in which no word recurs."""
    return "\n".join(
        " ".join(f"W{sentence}x{n}" for n in range(9)) + " ."
        for sentence in range(first, first + count)
    )


def found_in(corpus, kind):
    return corpus.findings().filter(kind=kind).sort("position")


TAGGED = "\n".join(["The/DET old/ADJ dog/NOUN ate/VERB 2/NUM ./PUNCT"] * 8)


@pytest.mark.parametrize(
    ("text", "kind", "word", "suggestion"),
    [
        ("The/DET dog/NOUN ate/VERB ./NOUN", "tag against shape", ".", "PUNCT"),
        ("The/DET dog/NOUN ate/VERB 7/VERB ./PUNCT", "tag against shape", "7", "NUM"),
        ("+/SYM ©/ADP", "tag against shape", "©", "SYM"),
        ("The/DET dog/PUNCT", "tag against shape", "dog", "NOUN"),
        ("The/DET dog/VERB ate/VERB ./PUNCT", "unlikely tag", "dog", "NOUN"),
        ("The/DET dog/NOUN/doge", "two lemmas", "dog", "dog"),
        ("accidents[1", "glued token", "accidents[1", "accidents [ 1"),
        ("rain,then", "glued token", "rain,then", "rain , then"),
        ("olddog", "glued token", "olddog", "old dog"),
        ("cafÃ©", "damaged characters", "cafÃ©", "café"),
        ("\uf0b4", "damaged characters", "\uf0b4", "×"),
        ("It rained . Then it stopped .", "missed sentence break", "Then", "start a sentence here"),
    ],
)
def test_each_kind_of_fault_is_found_and_accepting_it_is_undone(
    corpus_of, text, kind, word, suggestion
):
    corpus = corpus_of(d=f"{TAGGED}\n{text}")
    before, found = corpus.tokens(), found_in(corpus, kind).filter(word=word)
    assert found["suggestion"].to_list() == [suggestion]
    corpus.accept(found)
    assert found_in(corpus, kind).filter(word=word).is_empty()
    assert not corpus.tokens().equals(before)
    corpus.undo()
    assert corpus.tokens().equals(before)
    corpus.dismiss(found)
    assert found_in(corpus, kind).filter(word=word).is_empty()


def test_a_phrase_with_two_tags_is_found(corpus_of):
    either = [
        "her/PRON back/NOUN hurts/VERB",
        "go/VERB back/ADV home/ADV",
        "so/ADV back/ADV hurts/VERB",
    ] * 6
    corpus = corpus_of(d="\n".join([*either, "so/ADV back/NOUN hurts/VERB"]))
    found = found_in(corpus, "same phrase, two tags")
    assert found.select("sid", "word", "suggestion").rows() == [(19, "back", "ADV")]


def test_page_numbers_are_found_even_when_one_is_left_out(corpus_of):
    corpus = corpus_of(d="\n".join(f"{prose(page * 20, 20)}\n{page} Next" for page in (41, 42, 43)))
    found = found_in(corpus, "page number")
    assert found["word"].to_list() == ["41", "42", "43"]
    corpus.accept(found[:1])
    assert found_in(corpus, "page number")["word"].to_list() == ["42", "43"]


def test_a_reference_list_is_found_to_the_end(corpus_of):
    entries = "\n".join(f"[ {n} ] Author{n} , A . ( 199{n} ) ." for n in range(6))
    corpus = corpus_of(d=f"{prose(0, 12)}\nReferences\n{entries}")
    found = found_in(corpus, "reference list")
    assert found.select("position", "length").rows() == [(120, len(corpus) - 120)]


@pytest.mark.parametrize(
    ("before", "after", "is_false"),
    [
        ("See vol .", "3 of it .", True),
        ("A method based on/ADP", "Bayes was tried .", True),
        ("We went on to Paris ,", "Rome and Bern .", True),
        ("We chose to use a network", "[ 10 ] as the base .", True),
        ("It works .", ", and it is quick .", True),
        ("2.4 .", "Results are below .", True),
        ("This was shown by Xu et", "al . last year .", True),
        ("Results", "The tide rose .", False),
        ("A short history of the tides", "They rose .", False),
        ("Best regards ,", "Ann", False),
        ("Dear Nina ,", "Here is a tip .", False),
        ("Posted by Ann on 12 May", "Ben wrote again .", False),
    ],
)
def test_a_false_break_is_found_but_no_heading_or_sign_off(corpus_of, before, after, is_false):
    corpus = corpus_of(d="\n".join([prose(0, 10), before, after, prose(10, 10)]))
    assert found_in(corpus, "false sentence break")["sid"].to_list() == [12] * is_false


def test_text_that_is_left_out_has_no_vote(corpus_of):
    others = "\n".join(["The/DET old/NOUN dog/NOUN/doge ate/VERB big/ADJ cat/NOUN ./SYM"] * 60)
    corpus = corpus_of(kept=f"{TAGGED} bigcat/NOUN", left=others)
    kinds = set(corpus.findings(scope="kept")["kind"])
    assert {"two lemmas", "same phrase, two tags", "glued token"} <= kinds
    corpus.exclude(49, len(corpus))
    assert set(corpus.findings()["word"]) <= {"bigcat"}
    assert found_in(corpus, "glued token").is_empty()


def test_lower_cased_text_has_missed_breaks_too(corpus_of):
    text = "\n".join(
        ["however it rains ."] * 3 + ["cats , etc . however dogs . maybe fig . however"]
    )
    found = corpus_of(d=text).findings().filter(kind="missed sentence break")
    assert found.select("sid", "tid").rows() == [(4, 5)]


def test_a_break_that_was_decided_is_not_reported(corpus_of):
    corpus = corpus_of(d="see vol . 3 .\nIt rained . Then it stopped .\nsee vol .\n3 .")
    assert corpus.findings().filter(attribute="sentence")["position"].sort().to_list() == [8, 15]
    corpus.split_sentence(3)
    corpus.merge_sentences(5)
    corpus.split_sentence(8)
    corpus.merge_sentences(8)
    assert corpus.findings().filter(attribute="sentence")["position"].to_list() == [15]


def test_confirming_a_tag_closes_its_finding(corpus_of):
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
    found = correction_of(word, pl.Series(["cafe", "café"]))
    assert (found.is_certain, "guess" in found.reason) == (certain, not certain)
    assert found.text == text or word == "â€"


@pytest.mark.parametrize("word", ["βάρος", "Вода", "São", "château", "πως", "Ärger"])
def test_real_words_are_not_taken_for_damage(word):
    assert correction_of(word) is None


@pytest.mark.parametrize("text", ["a", ". 1", "a/N\nb/V"])
def test_tiny_corpora_are_checked(corpus_of, text):
    assert "reason" in corpus_of(d=text).findings()


def test_a_long_sentence_is_reported_only_where_its_break_is_in_scope(corpus_of):
    long = " ".join(f"w{n}" for n in range(150))
    corpus = corpus_of(one=f"{prose(0, 5)}\n{long} . {long}")
    kind = "missed sentence break"
    assert found_in(corpus, kind)["position"].to_list() == [201]
    assert corpus.findings(scope=corpus.search("w0")[:1]).filter(kind=kind).is_empty()
    corpus.exclude(50, 60)
    assert found_in(corpus, kind)["position"].to_list() == [201]


def test_the_best_findings_of_a_kind_are_kept(corpus_of, monkeypatch):
    text = ["a/X/a"] * 2 + ["a/X/b"] + ["c/X/c"] * 9 + ["c/X/d"]
    corpus = corpus_of(one="\n".join(text))
    assert found_in(corpus, "two lemmas")["word"].to_list() == ["a", "c"]
    monkeypatch.setattr("postil.checks.evidence.MAX_PER_KIND", 1)
    assert found_in(corpus, "two lemmas")["word"].to_list() == ["c"]


def test_the_evidence_is_the_reason_without_the_present_tag(corpus_of):
    corpus = corpus_of(a=f"{TAGGED}\nThe/DET dog/NOUN ate/VERB rain,then/NOUN ./NOUN")
    shape, glued = (found_in(corpus, kind) for kind in ("tag against shape", "glued token"))
    assert shape["evidence"].item() == "PUNCT in 8 of 8 other uses"
    assert shape["reason"].item() == "punctuation tagged NOUN; PUNCT in 8 of 8 other uses"
    assert glued["evidence"].item() == glued["reason"].item()


def test_a_damaged_space_is_reported_without_blocking_other_repairs(corpus_of):
    corpus = corpus_of(a="Â\xa0 cafÃ©")
    found = found_in(corpus, "damaged characters")
    assert found["suggestion", "action"].rows() == [("", ""), ("café", "set")]
    corpus.accept(found)
    assert corpus.tokens()["word"].to_list() == ["Â\xa0", "café"]
