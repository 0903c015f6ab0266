"""The attributes of a tag, `type="PERSON" id="3"`, to and from the fields of a region."""

import re
from collections.abc import Mapping

import polars as pl

from postil.storage.regions import KEY, VALUE, fields_of, record_of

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
_PAIR = r"""([^\s="']+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']*))"""
_SPELLINGS = {plain: name for name, plain in ESCAPES.items() if plain not in "' "}
_TRANSLATION = str.maketrans(_SPELLINGS)
# What `spell` would write. A value that ends in = is left out, since `="` must start a value.
_CHARACTER = rf"""(?:[^"<>&=\t\n\r{KEY}{VALUE}]|{"|".join(_SPELLINGS.values())})"""
_USUAL_PAIR = rf'[\w:.-]+="(?:=*{_CHARACTER})*"'
# The hidden field that keeps attributes which are written in any other way, until they are edited.
_AS_WRITTEN = "#xml"


def spell(fields: Mapping[str, str]) -> str:
    """On one line, with no tab. Each key must be a name that XML allows."""
    return " ".join(f'{key}="{value.translate(_TRANSLATION)}"' for key, value in fields.items())


def read(text: str) -> dict[str, str]:
    return {key: unescape(a or b or c) for key, a, b, c in re.findall(_PAIR, text)}


def unescape(text: str) -> str:
    """Only XML's own entities: a raw `&` is common in corpora, as in `?a=1&copy=2`."""
    return re.sub("|".join(ESCAPES), lambda found: ESCAPES[found[0]], text) if "&" in text else text


def to_records(texts: pl.Series) -> pl.Series:
    plain = {'="': VALUE, '" ': KEY} | ESCAPES
    records = ('" ' + texts).str.head(-1).str.replace_many(plain)
    unusual = (~texts.str.contains(f"^{_USUAL_PAIR}(?: {_USUAL_PAIR})*$")).arg_true()
    others = texts.gather(unusual)
    known = {text: text and _record(text) for text in others.unique()}
    return records.scatter(unusual, others.replace(known))


def _record(text: str) -> str:
    pairs = ({key: unescape(a or b or c)} for key, a, b, c in re.findall(_PAIR, text))
    return "".join(map(record_of, [*pairs, {_AS_WRITTEN: text}]))


def from_records(records: pl.Series) -> pl.Series:
    spelled = records.str.replace_many({VALUE: '="', KEY: '" '} | _SPELLINGS)
    texts = (spelled + '"').str.slice(2)
    unusual = records.str.contains(KEY + "#", literal=True).arg_true()
    others = records.gather(unusual)
    known = {
        record: fields_of(record, True).get(_AS_WRITTEN) or spell(fields_of(record))
        for record in others.unique()
    }
    return texts.scatter(unusual, others.replace(known))
