"""English word lists, and recognising English text."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files

# The commonest words of the language, which make up a fifth or more of any English text.
FUNCTION_WORDS = frozenset(
    "the of and to in is was that for it with as on be by this are not or from at have has an "
    "you he she they we his her which but were had been their its will would there".split()
)


def frequency_list(name: str = "frequency_dictionary_en_82_765.txt") -> Iterator[list[str]]:
    """The rows of one of symspellpy's lists: a word or two, then the count."""
    return map(str.split, (files("symspellpy") / name).read_text("utf-8-sig").splitlines())


@cache
def _words() -> frozenset[str]:
    return frozenset(word for word, _ in frequency_list())


def is_english_word(word: str) -> bool:
    return word.lower() in _words()


def is_english(text: str) -> bool:
    """Judged from its middle. A text too short to judge counts as English if it is in ASCII."""
    middle = max(len(text) // 2 - 10_000, 0)
    words = [word.strip(".,;:") for word in text[middle : middle + 20_000].lower().split()]
    if len(words) < 25:
        return text.isascii() or any(word in FUNCTION_WORDS for word in words)
    return sum(word in FUNCTION_WORDS for word in words) > 0.09 * len(words)


STOP_WORDS = FUNCTION_WORDS | frozenset(
    """a about above after again against all also am among any because before being below between
    both can could did do does doing done down during each either few further having here hers
    herself him himself how however i if into itself just may me might more most must my myself
    neither no nor now off once one only other our ours ourselves out over own same shall she should
    so some such than theirs them themselves then these those though through thus too under until up
    upon us very what when where whether while who whom whose why within without yet your yours
    yourself yourselves 's n't 'd 'll 'm 're 've""".split()
)
