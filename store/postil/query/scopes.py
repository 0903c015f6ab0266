"""The part of a corpus that a user names: some documents, or a condition on their metadata."""

from collections.abc import Iterable

from postil.progress import Progress
from postil.query import tree
from postil.query.catalogue import DOCUMENT
from postil.query.context import Context
from postil.query.executor import execute
from postil.query.grammar import parse_condition
from postil.query.plain import parse_search
from postil.query.spans import Spans, without_excluded
from postil.storage.entries import SUBCORPORA, read_entries
from postil.storage.snapshot import Snapshot


def resolve(snapshot: Snapshot, scope: str | Iterable[str]) -> Spans:
    """A document's name or several; a subcorpus's name; or a condition such as `genre="news"`."""
    documents = snapshot.documents
    if isinstance(scope, str) and scope not in documents.by_name:
        if definition := read_entries(snapshot.reading, SUBCORPORA).get(scope):
            return subcorpus(snapshot, **definition)
        if "=" in scope:
            return subcorpus(snapshot, where=scope)
    names = [scope] if isinstance(scope, str) else scope
    return Spans.of({documents.span(documents.index(name)) for name in names})


def subcorpus(
    snapshot: Snapshot,
    where: str = "",
    query: str = "",
    unit: str = DOCUMENT,
    progress: Progress | None = None,
) -> Spans:
    """The documents that meet a condition; or the documents, or other units, that hold a hit.

    Text that is left out holds no hit.
    """
    context = Context(snapshot, progress or Progress())
    spans = context.outermost(
        tree.Region(DOCUMENT, parse_condition(where) if where else tree.ANYTHING)
    )
    if not query:
        return spans
    parsed = parse_search(snapshot, query, readable=without_excluded(snapshot, None))
    starts = execute(
        snapshot, parsed, "longest", without_excluded(snapshot, spans), progress
    ).starts
    units = context.outermost(tree.Region(unit))
    return units.pick(starts.searchsorted(units.starts) < starts.searchsorted(units.ends))
