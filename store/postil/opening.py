"""Opening a corpus, or making one."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from postil.corpus import Corpus, StrPath
from postil.errors import BusyError
from postil.progress import Progress


def open(path: StrPath, create: bool = False, progress: Progress | None = None) -> Corpus:
    """Open a `.postil` file. With `create`, make it first if it is not there.

    An older file is upgraded, which `progress` follows. If it is cancelled, nothing changes.
    """
    return Corpus(path, create, progress)


@contextmanager
def open_for_import(path: Path, progress: Progress | None = None) -> Iterator[Corpus]:
    """If the corpus is new and stays empty, no file is left behind."""
    existed = path.exists()
    corpus = None
    try:
        yield (corpus := Corpus(path, create=True, progress=progress))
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
