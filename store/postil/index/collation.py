"""The alphabetical order of a language, from ICU.

icu4py ships ICU but wraps no collator, so this calls three functions of ICU's stable C interface.
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl
lazy import icu4py
lazy from icu4py import messageformat

from postil.errors import PostilError

# The order that Unicode gives to text in no particular language.
ANY_LANGUAGE = "und"
_LETTERS, _ACCENTS = 0, 1
# One call makes the keys of many texts. ICU reserves U+FFFE and U+FFFF as the least and the
# greatest letter, so that their keys are the same in every language and part those of the texts.
_BETWEEN, _BETWEEN_KEYS = "\ufffe\ufffe\ufffe\uffff", b"\x02\x02\x02\xff\xff"
_AT_ONCE = 1 << 14


def sort_keys(texts: pl.Series, language: str) -> pl.Series:
    """Bytes that sort as the texts do: by their letters, and then by their accents."""
    texts = texts.str.replace_all("\uffff", "\ufffd", literal=True)
    keys = [pl.Series(dtype=pl.Binary)]
    with _collator(language, _LETTERS) as collator:
        for start in range(0, len(texts), _AT_ONCE):
            key = _key(collator, texts.slice(start, _AT_ONCE).str.join(_BETWEEN).item())
            keys.append(pl.Series(key.split(_BETWEEN_KEYS), dtype=pl.Binary))
    found = pl.concat(keys, rechunk=True)
    tied = found.is_duplicated().arg_true()
    with _collator(language, _ACCENTS) as collator:
        # The longer key starts with the shorter, and goes on with a byte less than any letter's.
        longer = [_key(collator, text) + b"\0" + text.encode() for text in texts.gather(tied)]
    return found.scatter(tied, pl.Series(longer, dtype=pl.Binary))


@contextmanager
def _collator(language: str, strength: int) -> Iterator[ctypes.c_void_p]:
    """A language that ICU does not know gets the order of `ANY_LANGUAGE`."""
    status, open_collator = ctypes.c_int(), _function("ucol_open", ctypes.c_void_p)
    locale = f"{language}-u-ks-level{strength + 1}".encode()
    collator = ctypes.c_void_p(open_collator(locale, ctypes.byref(status)))
    if status.value > 0:
        raise PostilError(f"The alphabetical order of “{language}” could not be loaded.")
    try:
        yield collator
    finally:
        _function("ucol_close", None)(collator)


def _key(collator: ctypes.c_void_p, text: str) -> bytes:
    units, write = text.encode("utf-16-le"), _function("ucol_getSortKey", ctypes.c_int)
    size = len(units) + 16
    while True:
        key = ctypes.create_string_buffer(size)
        if (size := write(collator, units, len(units) // 2, key, len(key))) <= len(key):
            return key.value


@cache
def _function(name: str, result: Any) -> Any:
    # Linux and macOS find a name in the libraries that a module links to. Windows needs the file.
    module = Path(messageformat.__file__)
    library = next(module.parent.with_name("icu4py.libs").glob("icuin*.dll"), module)
    function = ctypes.CDLL(library)[f"{name}_{icu4py.icu_version_info[0]}"]
    function.restype = result
    return function
