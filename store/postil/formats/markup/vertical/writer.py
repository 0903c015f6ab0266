"""Writing a vertical, with every region and its metadata."""

import json
import re
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from postil.formats import headers, writer
from postil.formats.batch import Batch, Opening
from postil.formats.export import Export
from postil.formats.markup import xml_attributes
from postil.formats.markup.vertical.cwb import encode_command
from postil.formats.markup.vertical.names import OriginalNames, xml_name
from postil.formats.writer import Loss, Part, Plan, Writer, respellings, spellings, write_lines
from postil.storage import layers, regions
from postil.storage.passage import Marks

_ESCAPES = {"&": "&amp;", "<": "&lt;"}
_HOLDS = {Part.ATTRIBUTES, Part.METADATA, Part.REGIONS, Part.EMPTY_TAGS, Part.SPACING}
_USUAL_ELEMENT = "text"


def _plan(export: Export, path: Path) -> Plan:
    found = export.regions()
    columns = spellings(_attributes(export), xml_name)
    metadata = export.documents.metadata
    # `id` is where a document's name goes.
    keys = spellings(
        (key for key in metadata if not layers.is_hidden(key)),
        lambda key: "own_id" if key == "id" else xml_name(key),
    )
    wrappers = {
        name
        for text in {*metadata.get(layers.WRAPPERS, [])}
        for name, _ in json.loads(text or "[]")
    }
    elements = {*metadata.get(layers.ELEMENT, [])} - {""}
    wanted = elements.pop() if len(elements) == 1 else _USUAL_ELEMENT
    taken = {*found["name"].unique(), *wrappers}
    element = wanted if wanted not in taken else headers.free_name(wanted, taken)
    # A comment gives the original of each name that the reader would misunderstand.
    is_plain = headers.meanings(tuple(columns.values())) == tuple(columns)
    names = OriginalNames(
        () if is_plain else tuple((written, name) for name, written in columns.items()),
        tuple((written, key) for key, written in keys.items() if key != written),
        element if element != _USUAL_ELEMENT or wrappers - {"corpus"} else None,
    )
    header = f"<!-- #vrt positional-attributes: {' '.join(columns.values())} -->\n{names.comment()}"

    def losses() -> list[Loss]:
        lost = respellings("attribute", columns, None) + respellings("metadata key", keys, None)
        is_empty = pl.all_horizontal(pl.col(name) == "" for name in columns)
        if "" in export.values("word") and export.has_token(is_empty):
            text = "A token with no values at all is written as _."
            lost.append(Loss(text, Part.ATTRIBUTES, (next(iter(columns)),)))
        if crossing := _crossing(found):
            text = f"Tags cannot show regions {writer.some(crossing)} that overlap without nesting."
            lost.append(Loss(f"{text} They exchange their ends.", Part.REGIONS, tuple(crossing)))
        return lost

    def advice() -> str:
        command = encode_command(path, [*columns.values()], element, keys.values(), found)
        return f"For Corpus Workbench, run this in an empty folder:\n{command}"

    write = partial(_write, export, header, list(columns), found, _DocumentTags(element, keys))
    return Plan(write, _HOLDS, losses, attributes=columns, advice=advice)


def _crossing(found: pl.DataFrame) -> list[str]:
    names = []
    for (name,), own in found.group_by("name", maintain_order=True):
        own = own.sort("start", "end", descending=[False, True])
        starts, ends = own["start"].to_numpy(), own["end"].to_numpy()
        if (ends[regions.closing_order(starts, np.sort(ends))] != np.sort(ends)).any():
            names.append(str(name))
    return names


def _attributes(export: Export) -> list[str]:
    """In the source's order, with no empty column added to it."""
    own = export.shared(layers.COLUMNS, "vertical").split("\t")
    order = [name for name in own if name in export.attributes]
    return order + [
        n for n in export.attributes if n not in order and (not order or export.uses(n))
    ]


