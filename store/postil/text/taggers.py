"""Finding and loading a spaCy pipeline. spaCy itself is imported only when one is loaded."""

import os
import warnings
from importlib.util import find_spec
from pathlib import Path

from platformdirs import user_data_path
lazy import spacy
lazy from spacy.language import Language

from postil.errors import PostilError
from postil_resources import FOLDER

ENGLISH = "en_core_web_sm"
NONE = "none"
# Names the pipeline to use when the user names none.
VARIABLE = "POSTIL_TAGGER"
HOW_TO_GET_ONE = (
    "In the window, choose Review → Tagging model. "
    "On the command line, give --tagger with an installed spaCy pipeline or its folder."
)
_UNUSED = ["ner", "entity_ruler", "entity_linker", "textcat", "spancat"]


def models_folder() -> Path:
    return user_data_path("Postil", appauthor=False, roaming=True) / "Models"


def english_tagger() -> str | None:
    """The English model: bundled, downloaded or installed."""
    for folder in (FOLDER / "models" / ENGLISH, models_folder() / ENGLISH):
        if folder.is_dir():
            return str(folder)
    return ENGLISH if find_spec(ENGLISH) else None


def default_tagger() -> str | None:
    return os.environ.get(VARIABLE) or english_tagger()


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
            cause = str(error).partition("\n")[0][:200]
            raise PostilError(f"The tagger {tagger} cannot be loaded: {cause}") from error
    if not {"parser", "senter", "sentencizer"} & set(nlp.pipe_names):
        nlp.add_pipe("sentencizer")
    return nlp


def name_of(nlp: Language) -> str:
    """Empty for a pipeline that only splits."""
    if nlp.pipe_names == ["sentencizer"]:
        return ""
    return f"{nlp.meta['lang']}_{nlp.meta['name']} {nlp.meta['version']}"


def _pipeline(tagger: str) -> str | Path:
    """A package's folder holds the pipeline one or two levels down."""
    folder = Path(tagger).expanduser()
    if not folder.is_dir():
        return tagger
    for pattern in ("config.cfg", "*/config.cfg", "*/*/config.cfg"):
        for config in sorted(folder.glob(pattern)):
            return config.parent
    raise OSError("that folder holds no spaCy pipeline")
