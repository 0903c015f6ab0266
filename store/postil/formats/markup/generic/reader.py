"""Reading XML that no other reader knows: as tokens, as records, or as one running text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from typing import Self

lazy from lxml import etree

from postil.formats.batch import Batch, numbered
from postil.formats.markup.generic.fields import is_prose, take_metadata
from postil.formats.markup.generic.records import Layout, find_records, size_of
from postil.formats.markup.generic.text import PlainMarkup, inline_names, is_never_text
from postil.formats.markup.generic.tokens import AnyVocabulary, TokenNames
from postil.formats.markup.tokens.walk import TokenWalk
from postil.formats.markup.xml_stream import root_name, root_tag, sample_tree, whole_tree
from postil.formats.markup.xml_tree import (
    Element,
    is_mixed,
    line_of,
    local_name,
    text_of,
)
from postil.formats.raw_text import RawText
from postil.formats.reader import Options, RawTextReader, Reader
from postil.formats.source import Source
from postil.wording import quoted

# By their roots: kinds that may have a sentence here and there, but are not texts.
_NOT_TEXTS = {
    "a drawing (SVG)": "svg",
    "a style sheet (XSLT)": "stylesheet transform",
    "a schema": "schema grammar definitions",
    "a file of settings": "project Project plist configuration settings manifest beans web-app",
    "map data": "kml gpx osm",
    "a package's list of parts": "package container ncx Types Relationships mets",
    "an ELAN transcript": "ANNOTATION_DOCUMENT",
    "annotation that stands apart from its text": "XMI paula",
}
_ESCAPED_HTML = re.compile(r"</(?:p|a|div|span|b|i|em|strong|li)>|<(?:p|br ?/?|img [^<>]*)>")
_NAMING_KEYS = ("id", "docid", "docno", "name", "filename")
_LANGUAGE_KEYS = ("language", "lang")


@dataclass(frozen=True)
class XmlTokenReader(Reader):
    name = "xml"
    title = "XML"
    reads_together = False

    names: TokenNames

    @classmethod
    def recognise(cls, source: Source, options: Options) -> Self | None:
        if not _is_xml(source, options) or options.text_column:
            return None
        return cls(names) if (names := TokenNames.find(sample_tree(source))) else None

    def read(self, sources: Sequence[Source]) -> Iterator[Batch]:
        (source,) = sources
        return TokenWalk(source, AnyVocabulary(self.names)).batches()


@dataclass(frozen=True)
class XmlTextReader(RawTextReader):
    name = "xml"
    title = "XML"

    text_field: str | None = None

    @classmethod
    def recognise(cls, source: Source, options: Options) -> Self | None:
        if not _is_xml(source, options):
            return None
        if not (options.format or options.text_column or _holds_prose(sample_tree(source))):
            cause = f"this XML (<{root_name(source)}>) holds data, and no running text"
            raise source.error(None, f"{cause}. To import its words anyway, give the format xml")
        return cls(options.annotator, options.text_column)

    def texts(self, source: Source) -> Iterator[RawText]:
        tree = whole_tree(source)
        inline = inline_names(tree)
        if records := find_records(tree):
            layout = Layout.of(records, self.text_field)
            if layout.texts:
                yield from _of_records(source, records, layout, inline)
                return
        if self.text_field:
            raise source.error(None, f"its records have no field {quoted(self.text_field)}")
        root = tree[0] if len(tree) == 1 else tree
        metadata = take_metadata(root)
        if len(root) == 1 and len(root[0]) and not is_mixed(root):
            metadata |= take_metadata(root[0])
        markup = PlainMarkup(source, inline)
        markup.content(root)
        if not len(markup.text):
            raise source.error(None, f"this XML (<{root_name(source)}>) has no text")
        yield _raw_text(markup, source.stem, metadata)


def _is_xml(source: Source, options: Options) -> bool:
    """A text may start with a word in angle brackets, as a chat does, but will not close it."""
    if not (tag := root_tag(source)):
        return False
    root = root_name(source)
    if options.format:
        return True
    for kind, roots in _NOT_TEXTS.items():
        if root in roots.split():
            raise source.error(None, f"this XML is {kind}, which Postil does not read")
    is_closed = re.search(rb"</(\w+:)?%s\s*>" % re.escape(tag[1]), source.head)
    is_long = not source.is_small and (b"</" in source.head or b"/>" in source.head)
    return bool(tag.start() > 5 or is_closed or is_long or tag[0].endswith(b"/>"))


def _holds_prose(tree: Element) -> bool:
    """Whether a good share of its values are running text, or a smaller share of longer ones."""
    prose = total = 0
    waiting = [tree]
    while waiting:
        element = waiting.pop()
        values = list(map(str, element.values()))
        if is_mixed(element):
            values.append(text_of(element))
        elif _is_verse(element):
            values.append(" ".join(map(text_of, element)))
        else:
            waiting += filterfalse(is_never_text, element)
        total += sum(min(len(value), 40) for value in values)
        prose += sum(len(value) for value in values if is_prose(value))
    return 5 * prose > total


def _is_verse(element: Element) -> bool:
    """Its lines are too short to tell singly, but some end in a mark, as names in a list do not."""
    is_list = len({line.tag for line in element}) == 1 and all(map(is_mixed, element))
    return is_list and any(text_of(line).endswith((",", ";", "!", "?")) for line in element)


def _of_records(
    source: Source, records: list[Element], layout: Layout, inline: frozenset[str]
) -> Iterator[RawText]:
    parts = [layout.split(record) for record in records]
    key = _naming_key([metadata for _, metadata in parts])
    if sum(map(size_of, records)) < size_of(records[0].getroottree().getroot()):
        source.note(f"Each <{local_name(records[0])}> is a document. Other text was left out.")
    for number, (texts, metadata) in enumerate(parts, 1):
        markup = PlainMarkup(source, inline)
        for text in texts:
            _add(markup, text)
        if not len(markup.text):
            source.note("a record with no text was left out.", [line_of(records[number - 1])])
        yield _raw_text(
            markup, metadata.pop(key) if key else numbered(source.stem, number), metadata
        )


def _add(markup: PlainMarkup, field: Element | str) -> None:
    """Feeds and dumps hold HTML as escaped text."""
    text = field if isinstance(field, str) else "" if len(field) else field.text or ""
    markup.text.end_paragraph()
    if _ESCAPED_HTML.search(text):
        parser = etree.HTMLParser(remove_comments=True, remove_pis=True, encoding="utf-8")
        markup.content(etree.fromstring(f"<body>{text}".encode(), parser)[-1])
    elif isinstance(field, str):
        markup.add_paragraphs(text)
    else:
        markup.element(field)


def _naming_key(records: list[dict[str, str]]) -> str:
    keys = (key for wanted in _NAMING_KEYS for key in records[0] if key.lower() == wanted)
    return next((k for k in keys if len({r.get(k) for r in records} - {None}) == len(records)), "")


def _raw_text(markup: PlainMarkup, name: str, metadata: dict[str, str]) -> RawText:
    stated = [metadata.pop(key) for key in _LANGUAGE_KEYS if key in metadata]
    return markup.raw_text(name, metadata, next(iter(stated), ""))
