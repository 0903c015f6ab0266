"""Reading WebAnno TSV 3, which INCEpTION writes too."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from postil.formats.batch import MAX_COLUMNS, Batch, Opening
from postil.formats.lines import read_lines
from postil.formats.reader import Options, Reader
from postil.formats.source import Source, stem_of
from postil.formats.standoff.webanno.layers import (
    CHAIN,
    DECLARATION,
    RELATION,
    SLOT,
    SPAN,
    Layer,
)
from postil.formats.standoff.webanno.piece import FIXED, FORMAT, Piece
from postil.formats.treebanks.openings import Openings
from postil.formats.treebanks.region_marks import region_marks
from postil.storage import layers as stored
from postil.wording import quoted

_START = re.compile(FORMAT.encode())
_VERSION_2 = re.compile(rb" ?# (de\.tudarmstadt|webanno\.custom)\.\S+ \|")
# A sentence whose last token has no label with an id, so that no span goes on into the next.
_LAST_GAP = re.compile(rb"(?s:.*)\n\d(?:\\.|[^\n\[\\])*+\n[ \t]*\n")
# A project's export has a folder for each document, and in it a file for each annotator.
_IN_PROJECT = re.compile(r"(?:^|/)(?:annotation|curation)/([^/]+\.\w+)/[^/]+$")
# The built-in layers that give each token a value, with the attribute for each feature.
_ATTRIBUTES = {
    "POS": {"coarseValue": "pos", "PosValue": "xpos"},
    "Lemma": {"value": "lemma"},
    "Stem": {"value": "stem"},
    "MorphologicalFeatures": {"value": "feats"},
}


@dataclass(frozen=True)
class WebAnnoReader(Reader):
    name = "webanno"
    title = "WebAnno TSV"

    layers: tuple[Layer, ...]
    # If not, the only tags that it has are `pos`.
    has_coarse_tags: bool

    @classmethod
    def recognise(cls, source: Source, options: Options) -> Self | None:
        if not _START.match(source.head):
            if _VERSION_2.match(source.head) and not (options.columns or options.format):
                raise source.error(1, "this is WebAnno TSV 2. Export it again as WebAnno TSV 3")
            return None
        layers, column = [], FIXED
        lines = [line.replace('"', "") for line in source.first_lines()]
        for line in lines[1:]:
            if line[:1].isdigit():
                break
            if found := re.match(DECLARATION, line):
                layers.append(Layer.declared(found[1], found[2], column))
                column += len(layers[-1].features)
        if column > MAX_COLUMNS:
            raise source.error(None, f"it has more than {MAX_COLUMNS} columns")
        coarse = [
            layer.column + layer.features.index("coarseValue")
            for layer in layers
            if "coarseValue" in layer.features
        ]
        rows = (line.split("\t") for line in lines if coarse and line[:1].isdigit())
        tags = (row[coarse[0]] for row in rows if len(row) > coarse[0])
        return cls(tuple(layers), any(tag[:1] not in "*_" for tag in tags))

    def read(self, sources: Sequence[Source]) -> Iterator[Batch]:
        openings = Openings()
        for lines in read_lines(sources, cut=_after_last_sentence):
            piece = Piece(lines, self.layers)
            starts = dict.fromkeys(piece.headings.tolist(), "")
            documents = list(map(_named, openings.of(lines, piece.token_rows, starts)))
            if len(piece.tokens):
                yield self._batch(piece, documents)

    def _batch(self, piece: Piece, documents: list[Opening]) -> Batch:
        tokens, marks = piece.tokens, piece.sentence_ids()
        columns = {"word": tokens["word"], stored.SPACE: piece.spacing()}
        spans = defaultdict[str, list[pl.DataFrame]](list)
        for layer in self.layers:
            if layer.is_built_in("Dependency"):
                columns |= piece.dependencies(layer)
            elif layer.kind == RELATION:
                piece.note(layer.column, f"the relations of {quoted(layer.title)} are not kept.")
            elif layer.kind == CHAIN:
                spans[layer.region].append(piece.mentions(layer))
            elif layer.kind == SPAN and layer.is_built_in(*_ATTRIBUTES):
                columns |= self._attributes(piece, layer)
            else:
                spans[layer.region].append(piece.spans(layer))
            for at, feature in enumerate(layer.features, layer.column):
                if feature.startswith(SLOT):
                    piece.note(at + 1, f"the slots of {quoted(layer.title)} are not kept.")
        for name, parts in spans.items():
            found = pl.concat(parts, how="diagonal")
            edges = found["#first"].to_numpy(), found["#last"].to_numpy()
            marks |= region_marks(name, *edges, found.drop("#first", "#last"))
        return Batch(
            pl.DataFrame({name: c for name, c in columns.items() if c.null_count() < len(c)}),
            documents,
            piece.sentences,
            tokens["sid"].to_numpy()[piece.sentences],
            tokens["tid"].to_numpy(),
            marks,
            piece.lines.places(piece.token_rows),
        )

    def _attributes(self, piece: Piece, layer: Layer) -> dict[str, pl.Series]:
        names = _ATTRIBUTES[layer.title]
        if layer.title == "POS" and not self.has_coarse_tags:
            names = {"PosValue": "pos", "coarseValue": "cpos"}
        values = {key: piece.values(at) for at, key in layer.keys().items()}
        found = {names[key]: values.pop(key) for key in names if key in values}
        if layer.title == "MorphologicalFeatures" and values:
            # `value` repeats the single features, if it is there at all.
            each = (f"{key[0].upper()}{key[1:]}=" + pl.lit(values[key]) for key in sorted(values))
            joined = pl.concat_str(each, separator="|", ignore_nulls=True).replace("", None)
            return {"feats": pl.select(pl.coalesce(found.get("feats"), joined)).to_series()}
        return found | {f"{layer.title.lower()}_{key}": cells for key, cells in values.items()}


def _named(opening: Opening) -> Opening:
    assert opening.source is not None
    if found := _IN_PROJECT.search(opening.source.name):
        return replace(opening, name=stem_of(found[1]), metadata={"annotator": opening.source.stem})
    return opening


def _after_last_sentence(data: bytes) -> int:
    gap = _LAST_GAP.match(data)
    return gap.end() if gap else 0
