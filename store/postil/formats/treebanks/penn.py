"""Reading trees in the Penn Treebank's brackets: a sentence a tree, and a region a phrase."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from postil.arrays import Bools, Ints, bounds_of, changes, run_at
from postil.formats.batch import Batch
from postil.formats.lines import NEWLINE, Lines, read_lines
from postil.formats.reader import Options, Reader
from postil.formats.source import Source
from postil.formats.treebanks.brackets import constituents, pairs, unescaped
from postil.formats.treebanks.openings import Openings
from postil.formats.treebanks.region_marks import records_of
from postil.storage import layers
from postil.storage.passage import Marks
from postil.storage.regions import OPENS, SENTENCE
from postil.wording import quoted

# Comments, the Treebank's copyright box, the Chinese Treebank's tags, and CorpusSearch's blocks.
_COMMENT = re.compile(
    rb"^(?:(?:#|%|;|//|\*x\*).*|<.*>[ \t]*$|/~?\*(?s:.*?)(?:\*~?/|\Z))", re.MULTILINE
)
# A tree at once, or on a line soon after a comment. This rules out most files quickly.
_MAY_START = re.compile(rb"\s*(\(|[#%;/*<](?:.*+\n){1,200}? *\( *[(\w])")
_START = re.compile(rb"\s*\(\s*(\(|[^\s()]+\s*\()")
_LEAF = re.compile(rb"\(([^\s()]++)\s++([^\s()]++)\s*\)")
_WORD = re.compile(rb"(?<![^\s)])[^\s()]+")
_HISTORICAL = re.compile(rb"\((ID [^\s()]+\s*\)|IP-MAT)")
_SAMPLE_BYTES = 20_000
# Nodes that are about the text, and not part of it.
_ASIDES = ["ID", "CODE", "METADATA", "VERSION"]
_EMPTY_TAG = r"^(-NONE-|-DFL-|\*T\d*\*.*)$"
_TRACE = r"^\*(T|PRO|pro|ICH|EXP|RNR|OP|U|0)\*(-\d+)?$"


@dataclass(frozen=True)
class PennReader(Reader):
    """The historical corpora give their empty words no -NONE-, and some write `word-lemma`."""

    name = "penn"
    title = "Penn Treebank brackets"

    is_historical: bool
    has_lemmas: bool

    @classmethod
    def recognise(cls, source: Source, options: Options) -> Self | None:
        if not (options.format or _MAY_START.match(source.head)):
            return None
        sample = _without_comments(source.head[:_SAMPLE_BYTES])
        if not (options.format or _START.match(sample)):
            return None
        leaves = _LEAF.findall(sample)
        if not (options.format or _are_trees(sample, len(leaves))):
            return None
        is_historical = bool(_HISTORICAL.search(sample))
        words = [
            w for tag, w in leaves if tag.decode("latin-1") not in _ASIDES and w[0] not in b"*0"
        ]
        with_lemmas = sum(b"-" in word[1:-1] for word in words)
        return cls(is_historical, is_historical and with_lemmas > 0.8 * len(words))

    def read(self, sources: Sequence[Source]) -> Iterator[Batch]:
        openings = Openings()
        for lines in read_lines(sources, cut=_after_last_tree):
            yield self._batch(_Trees(lines), openings)

    def _batch(self, trees: _Trees, openings: Openings) -> Batch:
        lines, leaves = trees.lines, trees.leaves
        words, tags = trees.items.gather(leaves), trees.tags()
        is_aside, is_empty = trees.are_aside()[leaves], self._are_empty(words, tags)
        is_id = tags.eq_missing("ID").to_numpy() & is_aside
        for which, what in [
            (is_empty & ~is_aside, "traces and other empty elements"),
            (is_aside & ~is_id, "CODE and METADATA nodes"),
        ]:
            lines.note(trees.rows[leaves[which]], f"{what} are no words, and were left out.")
        is_token = ~(is_aside | is_empty)
        tokens, rows = leaves[is_token], trees.rows[leaves[is_token]]
        lines.note(rows[tags.filter(is_token).is_null().to_numpy()], "a word has no tag.")
        owners = run_at(trees.roots, tokens)
        sentences = np.flatnonzero(changes(owners))

        is_phrase = ~(trees.is_tagged_word | trees.are_aside()[trees.opens])
        firsts, ends = (tokens.searchsorted(at[is_phrase]) for at in (trees.opens, trees.closes))
        marks = constituents(firsts, ends - 1, trees.labels.filter(is_phrase))
        named = run_at(trees.roots, leaves[is_id])
        is_used = np.isin(named, owners[sentences]) & changes(named)
        if is_used.any():
            ids = records_of(words.filter(is_id).filter(is_used).to_frame("sent_id"))
            marks[OPENS + SENTENCE] = Marks(owners.searchsorted(named[is_used]), ids)
        frame = self._attributes(words.filter(is_token), tags.filter(is_token))
        documents = openings.of(lines, rows, {})
        return Batch(frame, documents, sentences, marks=marks, place=lines.places(rows))

    def _are_empty(self, words: pl.Series, tags: pl.Series) -> Bools:
        tags = tags.fill_null("")
        is_empty = tags.str.contains(_EMPTY_TAG) | words.str.contains(_TRACE)
        if self.is_historical:
            is_zero = (words == "0") & ~tags.str.contains("^(NUM|CD)")
            is_empty |= is_zero | words.str.contains(r"^\*(\w*\*)?(-\d+)?$")
        return is_empty.to_numpy()

    def _attributes(self, words: pl.Series, tags: pl.Series) -> pl.DataFrame:
        words = unescaped(words)
        if not self.has_lemmas:
            return pl.DataFrame({"word": words, "pos": tags})
        # A hyphenated word has a hyphenated lemma, so the middle hyphen divides them.
        parts = words.to_frame("parts").select(pl.first().str.split("-"))
        half = (pl.first().list.len() + 1) // 2
        split = parts.select(
            word=pl.first().list.head(half).list.join("-"),
            lemma=pl.first().list.slice(half).list.join("-"),
        )
        # A word that was cut in two, such as a noun and its article, has $ at the cut.
        words = split["word"].zip_with(split["word"] != "", words)
        spaces = pl.when(words.str.contains(r".\$$")).then(pl.lit(layers.GLUED)).alias(layers.SPACE)
        words = words.str.replace(r"^\$(.)", "$1").str.replace(r"(.)\$$", "$1")
        return split.with_columns(spaces, word=words, pos=tags)


class _Trees:
    """Some whole trees. `items` are their brackets, labels and words, which the arrays index."""

    def __init__(self, lines: Lines) -> None:
        self.lines = lines
        found = _uncommented(lines).series().str.extract_all(r"[()]|[^() \t\r\f]+")
        self.rows: Ints = np.arange(len(found)).repeat(found.list.len().to_numpy())
        self.items = items = found.explode().drop_nulls()
        is_open, is_close = (items == "(").to_numpy(), (items == ")").to_numpy()
        is_text = ~(is_open | is_close)
        brackets = np.flatnonzero(~is_text)
        files = np.array([row for row, _ in lines.file_starts()], np.int64)
        opens, closes = pairs(
            is_open[brackets],
            run_at(files, self.rows[brackets]),
            lambda at, cause: lines.row_error(int(self.rows[brackets[at]]), cause),
        )
        self.opens, self.closes = brackets[opens], brackets[closes]
        depths = np.cumsum(is_open.view(np.int8) - is_close.view(np.int8))
        for at in np.flatnonzero(is_text & (depths == 0))[:1].tolist():
            raise lines.row_error(
                int(self.rows[at]), f"{quoted(items[at])} stands outside any tree"
            )
        self.roots = self.opens[depths[self.opens] == 1]
        has_label = is_text[self.opens + 1]
        self.labels = items.gather(self.opens + 1).set(pl.Series(~has_label), "")
        self.is_tagged_word = has_label & (self.closes == self.opens + 3)
        self.leaves = np.flatnonzero(is_text & ~np.roll(is_open, 1))
        alone = self.opens[has_label & (self.closes == self.opens + 2)]
        lines.note(self.rows[alone], "brackets with a label and no word were left out.")

    def tags(self) -> pl.Series:
        """For each leaf. It has none if its brackets hold more than itself."""
        is_tagged = np.isin(self.leaves, self.opens[self.is_tagged_word] + 2, kind="table")
        return self.items.gather(self.leaves - 1).set(pl.Series(~is_tagged), None)

    def are_aside(self) -> Bools:
        """For each item. ID is also a tag of some languages, so it must end its tree."""
        is_aside = self.labels.is_in(_ASIDES).to_numpy(writable=True)
        ids = np.flatnonzero((self.labels == "ID").to_numpy())
        roots = self.opens.searchsorted(self.roots[run_at(self.roots, self.opens[ids])])
        is_aside[ids] = (self.closes[ids] + 1 == self.closes[roots]) & (
            self.labels.gather(roots) == ""
        ).to_numpy()
        steps = np.zeros(len(self.items), np.int8)
        steps[self.opens[is_aside]], steps[self.closes[is_aside]] = 1, -1
        return bounds_of(steps)[1:] > 0


def _are_trees(sample: bytes, tagged: int) -> bool:
    """Most words have brackets of their own, and none stands between the first trees."""
    outside = (_depths(sample) <= 0) & ~np.isin(np.frombuffer(sample, np.uint8), list(b" \t\n)"))
    is_clean = np.count_nonzero(outside) < 0.1 * len(sample)
    return bool(is_clean and tagged and 2 * tagged >= len(_WORD.findall(sample)))


def _without_comments(data: bytes) -> bytes:
    """They become spaces, so that no offset or line changes."""
    return _COMMENT.sub(lambda found: re.sub(rb"[^\n]", b" ", found[0]), data)


def _uncommented(lines: Lines) -> Lines:
    """File by file, so that a comment which is never closed does not reach into the next."""
    starts = [part.offset for part in lines.parts]
    texts = (lines.data[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True))
    plain = Lines(b"".join(map(_without_comments, texts)), lines.parts)
    if plain.data != lines.data:
        changed = np.flatnonzero(plain.array != lines.array)
        lines.note(np.unique(lines.ends.searchsorted(changed)), "comments were left out.")
    return plain


def _depths(data: bytes) -> Ints:
    array = np.frombuffer(data, np.uint8)
    steps = (array == ord("(")).view(np.int8) - (array == ord(")")).view(np.int8)
    return np.cumsum(steps, dtype=np.int32)


def _after_last_tree(data: bytes) -> int:
    array = np.frombuffer(plain := _without_comments(data), np.uint8)
    depths, ends = _depths(plain), np.flatnonzero(array == NEWLINE)
    following = ends.searchsorted(np.flatnonzero((array == ord(")")) & (depths <= 0)))
    ends = ends[following[following < len(ends)]]
    return int(ends[depths[ends] <= 0].max(initial=-1)) + 1
