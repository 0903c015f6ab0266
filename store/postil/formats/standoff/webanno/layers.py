"""The layers that a WebAnno TSV file declares, and the annotations in their cells."""

import re
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from postil.annotation.entities import is_entity_region
from postil.formats.standoff.names import field_key, region_name
from postil.storage.regions import ENTITY, TYPE

SPAN, CHAIN, RELATION = "SP", "CH", "RL"
SLOT = "ROLE_"
DECLARATION = r'^"?#T_(SP|CH|RL)=([^\t"]*)'
_BUILT_IN = "de.tudarmstadt.ukp.dkpro.core."
_FOR_ENTITIES = re.compile(r"(?i:entit(y|ies)|^ner?$|^span$)|NER")
_FOR_TYPES = ("value", TYPE, "label", "class", "category", "entity", "tag")
_ESCAPES = {f"\\{each}": each for each in ["\\", "[", "]", "|", "_", "->", ";", "*"]}
_ESCAPES |= {r"\t": " ", r"\n": " ", r"\r": " "}
# One of the annotations that are stacked in a cell.
_ITEM = r"(?:\\.|[^|\\])+"


@dataclass(frozen=True)
class Layer:
    """Its cells start at `column`. It has one for each feature, or one if it has none."""

    kind: str
    type: str
    features: tuple[str, ...]
    column: int

    @staticmethod
    def declared(kind: str, text: str, column: int) -> Layer:
        type, *features = text.strip().split("|")
        return Layer(kind, type, tuple(features if any(features) else [""]), column)

    @property
    def title(self) -> str:
        return self.type.rpartition(".")[2]

    def is_built_in(self, *titles: str) -> bool:
        is_own = self.type.startswith((_BUILT_IN, "org.dkpro.core."))
        return is_own and self.title in titles

    @property
    def region(self) -> str:
        """The name of its regions."""
        if self.kind == CHAIN:
            return "coref" if self.is_built_in("CoreferenceLink") else region_name(self.title)
        is_entity = _FOR_ENTITIES.search(self.title) or is_entity_region(self.title)
        return ENTITY if is_entity or "entity" in self.features else region_name(self.title)

    def keys(self) -> dict[int, str]:
        """The field for each of its columns. A slot takes two, for its roles and its targets."""
        keys: dict[int, str] = {}
        for at, (before, feature) in enumerate(pairwise(["", *self.features]), self.column):
            if feature and not (before.startswith(SLOT) or feature.startswith(SLOT)):
                keys[at] = field_key(feature, keys.values())
        if keys and self.region == ENTITY and TYPE not in keys.values():
            ranks = {at: _rank(key.lower()) for at, key in keys.items()}
            keys[min(ranks, key=ranks.__getitem__)] = TYPE
        return keys


def _rank(key: str) -> int:
    """How unlikely a feature is to hold an entity's type."""
    if key in _FOR_TYPES:
        return _FOR_TYPES.index(key)
    return len(_FOR_TYPES) + (not re.search("type|class|cat|tag", key)) + ("id" in key)


def unescaped(texts: pl.Expr) -> pl.Expr:
    return texts.str.replace_many(_ESCAPES)


def stacked(cells: pl.Series) -> pl.DataFrame:
    """The `row`, place in the `stack`, `value` and `id` of each annotation in a column."""
    frame = cells.to_frame("cell").with_row_index("row").filter(~pl.col("cell").is_in(["_", ""]))
    # A layer has few distinct cells, but for those with ids.
    known = frame.select(pl.col("cell").unique()).with_columns(
        item=pl.col("cell").str.extract_all(_ITEM)
    )
    known = known.with_columns(stack=pl.int_ranges(pl.col("item").list.len()))
    known = known.explode("item", "stack").drop_nulls()
    value = pl.col("item").str.replace(r"\[\d+\]$", "")
    known = known.select(
        "cell",
        "stack",
        value=pl.when(~value.is_in(["*", "_"])).then(unescaped(value)),
        id=pl.col("item").str.extract(r"\[(\d+)\]$"),
    )
    return frame.join(known, "cell", maintain_order="left_right").drop("cell")
