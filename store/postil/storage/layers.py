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
# Likewise: how the token is written in the text, where that is not its word. The first token of
# a contraction has the whole of it ("du"), and the others have ABSORBED.
SURFACE = "#surface"
ABSORBED = "\x01"


def is_hidden(attribute: str) -> bool:
    return attribute.startswith("#")
