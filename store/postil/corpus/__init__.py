"""The corpus that users hold. The window, the command line and Python all go through it.

It is thin: modules that need Polars are imported where they are used, so opening stays quick.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from postil.corpus.base import Scope, StrPath
from postil.corpus.counting import Counting
from postil.corpus.exporting import Exporting
from postil.errors import BusyError

__all__ = ["Corpus", "Scope", "filling", "open"]


class Corpus(Exporting, Counting):
    """One corpus file. Every change is stored when it is made; there is nothing to save."""


def open(path: StrPath, create: bool = False) -> Corpus:
    """Open a `.postil` file. With `create`, make it first if it is not there."""
    return Corpus(path, create)


@contextmanager
def filling(path: Path) -> Iterator[Corpus]:
    """Open a corpus to import into. If it is new and stays empty, no file is left behind."""
    existed = path.exists()
    corpus = None
    try:
        yield (corpus := Corpus(path, create=True))
    except BusyError:
        # Another program is making it at this moment.
        existed = True
        raise
    finally:
        unwanted = not existed and (corpus is None or not len(corpus))
        if corpus is not None:
            corpus.close()
        if unwanted:
            with suppress(OSError):
                path.unlink()
