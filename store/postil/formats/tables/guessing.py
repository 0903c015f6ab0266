"""Guessing what undeclared columns are, from their first rows. Every guess is reported."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest

from postil.annotation.entities import NESTED
from postil.formats import headers
from postil.formats.headers import SKIPPED, UNNAMED, Guess
from postil.formats.reader import Options
from postil.formats.source import Source
from postil.text.tagsets import PENN, UNIVERSAL, word_class
from postil.wording import counted

SAMPLE_ROWS, _FEW_ROWS = 1500, 200
_RELATIONS = {"root", "ROOT", "nsubj", "punct", "det", "case", "obj", "amod", "advmod", "nmod"}

_HEAD = re.compile(r"-?[0-9]{1,3}")
_TAG = re.compile(r"[A-Z]{2,}(?:[0-9$]|[:.+-]\w+)?|\$[.,(]")

Column = Sequence[str]


def named_by(options: Options, source: Source, width: int) -> tuple[str, ...] | None:
    """The names that the user gave, if any."""
    if options.columns is None:
        return None
    if len(options.columns) != width:
        given = counted(len(options.columns), "column")
        raise source.error(None, f"it has {counted(width, 'column')}, but {given} were named")
    return headers.given_names(options.columns)


def guess_columns(source: Source, sample: Callable[[int], list[list[str]]]) -> Guess:
    """A few rows mostly settle it. A large tag set shows only in more."""
    guess = _guess(source.name, sample(_FEW_ROWS))
    is_open = any(name.startswith("column") for name in guess.columns)
    if is_open and len(guess.rows) > _FEW_ROWS // 2:
        return _guess(source.name, sample(SAMPLE_ROWS))
    return guess


def reported(source: Source, guess: Guess) -> tuple[str, ...]:
    """The guessed names, which the import plan shows and the report gives."""
    source.guess = replace(guess, rows=guess.rows[: headers.SHOWN_ROWS])
    source.note(f"Its columns were taken to be {','.join(guess.columns)}. That is a guess.")
    return guess.columns


def declared(
    source: Source, header: tuple[str, ...], names: tuple[str, ...], rows: list[list[str]]
) -> Guess:
    """For the import plan: columns that a header names."""
    roles = tuple("-" if name.startswith((UNNAMED, SKIPPED)) else name for name in names)
    return Guess(source.name, roles, rows, header=header, is_doubtful=False)


def has_annotation(guess: Guess) -> bool:
    return bool({"pos", "lemma", "lempos", "ner", "chunk"} & set(guess.columns))


def _share(column: Column, test: Callable[[str], object]) -> float:
    counts = Counter(column)
    return sum(count for value, count in counts.items() if test(value)) / max(len(column), 1)


def _guess(file: str, rows: list[list[str]]) -> Guess:
    columns = list(zip_longest(*rows, fillvalue=""))
    names = _names([column[len(rows) > 3 :] for column in columns])
    has_header = any(_has_heading(c, names.get(at, "")) for at, c in enumerate(columns))
    own = headers.meanings(tuple(rows[0])) if has_header else ()
    for at in range(len(columns)):
        usable = at < len(own) and own[at] not in names.values() and not own[at].startswith("#")
        names.setdefault(at, own[at] if usable else f"column{at + 1}")
    return Guess(file, tuple(names[at] for at in range(len(columns))), rows, has_header)


def _has_heading(column: Column, name: str) -> bool:
    """Whether a column's first cell is unlike the rest, and so its heading."""
    first, rest = column[0], column[1:]
    if len(rest) < 3 or first in rest:
        return False
    if name in (headers.SID, headers.TID):
        return not first.isdigit()
    all_capitals = _share(rest, lambda tag: tag == tag.upper()) > 0.95
    return name == "pos" and (
        first.upper() in ("POS", "TAG") or (all_capitals and first != first.upper())
    )


