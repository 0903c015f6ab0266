import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import postil
from postil.errors import StaleError
from postil.storage.packing import Texts, pack, unpack
from tests.corpora import rows_of, table_of


def execute(path, sql):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(sql).fetchall()


@given(st.lists(st.integers(0, 2**32 - 1) | st.integers(0, 300)))
def test_numbers_survive_packing(numbers):
    assert unpack(pack(np.array(numbers, np.int64))).tolist() == numbers


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0"))))
def test_texts_survive_packing(strings):
    texts = Texts.of(strings)
    assert texts.to_list() == texts.to_series().to_list() == strings
    assert Texts.of_series(texts.to_series()) == texts


@settings(max_examples=25)
@given(sizes=st.lists(st.integers(1, 40), min_size=1, max_size=6), data=st.data())
def test_removing_documents_leaves_the_rest_exact(corpus_of, small_pieces, sizes, data):
    documents = {f"d{n}": "\n".join([f"w{n} x"] * size) for n, size in enumerate(sizes)}
    corpus = corpus_of(**documents)
    removed = data.draw(st.sets(st.sampled_from(sorted(documents))))
    corpus.remove_documents(removed)
    rows = [row for row in rows_of(documents) if row[0] not in removed]
    assert corpus.tokens().rows() == rows
    lexicon = corpus.file.snapshot().lexicons["word"]
    counts = Counter(dict(zip(lexicon.values(), lexicon.counts().tolist(), strict=True)))
    assert +counts == Counter(row[3] for row in rows)


@pytest.mark.parametrize("name", ["b", "", " ", "x\ty"])
def test_a_name_that_is_taken_or_unusable_is_refused(corpus_of, name):
    corpus = corpus_of(a="w", b="w")
    with pytest.raises(postil.PostilError):
        corpus.rename_document("a", name)
    assert corpus.documents()["document"].to_list() == ["a", "b"]


def test_tokens_are_sliced_like_a_list(corpus_of):
    corpus = corpus_of(d="a b c d")
    assert corpus.tokens(1, 3)["word"].to_list() == ["b", "c"]
    assert corpus.tokens(3, 100)["word"].to_list() == ["d"]
    assert corpus.tokens(9, 2).is_empty()


def test_an_empty_corpus_answers_everything(corpus, tmp_path):
    assert corpus.tokens().shape == (0, 6)
    assert corpus.documents().is_empty()
    assert corpus.search('<s> []+ "a" within s').sort("R1").lines().is_empty()
    assert corpus.search("a").frequencies("document").is_empty()
    corpus.export(tmp_path / "out.pos")
    assert (tmp_path / "out.pos").read_text() == table_of([])


def test_files_that_are_not_corpora_are_refused_and_left_alone(tmp_path, write):
    execute(tmp_path / "other.postil", "CREATE TABLE t (x)")
    for path in (tmp_path / "other.postil", write("text.postil", "some text " * 50)):
        before = path.read_bytes()
        with pytest.raises(postil.CorpusError, match="not a Postil corpus"):
            postil.open(path, create=True)
        assert path.read_bytes() == before
    with pytest.raises(postil.CorpusError, match="no such corpus"):
        postil.open(tmp_path / "missing.postil")
    assert not (tmp_path / "missing.postil").exists()


def test_a_newer_format_is_refused(corpus):
    execute(corpus.path, "PRAGMA user_version = 999")
    with pytest.raises(postil.CorpusError, match="newer Postil"):
        postil.open(corpus.path)


def test_a_copy_of_an_open_corpus_is_whole(corpus_of, tmp_path):
    corpus = corpus_of(d="a b c")
    with postil.open(shutil.copy(corpus.path, tmp_path / "é #?%.postil")) as copy:
        assert copy.tokens().equals(corpus.tokens())


def test_a_corpus_deleted_while_open_says_so_and_can_be_rescued(corpus_of):
    corpus = corpus_of(d="a")
    corpus.edit(0, word="b")
    corpus.path.unlink()
    with pytest.raises(postil.CorpusError, match="moved, deleted or replaced"):
        corpus.rename_document("d", "e")
    corpus.save_backup(corpus.path)
    with postil.open(corpus.path) as rescued:
        assert (rescued.tokens()["word"].item(), len(rescued.history())) == ("b", 2)


