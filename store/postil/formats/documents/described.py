"""The metadata and the regions that all kinds of document share."""

import re
from collections.abc import Iterable, Mapping

from postil.formats.markup.xml_tree import Element, local_name

# Named as in TEI, so that one query serves every format.
HEADING, NOTE = "head", "note"
_TIME_OF_DAY = re.compile(r"(?<=^\d{4}-\d\d-\d\d)[T ].*")


def metadata_of(pairs: Iterable[tuple[str, str]], keys: Mapping[str, str]) -> dict[str, str]:
    """`keys` gives the name under which each wanted field is stored. Repeated ones are joined."""
    found: dict[str, dict[str, None]] = {}
    for key, value in pairs:
        if key in keys and (value := " ".join(value.split())):
            value = _TIME_OF_DAY.sub("", value) if keys[key] in ("date", "created") else value
            found.setdefault(keys[key], {})[value] = None
    return {key: "; ".join(values) for key, values in found.items()}


def texts_of(element: Element) -> list[tuple[str, str]]:
    """The name and the text of each element in it."""
    return [(local_name(each), each.text or "") for each in element.iter("{*}*")]
