"""Read, search and review token-annotated corpora. Start with `postil.open`."""

from postil.corpus import Corpus, open
from postil.errors import Cancelled, CorpusError, InputError, PostilError, QueryError
from postil.progress import Progress

__all__ = [
    "Cancelled",
    "Corpus",
    "CorpusError",
    "InputError",
    "PostilError",
    "Progress",
    "QueryError",
    "open",
]
