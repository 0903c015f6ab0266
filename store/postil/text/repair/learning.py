"""Learning the words of a language without a word list, from the shattered text itself."""

from collections import Counter, defaultdict
from itertools import accumulate, pairwise

from postil.progress import Progress
from postil.text.repair.language import Language, folded
from postil.text.repair.spelling import Spelling
from postil.text.repair.words import Run, split

_ROUNDS, _WEIGHT = 2, 0.9
_NOVELTY, _SPELLING_WEIGHT = 0.0, 1.15
_LONGEST_SEED = 14
_COINCIDENCE = 0.2


def learn(runs: list[Run], intact: Counter[str], progress: Progress) -> Language:
    """Start from the strings that recur, then split and count in turn."""
    spelling = Spelling(folded(run.text).replace("\n", "") for run in runs)
    rates = _cut_rates(runs)
    words = _recurring(runs, progress)
    for _ in range(_ROUNDS):
        language = _language(words + intact, spelling)
        words = _without_phrases(_sightings(runs, language, progress), rates)
        spelling = Spelling(map(folded, words + intact))
    return _language(words + intact, spelling)


def _language(words: Counter[str], spelling: Spelling) -> Language:
    unknown = Language({}, spelling, novelty=_NOVELTY, spelling_weight=_SPELLING_WEIGHT)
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


def _sightings(runs: list[Run], language: Language, progress: Progress) -> dict[str, list[int]]:
    """For each word, where lines ended within it each time, as the bits of a number."""
    sightings = defaultdict(list)
    for run in runs:
        cuts = set(accumulate(map(len, run.text.split("\n"))))
        start = 0
        for word in split(run, language, progress):
            inner = sum(1 << at for at in range(1, len(word)) if start + at in cuts)
            sightings[folded(word)].append(inner)
            start += len(word)
    return sightings


def _without_phrases(sightings: dict[str, list[int]], rates: dict[str, float]) -> Counter[str]:
    """Count words, parting any that is cut at one place too faithfully for it to be chance."""
    words: Counter[str] = Counter()
    for word, masks in sightings.items():
        always = [at for at in range(1, len(word)) if all(mask >> at & 1 for mask in masks)]
        cuts = [at for at in always if rates[word[at - 1 : at + 1]] ** len(masks) < _COINCIDENCE]
        for start, end in pairwise([0, *cuts, len(word)]):
            words[word[start:end]] += len(masks)
    return words


def _recurring(runs: list[Run], progress: Progress) -> Counter[str]:
    """Strings that recur with a line end on both sides more often than not, as a word must."""
    whole: Counter[str] = Counter()
    texts = []
    for run in runs:
        progress.check()
        pieces = folded(run.text).split("\n")
        texts.append(text := "".join(pieces))
        cuts = [0, *accumulate(map(len, pieces))]
        for index, start in enumerate(cuts):
            ends = cuts[index + 1 : index + 1 + _LONGEST_SEED]
            whole.update(text[start:end] for end in ends if end - start <= _LONGEST_SEED)
    seen: Counter[str] = Counter()
    for text in texts:
        progress.check()
        for size in range(1, _LONGEST_SEED + 1):
            strings = (text[at : at + size] for at in range(len(text) - size + 1))
            seen.update(string for string in strings if whole.get(string, 0) > 1)
    return Counter({s: round(whole[s] * (whole[s] / count) ** 4) for s, count in seen.items()})
