"""Part of a corpus, as batches for a writer."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from postil import parallel
from postil.annotation.regions import marked, marked_names, sentences
from postil.arrays import Ints, chained, changes, distinct, expand, owners_of
from postil.editing import states
from postil.formats import writer
from postil.formats.batch import Batch, Opening
from postil.formats.headers import free_name
from postil.formats.numbering import Counter
from postil.formats.writer import Exported
from postil.progress import Progress
from postil.spans import Spans
from postil.storage import layers
from postil.storage.passage import Passage
from postil.storage.regions import OPENS, SENTENCE
from postil.view import View

BATCH_TOKENS = 1 << 18
_NOTE_ATTRIBUTES = {states.NOTE: "note", states.SENTENCE_NOTE: "sentence_note"}


class ExportBatches:
    """The spans are widened to whole sentences. See `formats.writer.Export` for the methods.

    With `notes`, those are given as attributes, each on one line.
    """

    def __init__(self, view: View, progress: Progress, notes: bool = False) -> None:
        snapshot, spans = view.snapshot, view.spans
        self.snapshot, self._progress = snapshot, progress
        starts, _ = snapshot.sentence_spans(snapshot.sentences_at(spans.starts))
        _, ends = snapshot.sentence_spans(snapshot.sentences_at(spans.ends - 1))
        self._spans = Spans.covering(starts.astype(np.int64), ends.astype(np.int64)).joined()
        self.length = len(self._spans)
        self.is_whole = self.length == len(snapshot)
        documents = snapshot.documents
        firsts, lasts = documents.at(self._spans.starts), documents.at(self._spans.ends - 1)
        self._documents = distinct(expand(firsts, lasts + 1))
        self._used: dict[str, Ints] = {}
        # For each attribute that holds notes, the hidden one that it comes from.
        self.notes: dict[str, str] = {}
        for hidden, name in _NOTE_ATTRIBUTES.items():
            if notes and self.uses(hidden):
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
        return self._lexicon(attribute).gather(self._used_ids(attribute))

    def shared(self, key: str, format: str) -> str:
        values = set(self.documents.metadata.get(key, []))
        return values.pop() if len(values) == 1 and {*self.documents.formats} == {format} else ""

    def marks(self, layer: str) -> Iterator[pl.DataFrame]:
        for piece in self._pieces() if layer in self.snapshot.blocks.mark_layers else ():
            start = int(piece.starts[0])
            found = self.snapshot.blocks.marks(layer, start, int(piece.ends[-1]))
            frame = pl.DataFrame(
                {"position": found.offsets + start, "text": found.texts.to_series()}
            )
            yield frame.filter(piece.holds(found.offsets + start))

    def is_marked(self, layer: str) -> bool:
        return any(map(len, self.marks(layer)))

    def batches(self) -> Iterator[Batch]:
        done = 0
        for batch in parallel.ahead(self._batches()):
            self._progress.report(done, self.length)
            done += len(batch)
            yield batch

    def batches_with_tables(self) -> Iterator[tuple[Batch, pl.DataFrame]]:
        name = ""
        for batch in self.batches():
            assert batch.sids is not None
            names = pl.Series([name, *(opening.name for opening in batch.openings)])
            name = names[-1]
            openings = chained(0, batch.document_starts)
            columns = [
                names.gather(owners_of(openings, len(batch))).alias("document"),
                pl.Series("sid", batch.sids[owners_of(batch.sentences, len(batch))]).cast(pl.Int64),
                pl.Series("tid", batch.tids).cast(pl.Int64),
            ]
            yield batch, pl.DataFrame(columns + [batch.tokens[name] for name in self.attributes])

    def tables(self) -> Iterator[pl.DataFrame]:
        if not self.length:
            schema = {"document": pl.String, "sid": pl.Int64, "tid": pl.Int64}
            yield pl.DataFrame(schema=schema | dict.fromkeys(self.attributes, pl.String))
        for _, table in self.batches_with_tables():
            yield table

    def frames(self, names: Iterable[str]) -> Iterator[pl.DataFrame]:
        wanted = list(names)
        for piece in self._pieces():
            self._progress.check()
            positions = piece.positions()
            yield pl.DataFrame({name: self._column(name, positions) for name in wanted})

    def has_token(self, condition: pl.Expr) -> bool:
        frames = self.frames(set(condition.meta.root_names()))
        return any(frame.select(condition.any()).item() for frame in frames)

    def regions(self) -> pl.DataFrame:
        return pl.concat(map(self.regions_named, dict.fromkeys([SENTENCE, *self.marked_regions()])))

    def marked_regions(self) -> list[str]:
        """The names of the corpus's regions, whether or not these tokens lie in any."""
        return marked_names(self.snapshot)

    def regions_named(self, name: str) -> pl.DataFrame:
        if name == SENTENCE:
            found = sentences(self.snapshot, 0, len(self.snapshot), [OPENS + SENTENCE])
        else:
            found = marked(self.snapshot, name, 0, len(self.snapshot))
        starts, ends = self._spans.before(found.starts), self._spans.before(found.ends)
        frame = pl.DataFrame({"start": starts, "end": ends, "record": found.records()})
        return frame.filter(starts < ends).with_columns(name=pl.lit(name))

    def document_ends(self) -> Ints:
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
        if name == writer.TID:
            return pl.Series(snapshot.tids.take(positions))
        if name in (writer.SENTENCE_INDEX, writer.SID):
            first, last = snapshot.sentences_at(positions[[0, -1]]).tolist()
            indexes = np.arange(first, last + 1)
            starts = positions.searchsorted(snapshot.sentence_starts.take(indexes))
            numbers = snapshot.sids.take(indexes) if name == writer.SID else indexes
            return pl.Series(np.repeat(numbers, np.diff(starts, append=len(positions))))
        if name in (writer.DOCUMENT_INDEX, writer.FORMAT):
            owners = snapshot.documents.at(positions)
            if name == writer.DOCUMENT_INDEX:
                return pl.Series(owners)
            sources = snapshot.documents.sources[owners[0] : owners[-1] + 1]
            return pl.Series([format for _, format in sources]).gather(owners - owners[0])
        column = snapshot.columns.get(self.notes.get(name, name))
        return self._lexicon(name).gather(
            positions * 0 if column is None else column.take(positions)
        )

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
            openings = [
                Opening(
                    offset,
                    documents.names[at],
                    metadata={key: v[at] for key, v in documents.all_metadata.items() if v[at]},
                    format=documents.sources[at][1],
                )
                for offset, at in zip(
                    passage.sentences[new].tolist(), owners[new].tolist(), strict=True
                )
            ]
            texts = {
                name: lexicon.gather(passage.ids(self.notes.get(name, name)))
                for name, lexicon in lexicons.items()
            }
            yield Batch(
                pl.DataFrame(texts),
                openings,
                passage.sentences,
                passage.sids,
                passage.tids,
                passage.marks,
            )
