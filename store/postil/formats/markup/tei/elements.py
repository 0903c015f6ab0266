"""What TEI's elements mean for the text. Names are in lower case, as older files vary in that."""

import re

from postil.formats.markup.running_text import Role
from postil.formats.markup.xml_tree import Element, local_name, text_of

DOCUMENTS = frozenset({"tei", "tei.2", "bncdoc", "ets"})
CORPORA = frozenset({"teicorpus", "teicorpus.2"})
HEADERS = frozenset({"teiheader", "header"})
CONTAINERS = DOCUMENTS | CORPORA | {"text", "body", "eebo"}
# These hold readings of which one is the text.
CHOICES = frozenset({"choice", "app", "rdggrp"})
HYPHENS = "-‐¬⸗\xad"
NOT_INCLUDED = "It includes other files (XInclude). They are not followed, so import them too."

_ROLES = {
    Role.BLOCK: "text front body back group floatingtext wtext stext div div0 div1 div2 div3 div4 "
    "div5 div6 div7 p ab head lg sp spgrp speaker u list item table row argument epigraph "
    "opener closer dateline salute signed byline trailer postscript titlepage titlepart doctitle "
    "docimprint docedition imprimatur castlist castgroup castitem set prologue epilogue listbibl "
    "entry entryfree post posting annotationblock surface zone caption letter headnote tailnote",
    Role.LINE: "l line addrline",
    Role.SPACED: "s cell stage label bibl space pause vocal kinesic incident roledesc docauthor "
    "def sense",
    Role.ASIDE: "note figure",
    Role.LEFT_OUT: "teiheader header idg facsimile standoff fw del surplus metamark rdg listapp "
    "witdetail wit listwit figdesc desc index interp interpgrp spangrp fs fslib flib "
    "fvlib timeline listperson binaryobject rt rp certainty mapping",
}
ROLES = {name: role for role, names in _ROLES.items() for name in names.split()}
# Errors are corrected and abbreviations written out, but the source's spelling stays.
_PREFERRED = ("corr", "expan", "ex", "orig", "lem", "rdggrp", "rdg")


def reading_of(choice: Element) -> tuple[Element | None, dict[str, str]]:
    """The child that is the text, and the text of the others under their names."""

    def rank(child: Element) -> int:
        name = local_name(child).lower()
        return _PREFERRED.index(name) if name in _PREFERRED else len(_PREFERRED)

    readings = [child for child in choice if local_name(child).lower() not in ("note", "wit")]
    chosen = min(readings, key=rank, default=None)
    others: dict[str, list[str]] = {}
    for child in readings:
        if child is not chosen and (text := _text_of_reading(child)):
            others.setdefault(local_name(child), []).append(text)
    return chosen, {name: " | ".join(texts) for name, texts in others.items()}


def _text_of_reading(reading: Element) -> str:
    """Tokens often have no space between them."""
    is_tokenised = reading.find("{*}w") is not None
    return " ".join(map(text_of, reading)) if is_tokenised else text_of(reading)


def sign_for(gap: Element) -> str:
    """What stands for letters that cannot be read, such as the • of EEBO-TCP."""
    sign = gap.get("DISP") or text_of(gap)
    return sign if re.fullmatch(r"[\W_]+", sign) else ""


def joins_word(element: Element) -> bool:
    """Whether a line, column or page break says that it lies inside a word."""
    return element.get("break") == "no" or element.get("type", "").lower() in ("inword", "worddiv")
