"""One language's side of an aligned text, as a document."""

from collections.abc import Mapping, Sequence

from postil.formats.raw_text import RawText, Stretch
from postil.formats.source import Source
from postil.text.languages import LANGUAGE

# Documents with the same `alignment` translate each other, and so do their regions `seg` with
# the same `n`. `segments` counts those of the source, empty ones included.
ALIGNMENT, SEGMENTS, SEGMENT, NUMBER = "alignment", "segments", "seg", "n"

type Segment = tuple[int, str, Mapping[str, str]]


def side(
    name: str, source: Source, language: str, alignment: str, count: int, own: Sequence[Segment]
) -> RawText:
    """Each segment is a paragraph, so that no sentence runs on into the next."""
    texts, stretches, start = [], [], 0
    for number, text, fields in own:
        if text := " ".join(filter(None, text.replace("\n", " ").split(" "))).strip():
            texts.append(text)
            stretches.append(
                Stretch(SEGMENT, start, start + len(text), {NUMBER: str(number), **fields})
            )
            start += len(text) + 2
    metadata = {LANGUAGE: language, ALIGNMENT: alignment, SEGMENTS: str(count)}
    return RawText(name, "\n\n".join(texts), source, metadata, stretches)