def _names(columns: Sequence[Column]) -> dict[int, str]:
    names: dict[int, str] = {}

    def assign(
        name: str, score: Callable[[Column], float], least: float = 0.8, slack: float = 0.0
    ) -> None:
        scores = {at: score(column) for at, column in enumerate(columns) if at not in names}
        # Later columns often repeat earlier ones for the token's head, so near ties go left.
        best = max(scores.values(), default=0)
        if name not in names.values() and best >= least:
            enough = max(best - slack, least)
            names[next(at for at, found in scores.items() if found >= enough)] = name

    if len(columns) > 1:
        assign(headers.TID, lambda c: _step_share(c, 1), 0.6)
        assign(headers.SID, lambda c: _step_share(c, 0) * (c in columns[:3]), 0.6)
    if names and 0 not in names and len(set(columns[0])) * 5 <= max(len(columns[0]), 5):
        names[0] = headers.DOCUMENT
    word = next((at for at in range(len(columns)) if at not in names), 0)
    names[word] = "word"
    assign(
        "chunk", lambda c: _bio_share(c) * (_share(c, re.compile("[BI]-(NP|VP|PP)$").match) > 0.3)
    )
    assign("ner", _bio_share)
    # Entities that nest have a column for each depth.
    for depth in range(2, len(columns) if "ner" in names.values() else 0):
        assign(f"{NESTED}ner{depth}", _bio_share, 0.99)
    for at, (heads, labels) in enumerate(pairwise(columns)):
        if at > word and not {at, at + 1} & names.keys() and _are_arcs(heads, labels):
            names |= {at: "head", at + 1: "deprel"}
            break
    assign("pos", lambda c: _share(c, UNIVERSAL.__contains__))
    assign("deprel", lambda c: _share(c, _RELATIONS.__contains__), 0.25)
    assign("feats", lambda c: _share(c, re.compile(r"\w+=\w").match), 0.3, slack=1)
    # Sketch Engine's lemma with a letter for its word class, as in dog-n.
    assign("lempos", lambda c: _share(c, re.compile(r".+-[a-z]$").match), slack=0.2)
    assign("lemma", lambda c: _lemma_likeness(c, columns[word]), 0.5)
    for name in ("pos", "xpos"):
        assign(name, _tag_likeness, 0.5 if name == "pos" else 0.7, slack=0.2)
    if "deprel" in names.values():
        assign("head", lambda c: _share(c, str.isdigit), 0.95)
    return names


def _step_share(column: Column, step: int) -> float:
    if not all(cell.isascii() and cell.isdigit() and len(cell) < 10 for cell in column):
        return 0
    return sum(int(b) - int(a) == step for a, b in pairwise(column)) / max(len(column) - 1, 1)


def _are_arcs(heads: Column, labels: Column) -> bool:
    """Small numbers, of which some are the root's 0, and then a label in any scheme."""
    return (
        "0" in heads
        and len(set(heads)) > 1
        and _share(heads, _HEAD.fullmatch) > 0.95
        and _share(heads, "0".__eq__) < 0.5
        and _share(labels, _HEAD.fullmatch) == 0
        and len(set(labels)) <= max(len(labels) // 2, 40)
    )


def _bio_share(column: Column) -> float:
    return _share(column, re.compile(r"O$|[BIESLU]-\w").match) + 0.01 * (len(set(column)) > 1)


def _lemma_likeness(column: Column, words: Column) -> float:
    """Of the columns that resemble the words, the lemmas have the fewest different values."""
    pairs = zip(column, words, strict=True)
    alike = sum(c[:2].lower() == w[:2].lower() and w[:1].isalpha() for c, w in pairs)
    if 2 * alike < max(sum(word[:1].isalpha() for word in words), 1):
        return 0
    return 2 - len(set(column)) / (len(set(words)) + len(set(column)))


def _tag_likeness(column: Column) -> float:
    kinds = len(set(column))
    short = _share(column, lambda tag: 0 < len(tag) <= 14 and " " not in tag and not tag.isdigit())
    known = _share(column, lambda tag: tag in PENN or (tag.isupper() and word_class(tag)))
    # Too few rows for tags to recur, but they are written as tags are.
    is_brief = len(column) < _FEW_ROWS and _share(column, _TAG.fullmatch) > 0.7
    if short < 0.95 or (known < 0.5 and not is_brief and not 2 < kinds <= len(column) / 4):
        return 0
    return 0.5 + max(known / 2, 0.2 * _share(column, lambda tag: not tag.islower()) + 0.02)
