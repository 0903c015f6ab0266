"""A token a line in columns that nothing declares: TreeTagger, CoNLL-2003 and the like."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile
from typing import Self

import numpy as np

from postil.formats.batch import Batch
from postil.formats.headers import Guess
from postil.formats.lines import Lines, read_lines
from postil.formats.reader import Options, Reader
from postil.formats.source import Source
from postil.formats.tables import guessing
from postil.formats.tables.assembler import Assembler
from postil.formats.tables.delimited import Dialect, split_line, uses_quotes
from postil.formats.tables.titles_and_totals import count_titles, note_titles

# However short a file is, prose does not end every line in an entity's label.
_SPAN_LAST = re.compile(r"[ ,;](O|[BIESLU]-[A-Z]+) ?$")
_COMMENT = re.compile(r"# [^\t]*$")


@dataclass(frozen=True)
class ColumnsReader(Reader):
    name = "columns"
    title = "Tokens in columns"

    dialect: Dialect
    names: tuple[str, ...]
    skip: int

    @classmethod
    def recognise(cls, source: Source, options: Options) -> Self | None:
        top = source.first_lines(3000)
        lines = _filled(top)
        if not lines and source.head.startswith(b"-DOCSTART-") and len(source.head) < 3000:
            return cls(Dialect("\t" if b"\t" in source.head else " "), ("word", "pos"), 0)
        shape = _shape(list(dropwhile(_COMMENT.match, lines)) or lines, options)
        if shape is None:
            return None
        separator, width = shape
        quoted = separator != " " and uses_quotes(source.head, separator, width)
        skip = count_titles([line.split(separator) for line in top], width)

        def sample(count: int) -> list[list[str]]:
            lines = _filled(source.first_lines(count * 150)[skip:])[:count]
            rows = (split_line(x, separator) if quoted else x.split(separator) for x in lines)
            return [row for row in rows if len(row) == width]

        guess = guessing.guess_columns(source, sample)
        names = guessing.named_by(options, source, width)
        is_verse = separator == " " and _is_verse(guess)
        is_annotated = guessing.has_annotation(guess) and not is_verse
        if names is None and not (is_annotated or options.format):
            return None
        note_titles(source, len(_filled(top[:skip])), "table")
        if guess.has_header:
            rest = source.first_lines()[skip:]
            skip += 1 + next(at for at, line in enumerate(rest) if _filled([line]))
            source.note("Its first row was taken for a header.")
        return cls(Dialect(separator, quoted), names or guessing.reported(source, guess), skip)

    def read(self, sources: Sequence[Source]) -> Iterator[Batch]:
        assembler = Assembler(None)
        for lines in read_lines(sources, self.skip, self.dialect.cut):
            tidy = lines if self.dialect.quoted else self._repaired(lines)
            yield assembler.batch(self.dialect.rows(tidy, self.names))

    def _repaired(self, lines: Lines) -> Lines:
        """Repair lines of the wrong width, where that is unambiguous."""
        separator, width = self.dialect.separator.encode(), len(self.names)
        odd = np.flatnonzero((self.dialect.widths(lines) != width) & ~lines.blank())
        pieces, doubled, growth, kept_from = [], [], [], 0
        for row in odd.tolist():
            start, end = int(lines.starts[row]), int(lines.ends[row])
            cells = [cell for cell in lines.data[start:end].split(separator) if cell]
            if cells[:1] == [b"-DOCSTART-"]:
                cells = cells[:1] + [b"O"] * (width - 1)
            elif len(cells) == width:
                doubled.append(row)
            else:
                break
            pieces += [lines.data[kept_from:start], separator.join(cells)]
            growth.append((start, len(pieces[-1]) - (end - start)))
            kept_from = end
        if not pieces:
            return lines
        lines.note(np.array(doubled, int), "a doubled separator was read as one.")
        parts = [
            replace(part, offset=part.offset + sum(by for at, by in growth if at < part.offset))
            for part in lines.parts
        ]
        return Lines(b"".join([*pieces, lines.data[kept_from:]]), parts)


def _filled(lines: list[str]) -> list[str]:
    return [line for line in lines if line.strip(" \t,;") and not line.startswith("-DOCSTART-")]


def _is_verse(guess: Guess) -> bool:
    """Verse with a refrain repeats like a column of tags, but what repeats is lower-case words."""
    if len(guess.columns) < 3 or {"lemma", "ner", "chunk"} & set(guess.columns):
        return False
    rows = guess.rows[:20]
    plain = sum(cell.isalpha() and cell.islower() for row in rows for cell in row[1:])
    return plain > 0.8 * len(rows) * (len(guess.columns) - 1)


def _shape(lines: list[str], options: Options) -> tuple[str, int] | None:
    """The separator that gives nearly every line the same number of cells, and that number."""
    is_sure = len(lines) >= 5 or bool(options.columns or options.format)
    is_sure = is_sure or all(_SPAN_LAST.search(line[-40:]) for line in lines)
    for separator in ("\t,; " if is_sure else "\t") if lines else "":
        if not any(separator in line for line in lines):
            continue
        rows = (
            split_line(x, separator) if separator in ",;" else x.split(separator) for x in lines
        )
        width, count = Counter(map(len, rows)).most_common(1)[0]
        if width > 1 and count >= (0.6 if separator == "\t" else 0.9) * len(lines):
            return separator, width
    return ("\t", 1) if options.columns and len(options.columns) == 1 else None
