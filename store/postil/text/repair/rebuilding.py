"""The steps of a repair: find the passages, split their letters, space their punctuation."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from postil.progress import Progress
from postil.text.repair.addresses import separate_addresses
from postil.text.repair.detection import shattered_passages
from postil.text.repair.language_model import LanguageModel
from postil.text.repair.learning import english_share, model_for
from postil.text.repair.punctuation import punctuate
from postil.text.repair.segmentation import Run, split

# A passage with fewer letters might be a formula or a row of labels.
_ENOUGH_LETTERS = 100
_INTACT_SAMPLE = 1_000_000
_FUSED = re.compile(r"(?<![\w./-])\d(?:[.,]?\d){11,}")


@dataclass(frozen=True)
class Repair:
    text: str  # unchanged if nothing was shattered
    share: float  # of the non-space characters, those that lay in repaired passages
    fused_numbers: list[str]  # long runs of digits, where a table has probably fused


def repair(text: str, progress: Progress | None = None) -> Repair:
    """Rebuild the shattered passages of a text with LF line ends. Only white space changes."""
    progress = progress or Progress()
    progress.check()
    passages = shattered_passages(text, progress)
    if passages:
        pattern = _run_pattern(text)
        passages = [(a, b) for a, b in passages if _is_text(text[a:b], pattern, progress)]
    if not passages:
        return Repair(text, 0.0, [])
    edges = [0, *(edge for passage in passages for edge in passage), len(text)]
    intact = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    shattered = [_paragraphs(text[start:end]) for start, end in passages]
    runs = [run for passage in shattered for part in passage for run in _runs(part, pattern)]
    known = Counter(pattern.findall(" ".join(intact)[:_INTACT_SAMPLE].replace("\n", " ")))
    words = _words_of(runs, model_for(runs, known, progress), progress)

    def rebuilt(paragraph: str) -> str:
        progress.check()
        return punctuate(pattern.sub(lambda _: "\n".join(next(words)), paragraph))

    repaired = ["\n\n".join(map(rebuilt, passage)) for passage in shattered]
    progress.report(1, 1)
    return Repair(
        "".join(kept + made for kept, made in zip(intact, [*repaired, ""], strict=True)),
        sum(map(_visible_length, repaired)) / _visible_length(text),
        [number for passage in repaired for number in _FUSED.findall(passage)],
    )


def _words_of(runs: list[Run], model: LanguageModel, progress: Progress) -> Iterator[list[str]]:
    for done, run in enumerate(runs):
        if not done % 64:
            progress.report(done, len(runs))
        yield split(run, model, progress)


def _visible_length(text: str) -> int:
    return sum(map(len, text.split()))


def _run_pattern(text: str) -> re.Pattern[str]:
    # To `re`, accents and vowel signs are not letters.
    marks = "".join(sorted(c for c in set(text) if unicodedata.category(c).startswith("M")))
    letter = rf"(?:[^\W\d_]|[{marks}])" if marks else r"[^\W\d_]"
    return re.compile(rf"{letter}(?:\n?(?:['’]\n?)?{letter})*+")


def _is_text(passage: str, pattern: re.Pattern[str], progress: Progress) -> bool:
    letters = sum(map(str.isalpha, passage))
    if letters >= _ENOUGH_LETTERS:
        return True
    return letters >= 16 and english_share(_runs(passage, pattern), progress) >= 0.5


def _paragraphs(passage: str) -> list[str]:
    """Paragraphs in which a space is a certain boundary, and a line end a possible one."""
    paragraphs = re.split(r"\n\s*\n", separate_addresses(passage).strip())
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
