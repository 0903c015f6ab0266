"""Finding the records among a file's values, wherever they are nested, and flattening them."""

import datetime
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from postil.errors import InputError
from postil.formats.records.cells import is_text_heading, words_in
from postil.formats.records.json.values import MAX_DEPTH, TOO_DEEP, values_of
from postil.formats.records.roles import SAMPLE_ROWS
from postil.formats.source import Source
from postil.formats.writer import some

type Fields = dict[str, Any]

TOKEN_KEYS = ("tokens", "words", "token")
# What these hold is named as if it stood beside them.
_WRAPPERS = ("meta", "metadata", "data", "row", "fields", "_source")
_NOT_RECORDS = ("nbformat", "$schema", "lockfileVersion", "openapi")


@dataclass(slots=True)
class Record:
    """`fields` are flat, but for lists. `inherited` are those of the objects around it."""

    source: Source
    line: int | None
    number: int
    fields: Fields
    inherited: dict[str, str] = field(default_factory=dict)

    def error(self, cause: str) -> InputError:
        return self.source.error(
            self.line, cause if self.line else f"in record {self.number:,}, {cause}"
        )

    def note(self, text: str) -> None:
        self.source.note(text, [self.line or self.number], "line" if self.line else "record")


def records_of(source: Source) -> Iterator[Record]:
    """They lie at one depth, under keys that the first of them decide."""
    records = _numbered(_top_records(source))
    for _ in range(MAX_DEPTH):
        first = list(islice(records, SAMPLE_ROWS))
        records = chain(first, records)
        if (key := _key_of_records(first)) is None:
            return records
        records = _numbered(_inner_records(records, key))
    raise source.error(None, TOO_DEEP)


def cell_of(value: Any, joiner: str = ", ") -> str | None:
    """A value as people see it. None for a list of objects or of lists, and for bytes."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return str(value).lower()
        case float():
            return "" if value != value else f"{value:.15g}"
        case list() if not any(isinstance(item, list | dict) for item in value):
            return joiner.join(filter(None, map(cell_of, value)))
        case list() | dict() | bytes():
            return None
        case datetime.datetime():
            return str(value).removesuffix(" 00:00:00")
    return str(value)


def note_left_out(source: Source, keys: Iterable[str]) -> None:
    if names := some(keys):
        source.note(f"Left out the lists under {names}.")


def token_key(fields: Fields) -> str | None:
    """The key of a record's list of tokens, if it has one."""
    for key in TOKEN_KEYS:
        if isinstance(tokens := fields.get(key), list) and not (
            tokens and isinstance(tokens[0], list)
        ):
            return key
    return None


def _numbered(records: Iterable[Record]) -> Iterator[Record]:
    for number, record in enumerate(records, 1):
        record.number = number
        yield record


def _top_records(source: Source) -> Iterator[Record]:
    for line, value in values_of(source):
        if isinstance(value, dict) and any(key in value for key in _NOT_RECORDS):
            raise source.error(line, "this JSON is a program's own file, not records of texts")
        items = _items(value)
        for item in [value] if items is None else items:
            yield _record(item, source, line if items is None else None, {})


def _inner_records(records: Iterable[Record], key: str) -> Iterator[Record]:
    left_out: dict[str, None] = {}
    for outer in records:
        inner, inherited = outer.fields.pop(key, None), dict(outer.inherited)
        for name, value in outer.fields.items():
            if (cell := cell_of(value)) is not None:
                inherited["outer." * (name in inherited or name == "id") + name] = cell
            elif name not in left_out:
                left_out[name] = None
                note_left_out(outer.source, [name])
        if not isinstance(inner, list):
            outer.note(f"a record has no list “{key}”, and was left out.")
            continue
        for item in inner:
            yield _record(item, outer.source, None, inherited)


