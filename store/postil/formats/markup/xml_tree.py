"""Parsing XML, with nothing read from outside the file."""

import re

lazy from lxml import etree

from postil.formats.source import Source

type Element = etree._Element

_XML = "{http://www.w3.org/XML/1998/namespace}"


def parse_xml(data: bytes, source: Source, part: str = "") -> Element:
    """`part` names the file inside an archive. The parser refuses nesting deeper than 256."""
    parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)  # type: ignore[arg-type]
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        cause = f"the XML is not well formed: {error.msg}"
        if part:
            raise source.error(None, f"in {part}, {cause}") from error
        raise source.error(error.lineno, cause) from error


def local_name(element: Element) -> str:
    """Without its namespace."""
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


def line_of(element: Element) -> int:
    return element.sourceline or 0  # type: ignore[return-value]


def attribute_name(key: str) -> str:
    """Without its namespace, except for XML's own, as in `xml:id`."""
    return key.replace(_XML, "xml:").rpartition("}")[2]


def attributes(element: Element) -> dict[str, str]:
    return {attribute_name(key): value for key, value in element.items()}  # type: ignore[arg-type, misc]


def text_of(element: Element) -> str:
    """All that is inside it, with single spaces."""
    return collapsed("".join(map(str, element.itertext())))


def collapsed(text: str | None) -> str:
    """A no-break space is not white space in XML."""
    return re.sub(r"[ \t\n\r]+", " ", text or "").strip(" ")


def is_blank(text: str | None) -> bool:
    return not text or text.isspace()


def is_mixed(element: Element) -> bool:
    """Whether it has text of its own, outside its children."""
    return not (is_blank(element.text) and all(is_blank(child.tail) for child in element))
