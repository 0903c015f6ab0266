"""The one form in which a reader hands over text that is not yet split into tokens."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from postil.formats.source import Source


class Stretch(NamedTuple):
    """Characters of a text that become a region, such as an entity or a subtitle.

    No token crosses its edges. Stretches may nest or overlap.
    """

    name: str
    start: int
    end: int
    fields: Mapping[str, str]


@dataclass(frozen=True)
class RawText:
    """One document. An empty line ends a paragraph, and a form feed ends a page."""

    name: str
    text: str
    source: Source | None = None
    metadata: Mapping[str, str] = field(default_factory=dict)
    stretches: Sequence[Stretch] = ()
    # What the file says that it is in, such as `de-AT`. Templates often leave this wrong.
    declared_language: str = ""
    # Whether line ends come from the page's width, and not from the author.
    is_typeset: bool = False
