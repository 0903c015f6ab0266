"""The running text of a TEI document that has no tokens."""

import re
from collections.abc import Mapping
from functools import cached_property

from postil.formats.markup.running_text import PAGE, Role, RunningText
from postil.formats.markup.tei import elements
from postil.formats.markup.tei.header import People, with_speaker
from postil.formats.markup.text_builder import OpenStretch
from postil.formats.markup.xml_tree import Element, attributes, is_blank, local_name, text_of
from postil.formats.raw_text import RawText
from postil.formats.source import Source
from postil.storage.regions import PARAGRAPH

_BROKEN = re.compile(rf"([^\W\d_]+)[\u0300-\u036f]*([{elements.HYPHENS}])$")
_WORD = re.compile(r"\s*(\w*)")
# A hyphen before these stands for the rest of a compound, as in "Ein- und Ausgang".
_CONJUNCTIONS = frozenset({"und", "vnd", "oder", "bzw", "and", "or", "och", "og", "eller"})
_NAME_PARTS = frozenset({"forename", "surname", "rolename", "addname", "genname", "namelink"})


class Edition(RunningText):
    def __init__(self, source: Source, document: Element, people: People) -> None:
        super().__init__(source)
        self._document, self._people = document, people
        # The page and the like that the text has reached.
        self._milestones: dict[str, OpenStretch] = {}
        # After a line break: whether it says that it lies inside a word.
        self._break: bool | None = None

    def role(self, element: Element, name: str) -> Role:
        name = name.lower()
        if name == "seg" and _is_paragraph_of_speech(element):
            return Role.BLOCK
        if name == "sourcedoc" and self._document.find("{*}text//{*}p") is not None:
            return Role.LEFT_OUT
        return elements.ROLES.get(name, Role.INLINE)

    def region(self, element: Element, name: str) -> tuple[str, Mapping[str, str]]:
        lower, fields = name.lower(), attributes(element)
        if lower in elements.CHOICES:
            fields |= elements.reading_of(element)[1]
        elif lower == "subst":
            fields |= {"del": " ".join(map(text_of, element.iterfind("{*}del")))}
        elif lower in elements.CONTAINERS or lower in ("c", "am", "ex"):
            return "", {}
        elif lower == "w":
            self.source.note("Few of its words are in <w>, so those became the regions w.")
        return PARAGRAPH if lower == PARAGRAPH else name, with_speaker(fields, self._people)

    def element(self, element: Element) -> None:
        name = local_name(element).lower()
        if name in ("lb", "cb", "pb"):
            self._break = self._break or elements.joins_word(element)
            # Many editions mark a page in the middle of a word, and say nothing of it.
            self._pass(PAGE, PAGE, element) if name == "pb" else self.text.space()
        elif name == "milestone":
            if (unit := element.get("unit", "")).lower() in ("para", "paragraph"):
                self.text.end_paragraph()
            elif element.get("n"):
                self._pass(name, f"unit {unit}", element)
        elif name == "gap":
            self.add(elements.sign_for(element) or " ")
        elif name == "g" and "EOL" in element.get("ref", ""):
            self._break = True
        elif name == "include":
            self.source.note(elements.NOT_INCLUDED)
        else:
            if name in _NAME_PARTS and self.text.last_letters()[-1:].isalpha():
                self.text.space()
            super().element(element)

    def content(self, element: Element) -> None:
        name = local_name(element).lower()
        if name in elements.CHOICES:
            chosen, _ = elements.reading_of(element)
            if chosen is None:
                self.add(element.text)
            else:
                self.content(chosen)
            for note in element.iterfind("{*}note"):
                self.element(note)
        elif name == "subst":
            for child in element:
                self.element(child)
        else:
            super().content(element)

    def add(self, text: str | None) -> None:
        if text and not text.isspace():
            if self._break is not None:
                self._mend_word(text, self._break)
                self._break = None
            # The Text Creation Partnership's marks for a word that runs over a line.
            text = text.replace("∣", "").replace("¦", "") if not text.isascii() else text
        super().add(text)

    def raw_text(self, name: str, metadata: Mapping[str, str], language: str) -> RawText:
        for stretch in self._milestones.values():
            self.text.close(stretch)
        return super().raw_text(name, metadata, language)

    def _pass(self, name: str, kind: str, milestone: Element) -> None:
        if before := self._milestones.get(kind):
            self.text.close(before)
        fields = {"n" if key == "N" else key: value for key, value in attributes(milestone).items()}
        self._milestones[kind] = self.text.open(name, fields)

    def _mend_word(self, following: str, is_inside: bool) -> None:
        """A hyphen at a line's end stays if a capital follows, or if the text has it elsewhere."""
        last = self.text.last_letters()
        broken = _BROKEN.search(last) if last.endswith(tuple(elements.HYPHENS)) else None
        rest = found[1] if (found := _WORD.match(following)) else ""
        if broken and rest and (is_inside or rest not in _CONJUNCTIONS):
            is_compound = broken[1][-1].islower() and not rest[0].islower()
            is_compound |= f"{broken[1]}-{rest}".lower() in self._compounds
            self.text.join("" if is_compound and broken[2] != "\xad" else elements.HYPHENS)
        elif is_inside:
            self.text.join()

    @cached_property
    def _compounds(self) -> set[str]:
        text = " ".join(map(str, self._document.itertext())).lower()
        return set(re.findall(r"\b\w++-\w+", text))


def _is_paragraph_of_speech(segment: Element) -> bool:
    """As in ParlaMint."""
    parent = segment.getparent()
    is_in_speech = parent is not None and local_name(parent) == "u" and is_blank(parent.text)
    return is_in_speech and is_blank(segment.tail)
