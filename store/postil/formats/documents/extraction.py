"""Getting the text out of a file, with a form feed between pages."""

import re
from xml.etree import ElementTree

lazy import pypdfium2 as pdfium

from postil.formats.lines import Lines, Part
from postil.formats.packages import open_package
from postil.formats.source import Source
from postil.progress import Progress
from postil.text.paragraphs import PAGE_BREAK, SOFT_HYPHEN

DOCX_PART = "word/document.xml"
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_DOCX_SIGNS = {"tab": " ", "cr": "\n", "noBreakHyphen": "-"}
_CONTROLS = re.compile("[\0-\x08\x0b\x0e-\x1f\ud800-\udfff]")


def plain_text(source: Source) -> str:
    lines = Lines(b"".join(source.pieces()), [Part(0, source, 1, True)])
    lines.check_encoding()
    lines.check_no_nul()
    return lines.data.decode()


def pdf_text(source: Source, progress: Progress) -> str:
    pages = []
    try:
        with pdfium.PdfDocument(source.whole()) as document:
            for page in document:
                progress.check()
                text = page.get_textpage()
                pages.append(
                    text.get_text_range().replace("\r\n", "\n").replace("\x02", SOFT_HYPHEN)
                )
                text.close()
                page.close()
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower() or "security" in str(error).lower():
            raise source.error(
                None, "this PDF is encrypted. Save a copy without its password"
            ) from error
        raise source.error(None, "this PDF is broken, or was cut short") from error
    empty = sum(not page.strip() for page in pages)
    if empty == len(pages):
        raise source.error(None, "this PDF is scanned: its pages are pictures. Run OCR on it first")
    if empty:
        source.note(f"{empty} of its {len(pages)} pages have no text; they may be scanned.")
    return _CONTROLS.sub("\ufffd", f"\n{PAGE_BREAK}".join(pages))


def docx_text(source: Source) -> str:
    """With an empty line after each paragraph. Notes follow the body."""
    with open_package(source) as package:
        names = (DOCX_PART, "word/footnotes.xml", "word/endnotes.xml")
        parts = [package.read(name) for name in names if name in package.namelist()]
    try:
        roots = [ElementTree.fromstring(part) for part in parts]
        rendered = roots[0].find(f".//{_W}lastRenderedPageBreak") is not None
        return "".join(piece for root in roots for piece in _docx_pieces(root, rendered))
    # The last two are for an encoding that the XML declares, and that cannot be read.
    except (ElementTree.ParseError, RecursionError, LookupError, ValueError) as error:
        raise source.error(None, "this Word file is broken, or was cut short") from error


def _docx_pieces(element: ElementTree.Element, rendered: bool) -> list[str]:
    """Where Word has noted its own page breaks, those include the author's."""
    name = element.tag.removeprefix(_W)
    if name in ("del", "moveFrom", "pPr", "rPr", _FALLBACK):
        return []
    if name == "t":
        return [(element.text or "").replace("\n", " ")]
    if name == "lastRenderedPageBreak":
        return [PAGE_BREAK]
    if name == "br":
        is_page = element.get(f"{_W}type") == "page"
        return [" " + PAGE_BREAK * (not rendered) if is_page else "\n"]
    pieces = [piece for child in element for piece in _docx_pieces(child, rendered)]
    return [*pieces, "\n\n" if name == "p" else _DOCX_SIGNS.get(name, "")]
