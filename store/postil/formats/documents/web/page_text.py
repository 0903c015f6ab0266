"""The text of an HTML tree, as a browser lays it out."""

import re
from collections.abc import Callable
from functools import partial

from postil.formats.documents.described import HEADING, NOTE
from postil.formats.documents.web.boilerplate import HEADINGS
from postil.formats.documents.web.parsing import Node, attribute
from postil.formats.markup.text_builder import TextBuilder

_BLOCKS = HEADINGS | frozenset(
    "address article aside blockquote body caption center dd details dialog dir div dl dt fieldset "
    "figcaption figure footer form header hgroup hr legend li listing main menu nav ol p plaintext "
    "pre section summary table td th tr ul xmp".split()
)
_PREFORMATTED = frozenset({"pre", "listing", "plaintext", "xmp"})
# They stand between words even where the source has no space.
_SPACED = frozenset({"img", "input", "label", "button", "math", "object", "embed"})
_KIND_ATTRIBUTES = ("epub:type", "role", "class")
_NOTE_KIND = re.compile(r"\b(?:foot|end|rear)note\b(?!-)")
_UNSPACED = "[\u3001-\u30ff\u3400-\u9fff\uff00-\uffef]"
_WRAPPED_UNSPACED = re.compile(rf"(?<={_UNSPACED})[ \t]*\n[ \t]*(?={_UNSPACED})")


class PageText:
    """Adds to `builder`. `on_anchor` is told of each place that a link could lead to."""

    def __init__(self, builder: TextBuilder, on_anchor: Callable[[str], object] | None = None):
        self._builder = builder
        self._on_anchor = on_anchor
        self._preformatted = 0

    def add(self, root: Node) -> None:
        # Tags that were never closed nest more deeply than Python can recurse.
        waiting: list[Node | Callable[[], object]] = [root]
        while waiting:
            if callable(node := waiting.pop()):
                node()
            elif node.is_text_node:
                self._add_text(node.text_content or "")
            elif node.is_element_node:
                waiting += self._enter(node)
                waiting += reversed(list(node.iter(include_text=True)))

    def _add_text(self, text: str) -> None:
        if self._preformatted:
            self._builder.add_lines(text)
        else:
            self._builder.add(text if text.isascii() else _WRAPPED_UNSPACED.sub("", text))

    def _enter(self, node: Node) -> list[Callable[[], object]]:
        """What must be done on leaving the element."""
        builder, tag = self._builder, node.tag
        if self._on_anchor and (anchor := node.id or attribute(node, "name")):
            self._on_anchor(anchor)
        if tag == "br":
            builder.add_lines("\n")
        elif tag == "img" and len(letter := attribute(node, "alt")) == 1 and letter.isupper():
            # A book's ornamented initial.
            builder.add(letter)
        elif tag in _SPACED:
            builder.space()
            return [builder.space]
        if tag not in _BLOCKS:
            return []
        builder.end_paragraph()
        leaving: list[Callable[[], object]] = [builder.end_paragraph]
        if tag in _PREFORMATTED:
            self._preformatted += 1
            leaving.append(self._leave_preformatted)
        if tag in HEADINGS:
            leaving.append(partial(builder.close, builder.open(HEADING)))
        elif _NOTE_KIND.search(" ".join(attribute(node, key) for key in _KIND_ATTRIBUTES)):
            leaving.append(partial(builder.close, builder.open(NOTE)))
        return leaving

    def _leave_preformatted(self) -> None:
        self._preformatted -= 1
