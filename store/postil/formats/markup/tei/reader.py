"""Reading TEI.

expat checks the XML, with no Python called per element. The markup is then rewritten, a piece at a
time, as a vertical, so regions and documents are followed by the same code as there.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self
from xml.parsers import expat

from postil.formats.batch import Batch
from postil.formats.headers import free_name
from postil.formats.lines import MAX_RECORD_BYTES
from postil.formats.markup import xml_attributes
from postil.formats.markup.tei.rewriting import JOIN, WHITE_SPACE, Rewriting
from postil.formats.markup.vertical.reader import VerticalReader
from postil.formats.reader import Options, Reader
from postil.formats.source import Source

_MEANINGS = {"lemma": "lemma hw", "pos": "pos type ana ctag", "xpos": "c5", "feats": "msd"}
_ROOT = re.compile(rb"<(\w+:)?(TEI(\.2)?|teiCorpus|bncDoc)[\s>]")
_TOKEN_TAG = re.compile(rb"<(?:\w+:)?(?:w|pc)(\s[^>]*)?>")
_UNFINISHED = ((b"<!--", b"-->"), (b"<![CDATA[", b"]]>"), (b"<teiHeader", b"</teiHeader>"))


@dataclass(frozen=True)
class TeiReader(Reader):
    name = "tei"
    reads_together = False

    # Pairs of an attribute of the tokens' tags, and its name in Postil.
    columns: tuple[tuple[str, str], ...]
    has_sentences: bool
    spacing: str

    @classmethod
    def recognise(cls, source: Source, options: Options) -> Self | None:
        head = source.head
        if not head[:200].lstrip().startswith(b"<"):
            return None
        tags = _TOKEN_TAG.findall(head[:400_000])[:3000]
        if not _ROOT.search(head[:5000]) and not (
            tags and re.search(rb"<w\b[^>]*>[^<\n]+</w>", head)
        ):
            return None
        if not tags and source.is_small:
            raise source.error(
                None, "this TEI has no <w> tokens. Save it as plain text to import it"
            )
        keys = Counter(
            key for tag in set(tags) for key in xml_attributes.read(tag.decode(errors="replace"))
        )
        columns: dict[str, str] = {}
        for name, candidates in _MEANINGS.items():
            columns |= dict.fromkeys([key for key in candidates.split() if key in keys][:1], name)
        if "xml:id" in keys:
            source.note("The tokens' own xml:id values were left out.")
        for key in sorted(keys.keys() - columns.keys() - {"xml:id", "join"}):
            columns[key] = free_name(key, {"word", *_MEANINGS, *columns.values()})
        touching = re.search(rb"</w><(w|pc|c)\b|\s</w>", head)
        spacing = JOIN if "join" in keys else WHITE_SPACE if touching else ""
        ordered = sorted(columns.items(), key=lambda pair: (pair[1] not in _MEANINGS, pair[1]))
        return cls(tuple(ordered), bool(re.search(rb"<(\w+:)?s[\s>]", head)), spacing)

    def read(self, sources: Sequence[Source]) -> Iterator[Batch]:
        names = ("word", *(name for _, name in self.columns))
        vertical = VerticalReader(
            names, "text", "s" if self.has_sentences else None, bool(self.spacing)
        )
        for batch in vertical.read(sources, self._as_vertical):
            # Lines of the vertical are not lines of the file.
            yield Batch(batch.tokens, batch.openings, batch.sentences, marks=batch.marks)

    def _as_vertical(self, source: Source) -> Iterator[bytes]:
        checker, waiting = _Checker(source), b""
        keys = [key for key, _ in self.columns]
        rewriting = Rewriting(source, keys, self.spacing, checker.entities)
        for piece in source.pieces():
            checker.feed(piece)
            waiting += piece
            if end := _safe_end(waiting):
                yield rewriting.vertical(waiting[:end].decode())
                waiting = waiting[end:]
            elif len(waiting) > MAX_RECORD_BYTES:
                raise source.error(None, f"{MAX_RECORD_BYTES >> 20} MB of it pass without a token")
        checker.feed(b"", last=True)
        yield rewriting.vertical(waiting.decode())


class _Checker:
    """Finds what is not well formed, and never reads or expands anything from outside the file."""

    def __init__(self, source: Source) -> None:
        self.entities: dict[str, str] = {}
        self._source = source
        self._parser = expat.ParserCreate("utf-8")
        self._parser.EntityDeclHandler = self._declared

    def feed(self, data: bytes, last: bool = False) -> None:
        try:
            self._parser.Parse(data, last)
        except expat.ExpatError as error:
            cause = f"the XML is broken: {expat.ErrorString(error.code)}"
            raise self._source.error(error.lineno, cause) from error

    def _declared(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None or is_parameter or re.search("[<&]", value) or len(value) > 100:
            cause = f"the entity {name} is more than a few letters, and such are not expanded"
            raise self._source.error(self._parser.CurrentLineNumber, cause)
        self.entities[name] = value


def _safe_end(data: bytes) -> int:
    """The start of a token's tag that lies in no header or comment."""
    end = len(data)
    for opening, closing in _UNFINISHED:
        if (at := data.rfind(opening, 0, end)) > data.rfind(closing, 0, end):
            end = at
    for mark in (b"<s>", b"<s ", b"<w ", b"<w>"):
        at = data.rfind(mark, 0, end)
        inside = any(data.rfind(a, 0, at) > data.rfind(b, 0, at) for a, b in _UNFINISHED)
        if at > 0 and not inside:
            return at
    return 0
