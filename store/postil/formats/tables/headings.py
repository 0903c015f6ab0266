"""Headings for an exported table's columns, under which each reads back as what it is."""

import re
from collections.abc import Mapping, Sequence

import polars as pl

from postil.formats import headers
from postil.formats.export import DOCUMENT_INDEX, SENTENCE_INDEX, SIDS, TIDS, Export
from postil.formats.headers import DOCUMENT, SID, TID
from postil.formats.writer import Loss, Part, respellings

# A heading for each of Postil's names, in the order of the columns.
type Columns = dict[str, str]

NUMBERED: Columns = {DOCUMENT: DOCUMENT, SID: SID, TID: TID}
ROW_PARTS = frozenset({Part.ATTRIBUTES, Part.SENTENCE_NUMBERS, Part.TOKEN_NUMBERS})
_UNFIT = re.compile(r"""["\t\r\n]|^[\s']*[=+\-@]""")


def with_attributes(columns: Mapping[str, str], attributes: Sequence[str]) -> Columns:
    """The columns, then other attributes. One called `file` must not be read as the document."""
    added = {name: name for name in attributes if name not in columns}
    for _ in range(len(added) + 1):
        found = headers.meanings((*columns.values(), *added.values()))[len(columns) :]
        misread = [
            name
            for (name, heading), meaning in zip(added.items(), found, strict=True)
            if (meaning != heading or _UNFIT.search(heading)) and not headers.is_known(name)
        ]
        if not misread:
            break
        for name in misread:
            plain = re.sub(r"\W+", "_", added[name]).strip("_") or "attribute"
            taken = {*columns, *columns.values(), *attributes, *added.values()}
            added[name] = headers.free_name(plain, taken)
    return {**columns, **added}


def renamed_attributes(columns: Columns, kept: Mapping[str, str]) -> list[Loss]:
    added = {name: heading for name, heading in columns.items() if name not in kept}
    return respellings("attribute", added, Part.ATTRIBUTES)


def row_losses(export: Export, columns: Columns) -> list[Loss]:
    """What any table loses when it is read again."""
    losses = []
    if "head" in columns and export.values("head").str.contains(r"^\d+\.0$").any():
        losses.append(Loss("A head such as 1.0 reads back as 1.", Part.ATTRIBUTES, ("head",)))
    if SID in columns and TID in columns and not _numbers_show_sentences(export):
        text = "A table shows sentences only by their numbers, so some will be divided otherwise."
        losses.append(Loss(text, Part.SENTENCES))
    return losses


def _numbers_show_sentences(export: Export) -> bool:
    last: list[pl.DataFrame] = []
    for frame in export.frames([DOCUMENT_INDEX, SENTENCE_INDEX, SIDS, TIDS]):
        *numbers, tids = (column.to_numpy() for column in pl.concat([*last, frame]))
        new_document, new_sentence, new_sid = (each[1:] != each[:-1] for each in numbers)
        shown = new_document | new_sid | ((tids[1:] < tids[:-1]) & (tids[1:] <= 1))
        if (shown != new_sentence).any():
            return False
        last = [frame.tail(1)]
    return True
