"""Each language's rules for splitting words: spaCy's, and corrections to them."""

import re

lazy import spacy
lazy from spacy.language import Language

from postil.arrays import Bools
from postil.text.taggers import ANY_LANGUAGE, spacy_code

# spaCy's rules for these need other libraries, or do worse than those for any language.
_WITHOUT_OWN_RULES = {"ar", "fa", "ja", "ko", "lt", "th", "vi", "zh"}
_LETTER = r"[^\W\d_]"

# No token starts at a character that a correction matches, except at the edges of its groups. Later
# ones overrule earlier ones. Each starts with a sign and looks back, which makes it quick to find.
_HYPHENATED = rf"[-‐‑](?<=\w.)\w(?:(?<={_LETTER})|(?<={_LETTER}..))"
_INNER_APOSTROPHE = rf"['’](?<={_LETTER}.){_LETTER}"
_NUMBER_AND_WORD = rf"(-)(?<=\d.)(?={_LETTER})"
_SIGNS = r"""([()\[\]"])"""
_FRENCH_PRONOUN = "(?:t-)?(?:ils?|elles?|on)|je|tu|nous|vous|ce|les?|la|lui|leur|moi|toi|y|en"
_CORRECTIONS = {
    "bg": [_HYPHENATED],
    "cy": [rf"(['’](?<={_LETTER}.)(?:ch|th|[nriuwm]))\b"],
    "fi": [
        r"/(?<=\d.)[A-Z]",
        rf"–(?<={_LETTER}.){_LETTER}",
        _INNER_APOSTROPHE,
        rf":(?<=[\w%].){_LETTER}",
        # Ordinal numbers, and conjunctions that have fused with the verb of negation.
        r"\.(?:(?<=\b\d\.)|(?<=\b\d\d\.))(?= [a-zäö])",
        r"e(?<=[tlks]e)(?=(?:n|t|i|mme|tte|ivät)\b)",
    ],
    "fr": [
        r"[-‐‑](?<=\w.)\w",
        r"est-à-dire(?<=[cC]['’].{10})",
        # A pronoun that follows its verb is a word. Rendez-vous and the like are nouns.
        rf"(-(?<={_LETTER}.)(?<!endez-)(?i:{_FRENCH_PRONOUN}))(?![\w'’]|-(?!(?:{_FRENCH_PRONOUN})\b))",
        r"(°[CF])\b",
        r"\((?<=\w.)[sSe]\)",
        '(")',
    ],
    "ga": [_HYPHENATED, rf"['’](?<=\b[dbmDBM].)()(?={_LETTER})"],
    "he": [rf"[”“](?<={_LETTER}.){_LETTER}"],
    "hi": [_NUMBER_AND_WORD],
    "hy": [r"([-,:]|\.(?!\.))(?<=[ա-ևԱ-Ֆ].)", _NUMBER_AND_WORD],
    "id": [_HYPHENATED],
    "ja": [_SIGNS, "っ(?<=[ぁ-ん一-龥].)()(?=[たて])"],
    "ko": [_SIGNS, _NUMBER_AND_WORD, "([%'])(?=[가-힣])"],
    "lt": [_NUMBER_AND_WORD],
    "nl": ["(,,)"],
    "pl": [_INNER_APOSTROPHE],
    "ru": [_HYPHENATED],
    "tr": [r"(\.)(?<=\d.)(?= )"],
    "zh": [_SIGNS],
}
_FOR_ALL = [r"(-(?<!\S-)-+)(?!\S)", r"(\))(?<=\w.)(?=[:;])", "(``)"]


def rules_for(language: str) -> Language:
    # Bosnian has no rules of its own, and Serbian in Latin letters is often taken for it.
    language = "sr" if language == "bs" else language
    try:
        return spacy.blank(ANY_LANGUAGE if language in _WITHOUT_OWN_RULES else spacy_code(language))
    except ImportError:
        return spacy.blank(ANY_LANGUAGE)


def correct(cuts: Bools, text: str, language: str) -> None:
    for pattern in [*_CORRECTIONS.get(language, []), *_FOR_ALL]:
        for found in re.finditer(pattern, text):
            cuts[found.start() : found.end()] = False
            for start, end in found.regs[1:]:
                if start >= 0:
                    cuts[start] = cuts[end] = True
