"""Entities as BIO labels, a token a line, in the form that spaCy and Flair train on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from postil.annotation import entities
from postil.annotation.regions import keys_in, values_in
from postil.arrays import Ints, chained, changes, run_at
from postil.formats.batch import Batch
from postil.formats.export import SENTENCE_INDEX, Export
from postil.formats.headers import SHOWN_ROWS, Guess
from postil.formats.lines import read_lines
from postil.formats.reader import Options, Reader
from postil.formats.source import Source
from postil.formats.tables.guessing import declared
from postil.formats.treebanks.conll.rows import Rows, after_last_sentence, roles
from postil.formats.treebanks.openings import Openings
from postil.formats.writer import (
    Loss,
    Part,
    Plan,
    Writer,
    respellings,
    some,
    spellings,
    write_lines,
)
from postil.storage.regions import TYPE
from postil.wording import counted

# spaCy knows a document only by this very line, whatever the columns are. The others have tabs,
# because Flair takes a line that starts with `# ` for a comment.
DOCUMENT_START = "-DOCSTART- -X- O O"
LABELS = "ner"
_START = re.compile(rb"\s*-DOCSTART- -X- O O\s+[^\t\n]+\t([^\t\n]+\t)?(O|[BI]-\S+)[ \t]*(\n|$)")
# Where Python's `split` would cut a cell, and the word that would start a document.
_UNSAFE = r"[\s\x1c-\x1f]|^-(DOCSTART)-$"


@dataclass(frozen=True)
class BioReader(Reader):
    """For the files of the writer below. Those of other programs have their columns guessed."""

    name = "bio"
    title = "BIO columns"

    names: tuple[str, ...]

    @classmethod
    def recognise(cls, source: Source, options: Options) -> Self | None:
        if not (found := _START.match(source.head)):
            return None
        names = roles(source, options, ("word", "pos", LABELS) if found[1] else ("word", LABELS))
        return cls(names) if names else None

    def guess(self, source: Source) -> Guess:
        rows = (line.split("\t") for line in source.first_lines(3000))
        return declared(source, (), self.names, [r for r in rows if len(r) > 1][:SHOWN_ROWS])

    def read(self, sources: Sequence[Source]) -> Iterator[Batch]:
        openings, width = Openings(), len(self.names)
        for lines in read_lines(sources, cut=after_last_sentence):
            texts = lines.series().str.strip_chars(" \t")
            is_start = (texts == DOCUMENT_START).to_numpy()
            at = np.flatnonzero(~is_start & (texts != "").to_numpy())
            cells = texts.gather(at).str.split("\t")
            rows = Rows(lines, cells, at, cells.list.len().to_numpy(), keeps_quotes=True)
            rows.check_widths(rows.widths != width, width)
            starts = dict.fromkeys(np.flatnonzero(is_start).tolist(), "")
            sentences = np.flatnonzero(changes(at - np.arange(len(at))))
            tokens, documents = rows.attributes(self.names, ["_"]), openings.of(lines, at, starts)
            yield Batch(tokens, documents, sentences, place=lines.places(at))


class _Labels:
    """One column holds no overlaps, so the entity that starts first is kept, or else the longer."""

    def __init__(self, found: pl.DataFrame) -> None:
        starts, ends = found["start"].to_numpy(), found["end"].to_numpy()
        is_kept, reach = np.ones(len(found), bool), 0
        if (starts[1:] < ends[:-1]).any():
            for at, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
                is_kept[at] = start >= reach
                reach = end if is_kept[at] else reach
        self.left_out = len(found) - int(is_kept.sum())
        self.starts, self.ends = starts[is_kept], ends[is_kept]
        types = values_in(found["record"].filter(is_kept), TYPE).fill_null("")
        self.types = spellings(sorted(types.unique()), _spelled_type)
        self._types = types.replace(self.types)

    def of(self, first: int, length: int, sentences: Ints) -> pl.Series:
        """For some tokens from `first` on. No entity goes on past its sentence."""
        if not len(self.starts):
            return pl.repeat("O", length, eager=True)
        at = first + np.arange(length)
        owners = run_at(self.starts, at)
        begins = self.starts[owners] == at
        begins[sentences] = True
        labels = pl.Series(["I-", "B-"]).gather(begins.view(np.uint8)) + self._types.gather(owners)
        return labels.set(pl.Series((owners < 0) | (self.ends[owners] <= at)), "O")


def _spelled_type(type: str) -> str:
    return re.sub(r"\s|^\W", "_", type) or "ENT"


def _plan(export: Export, path: Path) -> Plan:
    found, columns = export.entities(), entities.columns(export.snapshot)
    labels, names = _Labels(found), ["word", *["pos"] * export.uses("pos")]
    # A later column, such as that of predicted labels, has entities that are not `ent`.
    own = [name for column in columns[:1] for name in column.names if name in export.attributes]
    return Plan(
        partial(_write, export, names, labels),
        set(),
        lambda: _cell_losses(export, names) + _entity_losses(export, found, labels, own),
        regions=entities.region_names(export.snapshot),
        attributes=names,
        kept_attributes=[*names, *own],
    )


def _cell_losses(export: Export, names: list[str]) -> list[Loss]:
    losses = [Loss("the documents' names", Part.DOCUMENT_NAMES, is_left_out=True)]
    for name in names:
        values = export.values(name)
        if values.str.contains(_UNSAFE).any() or ("" if name == "word" else "_") in values:
            text = f"In {some([name])}, white space and empty values are written as _."
            losses.append(Loss(text, Part.ATTRIBUTES, (name,)))
    return losses


def _entity_losses(
    export: Export, found: pl.DataFrame, labels: _Labels, own: list[str]
) -> list[Loss]:
    losses = respellings("entity type", labels.types, Part.ENTITIES)
    if fields := [key for key in keys_in(found["record"]) if key != TYPE]:
        losses.append(Loss(f"the entities' fields {some(fields)}", Part.REGIONS, is_left_out=True))
    if labels.left_out:
        text = f"{labels.left_out:,} of the entities, for lying in or across another"
        losses.append(Loss(text, Part.ENTITIES, is_left_out=True))
    first, begun, is_same = 0, 0, own == [LABELS]
    for frame in export.frames([SENTENCE_INDEX, LABELS]):
        starts = np.flatnonzero(changes(frame[SENTENCE_INDEX].to_numpy()))
        written = labels.of(first, len(frame), starts)
        first, begun = first + len(frame), begun + int(written.str.starts_with("B").sum())
        is_same = is_same and (written == frame[LABELS]).all()
    if cuts := begun - len(labels.starts):
        losses.append(Loss(f"Entities are cut at {counted(cuts, 'sentence end')}.", Part.ENTITIES))
    if not is_same:
        text = "Entities become BIO labels" if len(found) else "With no entities, all labels are O"
        text += f", which read back as the attribute {some([LABELS])}."
        losses.append(Loss(text, Part.ATTRIBUTES, (LABELS, *own)))
    return losses


def _write(export: Export, names: list[str], labels: _Labels, path: Path) -> None:
    cells = [pl.col(name).str.replace_all(_UNSAFE, "_${1}").replace("", "_") for name in names]
    first = 0
    with path.open("wb") as out:
        for batch in export.batches():
            own = labels.of(first, len(batch), batch.sentences)
            lines = batch.tokens.select(pl.concat_str(*cells, own, separator="\t")).to_series()
            ends, starts = chained(batch.sentences[1:], len(batch)), batch.document_starts
            between = [(ends, ""), (starts, DOCUMENT_START + "\n")]
            others = [(at, pl.repeat(text, len(at), eager=True)) for at, text in between]
            write_lines(out, lines, others)
            first += len(batch)


WRITER = Writer("BIO columns", (".iob", ".bio", ".conll"), _plan)
