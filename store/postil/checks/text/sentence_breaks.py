"""Sentence breaks that should not be there, and ones that are missing."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from postil.arrays import Bools, Ints, chained, count_per_run
from postil.checks.evidence import Evidence, Kind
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
_UNUSUAL = "the sentence before it has no full stop, and this one does not open as others do"
_FALSE = Kind("false sentence break", "sentence", MERGE_SENTENCES, "join to the sentence before")
_MISSED = Kind("missed sentence break", "sentence", SPLIT_SENTENCE, "start a sentence here")


def check(e: Evidence) -> Iterator[pl.DataFrame]:
    stop, leading = e.matching(r"\."), e.matching(_LEADING)
    yield from _false_breaks(e, stop, leading)
    yield from _missed_breaks(e, stop, leading)
    yield from _in_long_sentences(e, stop)


def _false_breaks(e: Evidence, stop: Bools, leading: Bools) -> Iterator[pl.DataFrame]:
    inner = np.flatnonzero(~e.opens_document[e.sentences])
    starts: Ints = e.sentences[inner].astype(np.int64)
    previous = e.sentences[inner - 1]
    last, before, first = e.words[starts - 1], e.word_at(starts - 2), e.words[starts]
    # "No." often ends a sentence, so it needs a number after it.
    is_number = e.matching("[0-9].*")[first]
    abbreviated = stop[last] & leading[before] & (is_number | ~e.matching("(?i)no|st")[before])
    abbreviated |= e.matching(rf"(?:{_LEADING})\.")[last] & is_number
    needs_more = np.isin([*map(word_class, e.tag_values)], ["ADP", "DET", "CCONJ", "SCONJ"])
    unended, on_a_mark = e.is_alphabetic[last], e.matching("[,(\\[-]")[last]
    # A heading, a greeting or a signature has no full stop either. But it is short, or what
    # follows opens as a sentence does, or its document often omits full stops.
    is_long, opens_oddly = starts - previous > _HEADING, ~_is_opener(e)[first]
    punctuated = _is_punctuated(e, starts)
    # No sentence under a heading starts with a stray letter, as the pieces of a formula do.
    runs_on = punctuated & opens_oddly & (is_long | e.matching(r"\p{Ll}")[first])
    unfinished = unended & needs_more[e.tags[starts - 1]] & (punctuated | opens_oddly)
    unfinished |= on_a_mark & (np.sum([punctuated, is_long, opens_oddly], axis=0) >= 2)
    citation = e.matching(r"\[")[first] & e.matching(r"[0-9].*|\p{L}")[e.word_at(starts + 1)]
    citation &= ~e.matching(_ENDINGS)[last]
    continued = (citation | e.matching(r"[,;)\]]")[first]) & ~unfinished & ~abbreviated
    numbered = stop[last] & e.matching(_SECTION)[before] & e.opens_sentence[starts - 2]
    unusual = unended & runs_on & ~unfinished & ~continued
    for wanted, why, score in (
        (abbreviated, "the full stop before it belongs to an abbreviation", 0.93),
        (unfinished, "the sentence before it stops on a word or mark that needs more", 0.7),
        (continued, "it opens with a comma or bracket that belongs to what comes before", 0.7),
        (numbered & ~continued, "the sentence before it is only a section's number", 0.7),
        (unusual, _UNUSUAL, 0.35),
    ):
        at = starts[wanted]
        by_ending = pl.format("break after “{:.40}”", pl.col("ending").str.to_lowercase())
        table = pl.DataFrame({"position": at, "ending": e.texts(at - 2) + " " + e.texts(at - 1)})
        group = by_ending if wanted is abbreviated else why
        yield e.findings(_FALSE, table, evidence=why + ": “{ending:.40}”", group=group, score=score)


def _is_opener(e: Evidence) -> Bools:
    """For each word id, whether it has a capital, or is one that other sentences start with."""
    return e.matching(r"\p{Lu}.*") | (e.matching(r"\p{L}{2,}|[ai]") & (_openings(e) > 3))


def _openings(e: Evidence) -> Ints:
    """For each word id, how many sentences start with it."""
    return np.bincount(e.words[e.sentences], minlength=len(e.word_values))


def _is_punctuated(e: Evidence, starts: Ints) -> Bools:
    """For each break, whether nearly all the other sentences of its document end with a mark."""
    documents = e.snapshot.documents
    ends = chained(e.sentences[1:], len(e))
    is_open = e.matching(r".*[\p{L}\p{N},-]")
    unended = count_per_run(documents.sentence_bounds, np.flatnonzero(is_open[e.words[ends - 1]]))
    owners = documents.at(starts)
    others = np.diff(documents.sentence_bounds)[owners] - 1
    return unended[owners] - is_open[e.words[starts - 1]] <= 0.2 * others


def _missed_breaks(e: Evidence, stop: Bools, leading: Bools) -> Iterator[pl.DataFrame]:
    after = e.where(stop) + 1
    after = after[~e.opens_sentence[after] & (after > 1)]
    after = after[~leading[e.words[after - 2]]]
    openings = _openings(e)

    def places(ending: str, opening: Bools) -> pl.DataFrame:
        at = after[e.matching(ending)[e.words[after - 2]] & opening[e.words[after]]]
        around = e.texts(at - 2) + " . " + e.texts(at)
        return pl.DataFrame({"position": at, "around": around, "opens": openings[e.words[at]]})

    table = places(r"\p{L}{4,}", e.matching(r"\p{Lu}\p{Ll}*"))
    why = "a capital follows the full stop in “{around:.40}”"
    group = "a full stop and a capital inside a sentence"
    yield e.findings(_MISSED, table, evidence=why, group=group, score=0.68)
    # Lower-cased text has no capitals to go by, but it has its usual first words.
    lower = e.matching(r"\p{Ll}{2,}")
    if openings[lower].sum() * 2 >= len(e.sentences):
        table = places(r"\p{L}{3,}", lower & (openings >= 3))
        why = "“{word:.40}” follows a full stop, and opens {opens} other sentences"
        group = "a full stop and a usual first word inside a sentence"
        yield e.findings(_MISSED, table, evidence=why, group=group, score=0.68)


def _in_long_sentences(e: Evidence, stop: Bools) -> Iterator[pl.DataFrame]:
    lengths = np.diff(e.sentences, append=len(e))
    usual = float(np.median(lengths))
    long = np.flatnonzero(lengths > max(_LONG, 4 * usual))
    starts, ends = e.sentences[long].astype(np.int64), e.sentences[long] + lengths[long]
    # The place to suggest is the first heading inside, or else the first full stop.
    places = starts.copy()
    for candidates in (e.where(stop) + 1, e.where(e.matching(_HEADINGS))):
        found = chained(candidates, len(e))[candidates.searchsorted(starts + 5)]
        places = np.where(found < ends - 5, found, places)
    table = pl.DataFrame({"position": places, "tokens": lengths[long]})
    why = f"this sentence has {{tokens}} tokens, where {usual:.0f} is usual"
    for kind, rows, score in (
        (_MISSED, table.filter(places > starts), 0.6),
        (replace(_MISSED, suggestion=""), table.filter(places == starts), 0.4),
    ):
        yield e.findings(kind, rows, evidence=why, group="a very long sentence", score=score)
