"""Finding and loading a spaCy pipeline. spaCy itself is imported only when one is loaded."""

import os
import warnings
from itertools import chain
from pathlib import Path

lazy import spacy
lazy from spacy.language import Language

from postil.errors import PostilError
from postil.text import models
from postil.text.languages import ENGLISH
from postil.text.relations import scheme_of
from postil.wording import first_line_of

NONE = "none"
# Names the pipeline to use when the user names none.
VARIABLE = "POSTIL_TAGGER"
_UNUSED = ["entity_linker", "textcat", "spancat"]
# spaCy's code for a pipeline of many languages.
ANY_LANGUAGE = "xx"
_SPACY_CODES = {"no": "nb", "ku": "kmr"}


def spacy_code(language: str) -> str:
    return _SPACY_CODES.get(language, language)


def default_tagger() -> str | None:
    """What the variable names, or else the English model if it is there."""
    return os.environ.get(VARIABLE) or installed(ENGLISH)


def installed(language: str) -> str | None:
    """A pipeline for the language that is downloaded, bundled or installed as a package."""
    code = spacy_code(language)
    known = (model.location() for model in models.find_models(models.TAGGER, code))
    folders = sorted(models.models_folder().glob(f"{code}_*/"))
    found = chain(known, (each for each in folders if each.suffix != models.PARTIAL))
    return next(map(str, filter(None, found)), None) or models.installed_package(code)


def how_to_get_one(language: str) -> str:
    if not models.find_models(models.TAGGER, spacy_code(language)):
        return (
            "A spaCy pipeline for it can be used from its folder: in the window, choose "
            "Review → Tagging model, or give --tagger on the command line."
        )
    option = "" if language == ENGLISH else f" --language {language}"
    return (
        "In the window, choose Review → Tagging model. On the command line, run "
        f"postil download tagger{option}, or give --tagger with a spaCy pipeline."
    )


def load(tagger: str) -> Language:
    try:
        with warnings.catch_warnings():
            # A model made for a slightly older spaCy says so, and works.
            warnings.filterwarnings("ignore", message=r".*W095")
            return spacy.load(_pipeline(tagger), exclude=_UNUSED)
    except (OSError, ValueError, ImportError, KeyError) as error:
        cause = first_line_of(error)
        raise PostilError(f"The tagger {tagger} cannot be loaded: {cause}") from error


def suits(nlp: Language, language: str) -> bool:
    return nlp.lang in (spacy_code(language), ANY_LANGUAGE)


def name_of(nlp: Language) -> str:
    """Empty for a pipeline that only splits."""
    if nlp.pipe_names in ([], ["sentencizer"]):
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
