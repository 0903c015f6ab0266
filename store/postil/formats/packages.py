"""Office files, which are zip archives inside."""

import io
import zipfile

from postil.formats.source import EXPANDS_TOO_FAR, Source, expansion_limit

ZIP_MAGIC = b"PK\x03\x04"


def open_package(source: Source, part: str) -> bytes | None:
    """The file's bytes, if it is an archive that has this part."""
    if not source.raw_head.startswith(ZIP_MAGIC):
        return None
    data = source.whole()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            entries = package.infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise source.error(None, "the file is damaged, or was cut short") from error
    if sum(entry.file_size for entry in entries) > expansion_limit(len(data)):
        raise source.error(None, EXPANDS_TOO_FAR)
    return data if any(entry.filename == part for entry in entries) else None
