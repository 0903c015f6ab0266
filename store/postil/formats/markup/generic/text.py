"""The running text of XML whose vocabulary is unknown."""

import re
from collections import Counter
from collections.abc import Mapping

from postil.formats.markup.generic.fields import EMPTIED, is_header
from postil.formats.markup.running_text import Role, RunningText
from postil.formats.markup.xml_tree import Element, attributes, is_blank, is_mixed, local_name
from postil.formats.source import Source
from postil.storage.regions import PARAGRAPH, SENTENCE

# What these names mean in DocBook, JATS, FictionBook, HTML and most vocabularies made after them.
_USUAL = {
    Role.BLOCK: "p para paragraph div section sec chapter title li ul ol list table tr row "
    "blockquote h1 h2 h3 h4 h5 h6 pre figure fig caption",
    Role.LINE: "br l line v verse-line",
    Role.SPACED: "s sentence sent td th lb",
    Role.ASIDE: "footnote fn endnote",
    Role.LEFT_OUT: "script style binary svg math rt rp annotationset gatedocumentfeatures",
}
_ROLES = {name: role for role, names in _USUAL.items() for name in names.split()}
_REGIONS = {"para": PARAGRAPH, "paragraph": PARAGRAPH, "sentence": SENTENCE, EMPTIED: ""}
_EMPHASIS = ("b", "i", "u", "em", "strong", "hi", "span", "emphasis", "italic", "bold", "sc")
_ENCODED = re.compile(r"\s*[A-Za-z0-9+/=]{64,}\s*[A-Za-z0-9+/=]{64}")


def is_never_text(element: Element) -> bool:
    is_named = _ROLES.get(local_name(element).lower()) is Role.LEFT_OUT
    return is_named or bool(_ENCODED.match(element.text or ""))


def inline_names(tree: Element) -> frozenset[str]:
    """The elements that usually stand in running text, beside their parent's own."""
    votes: Counter[str] = Counter()
    for parent in tree.iter():
        if len(parent):
            vote = 3 if is_mixed(parent) else -1
            for child in parent:
                votes[local_name(child)] += vote
    return frozenset(name for name, count in votes.items() if count > 0)


class PlainMarkup(RunningText):
    def __init__(self, source: Source, inline: frozenset[str]) -> None:
        super().__init__(source)
        self._inline = inline
        self._is_in_text = False

    def role(self, element: Element, name: str) -> Role:
        lower = name.lower()
        if is_never_text(element) or (not self._is_in_text and is_header(element)):
            return Role.LEFT_OUT
        if lower == "note" and self._is_in_text:
            return Role.ASIDE
        if role := _ROLES.get(lower):
            # A title may be that of a book which the text names.
            return Role.INLINE if lower == "title" and self._is_in_text else role
        if not (self._is_in_text or name in self._inline):
            return Role.BLOCK
        is_empty = not len(element) and not element.text
        touches_next = element.tail is None and element.getnext() is not None
        return Role.SPACED if (is_empty or touches_next) and lower not in _EMPHASIS else Role.INLINE

    def region(self, element: Element, name: str) -> tuple[str, Mapping[str, str]]:
        lower = name.lower()
        # In HTML and its kin, <s> strikes out.
        if lower == SENTENCE and self._is_in_text and not is_blank(element.tail):
            return "", {}
        name = lower if lower in (PARAGRAPH, SENTENCE) else _REGIONS.get(lower, name)
        return name, attributes(element)

    def content(self, element: Element) -> None:
        before, self._is_in_text = self._is_in_text, is_mixed(element)
        if len(element):
            super().content(element)
        else:
            self.add_paragraphs(element.text or "")
        self._is_in_text = before

    def add_paragraphs(self, text: str) -> None:
        """An element may hold a whole text, with empty lines between its paragraphs."""
        for number, paragraph in enumerate(re.split(r"(?<=\S)[ \t]*\n[ \t]*\n\s*(?=\S)", text)):
            if number:
                self.text.end_paragraph()
            self.add(paragraph)
