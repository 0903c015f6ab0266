"""Telling a column of tags or of trees from one of running text. Both have spaces."""

import re
from collections.abc import Sequence

from postil.formats.records.cells import is_text_heading
from postil.text.tagsets import PENN, UNIVERSAL

TREES, TAGS = "bracketed trees", "tags"
_CELLS, _CHARACTERS = 100, 500
_NODE = re.compile(r"[(\[] ?[A-Z][A-Z\d$'+=-]*+[ (\[]|[(\[][a-z]{1,8}+ ?[(\[]")
_ITEM = re.compile(r"[^\s,;]+")
_LETTER = re.compile(r"[^\W\d_]")
_TAG = re.compile(r"[A-Z][A-Z\d$]*+(?:[-.:+_|][\w$=]++)*+[.(]?")
# No vowel, or a doubled first letter, as in NN and VVFIN.
_NO_WORD = re.compile(r"[^AEIOUY]{2,}$|([A-Z])\1")
_LABEL = re.compile(r"O|[BIESLU](?:[-_]\w[\w-]*)?")
_TAG_HEADING = re.compile(r"(?:\b|_)(?:[ux]?pos|tags?|labels|ner|bio|iob)(?:\b|_)", re.IGNORECASE)


def annotation_in(column: Sequence[str], heading: str) -> str:
    """`TREES`, `TAGS` or nothing, going by the column's filled cells."""
    cells = [cell[:_CHARACTERS] for cell in column[:_CELLS]]
    if 2 * sum(map(_is_tree, cells)) > len(cells):
        return TREES
    items = [item for cell in cells for item in _ITEM.findall(cell) if _LETTER.search(item)]
    if sum(map(_is_known_tag, items)) > 0.7 * len(items):
        return TAGS
    # Prose in capitals has this shape too, but it has many different words.
    is_small_set = 10 * len(set(items)) <= len(items) and not is_text_heading(heading)
    has_shape = sum(bool(_TAG.fullmatch(item)) for item in items) > 0.9 * len(items)
    is_odd = 3 * sum(item in UNIVERSAL or bool(_NO_WORD.match(item)) for item in items) > len(items)
    return TAGS if has_shape and (is_small_set or is_odd or _TAG_HEADING.search(heading)) else ""


def _is_tree(cell: str) -> bool:
    """Its first brackets have others inside them."""
    if not cell.startswith(("(", "[")):
        return False
    opening = re.split(r"[)\]]", cell, maxsplit=1)[0]
    return opening.count(cell[0]) > 1 and bool(_NODE.search(opening))


def _is_known_tag(item: str) -> bool:
    return item in PENN or item.upper() in UNIVERSAL or bool(_LABEL.fullmatch(item))
