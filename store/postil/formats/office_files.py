"""Office files, which are zip archives inside."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from postil.formats.source import EXPANDS_TOO_FAR, UNPACKING_ERRORS, Source, expansion_limit

ZIP_MAGIC = b"PK\x03\x04"


def is_package(source: Source, part: str) -> bool:
    """Whether the file is an archive that has this part."""
    if not source.raw_head.startswith(ZIP_MAGIC):
        return False
    with open_package(source) as package:
        return part in package.namelist()


@contextmanager
def open_package(source: Source) -> Iterator[zipfile.ZipFile]:
    data = source.whole()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            if sum(entry.file_size for entry in package.infolist()) > expansion_limit(len(data)):
                raise source.error(None, EXPANDS_TOO_FAR)
            yield package
    except UNPACKING_ERRORS as error:
        raise source.error(None, "the file is damaged, or was cut short") from error
