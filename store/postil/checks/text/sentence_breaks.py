"""Sentence breaks that should not be there, and ones that are missing."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from postil.arrays import Bools, Ints, bounds_of, chained
from postil.checks.evidence import Evidence, findings, in_quotes, numbers
from postil.editing.structure import MERGE_SENTENCES, SPLIT_SENTENCE
from postil.text.tagsets import word_class

# Abbreviations that something always follows.
_LEADING = "(?i)vol|no|nr|pp|fig|figs|eq|eqs|ch|sec|cf|vs|mr|mrs|ms|dr|prof|st|e\\.g|i\\.e"
_ENDINGS = r"""[.!?…:"'”’»。！？؟]+"""
_SECTION = r"[0-9]{1,2}(?:\.[0-9]{1,2})*"
_HEADINGS = "(?i)abstract|keywords|introduction|references|acknowledge?ments?"
_LONG = 100
# The most tokens in a line that is taken for a heading or a sign-off.
_HEADING = 4


def check(e: Evidence) -> Iterator[pl.DataFrame]:
    stop, leading = e.matching(r"\."), e.matching(_LEADING)
    yield from _false_breaks(e, stop, leading)
    yield from _missed_breaks(e, stop, leading)


def _false_breaks(e: Evidence, stop: Bools, leading: Bools) -> Iterator[pl.DataFrame]:
    inner = np.flatnonzero(~e.opens_document[e.sentences])
    starts: Ints = e.sentences[inner].astype(np.int64)
    previous = e.sentences[inner - 1]
    last, before, first = e.words[starts - 1], e.word_at(starts - 2), e.words[starts]
    # "No." often ends a sentence, so it needs a number after it.
    is_number = e.matching("[0-9].*")[first]
    abbreviated = stop[last] & leading[before] & (is_number | ~e.matching("(?i)no|st")[before])
    abbreviated |= e.matching(rf"(?:{_LEADING})\.")[last] & is_number
    classes = np.array(
        [word_class(tag) in ("ADP", "DET", "CCONJ", "SCONJ") for tag in e.tag_values]
    )
    unended, on_a_mark = e.is_alphabetic[last], e.matching("[,(\\[-]")[last]
    # A heading, a greeting or a signature has no full stop either. But it is short, or what
    # follows opens as a sentence does, or its document is careless of full stops throughout.
    is_long, opens_badly = starts - previous > _HEADING, ~_opens_well(e)[first]
    punctuated = _is_punctuated(e, starts)
    # No sentence under a heading starts with a stray letter, as the pieces of a formula do.
    runs_on = punctuated & opens_badly & (is_long | e.matching(r"\p{Ll}")[first])
    dangling = unended & classes[e.tags[starts - 1]] & (punctuated | opens_badly)
    dangling |= on_a_mark & (np.sum([punctuated, is_long, opens_badly], axis=0) >= 2)
    citation = e.matching(r"\[")[first] & e.matching(r"[0-9].*|\p{L}")[e.word_at(starts + 1)]
    citation &= ~e.matching(_ENDINGS)[last]
    continued = (citation | e.matching(r"[,;)\]]")[first]) & ~dangling & ~abbreviated
    numbered = stop[last] & e.matching(_SECTION)[before] & e.opens_sentence[starts - 2]
    unusual = unended & runs_on & ~dangling & ~continued
    for wanted, why, score in (
        (abbreviated, "the full stop before it belongs to an abbreviation", 0.93),
        (dangling, "the sentence before it stops on a word or mark that needs more", 0.7),
        (continued, "it opens with a comma or bracket that belongs to what comes before", 0.7),
        (numbered & ~continued, "the sentence before it is only a section's number", 0.7),
        (
            unusual,
            "the sentence before it has no full stop, and this one does not open as others do",
            0.35,
        ),
    ):
        positions = starts[wanted][e.few(starts[wanted])]
        ending = e.texts(positions - 2) + " " + e.texts(positions - 1)
        yield findings(
            "false sentence break",
            positions,
            attribute="sentence",
            action=MERGE_SENTENCES,
            suggestion="join to the sentence before",
            reason=f"{why}: " + in_quotes(ending),
            group="break after " + in_quotes(ending.str.to_lowercase())
            if wanted is abbreviated
            else why,
            score=score,
        )


def _opens_well(e: Evidence) -> Bools:
    """For each word id, whether it has a capital, or is one that other sentences start with."""
    openings = np.bincount(e.words[e.sentences], minlength=len(e.word_values))
    return e.matching(r"\p{Lu}.*") | (e.matching(r"\p{L}{2,}|[ai]") & (openings > 3))


def _is_punctuated(e: Evidence, starts: Ints) -> Bools:
    """For each break, whether nearly all the other sentences of its document end with a mark."""
    documents = e.snapshot.documents
    ends = chained(e.sentences[1:], len(e))
    is_open = e.matching(r".*[\p{L}\p{N},-]")
    unended = np.diff(
        bounds_of(is_open[e.words[ends - 1]].view(np.uint8))[documents.sentence_bounds]
    )
    owners = documents.at(starts)
    others = np.diff(documents.sentence_bounds)[owners] - 1
    punctuated: Bools = unended[owners] - is_open[e.words[starts - 1]] <= 0.2 * others
    return punctuated


def _missed_breaks(e: Evidence, stop: Bools, leading: Bools) -> Iterator[pl.DataFrame]:
    after = e.where(stop) + 1
    after = after[~e.opens_sentence[after] & (after > 1)]
    after = after[~leading[e.words[after - 2]]]

    def places(ending: str, opening: Bools) -> Ints:
        found = after[e.matching(ending)[e.words[after - 2]] & opening[e.words[after]]]
        return found[e.few(found)]

    at = places(r"\p{L}{4,}", e.matching(r"\p{Lu}\p{Ll}*"))
    why = "a capital follows the full stop in " + in_quotes(e.texts(at - 2) + " . " + e.texts(at))
    yield _breaks(at, why, "a full stop and a capital inside a sentence")
    # Lower-cased text has no capitals to go by, but it has its usual first words.
    openings = np.bincount(e.words[e.sentences], minlength=len(e.word_values))
    lower = e.matching(r"\p{Ll}{2,}")
    if openings[lower].sum() * 2 >= len(e.sentences):
        at = places(r"\p{L}{3,}", lower & (openings >= 3))
        others = numbers(openings[e.words[at]]) + " other sentences"
        why = in_quotes(e.texts(at)) + " follows a full stop, and opens " + others
        yield _breaks(at, why, "a full stop and a usual first word inside a sentence")
    yield from _in_long_sentences(e, stop)


def _breaks(positions: Ints, reason: pl.Series, group: str) -> pl.DataFrame:
    return findings(
        "missed sentence break",
        positions,
        attribute="sentence",
        action=SPLIT_SENTENCE,
        suggestion="start a sentence here",
        reason=reason,
        group=group,
        score=0.68,
    )


def _in_long_sentences(e: Evidence, stop: Bools) -> Iterator[pl.DataFrame]:
    lengths = np.diff(e.sentences, append=len(e))
    usual = float(np.median(lengths))
    long = np.flatnonzero(lengths > max(_LONG, 4 * usual))
    long = long[e.few(e.sentences[long])]
    starts, ends = e.sentences[long].astype(np.int64), e.sentences[long] + lengths[long]
    # The place to suggest is the first heading inside, or else the first full stop.
    places = starts.copy()
    for candidates in (e.where(stop) + 1, e.where(e.matching(_HEADINGS))):
        found = chained(candidates, len(e))[candidates.searchsorted(starts + 5)]
        places = np.where(found < ends - 5, found, places)
    for known in (True, False):
        which = (places > starts) == known
        yield findings(
            "missed sentence break",
            places[which],
            attribute="sentence",
            action=SPLIT_SENTENCE if known else "",
            suggestion="start a sentence here" if known else "",
            reason="this sentence has "
            + numbers(lengths[long][which])
            + f" tokens, where {usual:.0f} is usual",
            group="a very long sentence",
            score=0.6 if known else 0.4,
        )
