"""Following a vertical's tags: which open documents, and which enclose regions."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, replace

from postil.formats.batch import Opening, numbered
from postil.formats.markup import xml_attributes
from postil.formats.source import Source
from postil.storage import layers, regions
from postil.storage.packing import Texts
from postil.storage.passage import Marks

MAX_DEPTH = 100
MAX_KINDS = 500
TAG = r"^<(/?)([\p{L}_][\w.:-]*)(?:\s+(.*?))?\s*(/?)>\s*$"

_NAMING_KEYS = ("id", "xml:id", "name", "filename", "file", "title")


@dataclass(slots=True)
class _Open:
    name: str
    attributes: str
    start: int
    line: int
    is_marked: bool = False


class Structure:
    """Positions count tokens from the start of the read; marks are taken piece by piece.

    Regions never cross documents. Tags that enclose documents are kept as their metadata.
    """

    def __init__(
        self,
        source: Source,
        element: str | None,
        hidden: dict[str, str],
        original_keys: dict[str, str],
    ) -> None:
        self._element = element
        self._original_keys = original_keys
        self._hidden = hidden | ({layers.ELEMENT: element} if element else {})
        self._source = source
        self._open: list[_Open] = []
        self._wrappers: list[_Open] = []
        self._document: dict[str, str] | None = None
        self._inside = self._has_tokens = False
        self._position = self._unnamed = 0
        self._openings: list[Opening] = []
        self._marks: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
        self._waiting_tags: list[str] = []
        self._names: set[str] = set()

    def start_file(self, position: int, source: Source) -> None:
        self.end_document(position)
        self._source, self._unnamed, self._wrappers = source, 0, []

    def advance(self, position: int) -> None:
        """If tokens have come since the last tag, the document and the open regions begin."""
        if position == self._position:
            return
        if not self._has_tokens:
            self._begin_document()
        for region in self._open:
            if not region.is_marked:
                region.is_marked = True
                self._marks[regions.OPENS + region.name].append((region.start, region.attributes))
        self._marks[layers.TAGS_BEFORE] += [(self._position, tag) for tag in self._waiting_tags]
        self._waiting_tags = []
        self._position = position

    def opens(self, position: int, name: str, attributes: str, line: int) -> None:
        self.advance(position)
        if name == self._element and not any(region.name == name for region in self._open):
            if not self._inside and not self._has_tokens:
                self._wrappers, self._open = self._wrappers + self._open, []
            self.end_document(position)
            self._document, self._inside = xml_attributes.read(attributes), True
            return
        self._names.add(name)
        if len(self._open) + len(self._wrappers) >= MAX_DEPTH:
            raise self._source.error(
                line, f"tags nest more than {MAX_DEPTH} deep; is </{name}> missing?"
            )
        if len(self._names) > MAX_KINDS:
            raise self._source.error(line, f"there are more than {MAX_KINDS} kinds of tag")
        self._open.append(_Open(name, attributes, position, line))

    def closes(self, position: int, name: str, line: int) -> None:
        self.advance(position)
        for at in reversed(range(len(self._open))):
            if self._open[at].name == name:
                self._close(self._open.pop(at), position)
                return
        if name == self._element and self._inside:
            if not self._has_tokens:
                self._source.note("a document with no tokens was left out.", [line])
            self.end_document(position)
        elif wrappers := [each for each in self._wrappers if each.name == name]:
            self._wrappers.remove(wrappers[-1])
        else:
            self._source.note("a closing tag with no opening one was left out.", [line])

    def empty(self, position: int, tag: str) -> None:
        self.advance(position)
        self._waiting_tags.append(tag)

    def end_document(self, position: int) -> None:
        self.advance(position)
        while self._open:
            region = self._open.pop()
            self._source.note("a tag is never closed, so it ends with its document.", [region.line])
            self._close(region, position)
        if self._has_tokens:
            self._marks[layers.TAGS_AFTER] += [(position - 1, tag) for tag in self._waiting_tags]
            self._waiting_tags = []
        self._document, self._inside, self._has_tokens = None, False, False

    def take(self, first: int) -> tuple[list[Opening], dict[str, Marks]]:
        openings = [replace(each, offset=each.offset - first) for each in self._openings]
        marks = {
            layer: Marks.of([(at - first, text) for at, text in found])
            for layer, found in self._marks.items()
            if found
        }
        for layer in [layer for layer in marks if layer.startswith(regions.OPENS)]:
            records = xml_attributes.to_records(marks[layer].texts.to_series())
            marks[layer] = Marks(marks[layer].offsets, Texts.of_series(records))
        self._openings, self._marks = [], defaultdict(list)
        return openings, marks

    def _close(self, region: _Open, position: int) -> None:
        if region.is_marked:
            self._marks[regions.CLOSES + region.name].append((position - 1, ""))
        else:
            self._waiting_tags.append(f"<{region.name} {region.attributes}".rstrip() + "/>")

    def _begin_document(self) -> None:
        own = {key.lstrip("#"): value for key, value in (self._document or {}).items()}
        name = next((own[key] for key in _NAMING_KEYS if own.get(key)), None)
        if name is None:
            self._unnamed += 1
        if own.get("id") == name:
            own.pop("id", None)
        metadata = {self._original_keys.get(key, key): value for key, value in own.items()}
        metadata |= self._hidden
        for wrapper in self._wrappers:
            for key, value in xml_attributes.read(wrapper.attributes).items():
                metadata.setdefault(re.sub("^#", "", f"{wrapper.name}_{key}"), value)
        if self._wrappers:
            metadata[layers.WRAPPERS] = json.dumps([[w.name, w.attributes] for w in self._wrappers])
        name = name or numbered(self._source.stem, self._unnamed)
        self._openings.append(Opening(self._position, name, self._source, metadata))
        self._has_tokens = True
