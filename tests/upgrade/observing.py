"""What a corpus shows, as plain data. This runs in the released version too.

A question is a function's name and its argument, such as `search <s> []`.
"""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl

import postil


def answer(corpus, question):
    name, _, argument = question.partition(" ")
    try:
        return _QUESTIONS[name](corpus, *[argument] * bool(argument))
    except postil.PostilError as error:
        return {"refused": str(error)}


def is_refusal(found):
    return isinstance(found, dict) and "refused" in found


def snapshot_of(corpus):
    return corpus.snapshot() if hasattr(corpus, "snapshot") else corpus.file.snapshot()


def _columns(table):
    return table.with_columns(pl.selectors.temporal().cast(pl.String)).to_dict(as_series=False)


def _info(corpus):
    return {k: v for k, v in corpus.info().items() if k not in ("bytes", "format_version")}


def _search(corpus, query, scope=None):
    hits = corpus.search(query, scope=scope)
    return {"starts": hits.starts.tolist(), "ends": hits.ends.tolist()}


def _field(corpus, name):
    return corpus.search("[]", include_excluded=True).lines(0, name)["hit"].to_list()


def _hidden(corpus, name):
    """What only the window shows, such as review marks."""
    return snapshot_of(corpus).texts(name, np.arange(len(corpus)))


def _entries(corpus):
    return {"searches": corpus.saved_searches.all(), "subcorpora": corpus.subcorpora()}


def _export(corpus, extension, as_imported=False):
    scope = corpus.documents()["document"].to_list() if as_imported else None
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"out.{extension}")
        corpus.export(path, scope, as_imported=as_imported, warn=False)
        if extension == "parquet":
            return _columns(pl.read_parquet(path))
        if extension == "xlsx":
            return _columns(pl.read_excel(path, infer_schema_length=0))
        if extension == "sqlite":
            with closing(sqlite3.connect(path)) as db:
                tables = {
                    t: db.execute(f"SELECT * FROM {t}").fetchall() for t in ("tokens", "metadata")
                }
            return {name: [list(row) for row in rows] for name, rows in tables.items()}
        return path.read_bytes().decode().split("\n")


_QUESTIONS = {
    "info": _info,
    "tokens": lambda corpus: _columns(corpus.tokens()),
    "documents": lambda corpus: _columns(corpus.documents()),
    "notes": lambda corpus: _columns(corpus.notes()),
    "history": lambda corpus: _columns(corpus.history()),
    "edits": lambda corpus: _columns(corpus.history(edits=True)),
    "findings": lambda corpus: _columns(
        corpus.findings().drop("score", "reason", "evidence", strict=False)
    ),
    "counts": lambda corpus, name: _columns(corpus.frequencies(name, stop_words=name == "word")),
    "original": lambda corpus, name: corpus.original_text(name),
    "entries": _entries,
    "search": _search,
    "subcorpus": lambda corpus, name: _search(corpus, "[]", name),
    "field": _field,
    "hidden": _hidden,
    "export": _export,
    "imported": lambda corpus, extension: _export(corpus, extension, True),
}
