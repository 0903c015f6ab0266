"""The running text of XML elements, given the part that each plays."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from postil.formats.markup.text_builder import TextBuilder
from postil.formats.markup.vertical.structure import MAX_DEPTH, MAX_KINDS
from postil.formats.markup.xml_tree import Element, attributes, is_blank, line_of, local_name
from postil.formats.raw_text import RawText, Stretch
from postil.formats.source import Source
from postil.storage.regions import PARAGRAPH

PAGE = "page"
# Queries give these names other meanings.
NOT_REGIONS = ("doc", "document", "text", "sentence", "g")

_CHINESE = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef\U00020000-\U0003ffff"
_IS_CHINESE = re.compile(f"[{_CHINESE}]")
_WRAP_IN_CHINESE = re.compile(rf"(?<=[{_CHINESE}])[ \t]*\n[ \t\n]*(?=[{_CHINESE}])")
_UNSPACED = re.compile(f"[{_CHINESE}\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff]")
_LONGEST_WORD = 60
_POINTERS = ("ref", "xref", "noteref")
_NOTE_MARK = re.compile(r"\d+[a-z]?")


class Role(Enum):
    INLINE = auto()
    # Inline, but never part of a word.
    SPACED = auto()
    LINE = auto()
    BLOCK = auto()
    # A note, which goes after the paragraph that it interrupts.
    ASIDE = auto()
    LEFT_OUT = auto()


@dataclass
class _Block:
    has_text: bool = False
    asides: list[Element] = field(default_factory=list)


class RunningText(ABC):
    """Builds one document. Elements become regions, with their attributes as fields."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = TextBuilder()
        self.left_out: set[str] = set()
        self._blocks = [_Block()]
        self._depth = 0

    @abstractmethod
    def role(self, element: Element, name: str) -> Role: ...

    def region(self, element: Element, name: str) -> tuple[str, Mapping[str, str]]:
        """Its name, which is empty if it is to be none, and its fields."""
        return name, attributes(element)

    def element(self, element: Element) -> None:
        """Without its tail."""
        role = self.role(element, name := local_name(element))
        if role is Role.LEFT_OUT:
            self.leave_out(element)
        elif role is Role.ASIDE:
            self._blocks[-1].asides.append(element)
        elif role is Role.BLOCK:
            self._block(element, name)
        else:
            # The number of a footnote is no part of the word before it.
            is_mark = name in _POINTERS and _NOTE_MARK.fullmatch(element.text or "")
            if is_mark and self.text.last_letters()[-1:].isalnum():
                self.text.space()
            self._part(role)
            self._marked(element, name)
            self._part(role)

    def content(self, element: Element) -> None:
        self.add(element.text)
        for child in element:
            self.element(child)
            self.add(child.tail)

    def add(self, text: str | None) -> None:
        if text and not text.isspace():
            self._blocks[-1].has_text = True
            # The end of a line is no space in Chinese and Japanese.
            if not text.isascii():
                text = _WRAP_IN_CHINESE.sub("", text)
                start = text.lstrip()
                if _IS_CHINESE.match(start) and _IS_CHINESE.match(self.text.last_letters()[-1:]):
                    self.text.join()
        self.text.add(text)

    def leave_out(self, element: Element) -> None:
        if not all(map(is_blank, map(str, element.itertext()))):
            self.left_out.add(local_name(element))

    def raw_text(self, name: str, metadata: Mapping[str, str], language: str) -> RawText:
        self._asides()
        note_left_out(self.source, self.left_out)
        raw = self.text.raw_text(name, self.source, metadata, language)
        if len({each.name for each in raw.stretches}) > MAX_KINDS:
            raise self.source.error(None, f"there are more than {MAX_KINDS} kinds of tag")
        return replace(raw, stretches=[_of_whole_words(each, raw.text) for each in raw.stretches])

    def _part(self, role: Role) -> None:
        if role is Role.LINE:
            self.text.break_line()
        elif role is Role.SPACED:
            self.text.space()

    def _block(self, element: Element, name: str) -> None:
        if not self._blocks[-1].has_text:
            self._asides()
        self.text.end_paragraph()
        self._blocks.append(_Block())
        self._marked(element, name)
        self._asides()
        self._blocks.pop()
        self.text.end_paragraph()

    def _asides(self) -> None:
        asides, self._blocks[-1].asides = self._blocks[-1].asides, []
        for aside in asides:
            self._block(aside, local_name(aside))

    def _marked(self, element: Element, name: str) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise self.source.error(line_of(element), f"tags nest more than {MAX_DEPTH} deep")
        name, fields = self.region(element, name)
        if not name or name in NOT_REGIONS or (name == PARAGRAPH and not fields):
            self.content(element)
        else:
            stretch = self.text.open(name, fields)
            self.content(element)
            self.text.close(stretch)
        self._depth -= 1


def note_left_out(source: Source, names: Iterable[str]) -> None:
    if tags := [f"<{name}>" for name in sorted(names)]:
        listed = ", ".join(tags[:8]) + (" and others" if tags[8:] else "")
        source.note(f"What is in {listed} was left out, as no part of the running text.")


def _of_whole_words(stretch: Stretch, text: str) -> Stretch:
    """No token crosses a stretch's edge, so `<hi>T</hi>he` must take in the whole word."""

    def moved(edge: int, step: int) -> int:
        for at in range(edge, edge + step * _LONGEST_WORD, step):
            if not (0 < at < len(text) and _is_letter(text[at - 1]) and _is_letter(text[at])):
                return at
        return edge

    # A word that runs over two pages is on the first.
    start, end = moved(stretch.start, 1 if stretch.name == PAGE else -1), moved(stretch.end, 1)
    return stretch._replace(start=start, end=end)


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN" and not _UNSPACED.match(character)
