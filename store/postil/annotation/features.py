"""Single features: attributes that are parts of another, as `Number` is of `feats`.

Only the whole is stored, in values such as `Case=Nom|Number=Plur`. A feature's name is that of its
whole, a full stop and its key: `feats.Number`, `misc.Gloss`.
"""

import re
from collections.abc import Container
from typing import NamedTuple

lazy import polars as pl

from postil.arrays import Bools
from postil.storage.snapshot import Snapshot

FEATS, MISC = WHOLES = ("feats", "misc")
# Some taggers put spaces between features. In MISC a space is part of the value.
_SEPARATORS = {FEATS: "| ", MISC: "|"}
_KEY = r"[^=|\s]+"
NO_SPACE_AFTER = "SpaceAfter=No"
_NOTHING = ["", "_", "NA"]

UNIVERSAL_KEY = r"[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?"
_UNIVERSAL_VALUE = "[A-Z0-9][A-Za-z0-9]*"
_UNIVERSAL_PAIR = rf"{UNIVERSAL_KEY}={_UNIVERSAL_VALUE}(,{_UNIVERSAL_VALUE})*"
_UNIVERSAL = rf"^{_UNIVERSAL_PAIR}(\|{_UNIVERSAL_PAIR})*$"
# The universal features of Universal Dependencies, and others that many of its treebanks have.
USUAL_KEYS = """Abbr AdpType AdvType Animacy Aspect Case Clitic Clusivity ConjType Definite Degree
    Deixis DeixisRef Evident ExtPos Foreign Gender Hyph Mood NameType NounClass NounType NumForm
    NumType Number PartType Person Polarity Polite Poss PrepCase PronType PunctSide PunctType
    Reflex Style Tense Typo Variant VerbForm VerbType Voice""".split()
SPACING_KEYS = ("SpaceAfter", "SpacesAfter", "SpacesBefore", "CorrectSpaceAfter")
# Keys that Universal Dependencies has in MISC. `CorrectCase` and its like mend a feature.
MISC_KEYS = [
    *SPACING_KEYS,
    *"""Analysis Bridge CorrectForm Cxn CxnElt Entity Gloss LDeriv LGloss LId LNumValue LTranslit
    Lang MGloss MSeg Morf NewPar OrigLang Ref Root SplitAnte Stem Translit Vform XML""".split(),
    *(f"Correct{key}" for key in USUAL_KEYS),
]


class Feature(NamedTuple):
    whole: str
    key: str

    @staticmethod
    def named(name: str, attributes: Container[str]) -> Feature | None:
        """A stored attribute is no feature, whatever it is called."""
        whole, _, key = name.partition(".")
        is_feature = whole in WHOLES and re.fullmatch(_KEY, key) and name not in attributes
        return Feature(whole, key) if is_feature else None

    @property
    def name(self) -> str:
        return f"{self.whole}.{self.key}"

    @property
    def separators(self) -> str:
        """The characters that its value cannot hold."""
        return _SEPARATORS[self.whole]

    def values_in(self, wholes: pl.Series) -> pl.Series:
        return wholes.str.extract(self._pattern(pl.escape_regex(self.key))).fill_null("")

    def value_in(self, whole: str) -> str:
        found = re.search(self._pattern(re.escape(self.key)), whole)
        return found[1] if found else ""

    def _pattern(self, key: str) -> str:
        return rf"(?:^|[{self.separators}]){key}=([^{self.separators}]*)"


def keys_of(snapshot: Snapshot, whole: str) -> list[str]:
    """The keys that the corpus has, or has had, in `feats` or `misc`; the most varied first."""
    if whole not in snapshot.attributes:
        return []
    lexicon = snapshot.lexicons[whole]

    def find() -> list[str]:
        counts = _pairs(whole, lexicon.values()).drop_nulls().group_by("key").len()
        return counts.sort("len", "key", descending=[True, False])["key"].to_list()

    return lexicon.derived.get("feature keys", find)


def short_names(names: pl.Series, attributes: Container[str]) -> pl.Series:
    """As people say them: `Number` for `feats.Number`, unless an attribute has that name."""
    found = filter(None, (Feature.named(name, attributes) for name in names.drop_nulls().unique()))
    short = {f.name: f.key for f in found if f.whole == FEATS and f.key not in attributes}
    return names.replace(short) if short else names


