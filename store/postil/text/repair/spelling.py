"""A character trigram model, for words that no list holds."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from math import log


class Spelling(dict[str, float]):
    """Maps three letters to the cost of the last after the other two. Spaces pad a word."""

    def __init__(self, words: Iterable[str]) -> None:
        text = "  " + "  ".join(words) + " "
        self._triples = Counter(text[at : at + 3] for at in range(len(text) - 2))
        self._contexts: Counter[str] = Counter()
        self._endings: Counter[str] = Counter()
        for triple, count in self._triples.items():
            if triple[1:] != "  ":
                self._contexts.update({triple[:2]: count, triple[1]: count})
                self._endings.update({triple[1:]: count, triple[2]: count, "": count})

    def __missing__(self, triple: str) -> float:
        # An accent that the language lacks, as in a foreign name, is no sign of a boundary.
        plain = "".join(
            letter if letter in self._endings else unicodedata.normalize("NFD", letter)[0]
            for letter in triple
        )
        self[triple] = cost = self._cost(plain)
        return cost

    def _cost(self, triple: str) -> float:
        chance = (self._endings[triple[2]] + 1) / (self._endings[""] + 100)
        chance = (self._endings[triple[1:]] + 10 * chance) / (self._contexts[triple[1]] + 10)
        chance = (self._triples[triple] + 10 * chance) / (self._contexts[triple[:2]] + 10)
        return -log(chance)
