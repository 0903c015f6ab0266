"""The text of Word files."""

from collections.abc import Iterator
from xml.etree import ElementTree

from postil.formats.office_files import is_package, open_package
from postil.formats.raw_text import RawText
from postil.formats.reader import Options, RawTextReader
from postil.formats.source import Source
from postil.text.paragraphs import PAGE_BREAK

_BODY = "word/document.xml"
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_CHARACTERS = {"tab": " ", "cr": "\n", "noBreakHyphen": "-"}


class DocxReader(RawTextReader):
    name = "docx"
    is_binary = True

    @staticmethod
    def accepts(source: Source, options: Options) -> bool:
        return is_package(source, _BODY)

    def texts(self, source: Source) -> Iterator[RawText]:
        """With an empty line after each paragraph. Notes follow the body."""
        with open_package(source) as package:
            names = (_BODY, "word/footnotes.xml", "word/endnotes.xml")
            parts = [package.read(name) for name in names if name in package.namelist()]
        try:
            roots = [ElementTree.fromstring(part) for part in parts]
            rendered = roots[0].find(f".//{_W}lastRenderedPageBreak") is not None
            text = "".join(piece for root in roots for piece in _pieces(root, rendered))
        # The last two are raised if the XML declares an encoding that cannot be read.
        except (ElementTree.ParseError, RecursionError, LookupError, ValueError) as error:
            raise source.error(None, "this Word file is broken, or was cut short") from error
        yield RawText(source.stem, text, source)


def _pieces(element: ElementTree.Element, rendered: bool) -> list[str]:
    """If `rendered`, Word has recorded where every page ends, so manual breaks are not counted."""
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
    pieces = [piece for child in element for piece in _pieces(child, rendered)]
    return [*pieces, "\n\n" if name == "p" else _CHARACTERS.get(name, "")]
