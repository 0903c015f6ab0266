"""TMX translation memories."""

import zlib
from collections import Counter
from collections.abc import Iterator

from postil.formats.markup.xml_stream import root_name, whole_tree
from postil.formats.markup.xml_tree import Element, attributes, collapsed, line_of, local_name
from postil.formats.raw_text import RawText
from postil.formats.reader import Options, RawTextReader
from postil.formats.records.cells import metadata_key
from postil.formats.records.segments import NUMBER, Segment, side
from postil.formats.source import Source
from postil.text.languages import known_code

MAX_LANGUAGES = 500
# These hold the formatting of the file that was translated, not its text.
_CODES = ("bpt", "ept", "it", "ph", "ut")


class TmxReader(RawTextReader):
    name = "tmx"
    title = "TMX translation memory"

    @staticmethod
    def accepts(source: Source, options: Options) -> bool:
        return root_name(source).lower() == "tmx"

    def texts(self, source: Source) -> Iterator[RawText]:
        sides: dict[str, list[Segment]] = {}
        number = checksum = 0
        for number, unit in enumerate(whole_tree(source).iter("{*}tu"), 1):
            shared = _fields(unit)
            for variant in unit.iterchildren("{*}tuv"):
                own = _fields(variant)
                tag = (own.pop("xml_lang", "") or own.pop("lang", "")).lower().replace("_", "-")
                if not tag:
                    raise source.error(line_of(variant), "this <tuv> names no language")
                text = collapsed(" ".join(map(_text, variant.iterchildren("{*}seg"))))
                sides.setdefault(tag, []).append((number, text, shared | own))
                checksum = zlib.crc32(text.encode(), checksum)
            if len(sides) > MAX_LANGUAGES:
                raise source.error(line_of(unit), f"it has more than {MAX_LANGUAGES} languages")
        # Many memories have the same name, so their content tells them apart.
        alignment = f"{source.stem}-{checksum:08x}"
        varieties = Counter(map(known_code, sides))
        for tag, segments in sides.items():
            code = known_code(tag)
            name = f"{source.stem}.{code if code and varieties[code] == 1 else tag}"
            yield side(name, source, tag, alignment, number, segments)


def _fields(element: Element) -> dict[str, str]:
    """Its attributes, properties and notes."""
    found = attributes(element)
    for child in element.iterchildren("{*}prop", "{*}note"):
        key, text = child.get("type") or local_name(child), collapsed(child.text)
        found[key] = f"{found[key]}; {text}" if key in found else text
    return {metadata_key(key, 1, [NUMBER]): value for key, value in found.items() if value}


def _text(element: Element) -> str:
    parts = [element.text or ""]
    for child in element:
        if local_name(child) not in _CODES:
            parts.append(_text(child))
        elif child.get("type") == "lb" or (child.text or "").lower().startswith(
            ("<br", "\\line", "\\tab")
        ):
            parts.append(" ")
        # A footnote or a picture's caption inside a code is text again.
        parts += [
            f" {_text(sub)} " for sub in child.iterchildren("{*}sub") if local_name(child) in _CODES
        ]
        parts.append(child.tail or "")
    return "".join(parts)
