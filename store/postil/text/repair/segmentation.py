"""Splitting a run of letters into its likeliest words, at line ends only."""

import re
from itertools import accumulate
from math import inf, log
from string import ascii_lowercase
from typing import NamedTuple

from postil.progress import Progress
from postil.text.repair.language_model import LanguageModel, folded

_LONGEST_WORD, _LONGEST_ACRONYM = 24, 6
_BEAM = 3.0
# The numbers from here on are costs.
_CAPITAL, _CAPITALS, _MIXED_CASE = 2.0, 4.0, 14.0
_NAME, _INNER_APOSTROPHE, _UNLIKELY_LAST = 2.0, 12.0, 5.0
_RARELY_LAST = frozenset(["an", "the", *ascii_lowercase])
_ACRONYM, _ACRONYM_LETTER = 3.0, 2.7
_LONE_LETTER, _INITIAL, _QUOTE, _ORDINAL = 12.0, 7.0, 7.0, 2.0
# Negative, since a word boundary always has a line end, while one inside a word is less likely.
_BOUNDARY = -0.4
_CLITIC, _SUFFIX, _PREFIX = 3.5, 7.0, 6.5
_CLITICS = ("'s", "'ll", "'d", "'ve", "'re")
_ELISIONS = ("o'", "d'", "l'")
_SUFFIXES = ("s", "ed", "ing", "ly", "er", "ness", "less", "able", "ive", "ship")
_PREFIXES = ("un", "re", "co", "pre", "non", "mis", "sub", "over", "multi", "inter", "hyper")
_SUFFIXED = re.compile(f"(?:{'|'.join(_SUFFIXES)})$")
_PREFIXED = re.compile(f"(?:{'|'.join(_PREFIXES)})(?=....)")
_CAMEL_CASE = re.compile("[a-zA-Z]{2}[a-z][A-Z][a-z]{3}")


class Run(NamedTuple):
    """Letters and apostrophes with line ends among them, and what stands on either side."""

    text: str
    ordinal: str = ""  # the ending that the number before it could take
    dotted: bool = False  # whether a full stop follows


class _Path(NamedTuple):
    cost: float
    word: str
    start: int
    before: _Path | None


def split(run: Run, model: LanguageModel, progress: Progress) -> list[str]:
    """A Viterbi search, whose states are the words that can end at each line end."""
    pieces = run.text.split("\n")
    if len(pieces) == 1:
        return pieces
    letters = "".join(pieces)
    lower = folded(letters)
    all_capitals = letters.isupper()
    cuts = [0, *accumulate(map(len, pieces))]
    probabilities, spelling = model.probabilities, model.spelling
    spelt = [0.0] * 3 + list(accumulate(spelling[lower[i : i + 3]] for i in range(len(lower) - 2)))
    ending_at: dict[int, list[_Path]] = {cut: [] for cut in cuts}
    ending_at[0].append(_Path(0.0, "", 0, None))
    cheapest = dict.fromkeys(cuts, inf) | {0: 0.0}
    for index, start in enumerate(cuts[:-1]):
        if not index % 1024:
            progress.check()
        paths = [path for path in ending_at.pop(start) if path.cost <= cheapest[start] + _BEAM]
        base, plain = min(
            ((path.cost + model.backoff_costs.get(path.word, 0.0), path) for path in paths),
            key=lambda pair: pair[0],
        )
        with_bigrams = [(p, after) for p in paths if (after := model.followers.get(p.word))]
        # The cost of spelling from here to any end, less the running total at that end.
        unknown = model.unknown_word_cost - (_NAME if letters[start].isupper() else 0.0)
        opening = spelling["  " + lower[start]]
        if start + 1 < len(lower):
            opening += spelling[" " + lower[start : start + 2]] - spelt[start + 2]
        prefixed = lower.startswith(_PREFIXES, start)
        for end in cuts[index + 1 : index + 1 + _LONGEST_WORD]:
            if end - start > _LONGEST_WORD and end > cuts[index + 1]:
                break
            word, form, before = lower[start:end], letters[start:end], plain
            if chance := probabilities.get(word):
                cost = base - log(chance)
                for path, after in with_bigrams:
                    if word in after and (paired := path.cost - log(after[word])) < cost:
                        cost, before = paired, path
            elif end - start == 1:
                cost = base + (_QUOTE if word == "'" else _LONE_LETTER)
            else:
                ending = spelling[word[-2:] + " "]
                cost = unknown + model.spelling_weight * (opening + spelt[end] + ending)
                # An apostrophe near the start marks an elision, as in O'Neill and l'eau.
                if "'" in word and (word.rfind("'") > 2 or "'" in (word[0], word[-1])):
                    cost += _INNER_APOSTROPHE
                if prefixed or word.endswith(_SUFFIXES) or "'" in word:
                    cost = min(cost, _derived_cost(word, probabilities))
                cost += base
            if not form.islower():
                cost += _case_cost(form, start == 0 or all_capitals, model)
                other = base + _capitals_cost(form, run.dotted and end == cuts[-1])
                # Where everything is in capitals, a long string of them is more likely words.
                if other < cost and not (all_capitals and len(form) > _LONGEST_ACRONYM):
                    cost, before = other, plain
            if end == cuts[-1] and start and form in _RARELY_LAST:
                cost += _UNLIKELY_LAST
            if not start and word == run.ordinal:
                cost = _ORDINAL
            cost += _BOUNDARY
            if cost < cheapest[end] + _BEAM:
                ending_at[end].append(_Path(cost, word, start, before))
                if cost < cheapest[end]:
                    cheapest[end] = cost
    return _words_of(min(ending_at[cuts[-1]], key=lambda path: path.cost), letters)


