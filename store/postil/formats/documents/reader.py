"""What the readers of unannotated text share, and the reader of plain text."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from postil.formats.annotating import Annotator
from postil.formats.batch import Batch, Opening
from postil.formats.documents.broken_tables import fault_of_table
from postil.formats.lines import Lines, Part
from postil.formats.reader import ADVICE, NO_FORMAT, Options, Reader
from postil.formats.source import Source

_MARKUP = re.compile(rb"\s*(<[?!]?[A-Za-z][^>]*>|\{\s*\"|\[\s*[{\"\[]|\{\\rtf|#!/)")


@dataclass(frozen=True)
class DocumentReader(Reader):
    """A subclass extracts a file's text, which is then split and tagged."""

    reads_together = False
    # Whether line ends come from the page's width, and not from the author.
    is_typeset: ClassVar[bool] = True

    annotator: Annotator

    @staticmethod
    @abstractmethod
    def accepts(source: Source, options: Options) -> bool: ...

    @abstractmethod
    def text(self, source: Source) -> str:
        """With a form feed between pages."""

    @classmethod
    def recognise(cls, source: Source, options: Options) -> Self | None:
        return cls(options.annotator) if cls.accepts(source, options) else None

    def read(self, sources: Sequence[Source]) -> Iterator[Batch]:
        (source,) = sources
        text = self.text(source)
        source.bytes_read = 0

        def report(share: float) -> None:
            source.bytes_read = int(share * source.size)

        opening = Opening(0, source.stem, source)
        yield from self.annotator.batches(text, opening, source.note, report, self.is_typeset)


class TextReader(DocumentReader):
    name = "text"

    @staticmethod
    def accepts(source: Source, options: Options) -> bool:
        """Anything that is not clearly data or markup, which would make nonsense as prose."""
        if options.format:
            return True
        if fault := fault_of_table([line for line in source.first_lines(5000) if line.strip()]):
            raise source.error(1, f"{NO_FORMAT}: it looks like a table, but {fault}. {ADVICE}")
        is_binary = len(re.findall(rb"[\x00-\x08\x0e-\x1f]", source.head[:2000])) > 20
        return not (is_binary or _MARKUP.match(source.head))

    def text(self, source: Source) -> str:
        lines = Lines(b"".join(source.pieces()), [Part(0, source, 1, True)])
        text = lines.decoded()
        lines.check_no_nul()
        return text
