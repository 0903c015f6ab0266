"""Telling the user where the sides of a translation cannot be aligned as they are."""

from collections import defaultdict

from postil.formats.records.segments import ALIGNMENT, SEGMENTS
from postil.formats.source import Source
from postil.storage.documents import Documents
from postil.wording import listed, quoted


def note_uneven_sides(documents: Documents, new: dict[str, Source]) -> None:
    """`new` has a file for each alignment that has just got a side."""
    sides: defaultdict[str, dict[str, str]] = defaultdict(dict)
    metadata = documents.metadata
    rows = zip(documents.names, metadata[ALIGNMENT], metadata.get(SEGMENTS, []), strict=False)
    for name, alignment, count in rows:
        if alignment in new:
            sides[alignment][name] = count
    for alignment, counts in sides.items():
        if len({*counts.values()}) > 1:
            found = listed([f"{quoted(name)} has {count}" for name, count in counts.items()])
            new[alignment].note(
                f"The sides have different numbers of lines, so their links may be wrong: {found}."
            )
