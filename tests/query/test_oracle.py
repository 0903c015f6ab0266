"""Queries whose answers come from CQP, Corpus Workbench 3.4.33."""

import hashlib
import json

import pytest

import postil
from tests.corpora import SHARED, spans

ORACLE = SHARED / "oracle/cql.jsonl"
CASES = [json.loads(line) for line in ORACLE.read_text().splitlines()] if ORACLE.exists() else []


@pytest.fixture(scope="module")
def corpus_for(tmp_path_factory):
    opened = {}

    def corpus_for(path):
        if path not in opened:
            opened[path] = postil.open(tmp_path_factory.mktemp("oracle") / "c.postil", create=True)
            opened[path].import_files([SHARED / path])
        return opened[path]

    yield corpus_for
    for corpus in opened.values():
        corpus.close()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["query"][:40])
def test_the_spans_are_cqps(corpus_for, case):
    for strategy in ("longest", "standard"):
        found = spans(corpus_for(case["input"]).search(case["query"], strategy))
        digest = hashlib.sha256("".join(f"{a} {b}\n" for a, b in found).encode()).hexdigest()
        assert (len(found), digest[:16]) == (case[strategy]["count"], case[strategy]["sha256"])
