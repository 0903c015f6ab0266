"""Finding, changing and tagging whole documents, and the models that tag them."""

from typing import NamedTuple

from postil.progress import Progress
from postil.text import models
from postil_gui.engine.corpus import Revision
from postil_gui.state.place import Span
lazy from postil.corpus import Corpus
lazy from postil.query import addresses
lazy from postil.text import download, taggers


def find_address(revision: Revision, text: str, current: int, _: Progress) -> Span:
    return Span(revision.number, *addresses.find_address(revision.view().snapshot, text, current))


def rename(name: str, new_name: str, corpus: Corpus, _: Progress) -> None:
    corpus.rename_document(name, new_name)


def describe(names: list[str], values: dict[str, str], corpus: Corpus, _: Progress) -> None:
    corpus.set_metadata(names, values)


def remove(names: list[str], corpus: Corpus, progress: Progress) -> None:
    corpus.remove_documents(names, progress)


def tag(name: str, tagger: str | None, corpus: Corpus, progress: Progress) -> None:
    corpus.tag_document(name, tagger, progress)


def reread(name: str, tagger: str | None, corpus: Corpus, progress: Progress) -> None:
    corpus.reread_document(name, False, tagger, progress)


class ModelState(NamedTuple):
    model: models.Model
    is_ready: bool
    is_partial: bool


def default_tagger(_: Progress) -> str | None:
    return taggers.default_tagger()


def tagging_models(progress: Progress) -> tuple[str | None, list[ModelState]]:
    found = models.find_models(models.TAGGER)
    states = [ModelState(model, bool(model.location()), model.is_partial()) for model in found]
    return default_tagger(progress), states


def fetch_model(model: models.Model, progress: Progress) -> None:
    download.download(model, progress)


def check_tagger(folder: str, _: Progress) -> None:
    taggers.load(folder)
