"""Read, search and review token-annotated corpora. Start with `postil.open`."""

from postil.errors import Cancelled, CorpusError, InputError, PostilError, QueryError
from postil.progress import Progress
lazy from postil.corpus import Corpus
lazy from postil.opening import open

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
