"""Every reader, and choosing one by a file's content."""

from postil.formats.flattened import FlattenedReader
from postil.formats.reader import Options, Reader
from postil.formats.source import Source
from postil.formats.table import TableReader

# From the format with the surest signs to the one with the least.
READERS: tuple[type[Reader], ...] = (FlattenedReader, TableReader)


def recognise(source: Source, options: Options) -> Reader:
    if not source.raw_head:
        raise source.error(None, "the file is empty")
    if b"\0" in source.head.partition(b"\n")[0]:
        raise source.error(None, "this is not a text file, or its encoding must be given")
    for kind in READERS:
        if options.format in (None, kind.name) and (reader := kind.recognise(source, options)):
            return reader
    raise source.error(
        1, "this is not a token table. Expected a header such as “id sid tid token lemma pos”"
    )
