"""The choice of which tokens a statistic counts, and by which attribute."""

from collections.abc import Iterable
from dataclasses import dataclass

type Words = str | Iterable[str]


def as_tuple(values: Words) -> tuple[str, ...]:
    """One string stands for a list of one."""
    return (values,) if isinstance(values, str) else tuple(values)


@dataclass(frozen=True)
class TokenFilter:
    """`tags` keeps only tokens that have one. `stop_words` is a list, or True for the corpus's."""

    attribute: str = "word"
    tags: Words = ()
    ignore_case: bool = False
    punctuation: bool = True
    stop_words: Words | bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "tags", as_tuple(self.tags or ()))
        if not isinstance(self.stop_words, bool):
            object.__setattr__(self, "stop_words", as_tuple(self.stop_words or ()))
