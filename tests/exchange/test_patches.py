"""Two copies that have each been corrected, and a patch from one to the other."""

import random
from contextlib import suppress

import pytest

import postil
from postil.editing import structure
from tests.corpora import texts

CATS = "we saw the cat on the mat .\nthen saw the cat on the wall ."


@pytest.fixture
def send(tmp_path):
    def send(mine, theirs):
        mine.export_patch(tmp_path / "p.jsonl")
        report = theirs.apply_patch(tmp_path / "p.jsonl")
        return report.applied, report.already, len(report.conflicts)

    return send


@pytest.fixture
def copies(corpus_of):
    return lambda **documents: (corpus_of(**documents), corpus_of(**documents))


def words(corpus):
    return " ".join(corpus.tokens()["word"])


def test_a_token_that_was_corrected_is_not_taken_for_its_like(copies, send):
    mine, theirs = copies(d=CATS)
    mine.edit(3, pos="N")
    theirs.edit(3, word="rat")
    assert send(mine, theirs) == (1, 0, 0)
    assert texts(theirs.search('[pos="N"]')) == ["rat"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda corpus: corpus.split_token(3, "c at"),
        lambda corpus: corpus.merge_tokens(2, 4),
        lambda corpus: corpus.edit(3, word="dog"),
        lambda corpus: corpus.edit([2, 3], word="X"),
    ],
)
def test_what_both_have_done_is_not_done_again_elsewhere(copies, send, edit):
    mine, theirs = copies(d=CATS)
    edit(mine), edit(theirs)
    applied, _, conflicts = send(mine, theirs)
    assert (applied, conflicts, words(theirs)) == (0, 0, words(mine))


def test_a_newer_patch_brings_only_what_is_new(copies, send):
    mine, theirs = copies(d=CATS)
    mine.edit(3, pos="A"), mine.split_token(3, "c at"), mine.edit(0, pos="A")
    assert send(mine, theirs) == (3, 0, 0)
    mine.edit(0, pos="X"), mine.edit(0, pos="A"), mine.edit(0, pos="B"), mine.edit(4, pos="C")
    assert send(mine, theirs) == (4, 3, 0)
    assert theirs.tokens().equals(mine.tokens())


def test_a_token_that_was_split_otherwise_is_a_conflict(copies, send):
    mine, theirs = copies(d=CATS)
    mine.split_token(3, "c at"), mine.edit(4, pos="P"), theirs.split_token(3, "ca t")
    assert send(mine, theirs) == (0, 0, 2)


def test_a_head_follows_its_governor(new_corpus, write, send):
    rows = (f"{n}\t{w}\t_\tX\t_\t_\t{int(n > 1)}\tdep\t_\t_\n" for n, w in enumerate("abcdefg", 1))
    source = write("d.conllu", "".join(rows) + "\n")
    mine, split, merged = (new_corpus(source) for _ in range(3))
    mine.edit(1, head=7)
    split.split_token(4, "e e"), merged.merge_tokens(5, 7)
    assert (send(mine, split), send(mine, split), send(mine, merged)) == (
        (1, 0, 0),
        (0, 1, 0),
        (0, 0, 1),
    )
    assert (split.tokens()["head"][1], merged.tokens()["head"][1]) == ("8", "1")


def test_a_stretch_keeps_both_its_ends(copies, send):
    mine, theirs = copies(d="a b c d e f g h i j")
    mine.exclude(1, 8), theirs.merge_tokens(4, 7)
    send(mine, theirs)
    assert texts(theirs.search("[]")) == ["a", "i", "j"]


def test_edits_follow_their_documents_through_renamings(copies, send):
    mine, theirs = copies(x="a b", y="a b")
    mine.rename_document("x", "z"), mine.edit(0, pos="ONE"), mine.rename_document("z", "t")
    mine.rename_document("y", "x"), mine.edit(3, pos="TWO")
    assert send(mine, theirs) == (5, 0, 0)
    assert theirs.documents()["document"].to_list() == ["t", "x"]
    assert theirs.tokens()["pos"].to_list() == ["ONE", "X", "X", "TWO"]


def test_dismissals_add_up_and_a_sentence_note_stays_on_a_sentence(copies, send):
    mine, theirs = copies(d="a b c\nd e f")
    mine.reviewer().set(1, {"pos": "X"}, confirm=True), mine.note(4, "hm", sentence=True)
    theirs.reviewer().set(1, {"lemma": "b"}, confirm=True), theirs.merge_sentences(4)
    assert send(mine, theirs) == (2, 0, 0)
    assert theirs.notes()["position"].to_list() == [0]
    assert theirs.file.snapshot().lexicons["#dismissed"].values()[-1] == "lemma,pos"


