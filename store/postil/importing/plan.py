"""The import plan: how each file would be read, and what about that is in doubt."""

from dataclasses import dataclass, field
from typing import NamedTuple

from postil.formats.headers import Guess
from postil.wording import listed


class Preview(NamedTuple):
    """The start of a file as it would be read: its running text, or else its first tokens."""

    text: str = ""
    attributes: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()


@dataclass
class FilePlan:
    """For files that are read alike. `columns` and `preview` are those of the first.

    `encoding` is empty for a format that has its own, and `language` for tokens.
    """

    names: list[str]
    paths: list[str]
    format: str = ""
    encoding: str = ""
    language: str = ""
    columns: Guess | None = None
    # Any of "encoding", "language" and "columns".
    doubts: tuple[str, ...] = ()
    refusal: str = ""
    preview: Preview = field(default_factory=Preview)

    def __str__(self) -> str:
        if self.refusal:
            return self.refusal
        roles = self.columns.columns if self.columns else self.preview.attributes
        facts = {
            "format": self.format,
            "encoding": self.encoding,
            "language": self.language,
            "columns": ",".join(roles),
        }
        said = (f"{k} {v}{' (a guess)' * (k in self.doubts)}" for k, v in facts.items() if v)
        return f"{listed(self.names)}: {'; '.join(said)}"


@dataclass(frozen=True)
class Plan:
    """`notes` pairs a name with why that file is left out. `formats` gives each one's title."""

    files: list[FilePlan]
    notes: list[tuple[str, str]]
    formats: dict[str, str]

    @property
    def is_doubtful(self) -> bool:
        return any(each.doubts for each in self.files)

    def __str__(self) -> str:
        return "\n".join([*map(str, self.files), *(f"{name}: {n}" for name, n in self.notes)])
