"""Likely tagging mistakes, found from the corpus's own statistics."""

from postil.checks.tag_model.doubts import Doubts, doubtful_tags
from postil.checks.tag_model.tokens import TaggedText

__all__ = ["Doubts", "TaggedText", "doubtful_tags"]
