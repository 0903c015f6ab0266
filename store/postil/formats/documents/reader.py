"""The reader of plain text."""

from collections.abc import Iterator

from postil.formats.documents.broken_tables import fault_of_table
from postil.formats.documents.contents import whole_text
from postil.formats.documents.gutenberg import without_licence
from postil.formats.documents.unclaimed import text_refusal
from postil.formats.raw_text import RawText
from postil.formats.reader import ADVICE, NO_FORMAT, Options, RawTextReader
from postil.formats.source import Source

_NOT_CONTROLS = bytes([*range(9, 14), *range(32, 256)])


class TextReader(RawTextReader):
    name = "text"
    title = "Plain text"

    @staticmethod
    def accepts(source: Source, options: Options) -> bool:
        """Anything that is not clearly data or markup, which would make nonsense as prose."""
        if options.format:
            return True
        if cause := text_refusal(source.head):
            raise source.error(1, cause)
        if fault := fault_of_table([line for line in source.first_lines(5000) if line.strip()]):
            raise source.error(1, f"{NO_FORMAT}: it looks like a table, but {fault}. {ADVICE}")
        return len(source.head[:2000].translate(None, _NOT_CONTROLS)) <= 20

    def texts(self, source: Source) -> Iterator[RawText]:
        whole = RawText(source.stem, whole_text(source), source, is_typeset=True)
        return without_licence(whole, source)
