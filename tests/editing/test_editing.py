import os
import random
import signal
import subprocess
import sys
import time

import pytest

import postil
from postil.editing.states import token_states
from postil.errors import StaleError
from tests.corpora import rows_of, table_of, texts

TEXT = {"a": "The/DET issn/VERB is/AUX here.\nIt/PRON ends/VERB ./X", "b": "issn/VERB again/ADV"}


def exported(corpus, path, **options):
    corpus.export(path, warn=False, **options)
    return path.read_text()


def test_a_correction_is_marked_searchable_and_undone_after_a_restart(corpus_of, tmp_path):
    corpus = corpus_of(**TEXT)
    corpus.warm()
    corpus.author = "Ann"
    assert corpus.edit('"issn"', pos="NOUN") == 2
    corpus.edit(1, pos="PROPN")
    assert texts(corpus.search('[pos="VERB"]')) == ["ends"]
    assert token_states(corpus.file.snapshot(), corpus.search("issn").starts)[0].was == (
        ("pos", "VERB"),
    )
    assert exported(corpus, tmp_path / "o.pos", as_imported=True) == table_of(rows_of(TEXT))
    assert "Already in the corpus" in str(corpus.import_files([tmp_path / "made.pos"]))
    assert corpus.history(edits=True).select("author", "document", "old", "new").row(2) == (
        "Ann",
        "a",
        "NOUN",
        "PROPN",
    )
    with postil.open(corpus.path) as again:
        assert [again.undo(), again.undo()][1] == "Set pos to “NOUN” on 2 tokens"
        assert again.undo() == "Import 2 documents" and len(again) == 0
        with pytest.raises(postil.PostilError, match="nothing to undo"):
            again.undo()
        again.redo(), again.redo()
    assert corpus.frequencies("pos").filter(pos="NOUN")["count"].item() == 2


def test_an_export_as_imported_is_warned_only_of_what_was_imported(corpus_of):
    corpus = corpus_of(**TEXT)
    corpus.split_token(3, ["here", "."])
    assert "spacing" in corpus.export_losses("out.pos")
    assert corpus.export_losses("out.pos", as_imported=True) == ""


@pytest.mark.parametrize(
    "change",
    [
        lambda corpus: corpus.split_token(3, ["here", "."]),
        lambda corpus: corpus.split_sentence(2),
        lambda corpus: corpus.edit(1, word="other"),
        lambda corpus: (corpus.rename_document("b", "c"), corpus.merge_tokens(7, 9)),
    ],
)
def test_a_corrected_document_is_not_imported_again(corpus_of, write, change):
    corpus = corpus_of(**TEXT)
    change(corpus)
    before, history = corpus.tokens(), corpus.history()
    corpus.import_files(write("grown.pos", table_of(rows_of(TEXT | {"new": "more words"}))))
    assert corpus.tokens()[:-2].equals(before) and corpus.history()[:-1].equals(history)
    assert corpus.frequencies(punctuation=True)["count"].sum() == len(before) + 2


def test_hits_from_before_a_change_cannot_be_edited(corpus_of):
    corpus = corpus_of(**TEXT)
    hits = corpus.search("again")
    corpus.split_token(3, ["here", "."])
    with pytest.raises(StaleError):
        corpus.edit(hits, pos="X")


def test_what_is_left_out_is_not_searched_or_counted(corpus_of):
    corpus = corpus_of(**TEXT)
    corpus.exclude(1, 2)
    assert (len(corpus.search("issn")), len(corpus.search("issn", include_excluded=True))) == (1, 2)
    assert len(corpus.search('"The" []{0,3} "is"')) == 0
    assert corpus.frequencies()["count"].sum() == 8


def test_a_patch_applies_around_a_colleagues_own_changes(corpus_of, tmp_path):
    text = {"a": "one two[3 four five six seven eight nine ten\nnext words go here"}
    mine, theirs = corpus_of(**text), corpus_of(**text)
    mine.split_token(1, "two [ 3")
    mine.edit('"nine"', pos="NUM")
    mine.edit('"six"', pos="NUM")
    mine.note(12, "odd")
    mine.merge_sentences(11)
    theirs.edit('"six"', pos="NOUN")
    theirs.split_token(0, "o ne")
    mine.export_patch(tmp_path / "p.jsonl")
    report = theirs.apply_patch(tmp_path / "p.jsonl")
    assert report.applied == 4
    assert report.conflicts == [
        f"a 1:7 “six”: pos is “NOUN” here; {mine.history()['author'][0]} changed “X” to “NUM”"
    ]
    assert texts(theirs.search('[pos="NUM|NOUN"]')) == ["six", "nine"]
    assert (theirs.notes()["word"].item(), theirs.info()["sentences"]) == ("words", 1)
    assert theirs.apply_patch(tmp_path / "p.jsonl").applied == 0
    theirs.undo()
    assert len(theirs) == 14


