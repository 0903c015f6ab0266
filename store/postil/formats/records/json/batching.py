"""Gathering records of tokens into batches, with their sentences, documents and entities."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from postil.annotation.labels import OUTSIDE
from postil.arrays import Ints, numbers_in_runs, owners_of
from postil.formats import headers
from postil.formats.batch import MAX_COLUMNS, Batch, Opening, numbered
from postil.formats.records.cells import metadata_key
from postil.formats.records.json.records import Record, cell_of, note_left_out
from postil.formats.records.json.spans import Span, take_spans
from postil.formats.records.json.token_lists import (
    HEAD_INDEX,
    SPACES,
    TIDS,
    WORDS,
    TokenLists,
    as_labels,
    spans_of_letters,
)
from postil.formats.sentences import SentenceEnds
from postil.formats.source import Source
from postil.storage import layers
from postil.storage.packing import Texts
from postil.storage.passage import Marks
from postil.storage.regions import ENTITY, OPENS, SENTENCE, TYPE, paired_marks, record_of

BATCH_TOKENS = 1 << 18
# The attributes that Postil writes under the keys which are usual for them.
NAMES = {WORDS: "word", "lemmas": "lemma", "pos_tags": "pos"}
# Postil writes entities both as spans and as labels. This key names the one that it holds.
ORIGIN, SPANS, LABELS = "entities_from", "entities", "ner_tags"
DOCUMENT_KEYS = ("document", "doc_id", "document_id", "docid", "doc_key", "doc")


def is_own(record: Record) -> bool:
    return "document" in record.fields and SPACES in record.fields


@dataclass
class _Gathered:
    length: int = 0
    lists: dict[str, list[Any]] = field(default_factory=dict)
    openings: list[Opening] = field(default_factory=list)
    sentences: list[int] = field(default_factory=list)
    sids: list[int] = field(default_factory=list)
    described: list[tuple[int, str]] = field(default_factory=list)
    entities: list[tuple[int, int, str]] = field(default_factory=list)
    # The offset at which each record starts, its file and its line.
    starts: list[int] = field(default_factory=list)
    places: list[tuple[Source, int | None]] = field(default_factory=list)


class Batcher:
    def __init__(self, names: dict[str, str]) -> None:
        self._names = names
        self._gathered = _Gathered()
        self._document: tuple[Source, str] | None = None
        self._sid = 0

    def add(self, record: Record, tokens: TokenLists) -> Iterator[Batch]:
        if not (length := len(tokens.words)):
            record.note("a record has no tokens, and was left out.")
            return
        gathered, fields, source = self._gathered, record.fields, record.source
        offset, starts = gathered.length, _sentence_starts(record, tokens)
        for start, end, own, _ in _entities(record, tokens):
            gathered.entities.append((offset + start, offset + end - 1, record_of(own)))
        sid = fields.pop("sid") if _is_number(fields.get("sid")) else None
        meta = fields.pop("meta") if isinstance(fields.get("meta"), dict) else {}
        named = next((key for key in DOCUMENT_KEYS if isinstance(fields.get(key), str | int)), "")
        name = str(fields.pop(named, ""))
        cells = record.inherited | _cells(fields, source)
        if tokens.is_document and not named:
            name = cells.pop("id", "") or numbered(source.stem, record.number)
            meta = {metadata_key(key, 0, ()): cell for key, cell in (cells | meta).items()}
            cells, self._document = {}, None
        elif not named:
            cells, meta = _cells(meta, source) | cells, {}
        if (source, name) != self._document:
            self._document, self._sid = (source, name), 0
            metadata = {k: v for k, v in _cells(meta, source).items() if not layers.is_hidden(k)}
            gathered.openings.append(Opening(offset, name or source.stem, source, metadata))
        first = self._sid + 1 if sid is None else sid
        self._sid = first + len(starts) - 1
        gathered.sids += range(first, self._sid + 1)
        gathered.sentences += [offset + start for start in starts]
        if cells:
            gathered.described.append((offset, record_of(cells)))
        if HEAD_INDEX in tokens.lists:
            tokens.lists["head"] = _heads(tokens.lists.pop(HEAD_INDEX), starts)
        for key, items in tokens.lists.items():
            column = gathered.lists.setdefault(key, [])
            column += [None] * (offset - len(column))
            column += items
        if len(gathered.lists) > MAX_COLUMNS:
            raise record.error(f"the records have more than {MAX_COLUMNS} different lists")
        gathered.starts.append(offset)
        gathered.places.append((source, record.line))
        gathered.length += length
        if gathered.length >= BATCH_TOKENS:
            yield from self.finish()

    def finish(self) -> Iterator[Batch]:
        gathered, self._gathered = self._gathered, _Gathered()
        if not gathered.length:
            return
        place = partial(_place, np.array(gathered.starts), gathered.places)
        lists = {
            key: _column(items + [None] * (gathered.length - len(items)))
            for key, items in gathered.lists.items()
        }
        for column in lists.values():
            for token in column.str.contains("\0", literal=True).arg_true()[:1]:
                source, line = place(token)
                raise source.error(line, "it holds a NUL character, so the text is damaged")
        sentences = np.array(gathered.sentences)
        tids, columns = numbers_in_runs(sentences, gathered.length), {}
        for key, column in lists.items():
            if key == TIDS:
                tids = column.cast(pl.UInt32, strict=False).fill_null(pl.Series(tids)).to_numpy()
            elif key == SPACES:
                columns[layers.SPACE] = column.replace(
                    {"true": layers.SPACED, "false": layers.GLUED}
                )
            else:
                if key not in self._names:
                    self._names[key] = headers.free_name(
                        key.lstrip("#") or "labels", self._names.values()
                    )
                if not self._names[key].startswith(headers.SKIPPED):
                    columns[self._names[key]] = column
        marks = {OPENS + SENTENCE: Marks.of(gathered.described)} if gathered.described else {}
        if gathered.entities:
            firsts, lasts, records = zip(*gathered.entities, strict=True)
            marks |= paired_marks(ENTITY, np.array(firsts), np.array(lasts), Texts.of(records))
        sids = np.array(gathered.sids)
        yield Batch(pl.DataFrame(columns), gathered.openings, sentences, sids, tids, marks, place)


def _place(
    starts: Ints, places: list[tuple[Source, int | None]], token: int
) -> tuple[Source, int | None]:
    return places[int(starts.searchsorted(token, "right")) - 1]


def _is_number(value: Any) -> bool:
    return type(value) is int and 0 <= value < 1 << 31


def _column(items: list[Any]) -> pl.Series:
    kinds = {*map(type, items)} - {type(None)}
    if kinds == {bool}:
        return pl.Series(items, dtype=pl.Boolean).cast(pl.String)
    if (
        kinds == {int}
        and not (numbers := pl.Series(items, dtype=pl.Int64, strict=False)).has_nulls()
    ):
        return numbers.cast(pl.String)
    if kinds - {str}:
        items = [_label(item) for item in items]
    return pl.Series(items, dtype=pl.String)


def _label(item: Any) -> str:
    if isinstance(item, dict):
        return "|".join(f"{key}={cell_of(value) or ''}" for key, value in item.items())
    return str(item) if (cell := cell_of(item, "|")) is None else cell


def _cells(fields: dict[str, Any], source: Source) -> dict[str, str]:
    cells = {key: cell_of(value) for key, value in fields.items()}
    for key in (key for key, cell in cells.items() if cell is None):
        note_left_out(source, [key])
    return {key: cell.replace("\0", "\ufffd") for key, cell in cells.items() if cell}


def _entities(record: Record, tokens: TokenLists) -> list[Span]:
    """Of the two forms that Postil writes, only one is read, unless somebody has changed either."""
    origin = record.fields.pop(ORIGIN, None)
    spans = tokens.in_tokens(found, record) if (found := take_spans(record)) else []
    labels = tokens.lists.get(LABELS if origin == SPANS else str(origin))
    if origin is None and not spans:
        return sorted(spans_of_letters(tokens, record), key=lambda span: (span.start, -span.end))
    if origin is None or labels is None:
        return spans
    if origin == SPANS and labels == as_labels(spans, len(labels)):
        del tokens.lists[LABELS]
        return spans
    inside = [(at, span.fields[TYPE]) for span in spans for at in range(span.start, span.end)]
    is_same = len(inside) == sum(str(label) not in OUTSIDE for label in labels)
    if is_same and all(kind in str(labels[at]) for at, kind in inside) and origin != SPANS:
        return []
    record.note("the spans and the labels give different entities. Both were kept.")
    return spans


def _sentence_starts(record: Record, tokens: TokenLists) -> list[int]:
    """A record is one sentence, unless it is a whole document."""
    match record.fields.get("sents"):
        case [{"start": int()}, *_] as sentences if tokens.starts:
            del record.fields["sents"]
            offsets = {each.get("start") for each in sentences if isinstance(each, dict)}
            return [at for at, start in enumerate(tokens.starts) if not at or start in offsets]
    if not tokens.is_document or HEAD_INDEX in tokens.lists:
        return [0]
    record.source.note(SentenceEnds.NOTE)
    words = pl.DataFrame({"word": tokens.words})
    return [0, *np.flatnonzero(SentenceEnds().starts(words, np.zeros(1, int))).tolist()]


def _heads(indexes: list[int], starts: list[int]) -> list[str]:
    """As numbers in their sentences. A head in another sentence is left empty."""
    owners = owners_of(np.array(starts), len(indexes)).tolist()
    return [
        "0"
        if head == at
        else str(head - starts[owner] + 1) * (0 <= head < len(owners) and owners[head] == owner)
        for at, (head, owner) in enumerate(zip(indexes, owners, strict=True))
    ]
