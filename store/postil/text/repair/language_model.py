"""Models of words and of their spelling. A cost is the negative logarithm of a probability."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from math import log


def folded(word: str) -> str:
    """The form under which a word is looked up. It has the same length."""
    return word.replace("İ", "i").lower().replace("’", "'").replace("ς", "σ")


class Spelling(dict[str, float]):
    """For unlisted words: maps three letters to the cost of the last. Spaces pad a word."""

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


@dataclass(frozen=True)
class LanguageModel:
    probabilities: dict[str, float]
    spelling: Spelling
    followers: dict[str, dict[str, float]] = field(default_factory=dict)
    # What it costs to follow a word with one that is not among its followers.
    backoff_costs: dict[str, float] = field(default_factory=dict)
    # Words as the document writes them more than once, so that their capitals cost little.
    forms: frozenset[str] = frozenset()
    # What a word costs, beyond its spelling, for being in no list.
    unknown_word_cost: float = 7.0
    spelling_weight: float = 0.9

    def adapted(self, words: Counter[str], weight: float) -> LanguageModel:
        """This model, with a share of its probability given to a document's own words."""
        counts: Counter[str] = Counter()
        for word, count in words.items():
            counts[folded(word)] += count
        # A short document says little about which words are common.
        scale = weight / (counts.total() + 1000)
        probabilities = {
            word: probability * (1 - weight) for word, probability in self.probabilities.items()
        }
        for word, count in counts.items():
            # One occurrence is no evidence: it may be the very guess that is being checked.
            if count > 1 and (len(word) > 1 or word in probabilities or not self.probabilities):
                probabilities[word] = probabilities.get(word, 0) + (count - 1) * scale
        forms = frozenset(word for word, count in words.items() if count > 1)
        return replace(self, probabilities=probabilities, forms=forms)