def with_values(
    whole: str, wholes: pl.Series, changes: pl.DataFrame, sort: Bools | None = None
) -> pl.Series:
    """Some values of `feats` or `misc`, after `changes`: `row`, `key` and `new`.

    An empty value removes its feature. Features that were in order stay in order, and those in
    the rows `sort` are put in order. Elsewhere a new one goes last.
    """
    pair, new, folded = pl.col("pair"), pl.col("new"), pl.col("pair").str.to_lowercase()
    pairs = _pairs(whole, wholes)
    is_unordered = (folded < folded.shift()) & (pl.col("row") == pl.col("row").shift())
    keeps_order = pl.col("row").is_in(pairs.filter(is_unordered)["row"].implode())
    if sort is not None:
        keeps_order &= ~pl.lit(pl.Series(sort)).gather("row")
    changes = changes.select(pl.col("row").cast(pl.UInt32), "key", "new").sort("key")
    pairs = (
        pairs.join(changes, ["row", "key"], "full", coalesce=True, maintain_order="left_right")
        .filter(new.ne_missing(""))
        .with_columns(pair=pl.coalesce(pl.col("key") + "=" + new, pair))
        .sort("row", pl.when(~keeps_order).then(folded), maintain_order=True)
        .group_by("row", maintain_order=True)
        .agg(pair.str.join("|"))
    )
    joined = pl.repeat("", len(wholes), eager=True).scatter(pairs["row"], pairs["pair"])
    is_spaced = wholes.str.contains("^[^|]* [^|]*$") & (" " in _SEPARATORS[whole])
    return joined.str.replace_all("|", " ", literal=True).zip_with(is_spaced, joined)


def differences(whole: str, old: pl.Series, new: pl.Series) -> pl.DataFrame:
    """`row`, `key`, `old` and `new` of the features that differ between two series of wholes.

    A row is left out unless `with_values` would make exactly its new value from these.
    """
    value = pl.col("pair").str.splitn("=", 2).struct[1]
    before, after = (
        _pairs(whole, wholes).drop_nulls().select("row", "key", value.alias(side))
        for side, wholes in (("old", old), ("new", new))
    )
    changes = before.join(after, ["row", "key"], "full", coalesce=True).fill_null("")
    changes = changes.filter(pl.col("old") != pl.col("new")).sort("row", "key")
    is_exact = with_values(whole, old, changes) == new
    return changes.filter(is_exact.gather(changes["row"]))


def are_universal(wholes: pl.Series) -> pl.Series:
    """Whether each is written as Universal Dependencies has it, though perhaps out of order."""
    return wholes.str.contains(_UNIVERSAL)


def are_empty(wholes: pl.Series) -> pl.Series:
    return wholes.is_in(_NOTHING)


def in_order(whole: str) -> str:
    return "|".join(sorted(whole.split("|"), key=str.lower))


def with_last(whole: str, pair: str, is_there: bool) -> str:
    """One value of `misc`, with a pair at its end or without it."""
    return "|".join(
        [each for each in whole.split("|") if each not in ("", pair)] + [pair] * is_there
    )


def universal_form(text: str) -> str | None:
    """With its features, and the values of each, in order. None if it is ill formed."""
    pairs = [part.strip().partition("=") for part in text.split("|")]
    features = {
        f"{key}={','.join(sorted(set(values.split(',')), key=str.lower))}"
        for key, _, values in pairs
    }
    ordered = in_order("|".join(features))
    has_keys_once = len(features) == len({key for key, _, _ in pairs})
    return ordered if has_keys_once and re.fullmatch(_UNIVERSAL, ordered) else None


def _pairs(whole: str, wholes: pl.Series) -> pl.DataFrame:
    """`row`, `pair` and `key`, in order. The key is null for a part with no `=`."""
    pair = pl.col("pair")
    rows = wholes.to_frame("pair").with_row_index("row").filter(~are_empty(wholes))
    parts = rows.with_columns(pair.str.extract_all(f"[^{_SEPARATORS[whole]}]+")).explode("pair")
    return parts.drop_nulls().with_columns(key=pair.str.extract(f"^({_KEY})="))
