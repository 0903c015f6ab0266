"""The part of a corpus that a user names: some documents, or a condition on their metadata."""

from collections.abc import Iterable

from postil.progress import Progress
from postil.query import tree
from postil.query.catalogue import DOCUMENT
from postil.query.context import Context
from postil.query.grammar import parse_condition
from postil.query.spans import Spans
from postil.storage.snapshot import Snapshot


def resolve(snapshot: Snapshot, scope: str | Iterable[str]) -> Spans:
    """`scope` is a document's name, several names, or a condition such as `genre="news"`."""
    documents = snapshot.documents
    if isinstance(scope, str) and "=" in scope and scope not in documents.by_name:
        region = tree.Region(DOCUMENT, parse_condition(scope))
        return Context(snapshot, Progress()).outermost(region)
    names = [scope] if isinstance(scope, str) else scope
    return Spans.of({documents.span(documents.index(name)) for name in names})
