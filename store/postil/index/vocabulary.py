"""The distinct values of a field: finding one by its text, and how they sort."""

import numpy as np
import polars as pl

from postil.arrays import Ints, stable_order
from postil.caches import Cache


class Vocabulary:
    """`natural` sorts runs of digits by their value, as suits names and numbers."""

    def __init__(self, values: pl.Series, natural: bool = False) -> None:
        self.values = values
        self._natural = natural
        self._cache = Cache()

    def __len__(self) -> int:
        return len(self.values)

    def equal_to(self, text: str, ignore_case: bool = False, ignore_accents: bool = False) -> Ints:
        text = folded(text) if ignore_case else text
        forms = self.forms(ignore_case, ignore_accents)

        def index() -> tuple[Ints, Ints]:
            hashes = _hashes(forms)
            order = stable_order(hashes)
            return hashes[order], order

        hashes, order = self._cache.get(("index", ignore_case, ignore_accents), index)
        key = _hashes(pl.Series([text]))[0]
        near = order[hashes.searchsorted(key) : hashes.searchsorted(key, "right")]
        return np.array([id for id in near.tolist() if forms[id] == text], np.int64)

    def exactly(self, values: tuple[str, ...]) -> Ints:
        return self.values.is_in(list(values)).arg_true().to_numpy().astype(np.int64)

    def forms(self, lower: bool, plain: bool) -> pl.Series:
        """The values as they are compared: composed, and perhaps without case or accents."""

        def make() -> pl.Series:
            if lower:
                return lower_case(self.forms(False, plain))
            # Only the few values beyond ASCII can change.
            values = self.values
            non_ascii = (values.str.len_bytes() != values.str.len_chars()).arg_true()
            before = values.gather(non_ascii)
            after = without_accents(before) if plain else before.str.normalize("NFC")
            return values if after.equals(before) else values.clone().scatter(non_ascii, after)

        return self._cache.get(("forms", lower, plain), make)

    def lower_case(self) -> pl.Series:
        """The lower-case forms as they are shown, with the final ς of Greek put back."""
        forms = self.forms(True, False)
        greek = forms.str.contains("σ", literal=True).arg_true()
        spelled = forms.gather(greek).str.replace_all(r"([\p{L}\p{M}])σ\b", "${1}ς")
        return forms.clone().scatter(greek, spelled) if len(greek) else forms

    def ranks(self, ignore_case: bool = True) -> Ints:
        """Each value's place in sorted order, from 1. Without case, É sorts beside e."""

        def make() -> Ints:
            keys = self.values
            if ignore_case:
                keys = self.forms(True, True) + "\0" + self.forms(True, False)
            if self._natural:
                keys = keys.str.replace_all("[0-9]+", "0" * 12 + "$0")
                keys = keys.str.replace_all("0*([0-9]{12,})", "$1")
            return keys.rank("dense").to_numpy()

        return self._cache.get(("ranks", ignore_case), make)


def folded(text: str) -> str:
    return str(without_case(pl.Series([text])).item())


def without_case(texts: pl.Series) -> pl.Series:
    """What a user has typed, in the form of `forms(lower=True)`."""
    return lower_case(texts.str.normalize("NFC"))


def _hashes(values: pl.Series) -> Ints:
    return values.hash().to_numpy().astype(np.uint32)


def lower_case(values: pl.Series) -> pl.Series:
    """Greek's final ς becomes σ, since both have the capital Σ."""
    return values.str.to_lowercase().str.replace_all("ς", "σ", literal=True)


def without_accents(values: pl.Series) -> pl.Series:
    return values.str.normalize("NFD").str.replace_all(r"\p{Mn}", "").str.normalize("NFC")
