"""Getting the engine ready for the first search and the first edit."""

from importlib import import_module

from postil.progress import Progress
from postil_gui.engine.corpus import Revision

_SLOW_TO_LOAD = ("hits", "editing.reviewer", "analysis.counted_tokens", "checks.findings")


def load_modules(_: Progress) -> None:
    for name in _SLOW_TO_LOAD:
        import_module(f"postil.{name}")


def warm(revision: Revision, progress: Progress) -> None:
    revision.corpus.warm(progress)