def _words_of(path: _Path, letters: str) -> list[str]:
    words = []
    while path.before is not None:
        words.append(letters[path.start : path.start + len(path.word)])
        path = path.before
    return words[::-1]


def _derived_cost(word: str, probabilities: dict[str, float]) -> float:
    """The cost of an unlisted word as a listed one with an affix."""
    cost = inf
    if "'" in word:
        stems = [(word.strip("'"), _QUOTE)]
        if word.startswith(_ELISIONS):
            stems.append((word[2:], _QUOTE))
        if word.endswith(_CLITICS):
            stems.append((word.rpartition("'")[0], _CLITIC))
        return min(
            (extra - log(probabilities[s]) for s, extra in stems if s in probabilities), default=inf
        )
    match = _SUFFIXED.search(word, 4)
    if match and (chance := probabilities.get(word[: match.start()])):
        cost = _SUFFIX - log(chance)
    if (match := _PREFIXED.match(word)) and (chance := probabilities.get(word[match.end() :])):
        cost = min(cost, _PREFIX - log(chance))
    return cost


def _case_cost(form: str, expected: bool, model: LanguageModel) -> float:
    """`expected` says that a capital is no surprise here."""
    form = form.removesuffix("'s").removesuffix("’s").strip("'’")
    if form == "I" or form.lower() == form:
        return 0.0
    if form[1:].lower() == form[1:]:
        return 0.0 if expected else _CAPITAL
    if (form[1:2] in ("'", "’") or form.startswith("Mc")) and form[2:].istitle():
        return _CAPITAL
    if form in model.forms and not _looks_like_two_names(form):
        return _CAPITAL
    if form.isupper():
        return _CAPITAL / 2 if expected else _CAPITALS
    return _MIXED_CASE * max(len(_CAMEL_CASE.findall(form)) * 1.5, 1)


def _looks_like_two_names(form: str) -> bool:
    return any(form[:at].istitle() and form[at:].istitle() for at in range(4, len(form) - 3))


def _capitals_cost(form: str, dotted: bool) -> float:
    """The cost of a word as an initial or an acronym, whose letters follow no spelling."""
    stem = form.removesuffix("s").rstrip("'’") if form.endswith("s") else form
    if not (stem.isupper() and stem.isalpha()):
        return inf
    if len(stem) == 1:
        return _INITIAL if dotted and stem == form else inf
    return _ACRONYM + _CAPITALS + _ACRONYM_LETTER * len(stem) + (0 if stem == form else _CLITIC)
