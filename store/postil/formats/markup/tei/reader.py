"""Reading TEI: as tokens if most of its text is in them, and otherwise as raw text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from postil.formats.batch import Batch, numbered
from postil.formats.markup.running_text import Role
from postil.formats.markup.tei import elements, header
from postil.formats.markup.tei.edition import Edition
from postil.formats.markup.tei.tokens import TOKENS, TeiVocabulary
from postil.formats.markup.tokens.walk import TokenWalk
from postil.formats.markup.xml_stream import SAMPLE_BYTES, Step, root_tag, sample_tree, walk
from postil.formats.markup.xml_tree import Element, attributes, local_name
from postil.formats.raw_text import RawText
from postil.formats.reader import Options, RawTextReader, Reader
from postil.formats.source import Source

_NAMESPACE = b"tei-c.org/ns/1.0"
_TOKEN_TAG = re.compile(rb"<(?:\w+:)?(?:w|tok)[\s>]")
_EDITED = re.compile(rb"<w(?: [^<>]*)?>[^<>]*<(?:choice|del|subst|lb|pb)\b")
# A corpus keeps such parts of its header in files of their own.
_HEADER_PARTS = re.compile("teiHeader|taxonomy|list[A-Z].*|.*(Desc|Decl|Stmt)")


@dataclass(frozen=True)
class TeiTokenReader(Reader):
    name = "tei"
    title = "TEI"
    reads_together = False

    @classmethod
    def recognise(cls, source: Source, options: Options) -> Self | None:
        # An excerpt may have any root.
        is_edited = root_tag(source) and _EDITED.search(source.head, 0, SAMPLE_BYTES)
        if not (is_edited or _is_tei(source, options)):
            return None
        if source.is_small and not _TOKEN_TAG.search(source.head):
            return None
        inside, outside = _characters(sample_tree(source, after="teiHeader"))
        return cls() if inside and outside <= 2 * inside else None

    def read(self, sources: Sequence[Source]) -> Iterator[Batch]:
        (source,) = sources
        return TokenWalk(source, TeiVocabulary(source)).batches()


class TeiTextReader(RawTextReader):
    name = "tei"
    title = "TEI"

    @staticmethod
    def accepts(source: Source, options: Options) -> bool:
        return _is_tei(source, options)

    def texts(self, source: Source) -> Iterator[RawText]:
        people: header.People = {}
        unnamed, has_text, includes = 0, False, False
        for document in _documents(source):
            name = local_name(document)
            if name.lower() in elements.HEADERS:
                people |= header.people_in(header.header_of(document.getparent()))  # type: ignore[arg-type]
            elif name == "include":
                includes = True
                source.note(elements.NOT_INCLUDED)
            elif not _HEADER_PARTS.fullmatch(name):
                own = header.header_of(document)
                edition = Edition(source, document, people | header.people_in(own))
                edition.element(document)
                edition.left_out -= {"teiHeader", "HEADER"}
                unnamed += not (id := attributes(document).get("xml:id"))
                raw = edition.raw_text(
                    id or numbered(source.stem, unnamed),
                    header.metadata_of(own),
                    header.language_of(document, own),
                )
                has_text |= bool(raw.text)
                yield raw
        if not has_text:
            cause = "only names other files (XInclude). Import those" if includes else "has no text"
            raise source.error(None, f"this TEI {cause}")


def _is_tei(source: Source, options: Options) -> bool:
    if not (tag := root_tag(source)):
        return False
    name = tag[1].decode(errors="replace").lower()
    is_named = name in elements.DOCUMENTS | elements.CORPORA
    has_header = name != "html" and b"<teiHeader" in source.head[tag.end() : tag.end() + 500]
    return is_named or has_header or _NAMESPACE in tag[0] or bool(options.format)


def _documents(source: Source) -> Iterator[Element]:
    """The file's root, or else the children of a corpus, which may hold other corpora."""

    def is_corpus(element: Element) -> bool:
        return local_name(element).lower() in elements.CORPORA

    def members(element: Element) -> Iterator[Element]:
        if is_corpus(element) or element.find("{*}TEI") is not None:
            for child in element:
                yield from members(child)
        else:
            yield element

    for step, found in walk(source, is_corpus):
        if step is Step.WHOLE:
            for element in found:
                yield from members(element)


def _characters(element: Element) -> tuple[int, int]:
    """How much of its running text lies in tokens, and how much outside them."""
    inside, outside = 0, len((element.text or "").strip())
    for child in element:
        name = local_name(child).lower()
        if name in TOKENS:
            inside += len(child.text or "") + 4 * len(child)
        elif elements.ROLES.get(name) not in (Role.LEFT_OUT, Role.ASIDE):
            within = _characters(child)
            inside, outside = inside + within[0], outside + within[1]
        outside += len((child.tail or "").strip())
    return inside, outside
