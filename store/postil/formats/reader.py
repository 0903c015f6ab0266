"""What every format's reader offers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Protocol, Self

from postil.formats.annotating import Annotator
from postil.formats.batch import Batch
from postil.formats.headers import Guess
from postil.formats.source import Source

NO_FORMAT = "this is in no format that Postil knows"
ADVICE = "Name its columns, or import it as text"


@dataclass(frozen=True)
class Options:
    """What the user said about the files of one import, and what has been guessed of them.

    `columns` names the columns of every file; `corrections` only of those guessed to be its key.
    """

    format: str | None = None
    columns: tuple[str, ...] | None = None
    encoding: str | None = None
    corrections: Mapping[tuple[str, ...], tuple[str, ...]] = field(default_factory=dict)
    annotator: Annotator = field(default_factory=Annotator)
    guesses: dict[object, Guess] = field(default_factory=dict)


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
