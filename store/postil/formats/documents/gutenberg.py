"""Taking Project Gutenberg's notices and licence off its books."""

import re
from collections.abc import Iterator
from dataclasses import replace

from postil.formats.documents.described import metadata_of
from postil.formats.raw_text import RawText
from postil.formats.source import Source

_FLAGS = re.IGNORECASE | re.MULTILINE
# A long title carries the closing stars over to a later line.
_REST_OF_MARK = r"(?:[^*\n]{0,300}(?:\n[^*\n]{1,300}){0,3}\*\*\*|.*)"
_NAME = r"(?:TH(?:E|IS)\s+)?(?:COPYRIGHTED\s+)?PROJECT\s+GUTENBERG"
_START = re.compile(rf"^[ \t]*\*\*\* ?START\s+OF\s+{_NAME}{_REST_OF_MARK}", _FLAGS)
_END = re.compile(rf"^[ \t]*\*\*\* ?END\s+OF\s+{_NAME}", _FLAGS)
# Until about 2003 the licence was called the small print, and mostly came first.
_SMALL_PRINT = re.compile(r"^\W{0,9}START\W+THE SMALL PRINT!", _FLAGS)
_SMALL_PRINT_END = re.compile(r"^[ \t]*\*? ?END\W{1,3}THE SMALL PRINT!.*", _FLAGS)
_LAST_WORDS = re.compile(
    rf"^[ \t*]{{0,40}}(?:The )?End of {_NAME}(?:['’]s|\W+E-?(?:text|book))", _FLAGS
)
_CREDIT = re.compile(
    r"\s*(?:Produced by|(?:This )?e-?(?:text|book) (?:was )?(?:prepared|produced) by)"
    r"(?:[^\n]|\n(?!\s*\n)){0,600}\n\s*\n",
    _FLAGS,
)
_FIELD = re.compile(r"^[ \t]*(\w+): +(.+(?:\n[ \t]+(?!\w[\w ]*: )\S.*)*)", _FLAGS)
_KEYS = {key.title(): key for key in ("title", "author", "translator", "editor", "language")}
_FIRST_LINE = re.compile(
    r"Project Gutenberg(?:['’]s)? E-?(?:text|book),? (?:of )?([^*\n]+?)(?:,? by ([^*\n]+))?\**$",
    _FLAGS,
)
_ITALICS = re.compile(r"(?<!\w)_((?:[^_\n]|\n(?!\n)){1,2000})_(?!_)")
_MOST_BEFORE_A_BOOK = 30_000


def without_licence(whole: RawText, source: Source) -> Iterator[RawText]:
    """Each book in the text, since people join them. Any other text passes unchanged."""
    text = whole.text
    if not (books := _books(text)):
        yield whole
        return
    source.note("Project Gutenberg's notices and licence were left out.")
    previous = 0
    for start, end in books:
        metadata = _description(text[max(previous, start - _MOST_BEFORE_A_BOOK) : start])
        # The catalogue is to be trusted, but a book in several languages needs detecting.
        if not metadata.get("language", "").isalpha():
            metadata.pop("language", None)
        stretches = [
            each._replace(start=max(each.start, start) - start, end=min(each.end, end) - start)
            for each in whole.stretches
            if text[max(each.start, start) : min(each.end, end)].strip()
        ]
        book = text[start:end]
        yield replace(
            whole,
            # In plain text, underscores stand for italics.
            text=_ITALICS.sub(r"\1", book) if whole.is_typeset else book,
            metadata={**whole.metadata, **metadata},
            stretches=stretches,
        )
        previous = end


def _books(text: str) -> list[tuple[int, int]]:
    if "GUTENBERG" not in text and "Gutenberg" not in text:
        return []
    marks = list(_START.finditer(text)) or list(_SMALL_PRINT_END.finditer(text))
    starts = [mark.end() for mark in marks]
    limits = [*(mark.start() for mark in marks[1:]), len(text)]
    if not marks or not text[starts[0] :].strip():
        # There is no notice before the book, or only a short one that has no mark at its end.
        if not (marks or _END.search(text)):
            return []
        starts, limits = [0], [len(text)]
    books = []
    for start, end in zip(starts, limits, strict=True):
        for pattern in (_END, _SMALL_PRINT, _LAST_WORDS):
            if found := pattern.search(text, start, end):
                end = found.start()
        credit = _CREDIT.match(text, start, end)
        books.append((credit.end() if credit else start, end))
    return books


def _description(notice: str) -> dict[str, str]:
    first = _FIRST_LINE.search(notice[:1000])
    named = zip(_KEYS, first.groups(""), strict=False) if first else ()
    return metadata_of(named, _KEYS) | metadata_of(_FIELD.findall(notice), _KEYS)
