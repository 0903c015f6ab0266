"""One record's tokens: their lists of labels, and where each lies in the record's text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from postil.formats.records.json.records import Record, token_key
from postil.formats.records.json.spans import Span, placed
from postil.storage.regions import TYPE

WORDS, SPACES, TIDS = "tokens", "spaces", "tids"
# Heads that count from 0 in the record. A root is its own head.
HEAD_INDEX = "#head"
_WORD_KEYS = ("text", "orth", "form", "word", "token")
SPACE_KEYS = (SPACES, "ws", "whitespace", "trailing_whitespace", "space_after")
_PLACE_KEYS = ("start", "end", "start_char", "end_char", "id", "disabled")
_TYPED_KEY = re.compile(r"(?:tags|labels|bio|iob)_(\w+)|(\w+)_(?:tags|labels|bio|iob)")
_NOT_TYPES = re.compile(r"ner?|ent|entity|named_entity|chunk|pos|mwe|word|seg|gold|pred")


@dataclass(slots=True)
class TokenLists:
    """`starts` are offsets in `text`. Without them, the tokens could not be found there."""

    lists: dict[str, list[Any]]
    text: str = ""
    starts: list[int] | None = None
    # Whether the tokens were objects with offsets, which tools write for a whole document.
    is_document: bool = False

    @property
    def words(self) -> list[str]:
        return self.lists[WORDS]

    def in_tokens(self, spans: list[Span], record: Record) -> list[Span]:
        """Spans count characters. If the record has no text, they count tokens."""
        if not self.text:
            inside = [each for each in spans if 0 <= each.start < each.end <= len(self.words)]
            record.note("spans were taken to count tokens, and to end before the token `end`.")
            if len(inside) < len(spans):
                record.note("a span lies outside its tokens, and was left out.")
            return inside
        if (starts := self.starts) is None:
            record.note("the tokens are not those of the text, so its spans were left out.")
            return []
        ends = [start + len(word) for start, word in zip(starts, self.words, strict=True)]
        found = []
        for span in placed(spans, self.text, record):
            first, end = bisect_right(ends, span.start), bisect_left(starts, span.end)
            if first >= end:
                record.note("a span holds no token, and was left out.")
                continue
            if starts[first] < span.start or ends[end - 1] > span.end:
                record.note("a span cuts a token, and was widened to hold it.")
            found.append(span._replace(start=first, end=end))
        return found


def parallel_keys(record: Record) -> list[str]:
    """Those of the lists that have an item for each token."""
    if (own := token_key(record.fields)) is None or not (length := len(record.fields[own])):
        return []
    return [
        key
        for key, items in record.fields.items()
        if key != own and isinstance(items, list) and len(items) == length
        if not isinstance(items[0], dict | list)
    ]


def take_tokens(record: Record, parallel: Collection[str], others: Collection[str]) -> TokenLists:
    """Remove them from its fields. `parallel` keys must have a label for each token."""
    fields = record.fields
    if (own := token_key(fields)) is None:
        raise record.error("this record has no list of tokens, as the others have")
    keys = [key for key in parallel_keys(record) if key not in others]
    items = fields.pop(own)
    for key in parallel:
        if key not in keys and isinstance(labels := fields.get(key), list) and labels:
            if len(labels) != len(items):
                raise record.error(
                    f"there are {len(items):,} tokens, but “{key}” has {len(labels):,}"
                )
            raise record.error(f"“{key}” holds lists or objects, where labels should be")
    text = fields.pop("text") if isinstance(fields.get("text"), str) else ""
    tokens = TokenLists({WORDS: items}, text)
    if items and isinstance(items[0], dict):
        tokens = _from_objects(items, text, record)
    if {*map(type, tokens.words)} - {str}:
        if any(isinstance(word, dict | list) for word in tokens.words):
            raise record.error("a token is a list or an object, among plain ones")
        tokens.lists[WORDS] = ["" if word is None else str(word) for word in tokens.words]
    tokens.lists |= {key: fields.pop(key) for key in keys}
    _place(tokens)
    if text and tokens.starts is None:
        fields["original_text"] = text
    return tokens


def _from_objects(items: list[Any], text: str, record: Record) -> TokenLists:
    if not all(isinstance(item, dict) for item in items):
        raise record.error("a token is plain, among objects")
    keys = dict.fromkeys(key for item in items for key in item)
    if len(keys) > 100:
        raise record.error("its tokens have more than 100 different fields")
    # Stanza lists a contraction before its words, under their ids.
    items = [item for item in items if not isinstance(item.get("id"), list)]
    lists = {key: [item.get(key) for item in items] for key in keys}
    starts, ends, _, _, ids, _ = (lists.pop(key, []) for key in _PLACE_KEYS)
    has_offsets = bool(text) and {*map(type, starts), *map(type, ends)} == {int}
    if own := next((key for key in _WORD_KEYS if key in lists), None):
        words = lists.pop(own)
    elif has_offsets:
        words = [text[start:end] for start, end in zip(starts, ends, strict=False)]
    else:
        raise record.error("its tokens have no field “text”")
    if "dep" in lists and {*map(type, heads := lists.get("head", []))} == {int}:
        # spaCy counts from 0 in the document, or in its training files from the token itself.
        lists["head"] = [at + head for at, head in enumerate(heads)] if own == "orth" else heads
        lists[HEAD_INDEX] = lists.pop("head")
    elif ids and ids[0] == 1 and ids != list(range(1, len(ids) + 1)):
        lists[TIDS] = ids
    return TokenLists({WORDS: words, **lists}, text, None, has_offsets)


def _place(tokens: TokenLists) -> None:
    """Find the tokens in the text, and the spaces after them."""
    words, text, lists = tokens.words, tokens.text, tokens.lists
    if given := next((key for key in SPACE_KEYS if key in lists), None):
        spaces = lists[SPACES] = list(map(bool, lists.pop(given)))
        if text:
            pieces = [word + " " * space for word, space in zip(words, spaces, strict=True)]
            if "".join(pieces).startswith(text):
                tokens.starts = [0, *accumulate(map(len, pieces[:-1]))]
                return
    if not text:
        return
    starts, end = [], 0
    for word in words:
        while not text.startswith(word, end):
            if not text[end : end + 1].isspace():
                return
            end += 1
        starts.append(end)
        end += len(word)
    if not text[end:].strip():
        tokens.starts = starts
        gaps = zip(starts, words, [*starts[1:], -1], strict=True)
        lists[SPACES] = [start + len(word) != following for start, word, following in gaps]


def spans_of_letters(tokens: TokenLists, record: Record) -> list[Span]:
    """From lists that hold only B, I and O, with the type in their key, as `tags_skill` has."""
    spans = []
    for key, labels in tokens.lists.items():
        if "B" not in labels or not (found := _TYPED_KEY.fullmatch(key)):
            continue
        kind = found[1] or found[2]
        if _NOT_TYPES.fullmatch(kind) or any(label not in ("B", "I", "O") for label in labels):
            continue
        record.source.note(f"The labels in “{key}” were also read as entities of the type {kind}.")
        runs = re.finditer("[BI]I*", "".join(labels))
        spans += [Span(*run.span(), {TYPE: kind}) for run in runs]
    return spans


def as_labels(spans: Sequence[Span], length: int) -> list[str]:
    """In BIO. Of spans that overlap, the first counts."""
    labels, reached = ["O"] * length, 0
    for start, end, fields, _ in spans:
        if start >= reached:
            labels[start:end] = [f"B-{fields[TYPE]}"] + [f"I-{fields[TYPE]}"] * (end - start - 1)
            reached = end
    return labels
