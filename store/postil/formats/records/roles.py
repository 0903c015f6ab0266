"""Deciding which columns hold the text, which names the document, and which are metadata."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from postil.formats import headers
from postil.formats.batch import MAX_COLUMNS
from postil.formats.headers import DOCUMENT, TEXT, Guess
from postil.formats.reader import Options
from postil.formats.records import cells
from postil.formats.records.annotation_columns import TREES, annotation_in
from postil.formats.records.cells import is_text_heading, metadata_key, share_of_phrases, words_in
from postil.formats.records.header_rows import Cells, find_header
from postil.formats.records.language_columns import (
    Sides,
    differ_in_language,
    is_translation,
    named_sides,
    pair_among,
    sides_among,
)
from postil.formats.source import Source
from postil.formats.writer import some
from postil.wording import counted, quoted

SAMPLE_ROWS = 300
LEFT_OUT = "-"
_ANNOTATION = {headers.TID, "lemma", "pos", "xpos", "feats", "head", "deprel"}
# Headings of annotation that other tables have too.
_VAGUE = {"tag", "features", "relation", "dep"}


@dataclass(frozen=True)
class Sample:
    """A table's first rows. `titles` and `start` count the rows above its header and body."""

    header: tuple[str, ...]
    rows: list[list[str]]
    has_header: bool = True
    titles: int = 0
    start: int = 0

    @classmethod
    def of(cls, rows: Sequence[Cells]) -> Self:
        """From rows that are not empty."""
        width = max(map(len, rows))
        even = [[cell.strip() for cell in row] + [""] * (width - len(row)) for row in rows]
        used = [at for at, column in enumerate(zip(*even, strict=True)) if any(column)]
        at, start = find_header([[row[each] for each in used] for row in even])
        if at is None:
            return cls(("",) * width, even[start:], False, start, start)
        return cls(tuple(even[at]), even[start:], True, at, start)

    @property
    def further_headers(self) -> int:
        return max(self.start - self.titles - 1, 0)

    def column(self, at: int) -> list[str]:
        return [row[at] for row in self.rows if row[at]]

    def heading(self, at: int) -> str:
        return self.header[at] or f"column{at + 1}"


@dataclass(frozen=True)
class Layout:
    """`roles` has `TEXT`, `DOCUMENT`, `LEFT_OUT` or a metadata key for each column."""

    sample: Sample
    roles: Sequence[str]
    is_doubtful: bool = False
    # The columns of text, if they translate each other.
    sides: Sides = field(default_factory=dict, hash=False)

    def guess(self, source: Source) -> Guess:
        sample = self.sample
        header = sample.header if sample.has_header else ()
        rows = sample.rows[: headers.SHOWN_ROWS]
        return Guess(source.name, tuple(self.roles), rows, bool(header), header, self.is_doubtful)


def layout_of(sample: Sample, source: Source, options: Options) -> Layout | None:
    """None for a table of tokens, or one with no text."""
    width = len(sample.header)
    if width > MAX_COLUMNS:
        return None
    if options.columns:
        return _given_layout(sample, source, options, options.columns)
    is_token_table = not options.format and _holds_tokens(sample, options.text_column)
    if is_token_table:
        return None
    is_forced = bool(options.format) or sample.further_headers > 1
    texts, is_doubtful = _text_columns(sample, is_forced)
    if options.text_column:
        if (at := _named(sample, options.text_column)) is not None:
            texts, is_doubtful = [at], False
        elif texts:
            known = some(map(sample.heading, range(width)))
            raise source.error(
                None, f"it has no column {quoted(options.text_column)}, only {known}"
            )
    elif texts:
        texts, is_doubtful = _without_annotation(sample, source, texts, is_doubtful)
        sides = _sides(sample, texts)
        if not sides and len(texts) > 1:
            # In one document, a text and its translation would be given one language.
            texts = [at for at in texts if not is_translation(sample.header[at])] or texts
            sides = _detected_sides(sample, texts, options)
        if _are_aligned(sample, sides):
            roles = [TEXT * (at in sides) for at in range(width)]
            is_doubtful = not (all(sides.values()) and {*texts} <= {*sides})
            return Layout(sample, with_keys(roles, sample.header), is_doubtful, sides)
    if not texts:
        return None
    name = _name_column(sample, texts)
    roles = [TEXT if at in texts else DOCUMENT if at == name else "" for at in range(width)]
    return Layout(sample, with_keys(roles, sample.header), is_doubtful)


