"""Finding sentences from punctuation, spacing and capitals."""

import numpy as np

from postil.arrays import Bools, Ints, chained
from postil.text.languages import ENGLISH
from postil.text.splitting.words import GLUED, Words

# Signs that end a sentence in one language only.
_OWN_STOPS = {"el": ";\u037e", "grc": ";\u037e", "hy": ":", "bo": "།", "dz": "།"}


def sentence_starts(words: Words, language: str) -> Bools:
    """A sentence ends at a stop, with the quotation marks and brackets that close after it."""
    texts, count = words.texts, len(words.texts)
    stop = rf"[\p{{Sentence_Terminal}}…{_OWN_STOPS.get(language, '')}]"
    stops = np.flatnonzero(texts.str.contains(rf"^{stop}+\p{{Cf}}*$").to_numpy()[:-1])
    signs = np.flatnonzero(texts.str.contains(r"^[\p{P}\p{So}]").to_numpy())
    is_glued = words.gaps == GLUED

    def matching(tokens: Ints, pattern: str) -> Bools:
        return texts.gather(tokens).str.contains(pattern).to_numpy()

    closes = matching(signs, rf"^(?:{stop}|[\p{{Pe}}”]|'')+$|^\p{{So}}")
    opens = matching(signs, r"^[\p{Ps}¿¡]|\w|,,") | (matching(signs, "^[“‘]") & is_glued[signs])
    # Other signs go with the side that they touch. French sets its quotation marks apart.
    is_apart = ~is_glued[signs - 1] & ~is_glued[signs] & matching(signs, "^[»›]$")
    is_trailing = np.zeros(count, bool)
    is_trailing[signs] = closes | is_apart | (is_glued[signs - 1] & ~opens)
    firsts = chained(np.flatnonzero(~is_trailing), count)
    nexts = firsts[firsts.searchsorted(stops, "right")]
    stops, nexts = stops[nexts < count], nexts[nexts < count]

    is_plain = matching(stops, r"^\.$") & (nexts == stops + 1)
    is_lower = matching(nexts, r"^[\p{Ll}--\p{Georgian}]")
    goes_on = matching(nexts - 1, "^[,;，、]$") & (nexts > stops + 1) | matching(
        nexts, "^[,;:，、]$"
    )
    goes_on |= matching(stops, r"^(\.\.+|…+)$") & ~matching(nexts, r"^\p{Lu}")
    # As in: "Why?" she asked.
    goes_on |= is_lower & matching(nexts - 1, r"^[\p{Pe}\p{Pf}\p{Pi}\p{Pd}\"']")
    if language != ENGLISH:
        # An ordinal number, an initial, or an abbreviation that the language's rules lack.
        before = np.maximum(stops - 1, 0)
        goes_on |= is_plain & is_lower & matching(before, r"^(\d+|\w{1,4})$")
        goes_on |= is_plain & is_glued[before] & matching(before, r"^\p{Lu}$")
    starts = np.zeros(count, bool)
    starts[nexts[~goes_on]] = True
    return starts
