"""The codes and names of languages, and which language each text of a file is in."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple, Protocol

lazy import iso639

from postil.errors import PostilError
from postil.wording import quoted
lazy from postil.text.identification import Identifier

# The key of a document's metadata.
LANGUAGE = "language"
ENGLISH = "en"
# Languages without a code of two letters that Postil can detect, or has rules or lemmas for.
_ALSO_LISTED = "ace ast bcl crh dsb enm gom grc hbo hsb kab lij ltg nso sdh vec yue".split()
_USUAL_NAMES = {"el": "Greek", "ky": "Kyrgyz", "pa": "Punjabi", "ps": "Pashto", "ug": "Uyghur"}
# Older codes that files still carry, and codes for the standard form of a language.
_ALIASES = {"iw": "he", "in": "id", "ji": "yi", "mo": "ro", "sh": "sr", "farsi": "fa", "fil": "tl"}
_ALIASES |= {"cmn": "zh", "mandarin": "zh", "arb": "ar", "pes": "fa", "zsm": "ms", "kmr": "ku"}
_NOT_LANGUAGES = ("und", "mul", "mis", "zxx")
_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z\d]{1,8})*")
_SURE = 0.8


class Text(Protocol):
    """What is needed of a `RawText`."""

    @property
    def text(self) -> str: ...
    @property
    def metadata(self) -> Mapping[str, str]: ...
    @property
    def declared_language(self) -> str: ...


class Detected(NamedTuple):
    code: str
    is_doubtful: bool = False


def listed() -> dict[str, str]:
    """The English name for each code, in order of name. `code_of` accepts rarer ones too."""
    codes = [each.pt1 for each in iso639.iter_langs() if each.pt1] + _ALSO_LISTED
    return {code: name_of(code) for code in sorted(codes, key=name_of)}


@cache
def name_of(code: str) -> str:
    return _USUAL_NAMES.get(code) or iso639.Lang(code).name.partition(" (")[0]


def code_of(given: str) -> str:
    """The ISO 639 code for what a user typed, such as `de`, `de-AT`, `ger` or `German`."""
    if code := known_code(given):
        return code
    raise PostilError(
        f"There is no language {quoted(given)}. "
        "Give its ISO 639 code or its English name, such as de or German."
    )


@lru_cache(1000)
def known_code(given: str) -> str:
    """As `code_of`, but empty for what names no language."""
    if (text := given.strip().lower()) in ("", ENGLISH):
        return text
    if tag := _TAG.fullmatch(text):
        code = _ALIASES.get(tag[1], tag[1])
        if code not in _NOT_LANGUAGES and iso639.is_language(code, ("pt1", "pt2b", "pt3")):
            language = iso639.Lang(code)
            return language.pt1 or language.pt3 or code
    return _ALIASES.get(text) or _codes_by_name().get(text, "")


@cache
def _codes_by_name() -> dict[str, str]:
    rare = {each.name.partition(" (")[0]: each.pt3 for each in iso639.iter_langs() if each.pt2b}
    names = rare | {name: code for code, name in listed().items()}
    return {name.lower(): code for name, code in names.items() if code not in _NOT_LANGUAGES}


def language_of(text: Text, chosen: str | None, identifier: Identifier) -> str:
    return languages_of([([text], chosen)], identifier)[0][0].code


def languages_of(
    files: Sequence[tuple[Sequence[Text], str | None]], identifier: Identifier
) -> list[list[Detected]]:
    """For each text of some files, each file with the language that the user chose for it.

    The user's choice counts first, then a text's own metadata. No file affects another.
    """
    given = [
        [code_of(chosen) if chosen else known_code(t.metadata.get(LANGUAGE, "")) for t in texts]
        for texts, chosen in files
    ]

    def hint(text: Text) -> str:
        # Templates declare English, whatever is then written in them.
        declared = known_code(text.declared_language)
        return identifier.expected or declared if declared in ("", ENGLISH) else declared

    unknown = [
        [(each.text, hint(each)) for each, code in zip(texts, codes, strict=True) if not code]
        for (texts, _), codes in zip(files, given, strict=True)
    ]
    found = (Detected(code, chance < _SURE) for code, chance in identifier.identify(unknown))
    return [[Detected(code) if code else next(found) for code in codes] for codes in given]
