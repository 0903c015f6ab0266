"""Finding and loading a spaCy pipeline. spaCy itself is imported only when one is loaded."""

import os
import warnings
from pathlib import Path

lazy import spacy
lazy from spacy.language import Language

from postil.errors import PostilError
from postil.text import models
from postil.text.relations import scheme_of
from postil.wording import first_line_of

NONE = "none"
# Names the pipeline to use when the user names none.
VARIABLE = "POSTIL_TAGGER"
HOW_TO_GET_ONE = (
    "In the window, choose Review → Tagging model. "
    "On the command line, run postil download tagger, or give --tagger with a spaCy pipeline."
)
_UNUSED = ["entity_linker", "textcat", "spancat"]


def default_tagger() -> str | None:
    return os.environ.get(VARIABLE) or str(models.ENGLISH_TAGGER.location() or "") or None


def load(tagger: str) -> Language:
    if tagger == NONE:
        nlp = spacy.blank("en")
    else:
        try:
            with warnings.catch_warnings():
                # A model made for a slightly older spaCy says so, and works.
                warnings.filterwarnings("ignore", message=r".*W095")
                nlp = spacy.load(_pipeline(tagger), exclude=_UNUSED)
        except (OSError, ValueError, ImportError, KeyError) as error:
            cause = first_line_of(error)
            raise PostilError(f"The tagger {tagger} cannot be loaded: {cause}") from error
    if not {"parser", "senter", "sentencizer"} & set(nlp.pipe_names):
        nlp.add_pipe("sentencizer")
    return nlp


def name_of(nlp: Language) -> str:
    """Empty for a pipeline that only splits."""
    if nlp.pipe_names == ["sentencizer"]:
        return ""
    return f"{nlp.meta['lang']}_{nlp.meta['name']} {nlp.meta['version']}"


def relation_scheme(nlp: Language) -> str:
    """The scheme of its dependency labels, or empty if it has no parser."""
    parsers = [name for name in nlp.pipe_names if "token.dep" in nlp.get_pipe_meta(name).assigns]
    labels = {label for name in parsers for label in nlp.pipe_labels.get(name, ())}
    return scheme_of(labels) if labels else ""


def _pipeline(tagger: str) -> str | Path:
    """A package's folder holds the pipeline one or two levels down."""
    known = {model.name: model for model in models.find_models(models.TAGGER)}
    folder = (known[tagger].location() if tagger in known else None) or Path(tagger).expanduser()
    if not folder.is_dir():
        return tagger
    for pattern in ("config.cfg", "*/config.cfg", "*/*/config.cfg"):
        for config in sorted(folder.glob(pattern)):
            return config.parent
    raise OSError("that folder holds no spaCy pipeline")
