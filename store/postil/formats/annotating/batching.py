"""Splitting and tagging groups of text, each piece by the pipeline of its language."""

from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl

from postil.arrays import Bools, Ints, bounds_of, chained, run_at
from postil.formats.annotating.marking import Marking
from postil.formats.annotating.pieces import Group
from postil.formats.batch import Batch, Opening
from postil.formats.raw_text import Stretch
from postil.storage import layers
from postil.storage.passage import Marks
from postil.storage.regions import ENTITY, PARAGRAPH, SENTENCE, TYPE
from postil.text.pipelines.pipeline import Given, Pipeline


def batches_of(groups: Iterable[Group]) -> Iterator[Batch]:
    marking, cuts, lines = Marking(), chained(0), chained(0)
    for group in groups:
        marking.add(group.regions)
        start, end = group.bounds[0], group.bounds[-1]
        cuts = chained(cuts[cuts >= start], np.array(group.cuts, np.int64))
        lines = chained(lines[lines >= start], np.array(group.breaks, np.int64))
        due = lines[: lines.searchsorted(end)]
        breaks = chained(marking.edges(PARAGRAPH, end), marking.edges(SENTENCE, end), due)
        given = Given(np.array(group.bounds), cuts, breaks, marking.spans(SENTENCE, end))
        frames, firsts, sentences, entities = zip(
            *(_annotated(group, given, each) for each in dict.fromkeys(group.pipelines)),
            strict=True,
        )
        tokens, starts = frames[0], chained(*firsts)
        if len(frames) > 1:
            tokens = pl.concat(frames, how="diagonal").fill_null("")[starts.argsort()]
            starts.sort()
        marking.add((0, each) for each in entities)
        marks = marking.take(chained(starts, end))
        offsets = starts.searchsorted([position for position, _ in group.documents]).tolist()
        documents = [(at, layout) for at, (_, layout) in zip(offsets, group.documents, strict=True)]
        if originals := [(at, layout.original) for at, layout in documents if layout.original]:
            marks[layers.ORIGINAL] = Marks.of(originals)
        openings = [
            Opening(at, each.raw.name, each.raw.source, {**each.raw.metadata, **each.metadata})
            for at, each in documents
        ]
        yield Batch(
            tokens, openings, starts.searchsorted(np.sort(chained(*sentences))), marks=marks
        )


def _annotated(
    group: Group, given: Given, pipeline: Pipeline
) -> tuple[pl.DataFrame, Ints, Ints, list[Stretch]]:
    """The tokens of one pipeline's pieces, where they and their sentences start, and entities."""
    is_own: Bools = np.array([each is pipeline for each in group.pipelines])
    bounds, sizes = given.pieces, np.diff(given.pieces) * is_own
    own_bounds = bounds_of(sizes)

    def inward(places: Ints) -> Ints:
        """As counted in this pipeline's pieces alone."""
        places = places.clip(bounds[0], bounds[-1])
        pieces = run_at(bounds[:-1], places)
        return own_bounds[pieces] + (places - bounds[pieces]) * is_own[pieces]

    text = "".join(text for text, own in zip(group.texts, is_own.tolist(), strict=True) if own)
    starts, ends = given.sentences
    moved = Given(
        np.unique(own_bounds),
        inward(given.cuts),
        inward(given.breaks),
        (inward(starts), inward(ends)),
    )
    tagged, edges = pipeline.annotate(text, moved)
    pieces = run_at(own_bounds[:-1], edges[:-1])
    firsts = edges[:-1] - own_bounds[pieces] + bounds[pieces]
    lasts = firsts + np.diff(edges)
    entities = [
        Stretch(ENTITY, int(firsts[first]), int(lasts[end - 1]), {TYPE: kind})
        for first, end, kind in tagged.entities
        if not group.has_entities[pieces[first]]
    ]
    return tagged.tokens, firsts, firsts[tagged.sentences], entities
