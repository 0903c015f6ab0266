"""Every reader, and choosing one by a file's content."""

from postil.formats.documents.docx import DocxReader
from postil.formats.documents.pdf import PdfReader
from postil.formats.documents.reader import TextReader
from postil.formats.markup.tei.reader import TeiReader
from postil.formats.markup.vertical.reader import VerticalReader
from postil.formats.office_files import ZIP_MAGIC
from postil.formats.reader import ADVICE, NO_FORMAT, Options, Reader
from postil.formats.source import Source
from postil.formats.tables.columns import ColumnsReader
from postil.formats.tables.flattened import FlattenedReader
from postil.formats.tables.inline import InlineReader
from postil.formats.tables.parquet import ParquetReader
from postil.formats.tables.text_table.reader import TableReader
from postil.formats.tables.xlsx.reader import WorkbookReader
from postil.formats.treebanks.conllu.reader import ConlluReader

# They are tried in this order, so formats with a clearer signature come first.
_BINARY: tuple[type[Reader], ...] = (ParquetReader, WorkbookReader, DocxReader, PdfReader)
_TEXT: tuple[type[Reader], ...] = (
    ConlluReader,
    TeiReader,
    VerticalReader,
    FlattenedReader,
    TableReader,
    InlineReader,
    ColumnsReader,
    TextReader,
)
READERS = _BINARY + _TEXT


def recognise(source: Source, options: Options) -> Reader | None:
    """None for an empty file."""
    if reader := _first(_BINARY, source, options):
        return reader
    if source.raw_head.startswith(ZIP_MAGIC):
        raise source.error(None, "this archive is not read here. Unpack it, or save it as text")
    if not source.head[:100].strip() and source.is_small and not source.head.strip():
        return None
    if b"\0" in source.head[:1000].partition(b"\n")[0]:
        raise source.error(None, "this is not a text file, or its encoding must be given")
    if reader := _first(_TEXT, source, options):
        return reader
    if options.format:
        raise source.error(1, f"this is not in the format {options.format}")
    raise source.error(1, f"{NO_FORMAT}. {ADVICE}")


def _first(kinds: tuple[type[Reader], ...], source: Source, options: Options) -> Reader | None:
    for kind in kinds:
        if options.format in (None, kind.name) and (reader := kind.recognise(source, options)):
            return reader
    return None
