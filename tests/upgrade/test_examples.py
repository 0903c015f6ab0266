"""The manual's examples run. POSTIL_MANUAL names another checkout, to try an earlier manual."""

import os
from pathlib import Path

import pytest

from tests.upgrade import examples

PROJECT = Path(os.environ.get("POSTIL_MANUAL") or Path(__file__).parents[2]).absolute()


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples.prepare()


def test_python(tagger):
    assert examples.run_python(PROJECT, tagger) >= 4


def test_commands(tagger, monkeypatch):
    monkeypatch.setenv("POSTIL_TAGGER", tagger)
    assert len(examples.run_commands(PROJECT, tagger)) >= 75


def test_queries():
    found = examples.run_queries(PROJECT)
    assert len(found) >= 25 and sum(map(bool, found.values())) >= 15
