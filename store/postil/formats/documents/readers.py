"""The readers of plain text, PDF and docx."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from postil.formats.annotating import Annotator
from postil.formats.batch import Batch, Opening
from postil.formats.documents import extraction
from postil.formats.documents.tabular import fault_of_table
from postil.formats.packages import is_package
from postil.formats.reader import ADVICE, NO_FORMAT, Options
from postil.formats.source import Source

_MARKUP = re.compile(rb"\s*(<[?!]?[A-Za-z][^>]*>|\{\s*\"|\[\s*[{\"\[]|\{\\rtf|#!/)")


@dataclass(frozen=True)
class _RawReader:
    pools: ClassVar[bool] = False
    is_typeset: ClassVar[bool] = True

    annotator: Annotator

    def text(self, source: Source) -> str:
        raise NotImplementedError

    def read(self, sources: Sequence[Source]) -> Iterator[Batch]:
        (source,) = sources
        text = self.text(source)
        source.bytes_read = 0
        opening = Opening(0, source.stem, source)
        for batch, share in self.annotator.batches(text, opening, source.note, self.is_typeset):
            source.bytes_read = int(share * source.size)
            yield batch


@dataclass(frozen=True)
class TextReader(_RawReader):
    name: ClassVar[str] = "text"

    @classmethod
    def recognise(cls, source: Source, options: Options) -> Self | None:
        """Anything that is not plainly data or markup, which would make nonsense as prose."""
        if not options.format:
            lines = [line for line in source.first_lines(5000) if line.strip()]
            if fault := fault_of_table(lines):
                raise source.error(1, f"{NO_FORMAT}: it looks like a table, but {fault}. {ADVICE}")
            binary = len(re.findall(rb"[\x00-\x08\x0e-\x1f]", source.head[:2000])) > 20
            if binary or _MARKUP.match(source.head):
                return None
        return cls(options.annotator)

    def text(self, source: Source) -> str:
        return extraction.plain_text(source)


@dataclass(frozen=True)
class PdfReader(_RawReader):
    name: ClassVar[str] = "pdf"

    @classmethod
    def recognise(cls, source: Source, options: Options) -> Self | None:
        return (
            cls(options.annotator) if source.raw_head[:1024].lstrip().startswith(b"%PDF-") else None
        )

    def text(self, source: Source) -> str:
        return extraction.pdf_text(source, self.annotator.progress)


@dataclass(frozen=True)
class DocxReader(_RawReader):
    name: ClassVar[str] = "docx"
    is_typeset: ClassVar[bool] = False

    @classmethod
    def recognise(cls, source: Source, options: Options) -> Self | None:
        return cls(options.annotator) if is_package(source, extraction.DOCX_PART) else None

    def text(self, source: Source) -> str:
        return extraction.docx_text(source)
