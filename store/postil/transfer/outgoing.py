"""Part of a corpus, served to a writer as batches."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from postil import parallel
from postil.arrays import Ints, changes, distinct, expand
from postil.formats.batch import Batch, Opening
from postil.formats.writer import Holds
from postil.progress import Progress
from postil.query.catalogue import DOCUMENT, Catalogue
from postil.query.spans import Spans
from postil.storage import layers
from postil.storage.passage import Passage
from postil.storage.regions import OPENS, PARAGRAPH
from postil.storage.snapshot import Snapshot

BATCH_TOKENS = 1 << 18


class Outgoing:
    """The spans are widened to whole sentences. See `formats.writer.Export` for the methods."""

    def __init__(self, snapshot: Snapshot, spans: Spans, progress: Progress) -> None:
        self._snapshot, self._progress = snapshot, progress
        starts, _ = snapshot.sentence_spans(snapshot.sentences_at(spans.starts))
        _, ends = snapshot.sentence_spans(snapshot.sentences_at(spans.ends - 1))
        self._spans = Spans.covering(starts.astype(np.int64), ends.astype(np.int64)).joined()
        self.length = len(self._spans)
        documents = snapshot.documents
        firsts, lasts = documents.at(self._spans.starts), documents.at(self._spans.ends - 1)
        self._documents = distinct(expand(firsts, lasts + 1))
        whole = self.length == len(snapshot)
        self.attributes = [
            name
            for name in snapshot.attributes
            if whole or name in layers.CORE_ATTRIBUTES or self.uses(name)
        ]

    def uses(self, attribute: str) -> bool:
        if attribute not in self._snapshot.columns:
            return False
        if not self._snapshot.lexicons[attribute].counts()[1:].any():
            return False
        column = self._snapshot.columns[attribute]
        return any(
            column.between(*span).any() for piece in self._pieces() for span in piece.pairs()
        )

    def shared(self, key: str, format: str) -> str:
        documents = self._snapshot.documents
        values = documents.all_metadata.get(key, [""] * len(documents))
        found = {(documents.sources[at][1], values[at]) for at in self._documents.tolist()}
        return next((value for kind, value in found if kind == format and len(found) == 1), "")

    def has(self, kinds: Holds, format: str) -> Holds:
        """Which of some things these tokens have, that a format would otherwise not give back."""
        documents, indexes = self._snapshot.documents, self._documents.tolist()
        marked = [name for name in self._snapshot.blocks.mark_layers if name.startswith(OPENS)]
        if format in ("CoNLL-U", "Plain text"):
            native = format == "Plain text" or self._formats == {"conllu"}
            marked = [name for name in marked if not (native and name == OPENS + PARAGRAPH)]
        tests: dict[Holds, Callable[[], bool]] = {
            Holds.ATTRIBUTES: lambda: any(map(self.uses, self.attributes[1:])),
            Holds.NUMBERS: lambda: (
                (format != "CoNLL-U" or self._formats != {"conllu"}) and self._has_own_numbers()
            ),
            Holds.METADATA: lambda: any(
                v[at] for v in documents.metadata.values() for at in indexes
            ),
            Holds.REGIONS: lambda: any(map(self._is_marked, [*marked, layers.TAGS_BEFORE])),
            Holds.COMMENTS: lambda: self._is_marked(layers.CONLLU_BEFORE),
            Holds.SPACING: lambda: self.uses(layers.SPACE),
        }
        found = Holds.NOTHING
        for kind, test in tests.items():
            found |= kind if kind in kinds and test() else Holds.NOTHING
        return found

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
            openings = np.array([0, *(opening.offset for opening in batch.openings)])
            columns = [
                names.gather(_owners(openings, len(batch))).alias("document"),
                pl.Series("sid", batch.sids[_owners(batch.sentences, len(batch))]).cast(pl.Int64),
                pl.Series("tid", batch.tids).cast(pl.Int64),
            ]
            yield batch, pl.DataFrame(columns + [batch.tokens[name] for name in self.attributes])

    def tables(self) -> Iterator[pl.DataFrame]:
        if not self.length:
            schema = {"document": pl.String, "sid": pl.Int64, "tid": pl.Int64}
            yield pl.DataFrame(schema=schema | dict.fromkeys(self.attributes, pl.String))
        for _, table in self.batches_with_tables():
            yield table

    def regions(self) -> pl.DataFrame:
        catalogue, frames = Catalogue.of(self._snapshot), []
        for name in catalogue.region_names():
            if name != DOCUMENT:
                found = catalogue.regions(name)
                places = {
                    "start": self._spans.before(found.starts),
                    "end": self._spans.before(found.ends),
                }
                frame = pl.DataFrame(places | {"attributes": found.tags()})
                frames.append(
                    frame.filter(pl.col("start") < pl.col("end")).with_columns(name=pl.lit(name))
                )
        return pl.concat(frames)

    @cached_property
    def _formats(self) -> set[str]:
        return {self._snapshot.documents.sources[at][1] for at in self._documents.tolist()}

    def _is_marked(self, layer: str) -> bool:
        start, end = (
            int(self._spans.starts.min(initial=len(self._snapshot))),
            int(self._spans.ends.max(initial=0)),
        )
        offsets = self._snapshot.blocks.marks(layer, start, end).offsets
        return bool(self._spans.holds(offsets + start).any())

    def _has_own_numbers(self) -> bool:
        """Whether counting from 1 would give other numbers."""
        snapshot = self._snapshot
        for piece in self._pieces():
            positions = piece.positions()
            sentences = snapshot.sentences_at(positions[[0, -1]])
            indexes = np.arange(sentences[0], sentences[1] + 1)
            starts, ends = snapshot.sentence_spans(indexes)
            kept = piece.holds(starts)
            indexes, starts, ends = indexes[kept], starts[kept], ends[kept]
            firsts = snapshot.documents.sentence_bounds[snapshot.documents.at(starts)]
            if (snapshot.sids.take(indexes) != indexes - firsts + 1).any():
                return True
            if (
                snapshot.tids.take(positions) != positions - np.repeat(starts, ends - starts) + 1
            ).any():
                return True
        return False

    def _pieces(self) -> Iterator[Spans]:
        snapshot = self._snapshot
        wanted = self._spans.take(np.arange(BATCH_TOKENS, self.length, BATCH_TOKENS))
        cuts = snapshot.sentence_starts.take(snapshot.sentences_at(wanted)).tolist()
        for start, end in pairwise([0, *cuts, len(snapshot)]):
            if len(piece := self._spans & Spans.of([(start, end)])):
                yield piece

    def _batches(self) -> Iterator[Batch]:
        snapshot, documents = self._snapshot, self._snapshot.documents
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
                n: lexicon.values().gather(passage.ids(n))
                for n, lexicon in snapshot.lexicons.items()
            }
            yield Batch(
                pl.DataFrame(texts),
                openings,
                passage.sentences,
                passage.sids,
                passage.tids,
                passage.marks,
            )


def _owners(starts: Ints, length: int) -> Ints:
    return np.repeat(np.arange(len(starts)), np.diff(starts, append=length))
