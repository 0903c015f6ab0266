"""From lines as they were typeset to paragraphs as they were written."""

import re
from collections import Counter
from statistics import quantiles
from typing import NamedTuple

from postil.text.english import is_english_word
from postil.text.languages import ENGLISH

# A PDF reader's mark for a hyphen at which it joined two lines.
SOFT_HYPHEN = "\ufffe"
PAGE_BREAK = "\f"

# Lines that are usually this long were wrapped; shorter ones are verse or lists.
_WRAPPED = (45, 130)
_BROKEN_WORD = re.compile(rf"(?<!\w)(\w+)(?:{SOFT_HYPHEN}|[-‐\xad][ \t]*\n(\f?)[ \t]*)([^\W\d_]+)")
_LINE_END_HYPHEN = re.compile(rf"[-‐\xad{SOFT_HYPHEN}](?:[ \t]*\n|(?<={SOFT_HYPHEN}))")
# After these languages' hyphens, as in "Ein- und Ausgang", a conjunction is a word of its own.
_CONJUNCTIONS = {
    "de": "und oder bzw sowie",
    "nl": "of",
    "fi": "sekä",
    "sv": "och eller",
    "hu": "és vagy",
}
_CONJUNCTIONS |= dict.fromkeys(["da", "no", "nb", "nn"], "og eller")
_ENDS_SENTENCE = re.compile(r"""[.!?:…。！？؟]["'”’»)\]]*$""")
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")


class Joined(NamedTuple):
    text: str
    # Where the hyphens that were taken out stood in the text as it came.
    dropped: list[int]


def join_broken_words(text: str, language: str = ENGLISH) -> Joined:
    """Join words that a hyphen carries over a line end.

    The hyphen is dropped only if the typesetter added it. The text's other uses of the word decide.
    """
    candidates = _BROKEN_WORD.finditer(text) if _LINE_END_HYPHEN.search(text) else ()
    conjunctions = _CONJUNCTIONS.get(language, "").split()
    broken = [m for m in candidates if _is_in_prose(text, m) and m[3] not in conjunctions]
    if not broken:
        return Joined(text.replace(SOFT_HYPHEN, "-"), [])
    words = Counter(re.findall(r"\w+(?:-\w+)*", text.lower()))

    def keeps_hyphen(found: re.Match[str]) -> bool | None:
        """None if nothing shows whether the hyphen belongs to the word."""
        first, second = found[1].lower(), found[3].lower()
        if words[f"{first}-{second}"] or words[first + second]:
            return words[f"{first}-{second}"] >= words[first + second]
        if found[3][0].isupper() or first[-1].isdigit():
            return True
        if language != ENGLISH:
            return None
        both_words = is_english_word(first) and is_english_word(second)
        return None if is_english_word(first + second) == both_words else both_words

    decisions = {found.start(): keeps_hyphen(found) for found in broken}
    # Undecided words follow the majority, since some texts never break a word at a line end.
    totals = Counter(decisions.values())
    usually_kept = totals[True] > max(totals[False], 2)
    dropped: list[int] = []

    def joined(found: re.Match[str]) -> str:
        if found.start() not in decisions:
            return found[0]
        kept = usually_kept if decisions[found.start()] is None else decisions[found.start()]
        hyphen = "-" if kept and "\xad" not in found[0] else ""
        if not hyphen:
            dropped.append(found.end(1))
        return found[1] + hyphen + found[3] + (found[2] or "")

    return Joined(_BROKEN_WORD.sub(joined, text).replace(SOFT_HYPHEN, "-"), dropped)


def _is_in_prose(text: str, found: re.Match[str]) -> bool:
    line_start = text.rfind("\n", max(found.start() - 30, 0), found.start())
    return SOFT_HYPHEN in found[0] or line_start < 0


def paragraphs(text: str, keeps_lines: bool = False) -> list[str]:
    """Each with single spaces, and a line break only where the author made one, as in verse."""
    lines = [line.rstrip() for line in text.replace(PAGE_BREAK, "").split("\n")]
    if len(lines) < 3 and not any(lines[1:]):
        return written_paragraphs(lines[0])
    lengths = [len(line) * (2 if _UNSPACED.match(line[-1]) else 1) for line in lines if line]
    if not lengths:
        return []
    width = _ninth_decile(lengths)
    is_wrapped = _WRAPPED[0] <= width <= _WRAPPED[1]
    has_gaps = len(lines) - len(lengths) > len(lengths) / 30
    found: list[list[str]] = [[]]
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if not line:
            found.append([])
            continue
        found[-1].append(" ".join(line.split()))
        if not following:
            continue
        ends = bool(_ENDS_SENTENCE.search(line[-6:]))
        is_unspaced = bool(_UNSPACED.match(line[-1]))
        is_full = len(line) * (1 + is_unspaced) + len(following.split(None, 1)[0]) >= 0.85 * width
        indented = following[0].isspace() and not line[0].isspace()
        if len(line) > _WRAPPED[1] and len(following) > 2 and (ends or not is_wrapped):
            found.append([])
        elif is_wrapped and (
            (is_full and not (indented and ends)) or (following.lstrip()[0].islower() and not ends)
        ):
            found[-1].append("\n" if keeps_lines else "" if is_unspaced else " ")
        elif width > _WRAPPED[1] or (is_wrapped and not has_gaps and (ends or indented)):
            found.append([])
        else:
            found[-1].append("\n")
    return ["".join(parts) for parts in found if parts]


def _ninth_decile(numbers: list[int]) -> float:
    """NumPy's would take longer than all else that is done for a short text."""
    return quantiles(numbers, n=10, method="inclusive")[-1]


def written_paragraphs(text: str) -> list[str]:
    """As `paragraphs`, for a text whose every line end is the author's."""
    if "\n" not in text:
        # Every kind of white space but the plain one counts as unprintable.
        is_tidy = text.isprintable() and "  " not in text
        return [line] if (line := text.strip() if is_tidy else " ".join(text.split())) else []
    lines = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    return [found for part in lines.split("\n\n") if (found := part.strip("\n"))]
