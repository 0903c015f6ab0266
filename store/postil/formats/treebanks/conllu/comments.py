"""Comments of the form `# key = value`, to and from the fields of their sentence.

Each becomes a record of one field, in its line's place. Any other line is kept as it is.
"""

import re
from collections.abc import Callable, Mapping

import polars as pl

from postil.errors import PostilError
from postil.formats.treebanks.conllu.documents import ABOUT_DOCUMENT, DECLARATION, statement
from postil.storage.packing import Texts
from postil.storage.passage import Marks
from postil.storage.regions import KEY, VALUE, fields_of, record_of
from postil.wording import quoted

NEW_PARAGRAPH = r"^#\s*newpar\b"
_NAME = r"[\w:.-]+"
_NO_FIELD = "|".join([ABOUT_DOCUMENT, DECLARATION, NEW_PARAGRAPH])
# The hidden field that keeps a line which is spaced in any other way, until it is edited.
_AS_WRITTEN = f"{KEY}#conllu{VALUE}"


def to_records(lines: pl.Series) -> pl.Series:
    line = pl.first()
    is_other = line.str.contains(_NO_FIELD)
    is_usual = line.str.contains(f"^# {_NAME} = ") & ~is_other
    usual = KEY + line.str.strip_prefix("# ").str.replace(" = ", VALUE, literal=True)
    found = lines.to_frame().select(
        records=pl.when(is_usual).then(usual).otherwise(line), is_left=~is_usual & ~is_other
    )
    rows = found["is_left"].arg_true()
    left = lines.gather(rows)
    parts = left.str.extract_groups(rf"^#\s*({_NAME})\s*= ?(.*)").struct.unnest()
    unusual = KEY + parts[:, 0] + VALUE + parts[:, 1] + _AS_WRITTEN + left
    return found["records"].scatter(rows, unusual.fill_null(left))


def to_lines(marks: Marks) -> Marks:
    text = pl.first()
    usual = "# " + text.str.strip_prefix(KEY).str.replace(VALUE, " = ", literal=True)
    records = marks.texts.to_series()
    lines = records.to_frame().select(
        pl.when(text.str.starts_with(KEY)).then(usual).otherwise(text)
    )
    rows = records.str.contains(_AS_WRITTEN, literal=True).arg_true()
    written = records.gather(rows).str.splitn(_AS_WRITTEN, 2).struct[1]
    return Marks(marks.offsets, Texts.of_series(lines.to_series().scatter(rows, written)))


def with_fields(lines: list[str], values: Mapping[str, str]) -> list[str]:
    """The lines before a sentence, with some fields set. An empty value removes its comment."""
    for key in values:
        if re.match(_NO_FIELD, f"# {key}"):
            raise PostilError(f"In CoNLL-U, {quoted(key)} says nothing about a sentence.")
    waiting, kept = dict(values), []
    for line in lines:
        key = next(iter(fields_of(line)), "")
        if key not in values:
            kept.append(line)
        elif waiting.pop(key, ""):
            kept.append(record_of({key: values[key]}))
    end = max((at + 1 for at, line in enumerate(kept) if line.startswith(("#", KEY))), default=0)
    return kept[:end] + [record_of({k: v}) for k, v in waiting.items() if v] + kept[end:]


def with_descriptions(marks: Marks, now: Callable[[int, str | None, str], str]) -> Marks:
    """With other values in the comments that name and describe documents. An empty one goes.

    `now` is given a comment's offset, its metadata key or None for the name, and its value.
    """
    lines, changed = marks.texts.to_series(), {}
    for row in lines.str.contains(ABOUT_DOCUMENT).arg_true():
        key, value = statement(line := lines[row])
        if (new := now(int(marks.offsets[row]), key, value)) != value:
            new = " ".join(new.splitlines())
            changed[row] = f"{line.partition('=')[0].rstrip()} = {new}" if new else None
    lines.scatter(list(changed), pl.Series(list(changed.values()), dtype=pl.String))
    return Marks(marks.offsets[lines.is_not_null().to_numpy()], Texts.of_series(lines.drop_nulls()))


def merged_comments(first: list[str], second: list[str]) -> list[str]:
    """For two sentences that are joined. Of the second's, those that the first has no like of."""

    def key(comment: str) -> str:
        return next(iter(fields_of(comment)), None) or comment.partition("=")[0].strip()

    taken = {*map(key, first), "# newpar", "# newdoc id"}
    return first + [comment for comment in second if key(comment) not in taken]
