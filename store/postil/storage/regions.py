"""How regions, such as paragraphs and entities, are kept as marks on their first and last tokens.

The opening mark's text is the region's metadata, written as in XML: `type="PERSON" id="3"`.
"""

import html
import re
from collections.abc import Mapping

OPENS, CLOSES = "<", ">"
SENTENCE, PARAGRAPH, ENTITY = "s", "p", "ent"

PAIR = r"""([^\s="']+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']*))"""
ESCAPES = {"&quot;": '"', "&apos;": "'", "&lt;": "<", "&gt;": ">", "&#10;": "\n", "&amp;": "&"}


def spell(metadata: Mapping[str, str]) -> str:
    pairs = (
        (re.sub(r"""[\s="'<>/]+""", "_", k), html.escape(v, False)) for k, v in metadata.items()
    )
    return " ".join(f'{k}="{v.replace(chr(34), "&quot;")}"' for k, v in pairs).replace(
        "\n", "&#10;"
    )


def read(text: str) -> dict[str, str]:
    return {key: unescape(a or b or c) for key, a, b, c in re.findall(PAIR, text)}


def unescape(text: str) -> str:
    """Only XML's own entities: a raw `&` is common in corpora, as in `?a=1&copy=2`."""
    return re.sub("|".join(ESCAPES), lambda found: ESCAPES[found[0]], text) if "&" in text else text
