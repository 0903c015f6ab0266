"""The names of a block's layers, and of the attributes that every corpus has."""

TIDS = "tid"
SENTENCES = "sentence"
SIDS = "sid"
IDS = "ids:"
MARKS = "marks:"

CORE_ATTRIBUTES = ("word", "lemma", "pos")

# Kept like an attribute but never shown as one: whether nothing, a space or a line break follows
# the token. It is empty where the source does not say.
SPACE = "#space"
GLUED, SPACED, BROKEN = "0", "1", "2"
# Likewise: how the token is written in the text, where that is not its word. The first token of
# a contraction has the whole of it ("du"), and the others have ABSORBED.
SURFACE = "#surface"
ABSORBED = "\x01"
# Likewise: 1 on the tokens that are left out of searches and counts.
EXCLUDED = "#excluded"


def is_hidden(name: str) -> bool:
    return name.startswith("#")


# Marks that hold a source's lines which are not tokens, so that it can be written back. A comment
# that describes its sentence is kept as a record of fields instead.
CONLLU_BEFORE, CONLLU_AFTER = "conllu before", "conllu after"
TAGS_BEFORE, TAGS_AFTER = "tags before", "tags after"

# Hidden metadata of a document: its source's columns in order, and the tags that enclosed it.
COLUMNS, WRAPPERS, ELEMENT = "#columns", "#wrappers", "#element"

# A mark on the first token of a reconstructed document: the text as it came.
ORIGINAL = "original"
