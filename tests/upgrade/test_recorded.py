"""Corpora of every format, made by the released version, beside what that version showed."""

import shutil
from contextlib import suppress
from pathlib import Path

import pytest

import postil
from tests.upgrade import sources
from tests.upgrade.comparing import differences, recorded_steps

RECORD = Path(__file__).parents[1] / "storage/versions/1.tar.zst"
_IN_AN_ENTITY = ['[ner="[BI]-.*"]', "[] within ne", "[] within persName", "[] within name"]


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    shutil.unpack_archive(RECORD, folder := tmp_path_factory.mktemp("record"))
    return folder


@pytest.mark.parametrize("case", [*sources.own(), "tagged text"])
def test_a_corpus_shows_the_same_at_every_step(record, case, tmp_path):
    assert list(differences(record / case, tmp_path, is_quick=True)) == []


@pytest.mark.parametrize("case", ["columns", "vertical", "tei"])
def test_entities_are_those_of_the_source_at_every_step(record, case, tmp_path):
    with postil.open(shutil.copy(record / case / "corpus.postil", tmp_path)) as corpus:
        seen = set()
        for step, *_ in list(recorded_steps(record / case))[:-2]:
            if step != "open":
                getattr(corpus, step)()
            found = corpus.regions("ent")
            inside = {at for span in found["start", "end"].rows() for at in range(*span)}
            assert inside == set().union(*(_positions(corpus, q) for q in _IN_AN_ENTITY))
            seen.add(tuple(inside))
        assert len(seen) > 1


def _positions(corpus, query):
    with suppress(postil.QueryError):
        return corpus.search(query, include_excluded=True).starts.tolist()
    return []
