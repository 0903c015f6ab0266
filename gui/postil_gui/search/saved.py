"""A search with all that decides its lines, and keeping one in a corpus under a name."""

from dataclasses import asdict, dataclass, replace

from postil.corpus import Corpus
from postil.errors import PostilError
from postil.search import Steps, from_json, to_json
from postil_gui.search.scope import WHOLE_CORPUS
from postil_gui.state.place import Scope, document_index


@dataclass(frozen=True)
class SavedSearch:
    """`scope` is a condition, a subcorpus's name, or what was selected in the tree."""

    query: str
    strategy: str = "longest"
    all_forms: bool = False
    include_excluded: bool = False
    scope: str | Scope = WHOLE_CORPUS
    steps: Steps = ()

    def save(self, corpus: Corpus, name: str) -> None:
        settings = vars(self) | {"steps": [to_json(step) for step in self.steps]}
        if isinstance(self.scope, Scope):
            # A label may name a document, and the name must not outlast the document.
            settings["scope"] = asdict(replace(self.scope, label=""))
        corpus.search_settings.put(name, settings)
        corpus.saved_searches.put(name, self.query)

    @staticmethod
    def load(corpus: Corpus, name: str, query: str) -> SavedSearch:
        """A name that has only a query, as when it was saved from Python, gets the defaults."""
        settings = corpus.search_settings.all().get(name)
        if settings is None or settings["query"] != query:
            return SavedSearch(query)
        if isinstance(scope := settings["scope"], dict):
            settings["scope"] = _in_tree(corpus, name, scope["documents"], scope["sentences"])
        return SavedSearch(**settings | {"steps": tuple(map(from_json, settings["steps"]))})

    @staticmethod
    def forget(corpus: Corpus, name: str) -> None:
        corpus.saved_searches.remove(name)
        corpus.search_settings.remove(name)


def _in_tree(corpus: Corpus, name: str, documents: list[int], sentences: list[list[int]]) -> Scope:
    snapshot = corpus.file.snapshot()
    kept = [id for id in documents if document_index(snapshot, id) is not None]
    places = [(id, at) for id, at in sentences if document_index(snapshot, id) is not None]
    if not (kept or places):
        raise PostilError("The documents that this search was limited to have been removed.")
    if len(kept) == 1 and not places:
        return Scope.of_document(snapshot, document_index(snapshot, kept[0]) or 0)
    return Scope(name, tuple(kept), tuple(places))
