"""Damage to the file is noticed, and never read as data."""

import os
import random
import re
import sqlite3
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest

import postil
from postil.storage.database import uri_of
from tests.editing.treebanks import document

# POSTIL_FLIPS=20000 tries that many places.
FLIPS = int(os.environ.get("POSTIL_FLIPS", 150))


@pytest.fixture
def whole(new_corpus, write, small_pieces):
    corpus = new_corpus(write("a.conllu", document("keeper") + document("phare")))
    corpus.edit(0, pos="X"), corpus.set_metadata("phare", {"year": 1902}), corpus.note(3, "why?")
    corpus.saved_searches.put("mine", "fog")
    return corpus


def all_of(corpus):
    tables = corpus.tokens(), corpus.documents(), corpus.notes(), corpus.history(edits=True)
    found = (
        [table.rows() for table in tables],
        corpus.saved_searches.all(),
        corpus.file.snapshot().documents.sources,
    )
    counts = corpus.frequencies("lemma").rows()
    corpus.undo()
    return (
        found,
        counts,
        corpus.file.snapshot().passage(0, len(corpus)).marks.keys(),
        len(corpus.notes()),
    )


def refusals(whole, contents):
    """Each damaged file gives the right answers, or says that it is damaged."""
    path, refused = whole.path.with_name("damaged.postil"), 0
    expected = all_of(whole)
    for content in contents:
        path.write_bytes(content)
        try:
            with postil.open(path) as damaged:
                assert all_of(damaged) == expected
        except postil.CorpusError:
            refused += 1
    return refused


def flipped(content, at, bit):
    return content[:at] + bytes([content[at] ^ 1 << bit]) + content[at + 1 :]


def test_a_flipped_bit_in_a_name_or_a_value(whole):
    content = whole.path.read_bytes()
    ends = [
        found.end() - 1
        for found in re.finditer(b"ids:lemma|marks:conllu before|1902|mine|keeper", content)
    ]
    assert refusals(whole, (flipped(content, at, 0) for at in ends)) > 10


def test_a_flipped_bit_anywhere(whole):
    content, rng = whole.path.read_bytes(), random.Random(0)
    used = [at for at in range(len(content)) if any(content[at : at + 3])]
    places = rng.choices(used, k=FLIPS)
    assert refusals(whole, (flipped(content, at, rng.randrange(8)) for at in places)) > FLIPS // 4


def test_a_lost_sector_or_a_file_cut_short(whole):
    content = whole.path.read_bytes()
    starts = [at for page in range(0, len(content), 4096) for at in (page, page + 3584)]
    assert refusals(whole, (content[:at] + bytes(512) + content[at + 512 :] for at in starts)) > 20
    whole.redo()
    assert refusals(whole, (content[:at] for at in starts[1::4])) == len(starts[1::4])


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM chunk WHERE layer = 'ids:lemma'",
        "UPDATE chunk SET numbers = substr(numbers, 1, 12) WHERE layer = 'ids:word'",
        "UPDATE chunk SET numbers = (SELECT numbers FROM chunk AS c WHERE c.block = chunk.block AND c.layer = 'ids:pos') WHERE layer = 'ids:lemma'",
        "UPDATE lexicon_page SET (counts, texts) = (SELECT counts, texts FROM lexicon_page WHERE attribute = 'word') WHERE attribute = 'lemma'",
        "DELETE FROM change WHERE id = 2",
        "DELETE FROM change_part WHERE change = 2",
    ],
)
def test_a_row_that_is_lost_or_misplaced(whole, sql):
    with closing(sqlite3.connect(whole.path)) as db, db:
        db.execute(sql)
    with pytest.raises(postil.CorpusError, match="damaged"), postil.open(whole.path) as damaged:
        all_of(damaged)


def test_a_damaged_saved_search_does_not_lock_up_the_corrections(whole, tmp_path):
    whole.path.write_bytes(whole.path.read_bytes().replace(b'mine"fog"', b'mine"dog"'))
    with postil.open(whole.path) as damaged:
        damaged.edit(1, pos="Y"), damaged.export(tmp_path / "rescued.conllu", warn=False)
        for use in (damaged.saved_searches.all, lambda: damaged.saved_searches.put("new", "x")):
            with pytest.raises(postil.CorpusError, match="damaged"):
                use()
    assert "\tX\t" in (tmp_path / "rescued.conllu").read_text()


def test_a_commit_is_synced_fully(corpus):
    with corpus.file.database.write(None) as db:
        assert (db.pragma("fullfsync"), db.pragma("synchronous")) == (1, 3)


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\server\share\a b.postil"), "file:////server/share/a%20b.postil"),
        (PureWindowsPath(r"\\?\UNC\server\share\a.postil"), "file:////server/share/a.postil"),
        (PureWindowsPath(r"\\?\C:\a.postil"), "file:///C:/a.postil"),
        (PureWindowsPath(r"C:\é\#1.postil"), "file:///C:/%C3%A9/%231.postil"),
        (PurePosixPath("/a?b/100%.postil"), "file:///a%3Fb/100%25.postil"),
    ],
)
def test_a_path_s_uri_has_no_host(path, uri):
    assert uri_of(path) == uri


def test_sqlite_opens_a_path_that_starts_with_two_slashes(corpus_of):
    with postil.open(f"/{corpus_of(d='a b').path}") as corpus:
        assert corpus.edit(0, pos="N") == 1
