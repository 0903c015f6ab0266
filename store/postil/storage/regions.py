"""How regions, such as paragraphs and entities, are kept as marks on their first and last tokens.

The opening mark's text is the region's metadata, written as in XML: `type="PERSON" id="3"`.
"""

import re
from collections.abc import Mapping

OPENS, CLOSES = "<", ">"
SENTENCE, PARAGRAPH, ENTITY = "s", "p", "ent"

PAIR = r"""([^\s="']+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']*))"""
ESCAPES = {
    "&quot;": '"',
    "&apos;": "'",
    "&lt;": "<",
    "&gt;": ">",
    "&#9;": "\t",
    "&#10;": "\n",
    "&#13;": "\r",
    "&#32;": " ",
    "&amp;": "&",
}
_SPELLINGS = str.maketrans({plain: name for name, plain in ESCAPES.items() if plain not in "' "})


def spell(metadata: Mapping[str, str]) -> str:
    """On one line, with no tab. Each key must be a name that XML allows."""
    return " ".join(f'{key}="{value.translate(_SPELLINGS)}"' for key, value in metadata.items())


def read(text: str) -> dict[str, str]:
    return {key: unescape(a or b or c) for key, a, b, c in re.findall(PAIR, text)}


def unescape(text: str) -> str:
    """Only XML's own entities: a raw `&` is common in corpora, as in `?a=1&copy=2`."""
    return re.sub("|".join(ESCAPES), lambda found: ESCAPES[found[0]], text) if "&" in text else text