def test_a_patch_returns_from_a_corrected_export(corpus_of, new_corpus, send, tmp_path):
    mine = corpus_of(d=CATS)
    mine.split_token(0, "w e")
    mine.export(tmp_path / "sent.pos", warn=False)
    theirs = new_corpus(tmp_path / "sent.pos")
    theirs.edit(12, pos="N"), theirs.edit(7, pos="N"), mine.edit(7, word="rug")
    assert send(theirs, mine) == (1, 0, 1)
    assert mine.search('[pos="N"]').starts.tolist() == [12]


def test_a_patch_saved_on_windows(copies, tmp_path):
    mine, theirs = copies(d=CATS)
    mine.edit(0, pos="N"), mine.export_patch(path := tmp_path / "p.jsonl")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert theirs.apply_patch(path).applied == 1


@pytest.mark.parametrize("seed", range(4))
def test_a_note_lands_on_its_own_token_or_nowhere(copies, send, seed):
    """All the words are alike. Each token's lemma tells it apart, and its note repeats that."""
    rng = random.Random(seed)
    mine, theirs = copies(d="\n".join(" ".join(f"aa/X/l{s}{n}" for n in range(9)) for s in "1234"))
    for corpus in [mine, theirs] * 5:
        at = rng.randrange(len(corpus) - 2)
        with suppress(postil.PostilError):
            corpus.split_token(at, "b b") if rng.random() < 0.5 else corpus.merge_tokens(at, at + 2)
    for at, (word, lemma) in enumerate(mine.tokens().select("word", "lemma").rows()):
        if word == "aa":
            mine.note(at, lemma)
    send(mine, theirs)
    noted, lemmas = theirs.notes(), theirs.tokens()["lemma"]
    shared = {*mine.notes()["note"]} & {*lemmas}
    assert lemmas[noted["position"]].to_list() == noted["note"].to_list() == sorted(shared)
    assert len(shared) > 10


@pytest.mark.parametrize(
    ("my_tags", "their_tags", "conflicts"),
    [("AX", "BX", 0), ("AB", "B", 0), ("AB", "BX", 2), ("AB", "A", 1), ("AX", "A", 1)],
)
def test_the_receiver_s_last_word_stays(copies, send, my_tags, their_tags, conflicts):
    mine, theirs = copies(d=CATS)
    for corpus, tags in (mine, my_tags), (theirs, their_tags):
        for tag in tags:
            corpus.edit(1, pos=tag)
    assert send(mine, theirs)[2] == conflicts
    assert theirs.tokens()["pos"][1] == their_tags[-1]


def test_a_patch_sent_again_does_not_reverse_later_work(copies, send):
    mine, theirs = copies(d=CATS)
    mine.exclude(0, 6), mine.split_sentence(3)
    theirs.exclude(0, 2), theirs.split_token(3, "c at")
    assert send(mine, theirs) == (2, 0, 0)
    theirs.exclude(0, 7, on=False), theirs.merge_sentences(3)
    assert send(mine, theirs) == (0, 2, 0)


def test_namesakes_and_other_versions_of_one_size_are_told_apart(new_corpus, write, send):
    cat, dog = (write(f"{x}/d", f"word\tpos\nthe\tX\n{x}\tX\nsat\tX\n") for x in ("cat", "dog"))
    mine, both, one = new_corpus(cat, dog), new_corpus(cat, dog), new_corpus(cat)
    mine.rename_document("d (2)", "second"), mine.edit(3, pos="DET")
    assert (send(mine, both), send(mine, one)) == ((2, 0, 0), (0, 0, 2))
    assert both.search('[pos="DET"]').starts.tolist() == [3]


def test_a_stretch_of_another_length_is_a_conflict(corpus_of, send):
    mine, theirs = corpus_of(d="a b c d e f g h i j k"), corpus_of(d="a b c d e h i j k")
    mine.exclude(2, 8)
    assert send(mine, theirs) == (0, 0, 1)


def test_one_impossible_merge_does_not_stop_those_made_with_it(copies, send):
    mine, theirs = copies(d=CATS)
    with mine.reviewer().change(lambda: "Both") as editor:
        structure.reshape(editor, [structure.Reshape("merge tokens", at, 2) for at in (0, 3, 9)])
    theirs.split_sentence(4)
    assert send(mine, theirs) == (2, 0, 1)
    assert words(theirs) == "wesaw the cat on the mat . then sawthe cat on the wall ."


def test_a_split_that_conflicts_does_not_hold_up_its_neighbours(copies, send):
    mine, theirs = copies(d=CATS)
    mine.split_token(3, "c at"), mine.edit(2, pos="DET"), theirs.edit(3, pos="N")
    assert send(mine, theirs) == (1, 0, 1)