def with_keys(roles: Sequence[str], header: Sequence[str]) -> tuple[str, ...]:
    """A column that has no role yet is metadata, under a key made from its heading."""
    found, taken = list(roles), {TEXT, DOCUMENT, *roles}
    for at, heading in enumerate(header):
        if not found[at]:
            found[at] = metadata_key(heading, at + 1, taken)
            taken.add(found[at])
    return tuple(found)


def _given_layout(
    sample: Sample, source: Source, options: Options, columns: tuple[str, ...]
) -> Layout | None:
    roles = [LEFT_OUT if role.strip() == "_" else role.strip() for role in columns]
    if TEXT not in roles:
        if options.format:
            raise source.error(None, f"one of its columns must be named {TEXT}")
        return None
    if len(roles) != len(sample.header):
        width, given = counted(len(sample.header), "column"), counted(len(roles), "column")
        raise source.error(None, f"it has {width}, but {given} were named")
    if not options.format and _holds_tokens(replace(sample, header=tuple(roles)), TEXT):
        return None
    fixed = [role if role in (TEXT, DOCUMENT, LEFT_OUT) else "" for role in roles]
    texts = [at for at, role in enumerate(roles) if role == TEXT]
    found = named_sides(sample.header, texts) or _detected_sides(sample, texts, options)
    sides = {at: found.get(at, "") for at in texts} if _are_aligned(sample, found) else {}
    return Layout(sample, with_keys(fixed, roles), False, sides)


def _without_annotation(
    sample: Sample, source: Source, texts: list[int], is_doubtful: bool
) -> tuple[list[int], bool]:
    """Choose again, with a doubt, if a column of tags or trees was taken for text."""
    kinds = [annotation_in(sample.column(at), name) for at, name in enumerate(sample.header)]
    if not (wrong := [at for at in texts if kinds[at]]):
        return texts, is_doubtful
    rows = [["" if kinds[at] else cell for at, cell in enumerate(row)] for row in sample.rows]
    others, _ = _text_columns(replace(sample, rows=rows), False)
    kind = kinds[wrong[0]]
    if not others and (sample.has_header or kind == TREES):
        cause = f"{quoted(sample.heading(wrong[0]))} holds {kind}, not running text"
        advice = ". To import the trees, save them alone in a text file" * (kind == TREES)
        raise source.error(None, cause + advice)
    return others, True


def _sides(sample: Sample, texts: list[int]) -> Sides:
    """`id` and `no` are languages too, so a side must hold more than ids or categories."""
    columns = [sample.column(at) for at in range(len(sample.header))]
    phrasal = [at for at, column in enumerate(columns) if at in texts or _is_free_text(column)]
    if not sample.has_header or len(columns) < 2:
        return {}
    worded = [
        at
        for at, column in enumerate(columns)
        if at in phrasal or (any(map(words_in, column)) and not _is_code(sample.header[at], column))
    ]
    return sides_among(sample.header, worded, texts) or pair_among(sample.header, phrasal)


def _detected_sides(sample: Sample, texts: list[int], options: Options) -> Sides:
    differ = differ_in_language([sample.column(at) for at in texts], options.annotator)
    return dict.fromkeys(texts, "") if differ else {}


def _are_aligned(sample: Sample, sides: Sides) -> bool:
    """A survey may have a column for each language, of which each person fills one."""
    return any(sum(bool(row[at]) for at in sides) > 1 for row in sample.rows)


def _is_code(heading: str, column: list[str]) -> bool:
    return headers.key(heading) in cells.NAME_HEADINGS or 2 * len(set(column)) <= len(column)