def _record(value: Any, source: Source, line: int | None, inherited: dict[str, str]) -> Record:
    match value:
        case dict():
            fields = value
        case str():
            fields = {"text": value}
        case [str(text), dict(annotation)]:
            fields = {"text": text, **annotation}
        case [dict(), *_]:
            fields = {"tokens" if "id" in value[0] and "text" in value[0] else "items": value}
        case None | []:
            fields = {}
        case _:
            raise source.error(line, "this JSON has a number or a list where a record should be")
    if dict in map(type, fields.values()):
        fields = _flat(fields, source, line, 1)
    return Record(source, line, 0, fields, inherited)


def _items(value: Any) -> list[Any] | None:
    """The records in a value that is a collection of them, in any shape that pandas writes."""
    match value:
        case [str(), dict()]:
            return None
        case list():
            return value
        case {"columns": list(names), "data": [list(), *_] as rows} if all(
            isinstance(row, list) for row in rows
        ):
            return [dict(zip(map(str, names), row, strict=False)) for row in rows]
        case dict() if value and (kinds := {*map(type, value.values())}) in ({dict}, {list}):
            if not any(map(is_text_heading, value)):
                return _keyed(value) if kinds == {dict} else None
            if kinds == {list}:
                is_table = len({*map(len, value.values())}) == 1 and not token_key(value)
                is_table &= not any(
                    isinstance(v, dict | list) for c in value.values() for v in c[:1]
                )
                rows = zip(*value.values(), strict=False)
                return [dict(zip(value, row, strict=True)) for row in rows] if is_table else None
            first, *others = value.values()
            if all(first.keys() == other.keys() for other in others):
                return [{key: cells[at] for key, cells in value.items()} for at in first]
    return None


def _keyed(value: dict[str, Fields]) -> list[Fields] | None:
    """Objects of one shape, each under its id."""
    first, *others = islice(value.values(), 20)
    if others and all(2 * len(first.keys() & other.keys()) > len(first) for other in others):
        return [{"id": key, **fields} for key, fields in value.items()]
    return None


def _flat(fields: Fields, source: Source, line: int | None, depth: int) -> Fields:
    if depth > MAX_DEPTH:
        raise source.error(line, TOO_DEEP)
    flat = {key: value for key, value in fields.items() if not isinstance(value, dict)}
    for key, value in fields.items():
        if not isinstance(value, dict):
            continue
        if "tokens" in fields and key == "meta":
            # Beside tokens, it describes their document and not their sentence.
            flat[key] = _flat(value, source, line, depth + 1)
        elif (
            len(value) > 20
            and all(type(v) is dict for v in value.values())
            and (keyed := _keyed(value))
        ):
            flat[key] = keyed
        else:
            for name, inner in _flat(value, source, line, depth + 1).items():
                flat[name if key in _WRAPPERS and name not in flat else f"{key}.{name}"] = inner
    return flat


def _key_of_records(records: list[Record]) -> str | None:
    """The list to go into, if these hold more text there than they have themselves."""
    own, inner = 0, Counter[str]()
    for record in records:
        if token_key(record.fields):
            return None
        for key, value in record.fields.items():
            if isinstance(value, str):
                own += words_in(value) * (20 if is_text_heading(key) else 1)
            elif isinstance(value, list) and value:
                is_nested = isinstance(value[0], dict | list)
                if is_nested or (len(records) == 1 and key.endswith("s") and is_text_heading(key)):
                    inner[key] += _words(value, 1)
    if any(isinstance(r.fields.get("text"), str) and words_in(r.fields["text"]) for r in records):
        return None
    return next((key for key, words in inner.most_common(1) if words > own), None)


def _words(value: Any, depth: int) -> int:
    """In the phrases and tokens of a value, going by the start of each list."""
    if isinstance(value, str):
        return count if (count := words_in(value)) > 2 else 0
    if depth > MAX_DEPTH or not isinstance(value, dict | list):
        return 0
    if isinstance(value, dict) and (key := token_key(value)):
        return 5 * len(value[key])
    first = list(islice(value.values() if isinstance(value, dict) else value, 50))
    return sum(_words(item, depth + 1) for item in first) * len(value) // max(len(first), 1)
