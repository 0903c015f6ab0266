"""Parsing XML, with nothing read from outside the file."""

lazy from lxml import etree

from postil.formats.source import Source

type Element = etree._Element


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
    return str(element.tag).rpartition("}")[2]
