"""Recognising characters that were damaged in encoding or extraction, and what they were."""

import re
import unicodedata
from dataclasses import dataclass

import polars as pl

# A private-use code, a lost character, or a letter beyond ASCII with another such sign after it.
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
_SYMBOL = {0xF020 + at: sign for at, sign in enumerate(_SYMBOL_LOW)}
_SYMBOL |= {0xF0A1 + at: sign for at, sign in enumerate(_SYMBOL_HIGH)}
# The bytes that code pages leave undefined, and so lose, and that turn into a space.
_LOST_BYTES = (
    0x90,
    0x9D,
    0x81,
    0x8D,
    0x8F,
    0x88,
    0x8A,
    0x8C,
    0x8E,
    0x98,
    0x9A,
    0x9C,
    0x9E,
    0x9F,
    0xA0,
)


@dataclass(frozen=True)
class Mend:
    """`text` is empty if there is no telling what the word was."""

    text: str
    reason: str
    is_certain: bool = False


def mend(word: str, known_words: pl.Series | None = None) -> Mend | None:
    """`known_words`, commonest first, are used to guess at a lost character."""
    if "\ufffd" in word:
        return _lost_character(word, known_words)
    if private := re.findall("[\ue000-\uf8ff]", word):
        codes = ", ".join(f"U+{ord(sign):04X}" for sign in dict.fromkeys(private[:3]))
        mended = word.translate(_SYMBOL).strip(" ")
        if not mended or re.search("[\ue000-\uf8ff]", mended):
            return Mend("", f"{codes} is a private code of some font")
        return Mend(mended, f"{codes} is how PDFs give a glyph of the Symbol font", True)
    return _mojibake(word)


def _lost_character(word: str, known_words: pl.Series | None) -> Mend:
    reason = "a character was lost and replaced with �"
    if known_words is not None and len(word.replace("\ufffd", "")) > 1:
        pattern = r"[^\x00-\x7f]".join(map(pl.escape_regex, re.split("\ufffd+", word)))
        for guess in known_words.filter(known_words.str.contains(f"^{pattern}$")).head(1):
            return Mend(guess, f"{reason}; the repair is a guess from the corpus's other words")
    return Mend("", reason)


def _mojibake(word: str) -> Mend | None:
    """UTF-8 that was read as a Windows code page, and perhaps lower-cased afterwards."""
    raised = re.sub("[ãäåîïðñγξο](?=[^\x00-\x7f])", lambda found: found[0].upper(), word)
    attempts = [
        (page, spelled) for spelled in dict.fromkeys([word, raised]) for page in _CODE_PAGES
    ]
    readings = []
    for page, spelled in attempts:
        try:
            readings.append((page, b"".join(_byte(sign, page) for sign in spelled)))
        except UnicodeError:
            continue
    for page, data in readings:
        if text := _plausible(data, word):
            return Mend(text, f"UTF-8 that was read as a {_CODE_PAGES[page]} code page", True)
    if word.isalpha():
        return None
    for page, data in readings:
        if text := _with_lost_bytes(data, page, word):
            reason = f"UTF-8 that was read as a {_CODE_PAGES[page]} code page, losing a byte"
            return Mend(text, f"{reason}; the repair is a guess")
    return (
        Mend("", "this looks like UTF-8 that was read as a code page")
        if re.search("[âβπ][€ˆ‰\x80-\x9f‘’]", word)
        else None
    )


def _byte(sign: str, page: str) -> bytes:
    """Where a code page has a gap, readers commonly show what the Western one has there."""
    western = sign.encode("cp1252", "ignore")
    return western if western and not western.decode(page, "ignore") else sign.encode(page)


def _plausible(data: bytes, word: str) -> str:
    """Real words can be valid UTF-8 by chance, but then they turn into letters of odd scripts."""
    try:
        text = data.decode().translate(_SYMBOL)
    except UnicodeError:
        return ""
    usual = "[\x00-\x7f\xa0-\u017f\u0370-\u045f\u2000-\u2bff\u3000-\u9fff\U0001d400-\U0001faff]*"
    assigned = all(unicodedata.category(sign)[0] != "C" for sign in text)
    all_letters = word.isalpha() and not re.search("[ÂÃ]|[a-zA-Z]", word)
    return (
        text if text != word and assigned and re.fullmatch(usual, text) and not all_letters else ""
    )


def _with_lost_bytes(data: bytes, page: str, word: str) -> str:
    """Fill each sequence that is too short with a byte that the code page could have lost."""
    lost = [
        bytes([byte]) for byte in _LOST_BYTES if not bytes([byte]).decode(page, "ignore").strip()
    ]
    mended = b""
    for found in re.finditer(rb"[\xc2-\xf4][\x80-\xbf]*|.", data, re.DOTALL):
        piece = found[0]
        options = [piece]
        for _ in range(2):
            options += [
                p[:at] + byte + p[at:]
                for p in options
                for at in range(1, len(p) + 1)
                for byte in lost
            ]
        usable = (option for option in options if option.isascii() or _plausible(option, "_"))
        if (chosen := next(usable, None)) is None or (len(piece) == 1 and not piece.isascii()):
            return ""
        mended += chosen
    return _plausible(mended, word)
