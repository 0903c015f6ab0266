"""The names that a query may use in one corpus, and the fields and regions that they stand for."""

import re
import weakref
from collections.abc import Iterable

import numpy as np
import polars as pl

from postil.annotation import region_layers
from postil.annotation.relations import head_positions
from postil.arrays import chained
from postil.caches import Cache
from postil.errors import QueryError
from postil.query.engine import regions
from postil.query.engine.fields import (
    Field,
    HeadField,
    MappedField,
    NumberField,
    RunField,
    StoredField,
    code_numbers,
)
from postil.query.engine.regions import RegionIndex
from postil.query.syntax import tree
from postil.storage.regions import SENTENCE
from postil.storage.snapshot import Snapshot
from postil.wording import unknown

DOCUMENT = "doc"
_ALIASES = {"token": "word", "form": "word", "upos": "pos", "doc": "document"}
_REGION_ALIASES = {"text": DOCUMENT, "document": DOCUMENT, "sentence": SENTENCE}
_OF_HEAD = ("word", "lemma", "pos", "xpos", "deprel")
_FEATURE_SETS = ("feats", "misc")


class Catalogue:
    def __init__(self, snapshot: Snapshot) -> None:
        # The snapshot keeps its catalogue. A cycle would keep its arrays long after an edit.
        self.snapshot: Snapshot = weakref.proxy(snapshot)
        self.cache = Cache()

    @staticmethod
    def of(snapshot: Snapshot) -> Catalogue:
        return snapshot.derived.get("catalogue", lambda: Catalogue(snapshot))

    def field_names(self) -> list[str]:
        """Every field under its main name, the most used first."""
        names = [*self.snapshot.attributes, "document", "sid", "tid"]
        names += self.derived_names()
        for region in self.region_names():
            names += [f"{region}.{key}" for key in self._keys(region)]
        return names

    def derived_names(self) -> list[str]:
        """The fields that are worked out from attributes: single features, and the head's."""

        def find() -> list[str]:
            attributes, names = self.snapshot.attributes, []
            if "head" in attributes:
                names += [f"head.{name}" for name in _OF_HEAD if name in attributes]
            for name in _FEATURE_SETS:
                if name in attributes:
                    keys = self.field(name).vocabulary.values.str.extract_all(
                        r"(?:^|[| ])[\w\[\]]+="
                    )
                    common = (
                        keys.explode().drop_nulls().str.strip_chars("| =").value_counts(sort=True)
                    )
                    names += sorted(f"{name}.{key}" for key in common[:200, 0])
            return names

        return self.cache.get("derived names", find)

    def region_names(self) -> list[str]:
        def find() -> list[str]:
            return list(dict.fromkeys([SENTENCE, DOCUMENT, *region_layers.names(self.snapshot)]))

        return self.cache.get("region names", find)

    def field_name(self, name: str, column: int | None = None) -> str:
        """The main name of the field that `name` means."""
        attributes = self.snapshot.attributes
        if name in attributes or name in ("document", "sid", "tid"):
            return name
        if name.lower() == "tag":
            return "xpos" if "xpos" in attributes else "pos"
        if name.lower() in _ALIASES:
            return _ALIASES[name.lower()]
        cheap = [*attributes, *self.derived_names()]
        tidied = (
            re.sub("^head_", "head.", name)
            .replace("head.upos", "head.pos")
            .replace("head.form", "head.word")
        )
        if tidied == "head.tag":
            tidied = "head." + self.field_name("tag")
        if found := _find(tidied, cheap) or _find(f"feats.{name}", cheap):
            return found
        names = self.field_names()
        # CQP writes text_genre for doc.genre; and a key alone will do where it is clear.
        dotted = re.sub(r"^([^._]+)[._]", lambda m: f"{self._region_alias(m[1])}.", name)
        found = _find(name, names) or _find(dotted, names)
        found = found or _find(f"{DOCUMENT}.{name}", names)
        if found is None:
            keys = [full.partition(".")[2] for full in names if "." in full]
            message = unknown("attribute", name, names + keys)
            if "did you mean" not in message:
                message = unknown("attribute", name, attributes)
            raise QueryError(message, column)
        return found

    def field(self, name: str, column: int | None = None) -> Field:
        main = self.field_name(name, column)
        return self.cache.get(("field", main), lambda: self._field(main))

    def lower_case(self, name: str) -> Field:
        base = self.field(name)
        return self.cache.get(
            ("lower case", base), lambda: MappedField(base, lambda v: v.lower_case())
        )

    def region_name(self, name: str, column: int | None = None) -> str:
        if name in (SENTENCE, DOCUMENT):
            return name
        names = self.region_names()
        found = _find(self._region_alias(name), names)
        found = found or _find(self._region_alias(name.partition("_")[0]), names)
        if found is None and name in tree.ANCHORS:
            raise QueryError(f"anchor tags, such as <{name}>, are not supported", column)
        if found is None:
            raise QueryError(unknown("region", name, names), column)
        return found

    def regions(self, name: str, column: int | None = None) -> RegionIndex:
        main = self.region_name(name, column)

        def load() -> RegionIndex:
            if main == DOCUMENT:
                return regions.documents(self.snapshot)
            found = region_layers.read(self.snapshot, main)
            return RegionIndex(found.starts, found.ends, found.keys, found.values)

        return self.cache.get(("regions", main), load)

    def region_key(self, region: str, name: str, column: int | None = None) -> str:
        """The metadata key that `name` means in a condition on `region`."""
        keys = self._keys(self.region_name(region))
        name = "name" if name == "document" else name
        found = _find(name, keys) or _find(re.sub(r"^[^._]+[._]", "", name), keys)
        if found is None:
            raise QueryError(unknown("metadata", name, keys), column)
        return found

    def _keys(self, region: str) -> list[str]:
        return self.cache.get(("keys", region), lambda: self.regions(region).keys())

    def _region_alias(self, name: str) -> str:
        return name if name in self.region_names() else _REGION_ALIASES.get(name.lower(), name)

    def _field(self, name: str) -> Field:
        snapshot = self.snapshot
        if name in snapshot.attributes:
            return StoredField(snapshot.columns[name], snapshot.lexicons[name])
        if name == "tid":
            return NumberField(snapshot.tids)
        if name == "sid":
            numbers, ids = code_numbers(snapshot.sids.whole())
            bounds = chained(snapshot.sentence_starts.whole(), len(snapshot))
            return RunField(bounds, ids, pl.Series(numbers).cast(pl.String))
        if name == "document":
            documents = snapshot.documents
            names = pl.Series(documents.names, dtype=pl.String)
            return RunField(documents.token_bounds, np.arange(len(names)), names)
        base, _, key = name.partition(".")
        if name in self.derived_names() and base == "head":
            return HeadField(head_positions(snapshot), self.field(key))
        if name in self.derived_names():
            pattern = rf"(?:^|[| ]){pl.escape_regex(key)}=([^| ]*)"
            return MappedField(self.field(base), lambda known: known.values.str.extract(pattern))
        region = max((r for r in self.region_names() if name.startswith(r + ".")), key=len)
        return self.regions(region).field(name[len(region) + 1 :], len(snapshot))


def _find(name: str, names: Iterable[str]) -> str | None:
    """The name as it is spelled here, whatever its case."""
    alike = [known for known in names if known.lower() == name.lower()]
    return name if name in alike else next(iter(alike), None)
