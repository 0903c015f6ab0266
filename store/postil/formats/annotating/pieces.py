"""Gathering paragraphs into groups of an even size, whatever the sizes of their documents."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from postil.formats.annotating.layout import Layout, paragraph_stretches
from postil.formats.raw_text import Stretch
from postil.storage.regions import ENTITY, PARAGRAPH
from postil.text.pipelines.pipeline import Pipeline

# spaCy's memory grows with the length of a text, so a longer paragraph goes in pieces.
LONGEST_PIECE = 10_000
_CHARACTERS_AT_ONCE = 400_000
# A model is so much slower that its groups must be smaller, for progress to show.
_COST_OF_TAGGING = 7


@dataclass
class Group:
    """Consecutive pieces of text. Places are in letters, counted from the start of the read.

    The documents that start in the group bring all their regions, which may lie far beyond it.
    """

    texts: list[str] = field(default_factory=list)
    pipelines: list[Pipeline] = field(default_factory=list)
    bounds: list[int] = field(default_factory=list)
    # Whether each piece is of a document whose file marks its own entities.
    has_entities: list[bool] = field(default_factory=list)
    documents: list[tuple[int, Layout]] = field(default_factory=list)
    regions: list[tuple[int, Iterable[Stretch]]] = field(default_factory=list)
    # Where a token must start, and a sentence.
    cuts: list[int] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)


def groups(documents: Iterable[tuple[Layout, Pipeline]]) -> Iterator[Group]:
    group, cost, position = Group(bounds=[0]), 0, 0
    for layout, pipeline in documents:
        found, given = layout.paragraphs, layout.stretches
        sizes = [*map(_letters_in, found)]
        bounds = [*accumulate(sizes, initial=0)]
        if given:
            own = [each for each in given if each.name != PARAGRAPH]
            own += paragraph_stretches(bounds, given)
            group.cuts += [position + edge for each in given for edge in (each.start, each.end)]
        else:
            own = [Stretch(PARAGRAPH, start, end, {}) for start, end in pairwise(bounds)]
        group.breaks += [position + place for place in layout.breaks]
        group.documents.append((position, layout))
        group.regions.append((position, [*own, *layout.pages]))
        has_entities = any(each.name == ENTITY for each in given)
        for paragraph, size in zip(found, sizes, strict=True):
            is_long = len(paragraph) > LONGEST_PIECE
            for piece in pieces_of(paragraph) if is_long else [paragraph + " "]:
                position += _letters_in(piece) if is_long else size
                group.texts.append(piece)
                group.pipelines.append(pipeline)
                group.bounds.append(position)
                group.has_entities.append(has_entities)
                cost += len(piece) * (_COST_OF_TAGGING if pipeline.name else 1)
                if cost >= _CHARACTERS_AT_ONCE:
                    yield group
                    group, cost = Group(bounds=[position]), 0
    if group.texts:
        yield group


def pieces_of(paragraph: str) -> Iterator[str]:
    """Cut after a sentence if possible, else a line or word. A piece keeps the space after it."""
    start = 0
    while len(paragraph) - start > LONGEST_PIECE:
        window = paragraph[start : start + LONGEST_PIECE + 1]
        stops = [m.end() for m in re.finditer(r"""[.!?]["'”’]?\s|[。！？]\s?(?=\w)""", window)]
        gap = window.rfind("\n") + 1 or window.rfind(" ") + 1
        cut = stops[-1] if stops else gap or LONGEST_PIECE
        yield window[:cut]
        start += cut
    yield paragraph[start:] + " "


def _letters_in(paragraph: str) -> int:
    return len(paragraph) - paragraph.count(" ") - paragraph.count("\n")
