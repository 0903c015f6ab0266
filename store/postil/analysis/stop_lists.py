"""Stop words: the corpus's own list, or else that of each document's language."""

import runpy
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import polars as pl

from postil.index.folding import fold
from postil.query import languages
from postil.query.engine.catalogue import Catalogue
from postil.query.syntax import tree
from postil.storage.entries import STOP_WORDS, read_entries
from postil.storage.snapshot import Snapshot
from postil.text import english
from postil.text.languages import ENGLISH
from postil.view import View

_SPACY_CODES = {"no": "nb", "ku": "kmr"}
# Very common words that spaCy's lists lack, and clitics that treebanks make tokens of.
_ALSO = {
    "ar": "ب ل ك س ف ه ها هم ي نا",
    "el": "ή σ",
    "he": "ה ו ב ל מ ש כ ה_ _של_ _הוא _היא _הם _הן",
    "it": "i o",
    "ja": "まし ませ",
    "sr": "i je u da se na za su od sa",
    "sv": "är",
    "tr": "bir",
    "zh": "這 這個 這些 個 們 他們 我們 為 與 對 從 於 會 並 將 來 沒有 還",
}


def stop_list(snapshot: Snapshot) -> list[str]:
    """Every word that is a stop word somewhere in the corpus."""
    lists = _own_lists(snapshot) or map(of_language, _languages(snapshot))
    return sorted({word for words in lists for word in words})


def is_stop_word(snapshot: Snapshot) -> tree.Condition:
    """A document that has no language takes the list of the corpus's commonest."""
    if own := _own_lists(snapshot):
        return is_among(snapshot, (word for words in own for word in words))
    commonest, *others = _languages(snapshot)
    usual = is_among(snapshot, of_language(commonest))
    if not (elsewhere := languages.written_in(snapshot, *others)):
        return usual
    parts = [tree.And((usual, tree.Not(elsewhere)))]
    for code in others:
        if there := languages.written_in(snapshot, code):
            parts.append(tree.And((is_among(snapshot, of_language(code)), there)))
    return tree.Or(tuple(parts))


def is_among(snapshot: Snapshot, words: Iterable[str]) -> tree.Condition:
    """In any case and spelling, as a plain search would find them."""
    listed = tuple(sorted(words))
    if not listed:
        return tree.OneOf("word", ())
    catalogue = Catalogue.of(snapshot)

    def find() -> tree.Condition:
        vocabulary = catalogue.field("word").vocabulary
        keys = pl.Series([key for word in listed if (key := fold(word))], dtype=pl.String)
        alike = vocabulary.values.filter(vocabulary.folded().is_in(keys.implode()))
        # Folding takes ı for i and ß for ss, which would stop words that are not listed.
        spelled = {fold(word, keep="ıß") for word in listed}
        return tree.OneOf("word", tuple(word for word in alike if _is_spelled(word, spelled)))

    return catalogue.cache.get(("stop words", listed), find)


def _is_spelled(word: str, spellings: set[str]) -> bool:
    readings = (word, word.replace("I", "ı"), word.replace("SS", "ß"))
    return any(fold(each, keep="ıß") in spellings for each in readings)


@cache
def of_language(code: str) -> frozenset[str]:
    """spaCy's list, or none if it has none. Its file is run alone: importing spaCy is slow."""
    if code == ENGLISH:
        return english.STOP_WORDS
    spec = find_spec("spacy")
    assert spec and spec.origin
    path = Path(spec.origin).with_name("lang") / _SPACY_CODES.get(code, code) / "stop_words.py"
    listed = runpy.run_path(str(path))["STOP_WORDS"] if path.is_file() else ()
    return frozenset([*listed, *_ALSO.get(code, "").split()])


def _own_lists(snapshot: Snapshot) -> list[list[str]]:
    return [list(map(str, words)) for words in read_entries(snapshot.reading, STOP_WORDS).values()]


def _languages(snapshot: Snapshot) -> list[str]:
    shares = languages.shares(View(snapshot, include_excluded=True))
    stated = [code for code, _ in shares.most_common()]
    return stated or [languages.guessed_language(snapshot) or ENGLISH]
