"""Corpora of every format, made by the released version, beside what that version showed."""

import shutil
from pathlib import Path

import pytest

from tests.upgrade import sources
from tests.upgrade.comparing import differences

RECORD = Path(__file__).parents[1] / "storage/versions/1.tar.zst"


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    shutil.unpack_archive(RECORD, folder := tmp_path_factory.mktemp("record"))
    return folder


@pytest.mark.parametrize("case", [*sources.own(), "tagged text"])
def test_a_corpus_shows_the_same_at_every_step(record, case, tmp_path):
    assert list(differences(record / case, tmp_path, is_quick=True)) == []
