"""Finding the tokens that people cite as document:sentence:token."""

import re

import numpy as np

from postil.errors import PostilError
from postil.storage.snapshot import Snapshot
from postil.wording import quoted


def find_address(snapshot: Snapshot, text: str, current: int) -> tuple[int, int]:
    """Without a name the document is `current`. A document alone gives its start, and no tokens."""
    documents = snapshot.documents
    index, numbers = _document(snapshot, text.strip(), current)
    start, _ = documents.span(index)
    if not numbers:
        return start, start
    sentences = documents.sentences(index)
    sids = snapshot.sids.between(sentences.start, sentences.stop)
    found = np.flatnonzero(sids == numbers[0])
    if not len(found):
        raise PostilError(
            f"{quoted(documents.names[index])} has no sentence {numbers[0]}. "
            f"Its sentences run from {sids.min()} to {sids.max()}."
        )
    start, end = snapshot.sentence_span(sentences[found[0]])
    if len(numbers) == 1:
        return start, end
    found = np.flatnonzero(snapshot.tids.between(start, end) == numbers[1])
    if not len(found):
        raise PostilError(f"Sentence {numbers[0]} has no token {numbers[1]}.")
    return start + int(found[0]), start + int(found[0]) + 1


def _document(snapshot: Snapshot, text: str, current: int) -> tuple[int, list[int]]:
    documents = snapshot.documents
    # A name may itself end in a number, so the reading with the longest known name wins.
    readings = [(text, list[int]())]
    while len(readings) < 3 and (end := re.search(r"(?:^|[:\s]\s*)([0-9]{1,9})$", readings[-1][0])):
        name, numbers = readings[-1]
        readings.append((name[: end.start()].rstrip(), [int(end[1]), *numbers]))
    if text.isdigit() and len(readings) > 1:
        return current, readings[1][1]
    for name, numbers in readings:
        if name in documents.by_name or not name:
            return documents.by_name.get(name, current), numbers
    name, numbers = readings[-1]
    alike = [at for at, known in enumerate(documents.names) if name.casefold() in known.casefold()]
    if len(alike) > 1:
        raise PostilError(f"{len(alike):,} documents have {quoted(name)} in their names.")
    return alike[0] if alike else documents.index(name), numbers