def test_a_copy_made_over_an_open_corpus_is_noticed(corpus_of, tmp_path):
    """The two have had as many writes, so no counter tells them apart."""
    corpus = corpus_of(d="a b c d")
    shutil.copyfile(corpus.path, tmp_path / "theirs.postil")
    corpus.edit(0, word="MINE")
    assert corpus.tokens()["word"][0] == "MINE"
    with postil.open(tmp_path / "theirs.postil") as theirs:
        theirs.edit(1, word="THEIRS")
    shutil.copyfile(theirs.path, corpus.path)
    assert corpus.tokens()["word"].to_list() == ["a", "THEIRS", "c", "d"]
    corpus.edit(2, word="NEW")
    with postil.open(corpus.path) as again:
        assert again.tokens()["word"].to_list() == ["a", "THEIRS", "NEW", "d"]


def test_a_source_stays_protected_when_its_documents_are_removed(new_corpus, write):
    source = write("a.pos", table_of(rows_of({"a": "x"})))
    corpus = new_corpus(source, write("b.pos", table_of(rows_of({"b": "y"}))))
    corpus.remove_documents("a")
    with pytest.raises(postil.PostilError, match="imported from"):
        corpus.export(source)


def test_changes_by_another_program_are_seen_and_never_mixed_in(corpus_of):
    corpus = corpus_of(a="x y", b="z")
    hits = corpus.search('"y"')
    with postil.open(corpus.path) as other:
        other.remove_documents("a")
    assert len(corpus) == 1
    with pytest.raises(StaleError):
        hits.frequencies("lemma")


def test_threads_on_two_corpora_each_read_their_own(corpus_of):
    corpora = [corpus_of(first="w"), corpus_of(second="w")]
    for number, corpus in enumerate(corpora):
        corpus.saved_searches.put("mine", number)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda n: corpora[n % 2].saved_searches.all()["mine"], range(600)))
    assert found == [0, 1] * 300


def test_an_export_never_replaces_a_source_or_leaves_half_a_file(new_corpus, write, tmp_path):
    source = write("source.pos", table_of(rows_of({"d": "a"}))[:-1])
    corpus = new_corpus(source, write("tab.csv", 'word,lemma\n"a\tb",c\n'))
    with pytest.raises(postil.PostilError, match="imported from"):
        corpus.export(source, "d")
    old = write("old.pos", "earlier export")
    with pytest.raises(postil.PostilError, match="tab 1:1 holds a tab"):
        corpus.export(old)
    assert old.read_text() == "earlier export"
    assert not list(tmp_path.glob(".*"))


def test_a_corpus_with_programs_in_it_is_refused(corpus):
    execute(corpus.path, "CREATE TRIGGER t AFTER INSERT ON change BEGIN DELETE FROM chunk; END")
    with pytest.raises(postil.CorpusError, match="triggers"):
        postil.open(corpus.path)


def test_a_corpus_replaced_while_open_is_not_shown_as_current(corpus_of):
    corpus, other = corpus_of(d="a"), corpus_of(e="b c")
    other.path.replace(corpus.path)
    with pytest.raises(postil.CorpusError, match="replaced"):
        len(corpus)


def test_a_read_only_corpus_is_read_and_not_changed():
    """As another user, because the superuser may write anything."""
    code = """
import os, sys, postil, postil.hits, postil.editing.reviewer, postil_resources
path = sys.argv[1] + "/c.postil"
with postil.open(path, create=True) as corpus:
    corpus.import_files(postil_resources.SAMPLE)
    corpus.search("a"), corpus.edit(1, pos="N")
os.chmod(path, 0o444), os.chmod(sys.argv[1], 0o755)
os.getuid() or os.setuid(65534)
corpus = postil.open(path)
print(corpus.file.database.read_only, len(corpus.search("postil")))
try:
    corpus.edit(0, pos="N")
except postil.CorpusError as error:
    print(error)
"""
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.check_output([sys.executable, "-c", code, folder], text=True)
    assert output == "True 1\nc.postil: the file is read-only.\n"
