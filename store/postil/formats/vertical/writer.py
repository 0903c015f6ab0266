"""Writing a vertical, with every region and its metadata."""

import json
import re
from pathlib import Path

import numpy as np
import polars as pl

from postil.formats.batch import Opening
from postil.formats.writer import Export, Holds, Writer, refuse_line_breaks, write_lines
from postil.storage import layers, regions
from postil.storage.passage import Marks

_ESCAPES = {"&": "&amp;", "<": "&lt;"}


def write(export: Export, path: Path) -> None:
    order = [
        n for n in export.shared(layers.COLUMNS, "vertical").split("\t") if n in export.attributes
    ]
    names = order + [
        n for n in export.attributes if n not in order and (not order or export.uses(n))
    ]
    closers, openers = _region_tags(export)
    documents = _DocumentTags()
    first = 0
    with path.open("wb") as out:
        declared = " ".join(re.sub(r"\s|-->", "_", name) for name in names)
        out.write(f"<!-- #vrt positional-attributes: {declared} -->\n".encode())
        for batch, table in export.batches_with_tables():
            refuse_line_breaks(table, "a vertical")
            last = first + len(batch)
            cells = [pl.lit(batch.tokens[name]) for name in names]
            lines = (
                pl.select(pl.concat_str(cells, separator="\t"))
                .to_series()
                .str.replace_many(_ESCAPES)
            )
            # Trailing empty cells are left off, but a line must not look empty.
            short = lines.str.strip_chars_end("\t")
            lines = short.zip_with(short.str.strip_chars(" \t") != "", lines)
            closing = closers[
                slice(*closers["gap"].to_numpy().searchsorted([first, last], "right"))
            ]
            opening = openers[slice(*openers["gap"].to_numpy().searchsorted([first, last]))]
            before, after = (
                batch.marks.get(n, Marks.of([])) for n in (layers.TAGS_BEFORE, layers.TAGS_AFTER)
            )
            turns = Marks.of([(o.offset, tag) for o in batch.openings for tag in documents.turn(o)])
            glued = np.zeros(0, np.int64)
            if layers.SPACE in batch.tokens:
                glued = np.flatnonzero(batch.tokens[layers.SPACE] == layers.GLUED) + 1
            write_lines(
                out,
                lines,
                [
                    (closing["gap"].to_numpy() - first, closing["tag"]),
                    (after.offsets + 1, after.texts.to_series()),
                    (glued, pl.repeat("<g/>", len(glued), eager=True)),
                    (turns.offsets, turns.texts.to_series()),
                    (opening["gap"].to_numpy() - first, opening["tag"]),
                    (before.offsets, before.texts.to_series()),
                ],
            )
            first = last
        out.write("".join(tag + "\n" for tag in documents.turn(None)).encode())


def _region_tags(export: Export) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The longer region encloses the shorter; of two equals, the kind that is usually longer."""
    length = pl.col("end") - pl.col("start")
    found = export.regions().with_row_index().with_columns(usual=length.mean().over("name"))
    found = found.sort("start", "end", "usual", "index", descending=[False, True, True, False])
    spelled = pl.concat_str(
        "name", pl.col("attributes").replace("", None), separator=" ", ignore_nulls=True
    )
    closers = found.reverse().select(gap="end", tag="</" + pl.col("name") + ">")
    return closers.sort("gap", maintain_order=True), found.select(
        gap="start", tag="<" + spelled + ">"
    )


class _DocumentTags:
    def __init__(self) -> None:
        self._element: str | None = None
        self._wrappers: list[list[str]] = []

    def turn(self, opening: Opening | None) -> list[str]:
        """The tags that end one document and begin the next."""
        tags = [f"</{self._element}>"] if self._element else []
        metadata = dict(opening.metadata) if opening else {}
        wrappers = json.loads(metadata.get(layers.WRAPPERS, "[]"))
        while self._wrappers != wrappers[: len(self._wrappers)]:
            tags.append(f"</{self._wrappers.pop()[0]}>")
        for name, attributes in wrappers[len(self._wrappers) :]:
            tags.append(f"<{name} {attributes}".rstrip() + ">")
        self._wrappers = wrappers
        if opening:
            self._element = metadata.get(layers.ELEMENT, "text")
            inherited = {f"{name}_{key}" for name, text in wrappers for key in regions.read(text)}
            own = {
                k: v for k, v in metadata.items() if not layers.is_hidden(k) and k not in inherited
            }
            tags.append(f"<{self._element} {regions.spell({'id': opening.name} | own)}>")
        return tags


WRITER = Writer(
    "Vertical",
    (".vrt", ".vert"),
    write,
    Holds.ATTRIBUTES | Holds.METADATA | Holds.REGIONS | Holds.SPACING,
)
