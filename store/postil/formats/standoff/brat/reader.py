"""Reading brat's stand-off: a text, and beside it a file of annotations with their offsets."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from postil.arrays import Ints, bounds_of
from postil.formats.documents.contents import whole_markup
from postil.formats.raw_text import RawText, Stretch
from postil.formats.reader import Options, RawTextReader
from postil.formats.source import Source
from postil.formats.standoff.names import field_key
from postil.storage.regions import ENTITY, TYPE
from postil.wording import counted, quoted

NOTE, REFERENCE = "note", "reference"
# The fragments of a discontinuous entity have its id in this field.
FRAGMENT_OF = "fragment_of"
# The value of an attribute that is only there or not.
TRUE = "true"
_SPAN = r"\d{1,10} \d{1,10}"
_TEXT_BOUND = re.compile(rf"(T\S*)[\t ]+([^\t]+?) ({_SPAN}(?:; ?{_SPAN})*+)(?:[\t ](.*))?")
_DESCRIPTION = re.compile(r"([AMN#])\S*[\t ]+(\S+) ([TER*]\S*)(?: ([^\t]*))?(?:\t(.*))?")
_LINK = re.compile(r"([RE])\S*[\t ]+\S+[ :]\S.*|(\*)[\t ]+\S+ \S.*")
_ANNOTATIONS = re.compile(rb"\s*T\d+\t[^\s]+ \d+ \d+[\t;]")
_NOT_SPACE = re.compile(r"\S")
_LINKS = {"R": "relation", "E": "event", "*": "equivalence"}


@dataclass
class _Entity:
    line: int
    spans: list[tuple[int, int]]
    quote: str
    fields: dict[str, str] = field(default_factory=dict)


class BratReader(RawTextReader):
    name = "brat"
    title = "brat"

    @staticmethod
    def accepts(source: Source, options: Options) -> bool:
        if "ann" not in source.companions and _ANNOTATIONS.match(source.head):
            cause = "these are brat annotations, which are read only as X.ann beside their X.txt"
            raise source.error(None, cause)
        return "ann" in source.companions

    def texts(self, source: Source) -> Iterator[RawText]:
        annotations = source.companions["ann"]
        text, entities = whole_markup(source), _entities(annotations)
        placed = _best_placed(source, text, list(entities.values()))
        stretches, wrong = list[Stretch](), list[int]()
        for (id, entity), spans in zip(entities.items(), placed, strict=True):
            if not spans:
                wrong.append(entity.line)
            fields = entity.fields | ({FRAGMENT_OF: id} if len(spans) > 1 else {})
            stretches += [Stretch(ENTITY, start, end, fields) for start, end in spans]
        if 2 * len(wrong) > len(entities):
            quote = next(each.quote for each in entities.values() if each.line == wrong[0])
            cause = f"{source.stem}.txt does not have {quoted(quote)} at these offsets"
            raise annotations.error(wrong[0], f"{cause}. Was it changed after it was annotated?")
        if wrong:
            what = f"left out {counted(len(wrong), 'annotation')}"
            annotations.note(f"{what} whose quoted text is not at its offsets.", wrong)
        yield RawText(source.stem, text, source, stretches=stretches)


def _entities(source: Source) -> dict[str, _Entity]:
    entities: dict[str, _Entity] = {}
    descriptions, last = [], None
    unkept: dict[str, list[int]] = {}
    for number, line in enumerate(whole_markup(source).split("\n"), 1):
        if not (line := line.strip(" \t")):
            continue
        if found := _TEXT_BOUND.fullmatch(line):
            offsets = list(map(int, re.findall(r"\d+", found[3])))
            spans = list(zip(offsets[0::2], offsets[1::2], strict=True))
            last = _Entity(number, spans, found[4] or "", {TYPE: found[2]})
            # Files that were joined or made by scripts repeat ids.
            entities[found[1] + f"-{number}" * (found[1] in entities)] = last
        elif found := _DESCRIPTION.fullmatch(line):
            descriptions.append((number, found))
        elif found := _LINK.fullmatch(line):
            unkept.setdefault(_LINKS[found[1] or found[2]], []).append(number)
        elif last and len(last.quote) < sum(end - start for start, end in last.spans):
            # Some tools quote a line break as it is.
            last.quote += " " + line
        else:
            raise source.error(number, f"{quoted(line)} is not an annotation as brat writes them")
    for number, found in descriptions:
        kind, name, target, value, text = found.groups("")
        if target not in entities:
            unkept.setdefault("attribute or note", []).append(number)
            continue
        fields = entities[target].fields
        if kind in "AM":
            key, value = field_key(name, [TYPE, FRAGMENT_OF]), value.strip() or TRUE
        else:
            key, value = (NOTE, text or value) if kind == "#" else (REFERENCE, value)
        fields[key] = f"{fields[key]}; {value}" if key in fields else value
    for kind, lines in unkept.items():
        if kind in _LINKS.values():
            source.note(f"its {kind}s are not kept, only the entities that they join.", lines)
        else:
            source.note("attributes and notes are kept only for entities.", lines)
    return entities


def _best_placed(
    source: Source, text: str, entities: Sequence[_Entity]
) -> list[list[tuple[int, int]]]:
    """Each entity's spans in `text`, or none if its quote is not there, by the best count."""
    best: list[list[tuple[int, int]]] = []
    for offsets in _ways_to_count(source, text):
        placed = [_placed(entity, text, offsets) for entity in entities]
        if all(placed):
            return placed
        if not best or sum(map(bool, placed)) > sum(map(bool, best)):
            best = placed
    return best


def _ways_to_count(source: Source, text: str) -> Iterator[Ints]:
    """The offset of each character, as tools count them.

    brat counts the CR of a CR LF, which may have been added or removed since, and a byte-order
    mark. Java and JavaScript count two for a character outside the BMP. Some scripts count bytes.
    """
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    is_end, ones = codes == ord("\n"), np.ones(len(codes), np.int64)
    returns = [ones * 0, is_end]
    ends = re.findall(rb"(\r\0?)?\n", source.whole()) if b"\r" in source.raw_head else []
    if len(ends) == np.count_nonzero(is_end) and any(ends):
        own = is_end.copy()
        own[is_end] = list(map(bool, ends))
        returns = [own, returns[0]] + [is_end] * (not all(ends))
    widths = [ones]
    if (codes > 0xFFFF).any():
        widths.append(ones + (codes > 0xFFFF))
    if not text.isascii():
        widths.append(ones + (codes > 0x7F) + (codes > 0x7FF) + (codes > 0xFFFF))
    for mark in (0, 1):
        for width in widths:
            for extra in returns:
                yield bounds_of(width + extra) + mark


def _placed(entity: _Entity, text: str, offsets: Ints) -> list[tuple[int, int]]:
    """Without outer white space. Fragments with only white space between them are one."""
    edges = offsets.searchsorted(entity.spans).tolist()
    quote = "".join(entity.quote.lstrip("\ufeff").split())
    # Lengths are compared first, so that wrong offsets cannot make it copy the whole text.
    if sum(end - start for start, end in edges) > 2 * len(entity.quote) + 1000:
        return []
    if not quote or "".join("".join(text[start:end] for start, end in edges).split()) != quote:
        return []
    spans: list[tuple[int, int]] = []
    for start, end in sorted(edges):
        if inner := (own := text[start:end]).strip():
            start += len(own) - len(own.lstrip())
            end = start + len(inner)
            if spans and not _NOT_SPACE.search(text, spans[-1][1], start):
                start, end = spans[-1][0], max(end, spans.pop()[1])
            spans.append((start, end))
    return spans