def _holds_tokens(sample: Sample, text_column: str | None) -> bool:
    """Many token tables head their words `text`, and some repeat the sentence beside each."""
    if not headers.is_header(sample.header):
        return False
    meanings = headers.meanings(sample.header)
    words = sample.column(meanings.index("word"))
    if {headers.SID, headers.TID} <= {*meanings}:
        return True
    pairs = zip(meanings, map(headers.key, sample.header), strict=True)
    if any(
        key == "ner" or (meaning in _ANNOTATION and key not in _VAGUE) for meaning, key in pairs
    ):
        return share_of_phrases(words, 4) < 0.3
    if text_column and _named(sample, text_column) is not None:
        return False
    others = ({*sample.column(at)} for at in range(len(meanings)))
    most = max(sum(words_in(cell) >= 4 for cell in column) for column in others)
    return share_of_phrases(words) < 0.1 and 2 * most <= len(sample.rows)


def _text_columns(sample: Sample, is_forced: bool) -> tuple[list[int], bool]:
    """And whether that is doubtful. Several are taken together, so that none goes unsearched."""
    columns = [sample.column(at) for at in range(len(sample.header))]
    weights = {at: sum(map(words_in, set(column))) for at, column in enumerate(columns)}
    phrasal = [at for at, column in enumerate(columns) if _is_free_text(column)]
    keys = [headers.key(heading.rpartition(".")[2]) for heading in sample.header]
    named = [at for at in weights if is_text_heading(sample.header[at]) and weights[at]]
    plain = [at for at in phrasal if keys[at] not in cells.ABOUT_HEADINGS]
    if not (found := plain or named or phrasal):
        best = max(weights, key=weights.__getitem__)
        has_phrases = share_of_phrases(sample.column(best), 4) > 0.5
        return [best] * (is_forced or has_phrases), not has_phrases
    best = max(found, key=weights.__getitem__)
    rivals = [at for at in found if 4 * weights[at] >= weights[best]]
    if exact := [
        at for at in named if keys[at].endswith(TEXT) and 4 * weights[at] >= weights[best]
    ]:
        return [max(exact, key=weights.__getitem__)], False
    if len(headed := [at for at in rivals if at in named]) == 1 and headed[0] == best:
        return headed, any(2 * weights[at] > weights[best] for at in rivals if at != best)
    return rivals, len(rivals) > 1


def _is_free_text(column: list[str]) -> bool:
    """Fixed answers such as "I do not agree" are phrases too, but they repeat."""
    phrases = [cell for cell in column if words_in(cell) >= 3]
    repeats = len(phrases) >= max(2 * len(set(phrases)), 4)
    return not repeats and 10 * len(phrases) >= len(column) > 0


def _named(sample: Sample, name: str) -> int | None:
    """By its heading, or else by its number from 1."""
    width = len(sample.header)
    for spell in (str.strip, lambda heading: metadata_key(heading, 0, ())):
        for at in range(width):
            if spell(sample.heading(at)) == spell(name):
                return at
    return int(name) - 1 if name.isdecimal() and len(name) < 5 and 0 < int(name) <= width else None


def _name_column(sample: Sample, texts: list[int]) -> int | None:
    """A column of ids. One whose values mostly repeat groups the rows, and so is metadata."""
    keys = [headers.key(heading) for heading in sample.header]
    candidates = [keys.index(name) for name in cells.NAME_HEADINGS if name in keys]
    if sample.header[0].lower().endswith(("_id", " id", "-id", ".id")):
        candidates.append(0)
    for at in candidates:
        column = sample.column(at)
        if at not in texts and 2 * len(set(column)) > len(column):
            return at
    return None


def note_layout(layout: Layout, source: Source) -> None:
    sample = layout.sample
    texts = [quoted(sample.heading(at)) for at, role in enumerate(layout.roles) if role == TEXT]
    if layout.sides:
        source.note(f"Read as translations, with a document for each of {', '.join(texts)}.")
    else:
        source.note(f"Read as a document for each row, with the text of {', '.join(texts)}.")
    if sample.further_headers:
        source.note(f"Left out {counted(sample.further_headers, 'further row')} of headings.")
