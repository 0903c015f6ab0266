"""The comments that name and describe a document."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from postil.arrays import chained
from postil.formats.batch import Batch, Opening
from postil.storage import layers
from postil.storage.packing import Texts
from postil.storage.passage import Marks

ABOUT_DOCUMENT = r"^#\s*(newdoc|meta::)"


def statement(comment: str) -> tuple[str | None, str]:
    """A metadata key and its value; or None and the document's id."""
    key, _, value = (part.strip() for part in comment[1:].partition("="))
    if re.fullmatch(r"newdoc([ _]id)?", key):
        return None, value
    return re.sub(r"^(newdoc[ _]|meta::)", "", key).lstrip("#"), value


def with_documents(batch: Batch, kept: Marks, is_first: bool) -> Marks:
    """The source's own lines, changed only where a document has been renamed or described."""
    lines = kept.texts.to_series()
    about = np.flatnonzero(lines.str.contains(ABOUT_DOCUMENT).to_numpy())
    texts, offsets = lines.gather(about).to_list(), kept.offsets[about]
    ends = chained(batch.sentences[1:], len(batch))
    dropped, made = np.zeros(len(kept), bool), []
    for opening in batch.openings:
        end = ends[batch.sentences.searchsorted(opening.offset)]
        own = slice(*offsets.searchsorted([opening.offset, end]))
        needs_name = opening.format != "conllu" or bool(opening.offset or not is_first)
        wanted = list(_comments(opening, texts[own], needs_name))
        if wanted != texts[own]:
            dropped[about[own]] = True
            made += [(opening.offset, line) for line in wanted]
    if not (made or dropped.any()):
        return kept
    # The declaration of columns has to stay the first line.
    new, stays = Marks.of(made), np.flatnonzero(~dropped)
    follows = ~lines.gather(stays).str.contains(r"^#\s*global\.columns").to_numpy()
    places = np.concatenate([new.offsets * 3 + 1, kept.offsets[stays] * 3 + follows * 2])
    order = np.argsort(places, kind="stable")
    merged = pl.concat([new.texts.to_series(), lines.gather(stays)]).gather(order)
    return Marks(places[order] // 3, Texts.of_series(merged))


def _comments(opening: Opening, own: list[str], needs_name: bool) -> Iterator[str]:
    said = dict(map(statement, own))
    now = {
        key: re.sub(r"[\r\n]+", " ", value)
        for key, value in opening.metadata.items()
        if not layers.is_hidden(key)
    }
    name = f"# newdoc id = {opening.name}"
    if needs_name and None not in said:
        yield name
    for line in own:
        key, value = statement(line)
        if key is None:
            # A small number in brackets only tells namesakes apart.
            pattern = re.escape(re.sub(r"\t+", " ", value)) + r"( \(\d{1,3}\))?"
            is_renamed = value and value == said[None] and not re.fullmatch(pattern, opening.name)
            yield name if is_renamed else line
        elif not key or now.get(key, "") == said[key]:
            yield line
        elif key in now:
            yield f"{line.partition('=')[0].rstrip()} = {now[key]}"
    for key in (key for key in now if key not in said):
        yield re.sub(r"[\r\n]+", " ", f"# meta::{key} = {now[key]}")
