"""Finding, changing and tagging whole documents, and the models that tag them."""

from pathlib import Path
from typing import NamedTuple

from postil.progress import Progress
from postil.text import models
from postil_gui.engine.corpus import Revision
from postil_gui.state.place import Span
lazy from postil.corpus import Corpus
lazy from postil.query import addresses
lazy from postil.text import download, taggers
lazy from postil.text.languages import LANGUAGE, known_code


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


def tagging_models(revision: Revision | None, _: Progress) -> tuple[list[str], list[ModelState]]:
    """The names of those in use, and those on offer, with the corpus's languages first."""
    written = revision.view().snapshot.documents.metadata.get(LANGUAGE, []) if revision else []
    own = {taggers.spacy_code(known_code(each)) for each in set(written)}
    found = sorted(models.find_models(models.TAGGER), key=lambda model: model.language not in own)
    states = [ModelState(model, bool(model.location()), model.is_partial()) for model in found]
    used = [taggers.default_tagger(), *(taggers.installed(model.language) for model in found)]
    return list(dict.fromkeys(Path(each).name for each in used if each)), states


def fetch_model(model: models.Model, progress: Progress) -> None:
    download.download(model, progress)


def check_tagger(folder: str, _: Progress) -> None:
    taggers.load(folder)
