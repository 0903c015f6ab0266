"""How a sentence is written follows its words: contractions, spacing and its field `text`."""

import numpy as np
import polars as pl

from postil.annotation.features import NO_SPACE_AFTER
from postil.arrays import Bools
from postil.editing.history.operations import SetMarks
from postil.editing.rules.sentences import Sentences, mask
from postil.formats.treebanks.conllu.extra_lines import with_forms
from postil.storage.layers import ABSORBED, CONLLU_BEFORE, GLUED, SPACE, SPACED, SURFACE
from postil.storage.regions import TEXT, record_of
from postil.text.spacing import running_text

_TEXT_FIELD = record_of({TEXT: ""})


def keep_spelling_in_step(s: Sentences) -> None:
    if not (s.changed("word") | s.changed("misc") | s.changed(SURFACE)).any():
        return
    absorbed = mask(s.old(SURFACE) == ABSORBED)
    contracted = absorbed | np.roll(absorbed, -1)
    s.refuse(s.changed(SURFACE) & (absorbed | ~contracted), "No contraction starts at this token.")
    s.put(SURFACE, s.changed("word") & ~contracted & mask(s.old(SURFACE) != ""), "")
    if (s.changed("word") & contracted).any():
        _follow_words(s, absorbed, contracted)
    if s.changed("misc").any():
        _follow_misc(s, contracted)
    _rewrite_lines(s)


def _follow_words(s: Sentences, absorbed: Bools, contracted: Bools) -> None:
    """A contraction that is not the plain sum of its words, such as French "du", stays."""
    spaced = s.changed("word") & contracted & mask(s.value("word").str.contains(r"\s"))
    s.refuse(spaced & s.is_conllu, "A word inside a contraction cannot hold a space.")
    words = {"whole": np.cumsum(~absorbed), "old": s.old("word"), "new": s.value("word")}
    sums = pl.DataFrame(words).group_by("whole", maintain_order=True).agg(pl.all().str.join(""))
    firsts = np.flatnonzero(~absorbed)
    sums = sums.tail(len(firsts))
    follows = mask(sums["old"] == s.old(SURFACE).gather(firsts)) & contracted[firsts]
    follows &= ~s.is_asked(SURFACE)[firsts]
    s.put(SURFACE, np.isin(np.arange(len(s)), firsts[follows]), sums["new"].filter(follows))


def _follow_misc(s: Sentences, contracted: Bools) -> None:
    was = mask(s.old("misc").str.contains(NO_SPACE_AFTER, literal=True))
    glued = mask(s.value("misc").str.contains(NO_SPACE_AFTER, literal=True))
    reason = f"A word inside a contraction cannot have {NO_SPACE_AFTER}."
    s.refuse(glued & ~was & contracted & s.is_conllu, reason)
    s.put(SPACE, glued & ~was & ~contracted, GLUED)
    s.put(SPACE, was & ~glued & ~contracted, SPACED)


def _rewrite_lines(s: Sentences) -> None:
    lines = s.read_lines(CONLLU_BEFORE)
    if lines.is_empty():
        return
    offsets, old = lines["offset"].to_numpy(), lines["line"]
    columns = pl.DataFrame({name: s.value(name) for name in ("word", SPACE, SURFACE)})
    texts = _TEXT_FIELD + running_text(columns, s.starts, guess=False).str.strip_chars_end(" ")
    respelled = s.count(s.changed("word") | s.changed(SPACE) | s.changed(SURFACE)) > 0
    is_text = old.str.starts_with(_TEXT_FIELD) & pl.Series(respelled[offsets])
    new = texts.gather(s.sentence[offsets]).zip_with(is_text, old)
    ranges = with_forms(old, s.value(SURFACE).gather(offsets))
    new = ranges.zip_with(ranges.is_not_null() & pl.Series(s.changed(SURFACE)[offsets]), new)
    if (differs := mask(new != old)).any():
        sides = (side.filter(differs).to_list() for side in (old, new))
        s.new_lines.append(SetMarks(CONLLU_BEFORE, s.positions[offsets[differs]], *sides))
