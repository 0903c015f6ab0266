"""Labelled spans, as doccano, Prodigy, spaCy and Label Studio write them."""

from typing import Any, NamedTuple

from postil.formats.records.json.records import TOKEN_KEYS, Fields, Record, cell_of
from postil.storage.regions import TYPE

_EDGES = (
    ("start", "end"),
    ("start_offset", "end_offset"),
    ("startOffset", "endOffset"),
    ("start_char", "end_char"),
    ("start_idx", "end_idx"),
    ("start_index", "end_index"),
    ("start_position", "end_position"),
    ("begin", "end"),
)
_LABELS = ("label", "labels", "type", "entity_type", "entity_group", "tag", "entity", "category")
_WORDINGS = ("text", "value", "word", "entity_value", "mention")
_REFUSALS = ("reject", "ignore")
_NOT_FIELDS = {*_LABELS, *_WORDINGS, "id", "token_start", "token_end"}.union(*_EDGES)


class Span(NamedTuple):
    """`wording` is the text that the file says lies there."""

    start: int
    end: int
    fields: dict[str, str]
    wording: str = ""


def take_spans(record: Record) -> list[Span]:
    """Remove the lists of spans from a record's fields, and give their spans."""
    fields, spans = record.fields, list[Span]()
    for key in ("annotations", "completions", "predictions"):
        match fields.get(key):
            case [{"result": list()}, *_] if not spans:
                spans += _label_studio(record, fields.pop(key))
    for key, items in list(fields.items()):
        if isinstance(items, list) and items and key not in TOKEN_KEYS and _span(items[0]):
            found = [span for item in fields.pop(key) if (span := _span(item))]
            if len(found) < len(items):
                record.note("a span lacks its start, its end or its label, and was left out.")
            spans += found
    # Prodigy has the annotator's answer on the record, or on each span.
    accepted = [
        span for span in spans if span.fields.get("answer", fields.get("answer")) not in _REFUSALS
    ]
    if len(accepted) < len(spans):
        record.note("spans that the annotator rejected or ignored were left out.")
    distinct = {(each.start, each.end, each.fields[TYPE]): each for each in accepted}
    if len(distinct) < len(accepted):
        record.note("a span is given twice, and was read once.")
    return list(distinct.values())


def placed(spans: list[Span], text: str, record: Record) -> list[Span]:
    """Those that lie in the text, counted in its characters."""
    if spans and not all(_fits(span, text) for span in spans):
        # Tools in a browser count an emoji as two.
        places = [
            at for at, letter in enumerate(text + " ") for _ in range(1 + (letter > "\uffff"))
        ]
        if all(0 <= each.start < each.end < len(places) for each in spans):
            moved = [
                each._replace(start=places[each.start], end=places[each.end]) for each in spans
            ]
            if all(_fits(span, text) for span in moved):
                return moved
    inside = [each for each in spans if 0 <= each.start < each.end <= len(text)]
    if len(inside) < len(spans):
        record.note("a span lies outside its text or is empty, and was left out.")
    if not all(_fits(span, text) for span in inside):
        record.note("a span's offsets do not give its own wording. The offsets were followed.")
    return inside


def _fits(span: Span, text: str) -> bool:
    if not 0 <= span.start < span.end <= len(text):
        return False
    return not span.wording or span.wording.split() == text[span.start : span.end].split()


def _span(item: Any) -> Span | None:
    match item:
        case [int(start), int(end), str(label), *_]:
            return Span(start, end, {TYPE: label})
        case {"points": [dict(point), *_], "label": label} if type(point.get("end")) is int:
            # DataTurks gives the last character, not the one after it.
            return _span({**point, "end": point["end"] + 1, "label": label, "points": None})
        case {"span": [int(start), int(end)]}:
            return _described_span({**item, "span": None, "start": start, "end": end})
        case dict():
            return _described_span(item)
    return None


def _described_span(item: Fields) -> Span | None:
    edges = next(([item[start], item.get(end)] for start, end in _EDGES if start in item), None)
    label = next((cell_of(item[key]) for key in _LABELS if key in item), None)
    match edges:
        case [int(start), int(end)] if label is not None:
            wording = next((item[key] for key in _WORDINGS if isinstance(item.get(key), str)), "")
            own = item["fields"] if isinstance(item.get("fields"), dict) else {}
            others = {key: value for key, value in item.items() if key not in _NOT_FIELDS} | own
            cells = {key: cell for key, value in others.items() if (cell := cell_of(value))}
            return Span(start, end, cells | {TYPE: label}, wording)
    return None


def _label_studio(record: Record, annotations: list[Any]) -> list[Span]:
    """A choice about the whole text becomes one of the record's fields."""
    done = [
        each for each in annotations if isinstance(each, dict) and not each.get("was_cancelled")
    ]
    if len(done) > 1:
        record.note("a text was annotated several times. Only the first was read.")
    spans = []
    for result in done[0]["result"] if done and isinstance(done[0].get("result"), list) else ():
        match result:
            case {"value": dict(value)} if span := _span(value):
                spans.append(span)
            case {"from_name": str(name), "value": {"choices": answer} | {"rating": answer}}:
                record.fields.setdefault(name, answer)
            case _:
                record.note("annotation other than labelled spans and choices was left out.")
    return spans
