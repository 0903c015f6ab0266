"""Each language's rules for splitting words."""

lazy import spacy
lazy from spacy.language import Language

from postil.text.taggers import spacy_code


def rules_for(language: str) -> Language:
    try:
        return spacy.blank("xx" if language == "zh" else spacy_code(language))
    except ImportError:
        return spacy.blank("xx")