@pytest.mark.parametrize("seed", range(6))
def test_random_edits_against_a_plain_model(new_corpus, write, tmp_path, small_pieces, seed):
    """The model is a list of [document, starts a sentence, word, tag, note]."""
    rng = random.Random(seed)
    rows = rows_of(
        {
            d: "\n".join(" ".join(rng.choices(["a/N", "b/V", "cd/N"], k=5)) for _ in range(4))
            for d in "xyz"
        }
    )
    corpus = new_corpus(write("in.pos", table_of(rows)))
    past, future = [[[r[0], r[2] == 1, r[3], r[5], ""] for r in rows]], []
    for number in range(45):
        model = [list(token) for token in past[-1]]
        at, action = rng.randrange(len(model)), rng.randrange(11)
        token, joins_next = model[at], at + 1 < len(model) and not model[at + 1][1]
        if action == 0:
            token[2] = f"w{number}"
            corpus.edit(at, word=token[2])
        elif action == 1:
            corpus.edit('"a"', pos=f"T{number}")
            model = [[*t[:3], f"T{number}" if t[2] == "a" else t[3], t[4]] for t in model]
        elif action == 2:
            model[at : at + 1] = [
                [*token[:2], f"p{number}", *token[3:]],
                [token[0], False, f"q{number}", token[3], ""],
            ]
            corpus.split_token(at, [f"p{number}", f"q{number}"])
        elif action == 3 and joins_next:
            following = model.pop(at + 1)
            token[2:] = (
                token[2] + following[2],
                following[3],
                " / ".join(filter(None, [token[4], following[4]])),
            )
            corpus.merge_tokens(at, at + 2)
        elif action in (4, 5) and at and model[at - 1][0] == token[0]:
            (corpus.merge_sentences if token[1] else corpus.split_sentence)(at)
            token[1] = not token[1]
        elif action == 6:
            token[4] = f"note {number}"
            corpus.note(at, token[4])
        elif action == 7 and model[0][0] != model[-1][0] and number % 3 == 0:
            corpus.remove_documents(token[0])
            model = [other for other in model if other[0] != token[0]]
        if model != past[-1]:
            past, future = [*past, model], []
        elif action == 8 and len(past) > 1:
            corpus.undo()
            future.append(past.pop())
        elif action in (9, 10) and future:
            corpus.redo()
            past.append(future.pop())
        elif action == 10:
            corpus.close()
            corpus.__init__(corpus.path)
        model, table = past[-1], corpus.tokens()
        assert table.select("document", "word", "pos").rows() == [(t[0], t[2], t[3]) for t in model]
        assert corpus.search("<s> []").starts.tolist() == [n for n, t in enumerate(model) if t[1]]
        assert corpus.search('[word="a" | pos="V"]').starts.tolist() == [
            n for n, t in enumerate(model) if t[2] == "a" or t[3] == "V"
        ]
        assert corpus.notes().select("position", "note").rows() == [
            (n, t[4]) for n, t in enumerate(model) if t[4]
        ]
        assert not table.select("document", "sid", "tid").is_duplicated().any()
        assert corpus.frequencies("pos").sort("pos")[:, :2].rows() == sorted(
            table["pos"].value_counts().rows()
        )
    for _ in past[1:]:
        corpus.undo()
    assert exported(corpus, tmp_path / "out.pos") == table_of(rows)


WRITER = """
import os, sys, postil, postil.editing.reviewer, postil.importing.importer, postil.hits

def say(word, number):
    # One write to a pipe is whole or absent. print() makes several, and a kill can tear its line.
    os.write(1, f"{word} {number}\\n".encode())

for line in sys.stdin:
    if (child := os.fork()) == 0:
        say("started", os.getpid())
        with postil.open(sys.argv[1]) as corpus:
            for number in range(int(line), int(line) + 999):
                corpus.edit(range(0, 3000, 7), pos=f"T{number}", lemma=f"T{number}")
                say("stored", number)
                open(sys.argv[2], "w").write("word\\tpos\\n" + f"w{number}\\tX\\n" * 50)
                corpus.import_files(sys.argv[2])
        os._exit(0)
    say("ended", os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""


def test_a_hundred_kills_lose_nothing_and_leave_nothing_half_made(corpus_of, tmp_path):
    corpus, rng = corpus_of(d="\n".join(["a b c"] * 1000)), random.Random(0)
    command = [sys.executable, "-W", "ignore", "-c", WRITER, corpus.path, tmp_path / "more.tsv"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as parent:
        said = ((word, int(number)) for word, number in map(str.split, parent.stdout))
        for round in range(100):
            print(1000 * round, file=parent.stdin, flush=True)
            (_, child), (word, number) = next(said), next(said)
            assert (word, number) == ("stored", 1000 * round)
            time.sleep(rng.random() * 0.06)
            os.kill(child, signal.SIGKILL)
            while word == "stored":
                acknowledged, (word, number) = number, next(said)
            assert (word, number) == ("ended", -signal.SIGKILL)
            tokens = corpus.tokens()
            (tag,) = {*tokens["pos"][:3000:7], *tokens["lemma"][:3000:7]}
            assert int(tag[1:]) in (acknowledged, acknowledged + 1)
            assert (len(tokens) - 3000) % 50 == 0
            assert any(tag in said for said in corpus.history()["description"][-2:])


def test_two_processes_editing_at_once_lose_nothing(corpus_of):
    corpus = corpus_of(d=" ".join("w" * 60))
    code = "import sys, postil\nfor at in range(int(sys.argv[2]), 60, 2): postil.open(sys.argv[1]).edit(at, lemma=f'l{at}')"
    others = [subprocess.Popen([sys.executable, "-c", code, corpus.path, first]) for first in "01"]
    assert [other.wait() for other in others] == [0, 0]
    assert corpus.tokens()["lemma"].to_list() == [f"l{at}" for at in range(60)]


def test_new_words_join_a_lexicon_of_many_pages(corpus_of):
    words = [f"w{n}" for n in range(5118)]
    corpus = corpus_of(d=" ".join(words))
    # The lexicon's last page fills up, and another begins.
    for at in range(4):
        corpus.edit(at, word=f"new{at}")
        words[at] = f"new{at}"
        assert corpus.search(f'"new{at}"').starts.tolist() == [at]
    assert corpus.tokens()["word"].to_list() == words


def test_positions_may_be_the_array_of_some_hits(corpus_of):
    corpus = corpus_of(a="fog and fog")
    assert corpus.edit(corpus.search("fog").starts, pos="NOUN") == 2
