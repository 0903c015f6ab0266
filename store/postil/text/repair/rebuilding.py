"""The steps of a repair: find the stretches, split their letters, space their punctuation."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

from postil.progress import Progress
from postil.text.repair.addresses import part_addresses
from postil.text.repair.punctuation import punctuate
from postil.text.repair.stretches import shattered_stretches
from postil.text.repair.vocabulary import english_share, split_all
from postil.text.repair.words import Run

# A stretch with fewer letters might be a formula or a row of labels.
_CONVINCING = 100
_INTACT_SAMPLE = 1_000_000
_FUSED = re.compile(r"(?<![\w./-])\d(?:[.,]?\d){11,}")


@dataclass(frozen=True)
class Repair:
    text: str  # the very same string if nothing was shattered
    share: float  # of the non-space characters, those that lay in repaired stretches
    doubtful: list[str]  # long runs of digits, where a table has probably fused


def repair(text: str, progress: Progress | None = None) -> Repair:
    """Rebuild the shattered stretches of a text with LF line ends. Only white space changes."""
    progress = progress or Progress()
    progress.check()
    stretches = shattered_stretches(text, progress)
    if not stretches:
        return Repair(text, 0.0, [])
    pattern = _run_pattern(text)
    stretches = [(a, b) for a, b in stretches if _convinces(text[a:b], pattern, progress)]
    if not stretches:
        return Repair(text, 0.0, [])
    edges = [0, *(edge for stretch in stretches for edge in stretch), len(text)]
    intact = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    shattered = [_paragraphs(text[start:end]) for start, end in stretches]
    runs = [run for stretch in shattered for part in stretch for run in _runs(part, pattern)]
    known = Counter(pattern.findall(" ".join(intact)[:_INTACT_SAMPLE].replace("\n", " ")))
    words = iter(split_all(runs, known, progress))

    def rebuilt(paragraph: str) -> str:
        progress.check()
        return punctuate(pattern.sub(lambda _: "\n".join(next(words)), paragraph))

    repaired = ["\n\n".join(map(rebuilt, stretch)) for stretch in shattered]
    progress.report(1, 1)
    return Repair(
        "".join(kept + made for kept, made in zip(intact, [*repaired, ""], strict=True)),
        sum(map(_ink, repaired)) / _ink(text),
        [number for stretch in repaired for number in _FUSED.findall(stretch)],
    )


def _ink(text: str) -> int:
    return sum(map(len, text.split()))


def _run_pattern(text: str) -> re.Pattern[str]:
    # To `re`, accents and vowel signs are not letters.
    marks = "".join(sorted(c for c in set(text) if unicodedata.category(c).startswith("M")))
    letter = rf"(?:[^\W\d_]|[{marks}])" if marks else r"[^\W\d_]"
    return re.compile(rf"{letter}(?:\n?(?:['’]\n?)?{letter})*+")


def _convinces(stretch: str, pattern: re.Pattern[str], progress: Progress) -> bool:
    letters = sum(map(str.isalpha, stretch))
    if letters >= _CONVINCING:
        return True
    return letters >= 16 and english_share(_runs(stretch, pattern), progress) >= 0.5


def _paragraphs(stretch: str) -> list[str]:
    """Paragraphs in which a space is a certain boundary, and a line end a possible one."""
    paragraphs = re.split(r"\n\s*\n", part_addresses(stretch).strip())
    return [_attach_marks(re.sub(r"\s{2,}|[^\S\n]", " ", part.strip())) for part in paragraphs]


def _attach_marks(paragraph: str) -> str:
    for mark in set(paragraph):
        if unicodedata.category(mark).startswith("M"):
            paragraph = paragraph.replace("\n" + mark, mark)
    return paragraph


def _runs(paragraph: str, pattern: re.Pattern[str]) -> list[Run]:
    runs = []
    for match in pattern.finditer(paragraph):
        start, end = match.span()
        before = paragraph[max(start - 4, 0) : start].replace("\n", "")
        runs.append(Run(match[0], _ordinal(before), "." in paragraph[end : end + 2].lstrip()[:1]))
    return runs


def _ordinal(before: str) -> str:
    if not before[-1:].isdigit():
        return ""
    return "th" if before[-2:-1] == "1" else {"1": "st", "2": "nd", "3": "rd"}.get(before[-1], "th")
