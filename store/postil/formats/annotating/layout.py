"""Laying one raw text out in paragraphs and regions.

Repair and paragraphs change only white space. So places are counted in *letters*, which here are
all the characters that are not white space.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from postil.formats.raw_text import RawText, Stretch
from postil.progress import Progress
from postil.storage.regions import PARAGRAPH, SENTENCE
from postil.text.paragraphs import PAGE_BREAK, join_broken_words, paragraphs, written_paragraphs
from postil.text.splitting.lines import sentence_ends
from postil.wording import counted, shortened
lazy from postil.text.repair.rebuilding import repair

PAGE = "page"
TAGGER, RELATIONS, RECONSTRUCTED = "tagger", "relations", "reconstructed"
# Hidden metadata of raw text: the language that its lemmas and tags were made for.
MADE_FOR = "#made for"
# Writers of Thai, Lao, Burmese and Khmer may part their words with spaces of no width.
_HIDDEN_SPACE = re.compile("\u200b(?<=[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff].)")


@dataclass(slots=True)
class Layout:
    """`stretches`, `pages` and `breaks` are in letters."""

    raw: RawText
    paragraphs: list[str] = field(default_factory=list)
    stretches: Sequence[Stretch] = ()
    pages: Sequence[Stretch] = ()
    metadata: dict[str, str] = field(default_factory=dict)
    # Where a sentence must start.
    breaks: Sequence[int] = ()
    # Empty unless the text was repaired.
    original: str = ""

    def note(self, text: str) -> None:
        if self.raw.source:
            self.raw.source.note(text)


def lay_out(raw: RawText, language: str, may_repair: bool, progress: Progress) -> Layout:
    layout = Layout(raw)
    text = raw.text if raw.text.isascii() else _HIDDEN_SPACE.sub(" ", raw.text)
    joined, dropped = join_broken_words(text, language) if raw.is_typeset else (text, [])
    if raw.stretches:
        layout.stretches = _in_letters(layout, text, dropped)
    text = joined
    if PAGE_BREAK in text:
        if all(stretch.name != PAGE for stretch in layout.stretches):
            bounds = pairwise(accumulate(map(_letters_in, text.split(PAGE_BREAK)), initial=0))
            layout.pages = [Stretch(PAGE, *b, {"n": str(n)}) for n, b in enumerate(bounds, 1)]
        text = text.replace(PAGE_BREAK, "" if raw.is_typeset else " ")
    if may_repair:
        text = _repaired(layout, text, progress)
    if not raw.is_typeset:
        layout.paragraphs = written_paragraphs(text)
        return layout
    if all(each.name != SENTENCE for each in layout.stretches):
        layout.breaks = sentence_ends(text)
    layout.paragraphs = paragraphs(text, keeps_lines=bool(layout.breaks))
    return layout


def paragraph_stretches(bounds: list[int], given: Sequence[Stretch]) -> list[Stretch]:
    """`bounds` are those that the text shows. None counts inside a sentence that is given."""
    edges = set(bounds)
    for sentence in (each for each in given if each.name == SENTENCE):
        edges.difference_update(
            bounds[bisect_right(bounds, sentence.start) : bisect_left(bounds, sentence.end)]
        )
    own = [each for each in given if each.name == PARAGRAPH]
    ordered = sorted(edges.union(*((each.start, each.end) for each in own)))
    found = [Stretch(PARAGRAPH, start, end, {}) for start, end in pairwise(ordered)]
    # Of nested ones, the innermost comes last and so gives the fields.
    for each in sorted(own, key=lambda each: each.start - each.end):
        for at in range(bisect_left(ordered, each.start), bisect_left(ordered, each.end)):
            found[at] = found[at]._replace(fields=each.fields)
    return found


def _letters_in(text: str) -> int:
    return sum(map(len, text.split()))


def _in_letters(layout: Layout, text: str, dropped: list[int]) -> list[Stretch]:
    """`dropped` are the offsets of the hyphens that were taken out."""
    stretches = layout.raw.stretches
    edges = sorted({edge for each in stretches for edge in (each.start, each.end)})
    counts = accumulate(_letters_in(text[a:b]) for a, b in pairwise([0, *edges]))
    letters = {e: count - bisect_left(dropped, e) for e, count in zip(edges, counts, strict=True)}
    moved = [Stretch(name, letters[a], letters[b], fields) for name, a, b, fields in stretches]
    for name in {each.name for each in moved if each.start >= each.end} - {PARAGRAPH, SENTENCE}:
        layout.note(f"A region {name} that holds no text was left out.")
    return [each for each in moved if each.start < each.end]


def _repaired(layout: Layout, text: str, progress: Progress) -> str:
    if not (repaired := repair(text, progress)).share:
        return text
    layout.metadata[RECONSTRUCTED] = f"{max(repaired.share, 0.01):.0%} of the text"
    layout.original = layout.raw.text
    layout.note("Its text was shattered, so its words were reconstructed. The original is kept.")
    if repaired.fused_numbers:
        example = shortened(repaired.fused_numbers[0], 24)
        runs = counted(len(repaired.fused_numbers), "long run")
        layout.note(f"{runs} of digits may be table cells that fused, such as {example}")
    return repaired.text
