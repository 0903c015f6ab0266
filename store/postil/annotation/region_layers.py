"""The regions of a corpus by name, wherever each kind is kept. None of this needs Polars."""

from postil.annotation import entities, regions
from postil.annotation.regions import Region, Regions
from postil.storage import layers
from postil.storage.regions import CONTRACTION, ENTITY, SENTENCE
from postil.storage.snapshot import Snapshot


def names(snapshot: Snapshot) -> list[str]:
    found = [SENTENCE, *regions.marked_names(snapshot)]
    if entities.region_names(snapshot) or entities.columns(snapshot):
        found.append(ENTITY)
    if layers.SURFACE in snapshot.lexicons and layers.CONLLU_BEFORE in snapshot.blocks.mark_layers:
        found.append(CONTRACTION)
    return list(dict.fromkeys(found))


def read(snapshot: Snapshot, name: str, start: int = 0, end: int | None = None) -> Regions:
    """Those that touch a range of tokens, each whole. There are none of an unknown name."""
    end = len(snapshot) if end is None else min(end, len(snapshot))
    if name == SENTENCE:
        return regions.sentences(snapshot, start, end)
    if name == ENTITY:
        return entities.read(snapshot, start, end)
    if is_contraction(snapshot, name):
        return regions.contractions(snapshot, start, end)
    return regions.marked(snapshot, name, start, end)


def touching(snapshot: Snapshot, name: str, start: int, end: int) -> list[Region]:
    """As `read`, for the few that are in view."""
    return read(snapshot, name, start, end).rows()


def is_contraction(snapshot: Snapshot, name: str) -> bool:
    """A source may have tags of this name, which are regions like any other."""
    return name == CONTRACTION and name not in regions.marked_names(snapshot)
