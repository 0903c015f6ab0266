"""What a format's writer is given: part of a corpus, as batches and as tables."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from postil import parallel
from postil.annotation import entities
from postil.annotation.regions import Regions, marked, marked_names, sentences
from postil.arrays import Ints, chained, changes, distinct, expand, owners_of
from postil.formats.batch import Batch, Opening
from postil.formats.headers import free_name
from postil.formats.numbering import Counter
from postil.progress import Progress
from postil.spans import Spans
from postil.storage import layers
from postil.storage.passage import Passage
from postil.storage.regions import OPENS, SENTENCE
from postil.view import View

BATCH_TOKENS = 1 << 18
# What `Export.frames` offers beside attributes: the indexes of each token's document and sentence,
# its numbers, and the format that it was imported from.
DOCUMENT_INDEX, SENTENCE_INDEX = "#document index", "#sentence index"
SIDS, TIDS, FORMAT = "#sid", "#tid", "#format"


@dataclass(frozen=True)
class Exported:
    """The documents of an export, in order. `metadata` has hidden keys too."""

    names: list[str]
    imported_names: list[str]
    formats: list[str]
    metadata: dict[str, list[str]]
    # The path that they all came from; empty if there were several.
    file: str
    # Whether any lacks some of its sentences, and whether the first lacks its beginning.
    are_cut: bool
    start_midway: bool


class Export:
    """The tokens of a view, widened to whole sentences. Batches have their `sids` and `tids`.

    `notes` maps hidden attributes that hold notes to the names under which they are exported.
    """

    def __init__(self, view: View, progress: Progress, notes: Mapping[str, str]) -> None:
        snapshot, spans = view.snapshot, view.spans
        self.snapshot, self._progress = snapshot, progress
        starts, _ = snapshot.sentences_around(spans.starts)
        _, ends = snapshot.sentences_around(spans.ends - 1)
        self._spans = Spans.covering(starts.astype(np.int64), ends.astype(np.int64)).joined()
        self.length = len(self._spans)
        self.is_whole = self.length == len(snapshot)
        documents = snapshot.documents
        firsts, lasts = documents.at(self._spans.starts), documents.at(self._spans.ends - 1)
        self._documents = distinct(expand(firsts, lasts + 1))
        self._used: dict[str, Ints] = {}
        self._values: dict[str, pl.Series] = {}
        # For each attribute that holds notes, the hidden one that it comes from.
        self.notes: dict[str, str] = {}
        for hidden, name in notes.items():
            if self.uses(hidden):
                self.notes[free_name(name, snapshot.attributes)] = hidden
        self.attributes = [
            name
            for name in snapshot.attributes
            if self.is_whole or name in layers.CORE_ATTRIBUTES or self.uses(name)
        ] + list(self.notes)

    @cached_property
    def documents(self) -> Exported:
        documents, indexes = self.snapshot.documents, self._documents.tolist()
        bounds, sources = documents.token_bounds, documents.sources
        metadata = {key: [v[at] for at in indexes] for key, v in documents.all_metadata.items()}
        paths = {sources[at][0] for at in indexes}
        return Exported(
            [documents.names[at] for at in indexes],
            [documents.imported_names[at] for at in indexes],
            [sources[at][1] for at in indexes],
            {key: values for key, values in metadata.items() if any(values)},
            file=paths.pop() if len(paths) == 1 else "",
            are_cut=self.length < int(np.diff(bounds)[self._documents].sum()),
            start_midway=bool((self._spans.starts[:1] != bounds[self._documents[:1]]).any()),
        )

    def uses(self, attribute: str) -> bool:
        return bool(self._used_ids(attribute).any())

    def values(self, attribute: str) -> pl.Series:
        """Each value that the tokens have, once. One of them may be empty."""
        if attribute not in self._values:
            self._values[attribute] = self._lexicon(attribute)[self._used_ids(attribute)]
        return self._values[attribute]

    def has_value(self, attribute: str, value: str) -> bool:
        return (self.values(attribute) == value).any()

    def shared(self, key: str, format: str) -> str:
        """A metadata value, if all the documents came from this format and agree on it."""
        values = set(self.documents.metadata.get(key, []))
        return values.pop() if len(values) == 1 and {*self.documents.formats} == {format} else ""

    def marks(self, layer: str) -> Iterator[pl.DataFrame]:
        """The position and text of the tokens' marks in a layer, some at a time."""
        for piece in self._pieces() if layer in self.snapshot.blocks.mark_layers else ():
            start = int(piece.starts[0])
            found = self.snapshot.blocks.marks(layer, start, int(piece.ends[-1]))
            at = found.offsets + start
            frame = pl.DataFrame({"position": at, "text": found.texts.to_series()})
            yield frame.filter(piece.holds(at))

    def is_marked(self, layer: str) -> bool:
        return any(map(len, self.marks(layer)))

    def batches(self) -> Iterator[Batch]:
        done = 0
        for batch in parallel.ahead(self._batches()):
            self._progress.report(done, self.length)
            done += len(batch)
            yield batch

    def batches_with_tables(self) -> Iterator[tuple[Batch, pl.DataFrame]]:
        """Each batch, also as a row a token: document, sid, tid, then the attributes."""
        name = ""
        for batch in self.batches():
            assert batch.sids is not None
            names = pl.Series([name, *(opening.name for opening in batch.openings)])
            name = names[-1]
            openings = chained(0, batch.document_starts)
            columns = [
                names[owners_of(openings, len(batch))].alias("document"),
                pl.Series("sid", batch.sids[owners_of(batch.sentences, len(batch))]).cast(pl.Int64),
                pl.Series("tid", batch.tids).cast(pl.Int64),
            ]
            yield batch, pl.DataFrame(columns + [batch.tokens[name] for name in self.attributes])

    def tables(self) -> Iterator[pl.DataFrame]:
        """Just the rows. There is at least one table, if only an empty one."""
        if not self.length:
            schema = {"document": pl.String, "sid": pl.Int64, "tid": pl.Int64}
            yield pl.DataFrame(schema=schema | dict.fromkeys(self.attributes, pl.String))
        for _, table in self.batches_with_tables():
            yield table

    def frames(self, names: Iterable[str]) -> Iterator[pl.DataFrame]:
        """Only some columns, which is quicker. An attribute that the corpus lacks is empty."""
        wanted = list(names)
        for piece in self._pieces():
            self._progress.check()
            positions = piece.positions()
            yield pl.DataFrame({name: self._column(name, positions) for name in wanted})

    def has_token(self, condition: pl.Expr) -> bool:
        """Whether any token meets a condition on the columns of `frames`."""
        frames = self.frames(set(condition.meta.root_names()))
        return any(frame.select(condition.any()).item() for frame in frames)

    def regions(self) -> pl.DataFrame:
        """The name, start, end and record of fields of every region but the documents."""
        names = dict.fromkeys([SENTENCE, *marked_names(self.snapshot)])
        return pl.concat(map(self.regions_named, names))

    def regions_named(self, name: str) -> pl.DataFrame:
        if name == SENTENCE:
            found = sentences(self.snapshot, 0, len(self.snapshot), [OPENS + SENTENCE])
        else:
            found = marked(self.snapshot, name, 0, len(self.snapshot))
        return self._placed(found).with_columns(name=pl.lit(name))

    def entities(self) -> pl.DataFrame:
        """The start, end and record of each `ent`, in whichever column or region it is kept."""
        return self._placed(entities.read(self.snapshot, 0, len(self.snapshot)))

    def _placed(self, found: Regions) -> pl.DataFrame:
        starts, ends = self._spans.before(found.starts), self._spans.before(found.ends)
        frame = pl.DataFrame({"start": starts, "end": ends, "record": found.records()})
        return frame.filter(starts < ends)

    def document_ends(self) -> Ints:
        """Counted in these tokens, as the edges of regions are."""
        return self._spans.before(self.snapshot.documents.token_bounds[self._documents + 1])

    def has_own_numbers(self) -> tuple[bool, bool]:
        """Whether counting from 1 would give the sentences other numbers; and the tokens."""
        snapshot = self.snapshot
        own_sids = own_tids = False
        counter, last = Counter(), -1
        for piece in self._pieces():
            positions = piece.positions()
            first, final = snapshot.sentences_at(positions[[0, -1]]).tolist()
            indexes = np.arange(first, final + 1)
            starts, ends = snapshot.sentence_spans(indexes)
            kept = piece.holds(starts)
            indexes, starts, ends = indexes[kept], starts[kept], ends[kept]
            owners = snapshot.documents.at(starts)
            sids = counter.count(len(starts), np.flatnonzero(changes(owners) & (owners != last)))
            last = owners[-1]
            tids = positions - np.repeat(starts, ends - starts) + 1
            own_sids |= bool((snapshot.sids.take(indexes) != sids).any())
            own_tids |= bool((snapshot.tids.take(positions) != tids).any())
            if own_sids and own_tids:
                break
        return own_sids, own_tids

    def _used_ids(self, attribute: str) -> Ints:
        stored = self.notes.get(attribute, attribute)
        if stored not in self.snapshot.columns:
            return np.zeros(1, np.int64)
        if stored not in self._used:
            is_used = self.snapshot.lexicons[stored].counts() > 0
            if not self.is_whole and is_used[1:].any():
                is_used = np.zeros(len(is_used), bool)
                for piece in self._pieces():
                    is_used[self.snapshot.columns[stored].take(piece.positions())] = True
            self._used[stored] = np.flatnonzero(is_used)
        return self._used[stored]

    def _lexicon(self, attribute: str) -> pl.Series:
        if attribute in self.notes:
            notes = self.snapshot.lexicons[self.notes[attribute]].values()
            return notes.str.replace_all(r"[\t\r\n]+", " ")
        lexicon = self.snapshot.lexicons.get(attribute)
        return pl.Series([""]) if lexicon is None else lexicon.values()

    def _column(self, name: str, positions: Ints) -> pl.Series:
        snapshot = self.snapshot
        if name == TIDS:
            return pl.Series(snapshot.tids.take(positions))
        if name in (SENTENCE_INDEX, SIDS):
            first, last = snapshot.sentences_at(positions[[0, -1]]).tolist()
            indexes = np.arange(first, last + 1)
            starts = positions.searchsorted(snapshot.sentence_starts.take(indexes))
            numbers = snapshot.sids.take(indexes) if name == SIDS else indexes
            return pl.Series(np.repeat(numbers, np.diff(starts, append=len(positions))))
        if name in (DOCUMENT_INDEX, FORMAT):
            owners = snapshot.documents.at(positions)
            if name == DOCUMENT_INDEX:
                return pl.Series(owners)
            sources = snapshot.documents.sources[owners[0] : owners[-1] + 1]
            return pl.Series([format for _, format in sources]).gather(owners - owners[0])
        column = snapshot.columns.get(self.notes.get(name, name))
        ids = np.zeros_like(positions) if column is None else column.take(positions)
        return self._lexicon(name)[ids]

    def _pieces(self) -> Iterator[Spans]:
        snapshot = self.snapshot
        wanted = self._spans.take(np.arange(BATCH_TOKENS, self.length, BATCH_TOKENS))
        cuts = snapshot.sentence_starts.take(snapshot.sentences_at(wanted)).tolist()
        for start, end in pairwise([0, *cuts, len(snapshot)]):
            if len(piece := self._spans & Spans.of([(start, end)])):
                yield piece

    def _batches(self) -> Iterator[Batch]:
        snapshot, documents = self.snapshot, self.snapshot.documents
        names = [name for name in snapshot.lexicons if not layers.is_hidden(name)]
        names += [name for name in (layers.SPACE, layers.SURFACE) if name in snapshot.lexicons]
        lexicons = {name: self._lexicon(name) for name in [*names, *self.notes]}
        last = -1
        for piece in self._pieces():
            passage = Passage.join([snapshot.passage(*span) for span in piece.pairs()])
            owners = documents.at(piece.take(passage.sentences))
            new = changes(owners) & (owners != last)
            last = owners[-1]
            starts = zip(passage.sentences[new].tolist(), owners[new].tolist(), strict=True)
            openings = [self._opening(offset, at) for offset, at in starts]
            ids = {name: passage.ids(self.notes.get(name, name)) for name in lexicons}
            tokens = pl.DataFrame({name: lexicons[name][ids[name]] for name in lexicons})
            yield Batch(
                tokens, openings, passage.sentences, passage.sids, passage.tids, passage.marks
            )

    def _opening(self, offset: int, at: int) -> Opening:
        documents = self.snapshot.documents
        metadata = {key: values[at] for key, values in documents.all_metadata.items() if values[at]}
        return Opening(offset, documents.names[at], None, metadata, documents.sources[at][1])
