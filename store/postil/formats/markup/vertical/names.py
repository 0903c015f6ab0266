"""What a vertical calls its attributes, its documents' tag and their metadata keys.

A name that the format cannot spell, or that would be misunderstood, is written otherwise. A comment
at the file's top then gives the original: `<!-- #postil key.first_author="first author" -->`.
"""

import re
from dataclasses import dataclass
from typing import Self

from postil.formats import headers
from postil.formats.markup import xml_attributes

_COMMENT = re.compile(rb"^<!-- #postil (.*) -->", re.MULTILINE)


@dataclass(frozen=True)
class OriginalNames:
    """Pairs of a name in the file and the original one. `element` is the tag of a document."""

    attributes: tuple[tuple[str, str], ...] = ()
    keys: tuple[tuple[str, str], ...] = ()
    element: str | None = None

    @classmethod
    def read(cls, head: bytes) -> Self:
        start = b"\n".join(head.split(b"\n", 2)[:2])
        found = _COMMENT.search(start)
        said = xml_attributes.read(found[1].decode(errors="replace")) if found else {}

        def pairs(prefix: str) -> tuple[tuple[str, str], ...]:
            return tuple(
                (key.removeprefix(prefix), name)
                for key, name in said.items()
                if key.startswith(prefix) and name and not name.startswith("#")
            )

        return cls(pairs("attribute."), pairs("key."), said.get("element"))

    def comment(self) -> str:
        said = {"element": self.element} if self.element else {}
        said |= {f"attribute.{written}": name for written, name in self.attributes}
        said |= {f"key.{written}": name for written, name in self.keys}
        return f"<!-- #postil {xml_attributes.spell(said)} -->\n" if said else ""

    def of_columns(self, declared: list[str]) -> tuple[str, ...]:
        original = dict(self.attributes)
        plain = [name for name in declared if name not in original]
        meant = list(headers.meanings(tuple(plain)))
        names: list[str] = []
        for name in declared:
            names.append(
                headers.free_name(original[name], names + meant)
                if name in original
                else meant.pop(0)
            )
        return tuple(names)


def xml_name(name: str) -> str:
    """Colons and full stops stay, as in `xml:id`, though Corpus Workbench takes neither."""
    return re.sub(r"^(?=[\d.:-])", "_", re.sub(r"[^\w.:-]|(?<=-)-", "_", name))
