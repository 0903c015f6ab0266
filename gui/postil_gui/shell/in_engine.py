"""Getting the engine ready for the first page, the first search and the first edit."""

from importlib import import_module

from postil.progress import Progress
from postil_gui.engine.corpus import Revision

FOR_THE_FIRST_PAGE = (
    *(
        f"postil_gui.{pane}.in_engine"
        for pane in ("reading", "grid", "tree", "inspector", "search")
    ),
    "postil.text.prose",
)
FOR_LATER = (
    "postil.hits",
    "postil.editing.reviewer",
    "postil.analysis.counted_tokens",
    "postil.checks.findings",
    *(f"postil_gui.{pane}.in_engine" for pane in ("concordance", "statistics")),
)


def load_modules(names: tuple[str, ...], _: Progress) -> None:
    for name in names:
        import_module(name)


def warm(revision: Revision, progress: Progress) -> None:
    revision.corpus.warm(progress)
