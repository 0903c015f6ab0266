"""Finding the columns that translate each other, such as `de` and `en`, by headings or content."""

import re
from collections import defaultdict
from collections.abc import Sequence

from postil.formats.annotating import Annotator
from postil.formats.raw_text import RawText
from postil.formats.records.cells import TEXT_HEADINGS
from postil.text.languages import known_code, languages_of

# The language tag of each column, by its index. It is empty where only the text can tell.
type Sides = dict[int, str]

_LEAST_CHARACTERS = 100
_TRANSLATION = frozenset(
    "translation translations translated übersetzung traduction traducción traduzione tradução "
    "vertaling перевод".split()
)
_SOURCE, _TARGET = {"source", "src", "original"}, {"target", "tgt", "trg", *_TRANSLATION}
_FILLERS = {*TEXT_HEADINGS, *_SOURCE, *_TARGET, "sent", "segment", "seg", "version"}
# A word, with the region or script that may follow a language's code.
_PART = re.compile(
    r"([A-Z]?[a-zà-ÿ]+|[^\W_]+)([-_](?:[A-Z]{2}|Latn|Cyrl|Arab|Deva|Han[st])(?![^\W_]))?"
)


def named_sides(header: Sequence[str], texts: Sequence[int]) -> Sides:
    return sides_among(header, texts, texts) or pair_among(header, texts)


def differ_in_language(columns: Sequence[Sequence[str]], annotator: Annotator) -> bool:
    """A column's language counts if both of its halves are surely in it."""
    halves = [
        " ".join(cell[:200] for cell in column[start:60:2])
        for column in columns
        for start in (0, 1)
    ]
    if len(columns) < 2 or min(map(len, halves)) < _LEAST_CHARACTERS:
        return False
    files = [([RawText("", half)], None) for half in halves]
    found = [each for [each] in languages_of(files, annotator.identifier)]
    pairs = zip(found[::2], found[1::2], strict=True)
    return len({one.code for one, other in pairs if one == other and not one.is_doubtful}) > 1


def sides_among(header: Sequence[str], columns: Sequence[int], texts: Sequence[int]) -> Sides:
    """Those of `columns` that are headed alike but for a language, if one is among `texts`."""
    groups: defaultdict[tuple[str, ...], Sides] = defaultdict(dict)
    for at in columns:
        tag, rest = _split(header[at])
        if tag:
            groups[rest][at] = tag
    for sides in groups.values():
        if len({*sides.values()}) > 1 and not sides.keys().isdisjoint(texts):
            return sides
    return {}


def pair_among(header: Sequence[str], columns: Sequence[int]) -> Sides:
    """Two columns of text such as `source` and `target`, or `English` and `Deutsch`."""
    if len(columns) != 2:
        return {}
    first, second = (_words(header[at]) for at in columns)
    tags = {at: _split(header[at])[0] for at in columns}
    is_pair = bool(first & _SOURCE and second & _TARGET)
    is_named = any(len(header[at]) > 3 and known_code(header[at]) for at in columns)
    is_plain = len(first) == len(second) == 1 and not (first | second) & TEXT_HEADINGS
    return tags if is_pair or (is_named and is_plain) else {}


def is_translation(heading: str) -> bool:
    """Of the text in another column, as `English` or `Translation` is beside `sentence`."""
    is_language = len(heading) > 3 and bool(known_code(heading))
    return is_language or not _TRANSLATION.isdisjoint(_words(heading))


def _words(heading: str) -> set[str]:
    return {word.lower() for word, _ in _PART.findall(heading[:100])}


def _split(heading: str) -> tuple[str, tuple[str, ...]]:
    """Its language, and those of its other words that say more than "text"."""
    parts = [p for p in _PART.findall(heading[:100]) if p[0].lower() not in _FILLERS]
    if len(parts) > 3:
        return "", ()
    found = {at: tag for at, part in enumerate(parts) if (tag := _tag(*part))}
    if len(found) != 1:
        return "", ()
    [(own, tag)] = found.items()
    return tag, tuple(word.lower() for at, (word, _) in enumerate(parts) if at != own)


def _tag(word: str, variety: str) -> str:
    """Nearly any three letters are the code of some language, so rare ones need a script."""
    code = known_code(word)
    if not code or (len(word) == 3 == len(code) and len(variety) < 5):
        return ""
    return code + variety.replace("_", "-").lower()
