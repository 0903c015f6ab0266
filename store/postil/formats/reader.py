"""What every format's reader offers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol, Self

from postil.formats.batch import Batch
from postil.formats.source import Source


@dataclass(frozen=True)
class Options:
    """What the user said about the files, overriding what would be recognised."""

    format: str | None = None
    columns: tuple[str, ...] | None = None
    encoding: str | None = None


class Reader(Protocol):
    """A format, and the dialect of it that a file uses.

    If it `pools`, small files whose readers are equal are given to `read` together.
    """

    name: ClassVar[str]
    pools: ClassVar[bool]

    @classmethod
    def recognise(cls, source: Source, options: Options) -> Self | None:
        """A reader for the file, if its content is in this format."""

    def read(self, sources: Sequence[Source]) -> Iterator[Batch]:
        """The files' tokens. A fault raises InputError; an oddity is noted on its source."""
