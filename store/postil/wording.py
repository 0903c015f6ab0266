"""Phrases that the window, the command line and error messages share."""

import re
from collections.abc import Iterable
lazy from difflib import get_close_matches


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def sizes(documents: int, sentences: int, tokens: int, between: str = ", ") -> str:
    return between.join(
        [counted(documents, "document"), counted(sentences, "sentence"), counted(tokens, "token")]
    )


def shortened(text: str, limit: int = 40) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def quoted(text: str) -> str:
    return f"“{shortened(text)}”"


def first_line_of(error: BaseException) -> str:
    """Of a library's message, to quote it in one of ours."""
    return str(error).partition("\n")[0][:200]


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that there is no such thing, and what was probably meant."""
    names = [each for each in known if each != name]
    if close := get_close_matches(name, names, n=1):
        return f"no {kind} {name}; did you mean {close[0]}?"
    if 0 < len(names) <= 12:
        return f"no {kind} {name}; this corpus has {', '.join(names)}"
    return f"no {kind} {name}"


def natural(name: str) -> tuple[str, str]:
    """A sort key that ignores case and puts 2 before 10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), name.casefold()), name


def upgrade_notice(name: str) -> str:
    return f"{name} was upgraded to format 2; Postil 0.1.0 no longer opens it."


def listed(names: list[str], most: int = 3) -> str:
    if len(names) <= most:
        return ", ".join(names)
    return f"{', '.join(names[: most - 1])} and {len(names) - most + 1:,} more"
