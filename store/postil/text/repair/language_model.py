"""A word bigram model. A cost is the negative logarithm of a probability."""

from collections import Counter
from dataclasses import dataclass, field, replace

from postil.text.repair.spelling import Spelling


def folded(word: str) -> str:
    """The form under which a word is looked up. It has the same length."""
    return word.replace("İ", "i").lower().replace("’", "'").replace("ς", "σ")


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
