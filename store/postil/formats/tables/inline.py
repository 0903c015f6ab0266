"""Tagged running text, `word_TAG` or `word/TAG`, with a sentence a line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from postil.arrays import changes, run_at
from postil.formats.batch import Batch, Opening
from postil.formats.lines import Lines, read_lines
from postil.formats.reader import Options, Reader
from postil.formats.source import Source
from postil.text.tagsets import word_class


@dataclass(frozen=True)
class InlineReader(Reader):
    name = "inline"
    title = "Tagged text, word_TAG"

    separator: str

    @classmethod
    def recognise(cls, source: Source, options: Options) -> Self | None:
        start = source.head[:3000]
        if b"_" not in start and b"/" not in start:
            return None
        items = start.split(None, 150)[:150]
        if 2 * (start.count(b"_") + start.count(b"/")) < len(items):
            return None
        if 2 * sum(b"://" in item for item in items) > len(items):
            return None
        for separator in b"_", b"/":
            ends = [item.rpartition(separator)[2] for item in items if separator in item[1:-1]]
            # Paths and addresses have the separators too, but do not end in a few short tags.
            short = [end for end in ends if len(end) <= 14 and not end.isdigit()]
            tags = [end.decode(errors="replace") for end in short]
            if len(tags) > 0.85 * len(items) and (options.format or _are_tags(tags, source)):
                return cls(separator.decode())
        return None

    def read(self, sources: Sequence[Source]) -> Iterator[Batch]:
        waiting: list[tuple[int, Source]] = []
        for lines in read_lines(sources):
            batch = self._batch(lines, files := waiting + lines.file_starts())
            # If a file's first piece is all blank, its document opens in the next.
            waiting = [(0, sources[-1])] if files and not len(batch) else []
            yield batch

    def _batch(self, lines: Lines, files: list[tuple[int, Source]]) -> Batch:
        items = (
            pl.DataFrame({"item": lines.series().str.extract_all(r"[^ \t]+")})
            .with_row_index("row")
            .explode("item")
            .drop_nulls()
        )
        parts = items["item"].str.extract_groups(f"^(.+){self.separator}([^{self.separator}]*)$")
        words, tags = parts.struct.unnest().get_columns()
        rows = items["row"].to_numpy().astype(np.int64)
        lines.note(rows[tags.is_null().to_numpy()], "a token has no tag.")
        owners = run_at(np.array([row for row, _ in files], np.int64), rows)
        openings = [
            Opening(at, files[owners[at]][1].stem, files[owners[at]][1])
            for at in np.flatnonzero(changes(owners) & (owners >= 0)).tolist()
        ]
        tokens = pl.DataFrame({"word": words.fill_null(items["item"]), "pos": tags})
        return Batch(tokens, openings, np.flatnonzero(changes(rows)), place=lines.places(rows))


def _are_tags(tags: list[str], source: Source) -> bool:
    """Tags are known ones, or they recur, or fill a line. “and/or” is prose."""
    kinds = len(set(tags))
    known = sum(len(tag) < 6 and bool(word_class(tag)) for tag in tags)
    longest = max(len(line.split()) for line in source.first_lines(3000))
    recur = kinds <= 0.6 * len(tags) and len(tags) >= 10
    return recur or (kinds <= 20 and (2 * known > len(tags) or longest >= 4))
