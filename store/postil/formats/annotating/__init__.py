"""From raw text to batches: repaired, cut into paragraphs, split and tagged."""

from postil.formats.annotating.annotator import Annotator
from postil.formats.annotating.layout import RECONSTRUCTED, RELATIONS, TAGGER

__all__ = ["RECONSTRUCTED", "RELATIONS", "TAGGER", "Annotator"]
