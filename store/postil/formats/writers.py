"""Every writer, and choosing one by a file's extension."""

from pathlib import Path

from postil.errors import PostilError
from postil.formats.documents import plain_text
from postil.formats.markup.vertical import writer as vertical
from postil.formats.records.json import writer as jsonl
from postil.formats.standoff.brat import writer as brat
from postil.formats.tables import binary_writers
from postil.formats.tables.text_table import planning
from postil.formats.treebanks.conll import bio
from postil.formats.treebanks.conllu import writer as conllu
from postil.formats.writer import Writer

WRITERS = (
    planning.TSV,
    conllu.WRITER,
    vertical.WRITER,
    planning.CSV,
    binary_writers.XLSX,
    binary_writers.PARQUET,
    binary_writers.SQLITE,
    jsonl.WRITER,
    bio.WRITER,
    brat.WRITER,
    plain_text.WRITER,
)


def writer_for(path: Path) -> Writer:
    for writer in WRITERS:
        if path.suffix.lower() in writer.extensions:
            return writer
    known = ", ".join(extension for writer in WRITERS for extension in writer.extensions)
    raise PostilError(f"{path.name}: the name must end in one of {known}.")
