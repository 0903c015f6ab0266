"""From HTML to the tree that a browser would build of it."""

import html
import re
from collections import Counter

lazy from selectolax.lexbor import LexborHTMLParser, LexborNode

from postil.formats.source import Source

type Node = LexborNode

MAX_OPEN_TAGS = 10_000
# The parser opens each unclosed one of these again in every later paragraph.
MAX_OPEN_STYLES = 100
_STYLES = frozenset("b big code em font i nobr s small strike strong tt u".split())
_NEVER_NESTED = frozenset(
    "a area base body br col colgroup dd dt embed hr html img input li link meta option p param "
    "rb rp rt source tbody td tfoot th thead tr track wbr".split()
)
_TAG = re.compile(r"<(/?)([A-Za-z][^\s/<>]*+)([^<>]*+)>")
_XHTML = re.compile(r"""\s*<\?xml|.{0,1000}?xmlns=["']http://www.w3.org/1999/xhtml""", re.DOTALL)
_EMPTY_ELEMENT = re.compile(r"<(?!br\b)([A-Za-z][^\s/<>]*+)([^<>]*+)(?<=/)>")
_CHARACTER_DATA = re.compile(r"<!\[CDATA\[((?:(?!<!\[CDATA\[).)*?)\]\]>", re.DOTALL)


def parse_html(markup: str, source: Source, is_xhtml: bool = False) -> Node:
    """The `html` element. XHTML is read this way too, since so much of it is not well formed."""
    if is_xhtml or _XHTML.match(markup):
        markup = _EMPTY_ELEMENT.sub(lambda tag: f"<{tag[1]}{tag[2][:-1]}></{tag[1]}>", markup)
        markup = _CHARACTER_DATA.sub(lambda data: html.escape(data[1]), markup)
    _check_nesting(markup, source)
    root = LexborHTMLParser(markup).root
    assert root is not None, "the parser adds the element if it is missing"
    return root


def attribute(node: Node, name: str) -> str:
    return node.attrs.get(name) or ""


def _check_nesting(markup: str, source: Source) -> None:
    """Before parsing, whose time grows with the square of the depth."""
    opened: Counter[str] = Counter()
    styles: dict[str, set[str]] = {name: set() for name in _STYLES}
    depth = 0
    for tag in _TAG.finditer(markup):
        if (name := tag[2].lower()) in _NEVER_NESTED or tag[3].endswith("/"):
            continue
        step = -min(opened[name], 1) if tag[1] else 1
        opened[name] += step
        depth += step
        if name in styles and tag[1]:
            styles[name].clear()
        elif name in styles:
            styles[name].add(tag[3])
        if depth > MAX_OPEN_TAGS or len(styles.get(name, ())) > MAX_OPEN_STYLES:
            line = markup.count("\n", 0, tag.start()) + 1
            cause = "too many of its tags are never closed, or they nest too deeply"
            raise source.error(line, f"{cause}. Save it from a browser as text")
