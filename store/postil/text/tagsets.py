"""What universal and Penn Treebank tags mean, in plain words."""

from collections.abc import Collection

UNIVERSAL = {
    "ADJ": "adjective",
    "ADP": "preposition or postposition",
    "ADV": "adverb",
    "AUX": "auxiliary verb",
    "CCONJ": "coordinating conjunction",
    "CONJ": "conjunction",
    "DET": "determiner",
    "INTJ": "interjection",
    "NOUN": "noun",
    "NUM": "number",
    "PART": "particle",
    "PRON": "pronoun",
    "PROPN": "name (proper noun)",
    "PUNCT": "punctuation",
    "SCONJ": "subordinating conjunction",
    "SPACE": "white space",
    "SYM": "symbol",
    "VERB": "verb",
    "X": "other, or not classified",
}

# Each with the universal tag that is nearest to it.
PENN = {
    "ADD": ("X", "web or e-mail address"),
    "AFX": ("ADJ", "affix"),
    "CC": ("CCONJ", "coordinating conjunction"),
    "CD": ("NUM", "number"),
    "DT": ("DET", "determiner"),
    "EX": ("PRON", "“there”, as in “there is”"),
    "FW": ("X", "foreign word"),
    "GW": ("X", "part of a word that was split"),
    "HYPH": ("PUNCT", "hyphen"),
    "IN": ("ADP", "preposition or subordinating conjunction"),
    "JJ": ("ADJ", "adjective"),
    "JJR": ("ADJ", "adjective, comparative"),
    "JJS": ("ADJ", "adjective, superlative"),
    "LS": ("X", "list item marker"),
    "MD": ("AUX", "modal verb"),
    "NFP": ("PUNCT", "decorative punctuation"),
    "NN": ("NOUN", "noun, singular or mass"),
    "NNS": ("NOUN", "noun, plural"),
    "NNP": ("PROPN", "name (proper noun), singular"),
    "NNPS": ("PROPN", "name (proper noun), plural"),
    "PDT": ("DET", "predeterminer, as in “all the”"),
    "POS": ("PART", "possessive ending"),
    "PRP": ("PRON", "personal pronoun"),
    "PRP$": ("PRON", "possessive pronoun"),
    "RB": ("ADV", "adverb"),
    "RBR": ("ADV", "adverb, comparative"),
    "RBS": ("ADV", "adverb, superlative"),
    "RP": ("PART", "particle of a verb"),
    "TO": ("PART", "“to”"),
    "UH": ("INTJ", "interjection"),
    "VB": ("VERB", "verb, base form"),
    "VBD": ("VERB", "verb, past tense"),
    "VBG": ("VERB", "verb, -ing form"),
    "VBN": ("VERB", "verb, past participle"),
    "VBP": ("VERB", "verb, present, not third person singular"),
    "VBZ": ("VERB", "verb, present, third person singular"),
    "WDT": ("DET", "wh-determiner, such as “which”"),
    "WP": ("PRON", "wh-pronoun, such as “who”"),
    "WP$": ("PRON", "“whose”"),
    "WRB": ("ADV", "wh-adverb, such as “when”"),
    "XX": ("X", "not classified"),
    "_SP": ("SPACE", "white space"),
    ".": ("PUNCT", "end of a sentence"),
    ",": ("PUNCT", "comma"),
    ":": ("PUNCT", "colon, semicolon or dash"),
    "``": ("PUNCT", "opening quote"),
    "''": ("PUNCT", "closing quote"),
    "-LRB-": ("PUNCT", "opening bracket"),
    "-RRB-": ("PUNCT", "closing bracket"),
    "(": ("PUNCT", "opening bracket"),
    ")": ("PUNCT", "closing bracket"),
    "$": ("SYM", "currency sign"),
    "#": ("SYM", "number sign"),
}

UPOS = UNIVERSAL.keys() - {"CONJ", "SPACE"}
# Where today's UD has no such class, or puts the tag in another.
_UD_SPELLINGS = {"CONJ": "CCONJ", "SPACE": "X", "_SP": "X", "RP": "ADP"}
# TreeTagger's English tags, where they differ from Penn's.
_TREETAGGER = {
    "NP": "PROPN",
    "NPS": "PROPN",
    "PP": "PRON",
    "PP$": "PRON",
    "SENT": "PUNCT",
    "IN/that": "SCONJ",
} | {verb + form: "VERB" for verb in ("VV", "VH") for form in ("", "D", "G", "N", "P", "Z")}

# The tags of related tag sets (TreeTagger, Brown, STTS, CLAWS) start in these ways.
_BEGINNINGS = (
    ("PROPN", ("NP", "NE")),
    ("NOUN", ("NN",)),
    ("VERB", ("VV", "VB", "VH", "VA", "VM", "VER")),
    ("ADJ", ("JJ", "ADJ", "AJ")),
    ("ADV", ("RB", "ADV", "AV")),
    ("PRON", ("PP", "PRO")),
    ("DET", ("ART", "AT", "DET")),
    ("ADP", ("APPR",)),
    ("NUM", ("CD", "CARD")),
    ("PUNCT", ("$", "SENT", "PUN")),
)


def meaning(tag: str) -> str:
    """Empty for a tag of any other set."""
    return UNIVERSAL.get(tag) or PENN.get(tag, ("", ""))[1]


def word_class(tag: str) -> str:
    """The nearest universal tag, or empty if that is unknown."""
    tag = tag.upper()
    if tag in UNIVERSAL:
        return tag
    if tag in PENN:
        return PENN[tag][0]
    return next((found for found, beginnings in _BEGINNINGS if tag.startswith(beginnings)), "")


def universal_equivalents(tags: Collection[str]) -> dict[str, str]:
    """For each tag that is not UD's, the nearest that is; or empty if that is unknown.

    Other tag sets use a few of Penn's tags in other senses, so half the tags must be Penn's.
    """
    foreign = [tag for tag in tags if tag and tag not in UPOS]
    penn = {tag: universal for tag, (universal, _) in PENN.items()} | _TREETAGGER
    known = penn if 2 * sum(tag in penn for tag in foreign) >= len(foreign) else {}
    known |= {tag: _UD_SPELLINGS[tag] for tag in _UD_SPELLINGS if tag in known or tag in UNIVERSAL}
    return {tag: known.get(tag, "") for tag in foreign}
