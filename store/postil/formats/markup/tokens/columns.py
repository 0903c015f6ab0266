"""What the attributes of XML tokens mean: their names in Postil, and the heads that they name."""

import numpy as np
import polars as pl

from postil.arrays import Ints, numbers_in_runs, owners_of
from postil.formats.headers import free_name
from postil.formats.markup.tokens.vocabulary import Link
from postil.formats.source import Source

# ParlaMint puts the tags among the features.
_TAGS_IN_FEATURES = ("UPosTag", "XPosTag")


class Naming:
    """An attribute is named when it is first met, which may be late in the file."""

    def __init__(
        self, source: Source, meanings: dict[str, str], identifiers: tuple[str, ...]
    ) -> None:
        self._source, self._meanings, self._identifiers = source, meanings, identifiers
        self._names: dict[str, str] = {}

    def columns(self, given: dict[str, pl.Series]) -> list[pl.Series]:
        given, meanings = _with_tags_apart(given), self._meanings
        for key in given.keys() & self._identifiers:
            self._source.note(f"The tokens' own {key} values were left out.")
            del given[key]
        for name, spellings in meanings.items():
            new = {key.lower(): key for key in sorted(given.keys() - self._names.keys())}
            found = [new[each] for each in spellings.split() if each in new]
            if found and name not in self._names.values():
                self._names[found[0]] = name
        for key in sorted(given.keys() - self._names.keys()):
            self._names[key] = free_name(key, {"word", *meanings, *self._names.values()})
        columns = [column.alias(self._names[key]) for key, column in given.items()]
        return sorted(columns, key=lambda column: (column.name not in meanings, column.name))


def _with_tags_apart(given: dict[str, pl.Series]) -> dict[str, pl.Series]:
    given = dict(given)
    for tag in _TAGS_IN_FEATURES:
        if "msd" in given and given["msd"].str.contains(f"{tag}=", literal=True).any():
            given[tag] = given["msd"].str.extract(rf"\b{tag}=([^|]*)")
            given["msd"] = given["msd"].str.replace(rf"\b{tag}=[^|]*\|?", "").str.strip_suffix("|")
    return given


def with_heads(
    tokens: pl.DataFrame,
    ids: pl.Series | None,
    sentences: Ints,
    links: list[Link],
    places: list[int],
    source: Source,
) -> pl.DataFrame:
    """With `head` as a number in the sentence, whether links or attributes gave it as an id."""
    if ids is None or not (links or "head" in tokens):
        if links:
            source.note("Links that lead to no token were left out.")
        return tokens
    own = pl.DataFrame(
        {
            "id": ids,
            "sentence": owners_of(sentences, len(tokens)),
            "number": numbers_in_runs(sentences, len(tokens)),
        }
    ).with_columns(at=np.arange(len(tokens)))
    if links:
        tokens = _with_links(tokens, own, links, places, source)
    named = own.select("sentence", id=tokens["head"].str.strip_prefix("#"))
    known = own.unique(["sentence", "id"], keep="first")
    numbers = named.join(known, ["sentence", "id"], "left", maintain_order="left")["number"]
    if not links and not numbers.count():
        return tokens
    heads = named["id"].fill_null("")
    labels = tokens.get_column("deprel", default=heads).fill_null("")
    # A root names 0 or nothing. In a link, it names its sentence.
    is_root = heads.is_in(["0", "_root"]) | ((heads == "") & (labels != ""))
    if links:
        is_root |= (heads != "") & ~heads.is_in(ids.drop_nulls().implode())
    if (numbers.is_null() & (heads != "") & ~is_root).any():
        source.note("Heads that are no token of the same sentence were left out.")
    roots = pl.when(is_root).then(pl.lit("0"))
    return tokens.with_columns(head=pl.coalesce(numbers.cast(pl.String), roots))


def _with_links(
    tokens: pl.DataFrame, own: pl.DataFrame, links: list[Link], places: list[int], source: Source
) -> pl.DataFrame:
    """Ids may start again in each sentence, so a link is of the last token that had its id."""
    heads, dependents, labels = zip(*links, strict=True)
    found = pl.DataFrame({"head": heads, "id": dependents, "deprel": labels})
    found = found.with_columns(pl.col("id").str.strip_prefix("#"), end=np.array(places) - 1)
    if own["id"].drop_nulls().is_unique().all():
        found = found.join(own, "id", "left", maintain_order="left")
    else:
        found = found.join_asof(own, left_on="end", right_on="at", by="id", check_sortedness=False)
    if found["at"].has_nulls():
        source.note("Links that lead to no token were left out.")
    found = found.drop_nulls("at")
    if not found["at"].is_unique().all():
        source.note("Where a token has several heads, only the first was kept.")
    found = found.unique("at", keep="first")
    empty = pl.repeat(None, len(tokens), dtype=pl.String, eager=True)
    columns = (tokens.get_column(name, default=empty).alias(name) for name in ("head", "deprel"))
    return tokens.with_columns(each.scatter(found["at"], found[each.name]) for each in columns)