def _write(
    export: Export,
    header: str,
    names: list[str],
    found: pl.DataFrame,
    documents: _DocumentTags,
    path: Path,
) -> None:
    closers, openers = _region_tags(found)
    first = 0
    writer.refuse_line_breaks(export, "a vertical")
    with path.open("wb") as out:
        out.write(header.encode())
        for batch in export.batches():
            last = first + len(batch)
            closing = closers[
                slice(*closers["gap"].to_numpy().searchsorted([first, last], "right"))
            ]
            opening = openers[slice(*openers["gap"].to_numpy().searchsorted([first, last]))]
            before, after = (
                batch.marks.get(n, Marks.of([])) for n in (layers.TAGS_BEFORE, layers.TAGS_AFTER)
            )
            between = Marks.of(
                [(o.offset, tag) for o in batch.openings for tag in documents.before(o)]
            )
            glued = np.zeros(0, np.int64)
            if layers.SPACE in batch.tokens:
                glued = np.flatnonzero(batch.tokens[layers.SPACE] == layers.GLUED) + 1
            write_lines(
                out,
                _token_lines(batch, names),
                [
                    (closing["gap"].to_numpy() - first, closing["tag"]),
                    (after.offsets + 1, after.texts.to_series()),
                    (glued, pl.repeat("<g/>", len(glued), eager=True)),
                    (between.offsets, between.texts.to_series()),
                    (opening["gap"].to_numpy() - first, opening["tag"]),
                    (before.offsets, before.texts.to_series()),
                ],
            )
            first = last
        out.write("".join(tag + "\n" for tag in documents.before(None)).encode())


def _token_lines(batch: Batch, names: list[str]) -> pl.Series:
    """Trailing empty cells are left off, but a line must not look empty."""
    joined = pl.select(pl.concat_str([pl.lit(batch.tokens[n]) for n in names], separator="\t"))
    lines = joined.to_series().str.replace_many(_ESCAPES).str.strip_chars_end("\t")
    blank = (lines.str.strip_chars(" \t") == "").arg_true()
    return lines.scatter(blank, lines.gather(blank).str.replace_all(" ", "&#32;").replace("", "_"))


def _on_one_line(attributes: pl.Expr) -> pl.Expr:
    """A line with a tab is a token."""
    return attributes.str.replace_many({"\t": "&#9;", "\r": "&#13;"})


def _region_tags(found: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The longer region encloses the shorter; of two equals, the kind that is usually longer."""
    length = pl.col("end") - pl.col("start")
    found = found.with_row_index().with_columns(usual=length.mean().over("name"))
    found = found.sort("start", "end", "usual", "index", descending=[False, True, True, False])
    spelled = pl.concat_str(
        "name",
        _on_one_line(pl.lit(xml_attributes.from_records(found["record"]))).replace("", None),
        separator=" ",
        ignore_nulls=True,
    )
    closers = found.reverse().select(gap="end", tag="</" + pl.col("name") + ">")
    return closers.sort("gap", maintain_order=True), found.select(
        gap="start", tag="<" + spelled + ">"
    )


class _DocumentTags:
    def __init__(self, element: str, keys: dict[str, str]) -> None:
        self._element = element
        # Corpus Workbench stops reading a tag at the first key with a colon or a full stop.
        self._keys = dict(sorted(keys.items(), key=lambda pair: bool(re.search("[.:]", pair[1]))))
        self._wrappers: list[list[str]] = []
        self._is_open = False

    def before(self, opening: Opening | None) -> list[str]:
        """The tags that end one document and begin the next."""
        tags = [f"</{self._element}>"] * self._is_open
        metadata = opening.metadata if opening else {}
        wrappers = json.loads(metadata.get(layers.WRAPPERS, "[]"))
        while self._wrappers != wrappers[: len(self._wrappers)]:
            tags.append(f"</{self._wrappers.pop()[0]}>")
        for name, attributes in wrappers[len(self._wrappers) :]:
            tags.append(f"<{name} {attributes}".rstrip() + ">")
        self._wrappers, self._is_open = wrappers, opening is not None
        if opening:
            inherited = {
                f"{name}_{key}": value
                for name, text in reversed(wrappers)
                for key, value in xml_attributes.read(text).items()
            }
            # A value that differs from the enclosing tag's overrules it, even an empty one.
            own = {
                self._keys.get(key, key): metadata.get(key, "")
                for key in self._keys | inherited
                if metadata.get(key, "") != inherited.get(key, "")
            }
            tags.append(f"<{self._element} {xml_attributes.spell({'id': opening.name} | own)}>")
        return tags


WRITER = Writer("Vertical", (".vrt", ".vert"), _plan)
