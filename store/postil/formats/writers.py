"""Every writer, and choosing one by a file's extension."""

from pathlib import Path

from postil.errors import PostilError
from postil.formats import plain_text, pos, table_writers
from postil.formats.conllu import writer as conllu
from postil.formats.vertical import writer as vertical
from postil.formats.writer import Writer

WRITERS = (
    pos.WRITER,
    conllu.WRITER,
    vertical.WRITER,
    table_writers.CSV,
    table_writers.XLSX,
    table_writers.PARQUET,
    table_writers.SQLITE,
    plain_text.WRITER,
)


def writer_for(path: Path) -> Writer:
    for writer in WRITERS:
        if path.suffix.lower() in writer.extensions:
            return writer
    known = ", ".join(extension for writer in WRITERS for extension in writer.extensions)
    raise PostilError(f"{path.name}: the name must end in one of {known}.")
