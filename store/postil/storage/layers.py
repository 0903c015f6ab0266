"""The names of a block's layers, and of the attributes that every corpus has."""

TIDS = "tid"
SENTENCES = "sentence"
SIDS = "sid"
IDS = "ids:"
MARKS = "marks:"

CORE_ATTRIBUTES = ("word", "lemma", "pos")

# Kept like an attribute but never shown as one: whether a space follows the token.
# It is empty where the source does not say.
SPACE = "#space"
SPACED, GLUED = "1", "0"


def is_hidden(attribute: str) -> bool:
    return attribute.startswith("#")
