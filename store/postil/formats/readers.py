"""Every reader, and choosing one by a file's content."""

from collections.abc import Callable, Sequence
from functools import cache

from postil.formats.documents.office.docx import DocxReader
from postil.formats.documents.office.odt import OdtReader
from postil.formats.documents.office.other_packages import refuse_other_packages
from postil.formats.documents.office.rtf import RtfReader
from postil.formats.documents.pdf import PdfReader
from postil.formats.documents.reader import TextReader
from postil.formats.documents.subtitles import SubRipReader, WebVttReader
from postil.formats.documents.unclaimed import binary_refusal
from postil.formats.documents.web.epub import EpubReader
from postil.formats.documents.web.markdown import MarkdownReader, UnnamedMarkdownReader
from postil.formats.documents.web.pages import HtmlReader
from postil.formats.markup.generic.reader import XmlTextReader, XmlTokenReader
from postil.formats.markup.tcf import TcfTextReader, TcfTokenReader
from postil.formats.markup.tei.reader import TeiTextReader, TeiTokenReader
from postil.formats.markup.vertical.reader import VerticalReader
from postil.formats.office_files import ZIP_MAGIC
from postil.formats.parallel.line_aligned import LineAlignedReader
from postil.formats.parallel.tmx import TmxReader
from postil.formats.reader import ADVICE, NO_FORMAT, Options, Reader
from postil.formats.records.delimited import DelimitedTextsReader
from postil.formats.records.json.texts import JsonTextsReader, ParquetTextsReader
from postil.formats.records.json.tokens import JsonTokensReader, ParquetTokensReader
from postil.formats.records.sheets import SheetTextsReader
from postil.formats.source import Source
from postil.formats.standoff.brat.reader import BratReader
from postil.formats.standoff.webanno.reader import WebAnnoReader
from postil.formats.tables.columns import ColumnsReader
from postil.formats.tables.flattened import FlattenedReader
from postil.formats.tables.inline import InlineReader
from postil.formats.tables.parquet import ParquetReader
from postil.formats.tables.text_table.reader import TableReader
from postil.formats.tables.xlsx.reader import WorkbookReader
from postil.formats.treebanks.conll.bio import BioReader
from postil.formats.treebanks.conll.dependencies import Conll2009Reader, ConllXReader
from postil.formats.treebanks.conll.ontonotes import Conll2012Reader
from postil.formats.treebanks.conllu.reader import ConlluReader
from postil.formats.treebanks.penn import PennReader

# They are tried in this order, so formats with a clearer signature come first.
READERS: tuple[type[Reader], ...] = (
    SheetTextsReader,
    ParquetTokensReader,
    ParquetTextsReader,
    ParquetReader,
    WorkbookReader,
    DocxReader,
    OdtReader,
    EpubReader,
    RtfReader,
    PdfReader,
    BratReader,
    JsonTokensReader,
    JsonTextsReader,
    WebAnnoReader,
    PennReader,
    Conll2012Reader,
    Conll2009Reader,
    ConllXReader,
    WebVttReader,
    SubRipReader,
    BioReader,
    ConlluReader,
    TmxReader,
    TeiTokenReader,
    TeiTextReader,
    TcfTokenReader,
    TcfTextReader,
    MarkdownReader,
    HtmlReader,
    VerticalReader,
    XmlTokenReader,
    XmlTextReader,
    DelimitedTextsReader,
    FlattenedReader,
    TableReader,
    InlineReader,
    ColumnsReader,
    LineAlignedReader,
    UnnamedMarkdownReader,
    TextReader,
)


type _Recognisers = Sequence[Callable[[Source, Options], Reader | None]]


@cache
def _recognisers(name: str | None) -> tuple[_Recognisers, _Recognisers]:
    """Those of binary formats, and of the others. Each file of a large folder meets them all."""
    kinds = [kind for kind in READERS if name in (None, kind.name)]
    binary = [kind.recognise for kind in kinds if kind.is_binary]
    return binary, [kind.recognise for kind in kinds if not kind.is_binary]


def recognise(source: Source, options: Options) -> Reader | None:
    """None for an empty file."""
    binary, textual = _recognisers(options.format)
    for attempt in binary:
        if reader := attempt(source, options):
            return reader
    refuse_other_packages(source)
    if source.raw_head.startswith(ZIP_MAGIC):
        raise source.error(None, "this archive is not read here. Unpack it, or save it as text")
    if cause := binary_refusal(source.raw_head):
        raise source.error(None, cause)
    if not source.head[:100].strip() and source.is_small and not source.head.strip():
        return None
    if b"\0" in source.head[:1000].partition(b"\n")[0]:
        raise source.error(None, "this is not a text file, or its encoding must be given")
    for attempt in textual:
        if reader := attempt(source, options):
            return reader
    if options.format:
        raise source.error(1, f"this is not in the format {options.format}")
    raise source.error(1, f"{NO_FORMAT}. {ADVICE}")
