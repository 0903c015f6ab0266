"""Recognising characters that were damaged in encoding or extraction, and what they were."""

import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

import polars as pl

# A private-use code, a lost character, or the first two characters of mojibake.
SUSPECT = r"[\x{e000}-\x{f8ff}\x{fffd}]|[ÂÃÄÅÎÏÐÑâðãΒΓΞΟβπγξοВГРСвĂ][^\x00-\x7f]"

_CODE_PAGES = {
    "cp1252": "Western",
    "latin-1": "Western",
    "cp1253": "Greek",
    "cp1251": "Cyrillic",
    "cp1250": "Central European",
}
# Adobe's Symbol font, from code 0x20 and from code 0xA1. PDFs give its glyphs as 0xF000 + code.
_SYMBOL_LOW = (
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
    "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
)
_SYMBOL_HIGH = (
    "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪"
    "\uf0f0⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"
)
_SYMBOL = {0xF020 + at: character for at, character in enumerate(_SYMBOL_LOW)}
_SYMBOL |= {0xF0A1 + at: character for at, character in enumerate(_SYMBOL_HIGH)}
# Bytes that some code page leaves undefined or shows as a space, the likeliest first.
_LOST_BYTES = [bytes([b]) for b in b"\x90\x9d\x81\x8d\x8f\x88\x8a\x8c\x8e\x98\x9a\x9c\x9e\x9f\xa0"]


@dataclass(frozen=True)
class Correction:
    """`text` is empty if the word cannot be recovered."""

    text: str
    reason: str
    is_certain: bool = False


def correction_of(word: str, known_words: pl.Series | None = None) -> Correction | None:
    """`known_words`, commonest first, are used to guess at a lost character."""
    if "\ufffd" in word:
        return _lost_character(word, known_words)
    if private := re.findall("[\ue000-\uf8ff]", word):
        codes = ", ".join(f"U+{ord(character):04X}" for character in dict.fromkeys(private[:3]))
        repaired = word.translate(_SYMBOL).strip(" ")
        if not repaired or re.search("[\ue000-\uf8ff]", repaired):
            return Correction("", f"{codes} is a private code of some font")
        return Correction(repaired, f"{codes} is how PDFs give a glyph of the Symbol font", True)
    return _mojibake(word)


def _lost_character(word: str, known_words: pl.Series | None) -> Correction:
    reason = "a character was lost and replaced with �"
    if known_words is not None and len(word.replace("\ufffd", "")) > 1:
        pattern = r"[^\x00-\x7f]".join(map(pl.escape_regex, re.split("\ufffd+", word)))
        for guess in known_words.filter(known_words.str.contains(f"^{pattern}$")).head(1):
            return Correction(
                guess, f"{reason}; the repair is a guess from the corpus's other words"
            )
    return Correction("", reason)


def _mojibake(word: str) -> Correction | None:
    """UTF-8 that was read as a Windows code page, and perhaps lower-cased afterwards."""
    capitalised = re.sub("[ãäåîïðñγξο](?=[^\x00-\x7f])", lambda found: found[0].upper(), word)
    readings = []
    for spelled, page in product(dict.fromkeys([word, capitalised]), _CODE_PAGES):
        with suppress(UnicodeError):
            readings.append((page, b"".join(_byte(character, page) for character in spelled)))
    for page, data in readings:
        if text := _plausible(data, word):
            return Correction(text, f"UTF-8 that was read as a {_CODE_PAGES[page]} code page", True)
    if word.isalpha():
        return None
    for page, data in readings:
        if text := _with_lost_bytes(data, page, word):
            reason = f"UTF-8 that was read as a {_CODE_PAGES[page]} code page, losing a byte"
            return Correction(text, f"{reason}; the repair is a guess")
    if re.search("[âβπ][€ˆ‰\x80-\x9f‘’]", word):
        return Correction("", "this looks like UTF-8 that was read as a code page")
    return None


def _byte(character: str, page: str) -> bytes:
    """Where a code page has a gap, readers commonly show what the Western one has there."""
    western = character.encode("cp1252", "ignore")
    return western if western and not western.decode(page, "ignore") else character.encode(page)


def _plausible(data: bytes, word: str) -> str:
    """Real words can be valid UTF-8 by chance, but then they turn into letters of odd scripts."""
    try:
        text = data.decode().translate(_SYMBOL)
    except UnicodeError:
        return ""
    usual = "[\x00-\x7f\xa0-\u017f\u0370-\u045f\u2000-\u2bff\u3000-\u9fff\U0001d400-\U0001faff]*"
    assigned = all(unicodedata.category(character)[0] != "C" for character in text)
    all_letters = word.isalpha() and not re.search("[ÂÃ]|[a-zA-Z]", word)
    is_plausible = assigned and re.fullmatch(usual, text) and not all_letters
    return text if is_plausible and text != word else ""


def _with_lost_bytes(data: bytes, page: str, word: str) -> str:
    """Fill each sequence that is too short with a byte that the code page could have lost."""
    lost = [b for b in _LOST_BYTES if not b.decode(page, "ignore").strip()]
    repaired = b""
    for found in re.finditer(rb"[\xc2-\xf4][\x80-\xbf]*|.", data, re.DOTALL):
        piece = found[0]
        options = [piece]
        for _ in range(2):
            cuts = [(p[:at], p[at:]) for p in options for at in range(1, len(p) + 1)]
            options += [before + byte + after for before, after in cuts for byte in lost]
        usable = (option for option in options if option.isascii() or _plausible(option, "_"))
        if (chosen := next(usable, None)) is None or (len(piece) == 1 and not piece.isascii()):
            return ""
        repaired += chosen
    return _plausible(repaired, word)
