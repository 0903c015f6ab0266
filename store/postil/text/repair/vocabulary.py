"""Splitting every run of letters in a document, with the words that the document teaches."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain

from postil.progress import Progress
from postil.text.repair.english import english
from postil.text.repair.language import Language, folded
from postil.text.repair.learning import learn
from postil.text.repair.words import Run, split

_OWN_WEIGHT = 0.2
_ENGLISH_SHARE = 0.55
_PROBE, _LESSON = 4_000, 150_000


def english_share(runs: list[Run], progress: Progress) -> float:
    """The share of letters that fall into common English words too long to arise by chance."""
    language = english()
    words = [w for run in _sample(runs, _PROBE) for w in split(run, language, progress)]
    common = [w for w in words if len(w) > 2 and language.chances.get(folded(w), 0) > 4e-6]
    return sum(map(len, common)) / max(sum(map(len, words)), 1)


def split_all(runs: list[Run], intact: Counter[str], progress: Progress) -> list[list[str]]:
    """The words of each run. `intact` counts the words of the text that was not shattered."""
    lesson = _sample(runs, _LESSON)
    if english_share(runs, progress) >= _ENGLISH_SHARE:
        # A word that no list holds is found where a fragment spans the point at which it would
        # otherwise be split. Counting it there makes it the likelier reading everywhere.
        language = english().adapted(intact + _count(lesson, english(), progress), _OWN_WEIGHT)
    else:
        language = learn(lesson, intact, progress)
    words = []
    for done, run in enumerate(runs):
        if not done % 64:
            progress.report(done, len(runs))
        words.append(split(run, language, progress))
    return words


def _sample(runs: list[Run], size: int) -> list[Run]:
    """Runs from all over the document, of about so many characters together."""
    step = sum(len(run.text) for run in runs) // size + 1
    return [run._replace(text=run.text[:size].rstrip()) for run in runs[::step]]


def _count(runs: Iterable[Run], language: Language, progress: Progress) -> Counter[str]:
    return Counter(chain.from_iterable(split(run, language, progress) for run in runs))
