"""Making small corpora for tests, and finding the public test data."""

from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
HEADER = "id\tsid\ttid\ttoken\tlemma\tpos\n"
TABLES = ["iogr-453.txt", "fcis-15262.txt", "fcis-15817.txt", "ajst-12714.txt"]


def shared(relative):
    path = SHARED / relative
    if not path.exists():
        pytest.skip("the public test data is not beside the checkout")
    return path


def rows_of(documents):
    """Documents map a name to lines of `word`, `word/TAG` or `word/TAG/lemma`, a sentence each."""
    rows = []
    for name, text in documents.items():
        for sid, sentence in enumerate(text.split("\n"), 1):
            for tid, token in enumerate(sentence.split(" "), 1):
                word, tag, lemma = [*token.split("/"), "", ""][:3] if token != "/" else "/  "
                rows.append(
                    (name, sid, tid, word, lemma.strip() or word.lower(), tag.strip() or "X")
                )
    return rows


def table_of(rows, separator="\t"):
    lines = (separator.join(map(str, row)) + "\n" for row in rows)
    return HEADER.replace("\t", separator) + "".join(lines)


def spans(hits):
    return list(zip(hits.starts.tolist(), hits.ends.tolist(), strict=True))


def texts(hits):
    return hits.lines(0)["hit"].to_list()
