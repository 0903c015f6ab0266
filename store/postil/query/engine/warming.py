"""Preparing in advance what the first searches of a corpus would need."""

from postil.progress import Progress
from postil.query.engine.catalogue import DOCUMENT
from postil.query.engine.context import Context
from postil.query.engine.fields import StoredField
from postil.query.languages import main_language
from postil.query.syntax import grammar
from postil.storage.layers import CORE_ATTRIBUTES
from postil.storage.regions import SENTENCE
from postil.storage.snapshot import Snapshot
from postil.view import View


def warm(snapshot: Snapshot, progress: Progress) -> None:
    context = Context(snapshot, progress)
    grammar.parse("[]")
    for name in CORE_ATTRIBUTES:
        progress.check()
        snapshot.columns[name].whole()
        context.catalogue.field(name).vocabulary.equal_to("", ignore_case=True)
    context.catalogue.field("word").vocabulary.folding_to("")
    context.breaks(DOCUMENT)
    context.breaks(SENTENCE)
    for name in CORE_ATTRIBUTES:
        progress.check()
        field = context.catalogue.field(name)
        assert isinstance(field, StoredField)
        field.postings()
        field.vocabulary.equal_to("")
    context.catalogue.field("word").vocabulary.ranks(main_language(View(snapshot)))
    context.catalogue.field("tid").counts()
    snapshot.sids.whole()
