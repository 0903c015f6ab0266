"""Deciding which line ends around punctuation and digits were spaces.

Each rule removes the line ends that were not. Those that are left become spaces.
"""

import re

from postil.text.repair.addresses import join_addresses

# Words that begin clauses, and so rarely end a compound or follow a person's initials.
_STARTERS = r"(?i:a|an|the|and|but|or|i|it|he|she|we|you|they|that|this|if|which|is|as|for|not)"
_DASH = re.compile(rf"(?<=\n)-\n(?={_STARTERS}\s[^-])|(?<=[,;:!?]\n)-\n|^-\n")
# A longer piece of nothing but digits was set apart on the page, as a page number is.
_DIGITS = re.compile(r"(?<=\d)(?<!\n\d{4})\n(?=\d)(?!\d{4}\n)")
_NUMBERS = re.compile(
    r"(?<![\d.])\d{1,3}(?:\n?,\n?\d{3}(?!\d))+"
    r"|(?<!\d)\d\d?(?:\n?:\n?[0-5]\d(?!\d))+"
    r"|(?<=\d)\n?['’]\n?s\b"
    r"|(?<=\d)\n?\.\n?(?=\d)"
    r"|(?:(?<=1)\n(?:st|th)|(?<=2)\n(?:nd|th)|(?<=3)\n(?:rd|th)|(?<=\d)\nth|(?<=0)\ns)\b"
    r"|(?<![\w'’])[B-HJ-Z]\n(?=\d)"
)
_ABBREVIATIONS = re.compile(
    r"(?<![\w'’])(?:[a-z](?:\n?\.\n?[a-z](?=\n?\.))+"
    rf"|(?:[A-Z]\n?\.\n?){{1,8}}[A-Z](?=\n?\.(?!\s?[A-Z]\n?\.)(?!\s(?!{_STARTERS}\b)[A-Z]\w)))"
)
_CLOSED_UP = re.compile(
    r"\n(?=[.,;:!?…%‰°)\]}”»،؛؟।、。，®™])|(?<=[(\[{“‘„«¿¡$£€#])\n"
    r"|\n(?=[/_~–—@\\])|(?<=[/_~–—@\\])\n"
    r"|(?<=-)\n(?=-)|(?<=[*+=])\n(?=[*+=])"
    r"|(?<=<)\n(?=<|\S{1,80}@)|(?<=[a-z>])\n(?=>)"
)
_TRAILING_OFF = re.compile(r"(?<=\.\.)\n(?=[a-z])")
_RULE = re.compile(r"\n?(_(?:\n?_){3,})\n?")
_HYPHEN = re.compile(r"\n?[-‐‑](?:\n?-)*\n?")
_SMILEY = re.compile(r"\n?([:;]\n?(?:-\n?)?\))")
# A date or a decimal shows where it ends, though digits follow.
_DATE = r"(?<![\d/])\d\n?\d?\n?/\n?\d\n?\d?\n?/\n?(?:(?:1\n?9|2\n?0)\n?)?\d\n?\d"
_BEFORE_TIME = re.compile(rf"({_DATE})\n(?=(?:\d\n?){{1,2}}:)")
_DOTTED = re.compile(r"\d(?:\n?(?:\.\n?)?\d)*+")
_QUOTE = re.compile(r"\s?([\"'’])\s?")


def punctuate(text: str) -> str:
    """Running text, from a paragraph whose letters have been made into words."""
    text = _DOTTED.sub(_separate_decimals, _BEFORE_TIME.sub(r"\1 ", text))
    text = _SMILEY.sub(_set_apart, text)
    text = join_addresses(_DIGITS.sub("", text))
    for rule in (_NUMBERS, _ABBREVIATIONS):
        text = rule.sub(_closed_up, text)
    text = _RULE.sub(_set_apart, text)
    text = _CLOSED_UP.sub("", _join_hyphens(text))
    # Only now are the dots of an ellipsis together.
    text = _attach_quotes(_TRAILING_OFF.sub("", text))
    return text.replace("\n", " ")


def _closed_up(match: re.Match[str]) -> str:
    return match[0].replace("\n", "")


def _set_apart(match: re.Match[str]) -> str:
    """Remove the line ends in the first group, and make spaces of any line ends around it."""
    before, inside, after = match[0].partition(match[1])
    return " " * len(before) + inside.replace("\n", "") + " " * len(after)


def _separate_decimals(match: re.Match[str]) -> str:
    """A row of decimals can be separated if all of them have one shape."""
    groups = _closed_up(match).split(".")
    whole, places = len(groups[0]), len(groups[-1])
    if len(groups) < 3 or places < 2 or {len(group) for group in groups[1:-1]} != {whole + places}:
        return match[0]
    separated, count = re.subn(rf"(\.(?:\n?\d){{{places}}})\n", r"\1 ", match[0])
    return separated if count == len(groups) - 2 else match[0]


def _join_hyphens(text: str) -> str:
    """A hyphen joins its neighbours, unless it stands for a dash."""
    dashes = {match.start() for match in _DASH.finditer(text)}

    def joined(match: re.Match[str]) -> str:
        at = match.start() + match[0].startswith("\n")
        around = text[max(match.start() - 1, 0) : match.end() + 1]
        # A real space on one side shows a dash, which has one on the other side too.
        dash = at in dashes or match[0].count("-") > 1 or " -" in around or "- " in around
        return match[0] if dash else _closed_up(match)

    return _HYPHEN.sub(joined, text)


def _attach_quotes(text: str) -> str:
    """Straight quotes open and close in turn, unless their neighbours show otherwise."""
    opened: set[str] = set()
    unpaired = text.count('"') % 2 == 1

    def attached(match: re.Match[str]) -> str:
        left, mark, right = match[0].partition(match[1])
        before, after = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 1]
        if not left and not right and before.isalnum() and after.isalnum():
            return mark
        if not after or after in ".,;:!?)]" or mark == "’":
            opens = False
        elif not before or before in "([" or left == " " or (not right and after.isalnum()):
            opens = True
        elif right == " " or (not left and before not in "\"'"):
            opens = False
        else:
            ends_speech = unpaired and before in ",?!" and after.islower()
            possessive = mark == "'" and before == "s"
            opens = mark not in opened and not ends_speech and not possessive
        if opens:
            opened.add(mark)
            return left + mark + right.strip("\n")
        opened.discard(mark)
        return left.strip("\n") + mark + right

    return _QUOTE.sub(attached, text)
