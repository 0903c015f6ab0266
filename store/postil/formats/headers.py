"""What the columns of a token table mean, going by their headers."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from postil.errors import PostilError
from postil.storage.layers import SPACE

DOCUMENT, SID, TID = "document", "sid", "tid"
TEXT = "text"
# How many rows the import plan shows.
SHOWN_ROWS = 12
STRUCTURE = (DOCUMENT, SID, TID)
# A column that is read but not kept unless it has content, such as R's row names.
UNNAMED = "#unnamed"
SKIPPED = "#skipped"

# For each meaning, its headers, the most certain first, in lower case without separators.
_HEADERS = {
    DOCUMENT: "document docid documentid doc docname textid filename file oeuvre œuvre dokument",
    SID: "sid sentenceid sentid sentencenumber sentenceno sentno sentenceindex sentnum sent "
    "sentence phrase satz",
    TID: "tid tokenid wordid tokennumber tokenno tokenindex i",
    "word": "word originalword token form wordform orth tokens words text mot mots forme wort "
    "palabra",
    "lemma": "lemma lemmas lemme lemmes lema",
    "pos": "upos upostag pos postag partofspeech tag",
    "xpos": "xpos xpostag finepostag tag pos",
    "feats": "feats morph features",
    "head": "head headtokenid tidsource headi syntacticheadid",
    "deprel": "deprel dep relation dependencyrelation",
    SPACE: "whitespace whitespaceafter spaceafter",
}
_SEPARATORS = re.compile(r"[\s_.#-]+")
_LABEL_KEYS = ("ner", "ne", "nertag", "nertags", "bio", "iob", "entity")
_WORD_KEYS = frozenset(_HEADERS["word"].encode().split())
_AS_CELLS = bytes.maketrans(b",;|\n", b"\t\t\t\t")
_RESERVED = (*STRUCTURE, "position")


@dataclass(frozen=True)
class Guess:
    """What a file's columns were taken to be, with some rows to judge it by.

    Where each row holds a text, its column is `TEXT`, and the others are metadata.
    """

    file: str
    columns: tuple[str, ...]
    rows: list[list[str]]
    has_header: bool = False
    header: tuple[str, ...] = ()
    is_doubtful: bool = True


def key(header: str) -> str:
    return _SEPARATORS.sub("", header).casefold()


def may_hold_header(text: bytes, spaced: bool = True) -> bool:
    """A quick test that most prose fails: whether any cell could be the heading of the words.

    If `spaced`, spaces may divide the cells.
    """
    cells = text.lower().translate(_AS_CELLS, b'_.#-"\r\xc2\xa0')
    if not _WORD_KEYS.isdisjoint(cells.replace(b" ", b"").split(b"\t")):
        return True
    return spaced and not _WORD_KEYS.isdisjoint(cells.split())


def is_header(cells: Sequence[str]) -> bool:
    """A header names the word, and at least one more thing that we know."""
    keys = {key(cell) for cell in cells}
    if len(keys) < 2 or keys.isdisjoint(_HEADERS["word"].split()):
        return False
    known = [name for name in meanings(tuple(dict.fromkeys(cells))) if name in _HEADERS]
    return len(known) > 1 or not keys.isdisjoint(_LABEL_KEYS)


@lru_cache(maxsize=64)
def meanings(headers: tuple[str, ...], counting_id: bool = False) -> tuple[str, ...]:
    """Each column's name in Postil. A header that means nothing special is kept as it is."""
    keys = [key(header) for header in headers]
    names: dict[int, str] = {}

    if "tokenidwithindocument" in keys:
        # BookNLP's heads count through the document, so its tokens' numbers must too.
        names[keys.index("tokenidwithindocument")] = TID

    def assign(name: str, candidates: Sequence[str]) -> None:
        for candidate in candidates:
            free = [at for at, k in enumerate(keys) if k == candidate and at not in names]
            if free and name not in names.values():
                # spaCy has both `pos`, a number, and `pos_`, its text.
                names[max(free, key=lambda at: headers[at].endswith("_"))] = name

    for name, candidates in _HEADERS.items():
        assign(name, candidates.split())
    # `id` is the Distant Reader's document, and CoNLL's token number.
    assign(TID if counting_id and TID not in names.values() else DOCUMENT, ["id"])
    for at, header in enumerate(headers):
        if at not in names:
            name = header.strip().lstrip("#")
            names[at] = free_name(name, names.values()) if name else f"{UNNAMED}{at + 1}"
    return tuple(names[at] for at in range(len(headers)))


def free_name(wanted: str, taken: Collection[str]) -> str:
    """The name, with a number added if it is taken or is not allowed for an attribute."""
    name, number = wanted, 1
    while name in taken or name in _RESERVED or is_pattern(name):
        number += 1
        name = f"{wanted}_{number}"
    return name


def is_pattern(name: str) -> bool:
    """Polars reads these as a pattern that selects columns, not as a name."""
    return name == "*" or (name.startswith("^") and name.endswith("$"))


def is_known(name: str) -> bool:
    """Whether this is Postil's name for a column that it understands."""
    return name in _HEADERS


def given_names(columns: Sequence[str]) -> tuple[str, ...]:
    """The user's names for some columns. `-` leaves one out."""
    names = meanings(tuple("" if name.strip() in ("-", "_") else name for name in columns))
    if "word" not in names:
        raise PostilError("One of the columns must be named word.")
    return tuple(name.replace(UNNAMED, SKIPPED) for name in names)


def meanings_above(header: tuple[str, ...], first_row: Sequence[str | None]) -> tuple[str, ...]:
    """Like `meanings`. A column `id` whose first value is 0 or 1 numbers the tokens."""
    cells = zip(header, first_row, strict=False)
    ids = [cell for name, cell in cells if name.strip().lower() == "id"]
    return meanings(header, any((cell or "").strip() in ("0", "1") for cell in ids))
