"""What a Distant Reader carrel says about a document beside its tokens: entities, and its text.

Neither is numbered like the tokens, so both are placed by matching text without its white space.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from postil.arrays import Ints, bounds_of, chained, expand
from postil.errors import InputError
from postil.formats.batch import Batch
from postil.formats.source import Source
from postil.formats.tables.metadata_table import read_table
from postil.storage import layers
from postil.storage.packing import Texts
from postil.storage.regions import ENTITY, TYPE, marks_of, record_of

# An entity found further on than this, in characters, may be a later mention of a missing one.
_NEAR = 300
_FAR = 20_000


def enriched(batches: list[Batch]) -> Batch:
    """One batch for all of them, with each document's entities, spacing and original case."""
    batch = _joined(batches)
    words = batch.tokens["word"].fill_null("")
    letters = words.str.replace_all(r"\s", "")
    bounds = bounds_of(letters.str.len_chars().to_numpy())
    text = _folded(letters.str.join("").item())
    entities: list[tuple[int, int, str]] = []
    spacing = np.zeros(len(batch), np.uint8)
    surface = pl.repeat("", len(batch), eager=True).alias(layers.SURFACE)
    ends = [*(opening.offset for opening in batch.openings[1:]), len(batch)]
    for opening, end in zip(batch.openings, ends, strict=True):
        source, start = opening.source, opening.offset
        assert source is not None
        own = bounds[start : end + 1] - bounds[start]
        joined = text[bounds[start] : bounds[end]]
        try:
            if "ent" in source.companions:
                found = _entities(source, joined, own)
                entities += [(start + first, start + last, kind) for first, last, kind in found]
            if "txt" in source.companions:
                sentences = batch.sentences[slice(*batch.sentences.searchsorted([start, end]))]
                tokens, written, spaced = _aligned(
                    source.companions["txt"], joined, own, sentences - start
                )
                spacing[start + tokens] = 1 + spaced
                differs = (written != letters.gather(start + tokens)).to_numpy()
                surface.scatter(start + tokens[differs], written.filter(differs))
        except InputError as error:
            source.note(f"Its tokens were imported, but not {error}.")
    columns = [pl.Series(layers.SPACE, ["", layers.GLUED, layers.SPACED]).gather(spacing), surface]
    firsts, lasts = (np.array([each[side] for each in entities], np.int64) for side in (0, 1))
    marks = marks_of(ENTITY, firsts, lasts, (record_of({TYPE: kind}) for *_, kind in entities))
    tokens_with = batch.tokens.with_columns(column for column in columns if (column != "").any())
    return replace(batch, tokens=tokens_with, marks=batch.marks | marks)


def _joined(batches: list[Batch]) -> Batch:
    if len(batches) == 1:
        return batches[0]
    shifted = [*zip(bounds_of(list(map(len, batches))).tolist(), batches, strict=False)]
    sids = [batch.sids for batch in batches if batch.sids is not None]
    tids = [batch.tids for batch in batches if batch.tids is not None]
    return Batch(
        pl.concat([batch.tokens for batch in batches], how="diagonal"),
        [replace(o, offset=o.offset + shift) for shift, batch in shifted for o in batch.openings],
        np.concatenate([batch.sentences + shift for shift, batch in shifted]),
        np.concatenate(sids) if sids else None,
        np.concatenate(tids) if tids else None,
    )


def _folded(text: str) -> str:
    """Lower case of the same length. Only İ would become two characters."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def _entities(source: Source, text: str, bounds: Ints) -> list[tuple[int, int, str]]:
    """The first token, last token and type of each entity that can be placed."""
    table = read_table(source.companions["ent"])
    if "entity" not in table or "type" not in table:
        return []
    table = table.filter(pl.col("entity").str.contains(r"\S"))
    names = [_folded(name) for name in table["entity"].str.replace_all(r"\s", "")]
    is_edge = np.zeros(len(text) + 1, bool)
    is_edge[bounds] = True

    def find(name: str, start: int, stop: int) -> int:
        at = text.find(name, start, stop)
        while at >= 0 and not (is_edge[at] and is_edge[at + len(name)]):
            at = text.find(name, at + 1, stop)
        return at

    found, cursor = [], 0
    for number, (name, kind) in enumerate(zip(names, table["type"].fill_null(""), strict=True)):
        at = find(name, cursor, cursor + _FAR)
        if at > cursor + _NEAR and _come_sooner(names[number + 1 : number + 4], cursor, at, find):
            continue
        if at >= 0:
            found.append((at, cursor := at + len(name), kind))
    if len(found) < len(names):
        source.note("Some entities do not match whole tokens, and were left out.")
    firsts = bounds.searchsorted([at for at, _, _ in found], "right") - 1
    lasts = bounds.searchsorted([end for _, end, _ in found]) - 1
    return list(zip(firsts.tolist(), lasts.tolist(), (kind for *_, kind in found), strict=True))


def _come_sooner(
    names: list[str], start: int, stop: int, find: Callable[[str, int, int], int]
) -> bool:
    """Whether the next entities all occur, in order, before a place."""
    for name in names:
        if (at := find(name, start, stop)) < 0:
            return False
        start = at + len(name)
    return bool(names)


def _aligned(
    source: Source, text: str, bounds: Ints, sentences: Ints
) -> tuple[Ints, pl.Series, Ints]:
    """The tokens that the original text has; how it writes them; and whether a space follows."""
    original = b"".join(source.pieces()).decode(errors="replace").replace("\0", " ")
    characters = np.frombuffer(original.encode("utf-32-le"), np.uint32)
    visible = np.flatnonzero(~np.strings.isspace(characters.view("U1")))
    solid = _folded(characters[visible].tobytes().decode("utf-32-le"))
    edges = chained(sentences, len(bounds) - 1)
    shifts, cursor = np.full(len(sentences), np.iinfo(np.int32).min), 0
    for number, (start, end) in enumerate(pairwise(bounds[edges].tolist())):
        # A short sentence could be anywhere, so it must be right here.
        reach = _FAR if end - start > 20 else 5
        if (at := solid.find(text[start:end], cursor, cursor + reach + end - start)) >= 0:
            shifts[number], cursor = at - start, at + end - start
    shift = np.repeat(shifts, np.diff(edges))
    tokens = np.flatnonzero((bounds[:-1] + shift >= 0) & (np.diff(bounds) > 0))
    starts, ends = bounds[tokens] + shift[tokens], bounds[tokens + 1] + shift[tokens]
    spelled = characters[visible.take(expand(starts, ends + 1), mode="clip")]
    spelled[bounds_of(ends - starts + 1)[1:] - 1] = 0
    written = Texts(spelled.tobytes().decode("utf-32-le").encode()).to_series()
    spaced = visible.take(ends, mode="clip") != visible[ends - 1] + 1
    return tokens, written, spaced.astype(np.uint8)
