"""A language model for a shattered text: English adapted to it, or one learned from it alone."""

from collections import Counter, defaultdict
from itertools import accumulate, pairwise

from postil.progress import Progress
from postil.text.repair.english import english
from postil.text.repair.language_model import LanguageModel, Spelling, folded
from postil.text.repair.segmentation import Run, split

_ROUNDS, _WEIGHT = 2, 0.9
_UNKNOWN_WORD_COST, _SPELLING_WEIGHT = 0.0, 1.15
_LONGEST_SEED = 14
_MAX_CHANCE = 0.2
_OWN_WEIGHT, _ENGLISH_SHARE = 0.2, 0.55
# How many characters are sampled to tell the language, and to train the model.
_TEST_SAMPLE, _TRAINING_SAMPLE = 4_000, 150_000


def english_share(runs: list[Run], progress: Progress) -> float:
    """The share of letters that fall into common English words too long to arise by chance."""
    model = english()
    words = [word for run in _sample(runs, _TEST_SAMPLE) for word in split(run, model, progress)]
    common = [w for w in words if len(w) > 2 and model.probabilities.get(folded(w), 0) > 4e-6]
    return sum(map(len, common)) / max(sum(map(len, words)), 1)


def model_for(runs: list[Run], intact: Counter[str], progress: Progress) -> LanguageModel:
    """`intact` counts the words of the text that was not shattered."""
    sample = _sample(runs, _TRAINING_SAMPLE)
    if english_share(runs, progress) < _ENGLISH_SHARE:
        return _learn(sample, intact, progress)
    # An unlisted word comes out whole wherever no line ends at the place where it would be split.
    # Counting those uses makes it the likelier reading everywhere else too.
    found = Counter(word for run in sample for word in split(run, english(), progress))
    return english().adapted(intact + found, _OWN_WEIGHT)


def _sample(runs: list[Run], size: int) -> list[Run]:
    """Runs from all over the document, of about `size` characters together."""
    step = sum(len(run.text) for run in runs) // size + 1
    return [run._replace(text=run.text[:size].rstrip()) for run in runs[::step]]


def _learn(runs: list[Run], intact: Counter[str], progress: Progress) -> LanguageModel:
    """Start from the strings that recur, then split and count in turn."""
    spelling = Spelling(folded(run.text).replace("\n", "") for run in runs)
    rates = _cut_rates(runs)
    words = _recurring(runs, progress)
    for _ in range(_ROUNDS):
        model = _model_of(words + intact, spelling)
        words = _without_phrases(_occurrences(runs, model, progress), rates)
        spelling = Spelling(map(folded, words + intact))
    return _model_of(words + intact, spelling)


def _model_of(words: Counter[str], spelling: Spelling) -> LanguageModel:
    unknown = LanguageModel(
        {}, spelling, unknown_word_cost=_UNKNOWN_WORD_COST, spelling_weight=_SPELLING_WEIGHT
    )
    return unknown.adapted(words, _WEIGHT)


def _cut_rates(runs: list[Run]) -> dict[str, float]:
    """How often a line ends between each two letters, which depends on their widths in print."""
    cut: Counter[str] = Counter()
    seen: Counter[str] = Counter()
    for run in runs:
        pieces = folded(run.text).split("\n")
        cut.update(one[-1] + other[0] for one, other in pairwise(pieces))
        seen.update(one + other for one, other in pairwise("".join(pieces)))
    return {pair: count / seen[pair] for pair, count in cut.items()}


def _occurrences(runs: list[Run], model: LanguageModel, progress: Progress) -> dict[str, list[int]]:
    """For each word, where lines ended within it each time, as the bits of a number."""
    occurrences = defaultdict(list)
    for run in runs:
        cuts = set(accumulate(map(len, run.text.split("\n"))))
        start = 0
        for word in split(run, model, progress):
            inner = sum(1 << at for at in range(1, len(word)) if start + at in cuts)
            occurrences[folded(word)].append(inner)
            start += len(word)
    return occurrences


def _without_phrases(occurrences: dict[str, list[int]], rates: dict[str, float]) -> Counter[str]:
    """Count words. One whose lines end at the same place too often for chance counts as two."""
    words: Counter[str] = Counter()
    for word, masks in occurrences.items():
        always = [at for at in range(1, len(word)) if all(mask >> at & 1 for mask in masks)]
        cuts = [at for at in always if rates[word[at - 1 : at + 1]] ** len(masks) < _MAX_CHANCE]
        for start, end in pairwise([0, *cuts, len(word)]):
            words[word[start:end]] += len(masks)
    return words


def _recurring(runs: list[Run], progress: Progress) -> Counter[str]:
    """Strings that recur with a line end on both sides more often than not, as a word must."""
    whole: Counter[str] = Counter()
    texts = []
    for run in progress.checked(runs):
        pieces = folded(run.text).split("\n")
        texts.append(text := "".join(pieces))
        cuts = [0, *accumulate(map(len, pieces))]
        for index, start in enumerate(cuts):
            ends = cuts[index + 1 : index + 1 + _LONGEST_SEED]
            whole.update(text[start:end] for end in ends if end - start <= _LONGEST_SEED)
    seen: Counter[str] = Counter()
    for text in progress.checked(texts):
        for size in range(1, _LONGEST_SEED + 1):
            strings = (text[at : at + size] for at in range(len(text) - size + 1))
            seen.update(string for string in strings if whole.get(string, 0) > 1)
    return Counter({s: round(whole[s] * (whole[s] / count) ** 4) for s, count in seen.items()})
