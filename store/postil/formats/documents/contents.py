"""A document's whole text, or one part of its package, within the limit on size."""

import posixpath
from urllib.parse import unquote
from zipfile import ZipFile

from postil.formats.lines import Lines, Part
from postil.formats.markup.xml_tree import Element, parse_xml
from postil.formats.source import Source

MAX_DOCUMENT_BYTES = 200 << 20


def check_size(source: Source, size: int) -> None:
    """Markup is held as a tree, which takes many times its size in memory."""
    if size > MAX_DOCUMENT_BYTES:
        limit = MAX_DOCUMENT_BYTES >> 20
        raise source.error(None, f"it is larger than {limit} MB. Divide it into several files")


def whole_text(source: Source) -> str:
    lines = Lines(b"".join(source.pieces()), [Part(0, source, 1, True)])
    text = lines.decoded()
    lines.check_no_nul()
    return text


def whole_markup(source: Source) -> str:
    check_size(source, source.size)
    return whole_text(source)


class Parts:
    """The files in a package. As on Windows, where many were made, their names have no case."""

    def __init__(self, package: ZipFile, source: Source) -> None:
        self.source = source
        self._package = package
        self._entries = {_key(entry.filename): entry for entry in package.infolist()}
        self._size_read = 0

    def __contains__(self, name: str) -> bool:
        return _key(name) in self._entries

    def read(self, name: str) -> bytes:
        if name not in self:
            raise self.source.error(None, f"the file is damaged: its part {name} is missing")
        entry = self._entries[_key(name)]
        self._size_read += entry.file_size
        check_size(self.source, self._size_read)
        return self._package.read(entry)

    def xml(self, name: str) -> Element:
        return parse_xml(self.read(name), self.source, name)


def linked_part(origin: str, address: str) -> str:
    """The name of the part that a link in the part `origin` leads to."""
    path = posixpath.join("/", posixpath.dirname(origin), address.partition("#")[0])
    return unquote(posixpath.normpath(path)).lstrip("/")


def _key(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").casefold()
