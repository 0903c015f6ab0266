"""What the files of all word processors have in common."""

import re

# Not the author or the last editor, which are filled in with the name of whoever is logged in.
PROPERTIES = {
    "title": "title",
    "subject": "subject",
    "keywords": "keywords",
    "keyword": "keywords",
    "created": "created",
    "creation-date": "created",
}
TRACKED_CHANGES = "It has tracked changes. It was read as if all of them were accepted."
COMMENTS = "Its comments were left out."
HIDDEN_TEXT = "Its hidden text was left out."

_RUBY_FIELD = re.compile(r"\s*EQ\b.{0,200}?\\o.{0,9}?\(\\s\\up ?\d+\([^()]*\)[,;]([^()]*)\)")


def ruby_base(instruction: str) -> str:
    """Word may store a word with a reading above it as an equation field that has no result."""
    found = _RUBY_FIELD.match(instruction)
    return found[1] if found else ""
