"""Names for the layers and features that an annotation tool let its users make up."""

import re
from collections.abc import Collection

# These mean something else in a query or in a vertical.
_TAKEN = ("s", "p", "g", "doc", "document", "text", "sentence", "corpus", "contraction")


def field_key(name: str, taken: Collection[str] = ()) -> str:
    """One that a query and a tag can spell."""
    key = re.sub(r"[^\w-]", "_", name)
    key = key if key[:1].isalpha() else f"x{key}"
    while key in taken:
        key = f"own_{key}"
    return key


def region_name(name: str) -> str:
    return f"own_{name}" if name.lower() in _TAKEN else field_key(name)
