"""The lines of multiword tokens and empty nodes, which are stored whole and follow edits."""

import polars as pl

from postil.storage.regions import KEY

_FORM, _DEPS = 1, 8


def is_comment(line: str) -> bool:
    """As it came, or as a record of fields."""
    return line.startswith(("#", KEY))


def with_forms(lines: pl.Series, forms: pl.Series) -> pl.Series:
    """Null for a line that is no multiword token's."""
    parts = lines.str.extract_groups(r"^([0-9]+-[0-9]+\t)[^\t]*(.*)$").struct.unnest()
    return parts[:, 0] + forms + parts[:, 1]


class ExtraLine:
    def __init__(self, line: str) -> None:
        self._cells = line.split("\t")
        self.id, self.misc = self._cells[0], self._cells[-1]
        self.form, self.deps = ("".join(self._cells[at : at + 1]) for at in (_FORM, _DEPS))

    def __str__(self) -> str:
        new = {0: self.id, _FORM: self.form, _DEPS: self.deps}
        return "\t".join(new.get(at, cell) for at, cell in enumerate(self._cells))

    @property
    def last_word(self) -> int | None:
        """The number of a multiword token's last word; None for an empty node."""
        return int(self.id.partition("-")[2]) if "-" in self.id else None

    def cover(self, first: int, last: int) -> None:
        self.id = f"{first}-{last}"

    def follow(self, word: int, number: int) -> None:
        self.id = f"{word}.{number}"
