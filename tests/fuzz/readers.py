"""A file must be refused with a message, or give a corpus that can be read, searched and exported."""

import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import postil
from postil.errors import InputError, PostilError
from postil.formats import source
from postil.formats.annotating import Annotator
from postil.formats.reader import Options
from postil.formats.tables.metadata_table import read_metadata
from postil.importing.classification import classify
from postil.importing.discovery import discovered
from postil.importing.file_reading import read_groups
from postil.progress import Progress
from postil.query.engine.catalogue import Catalogue
from postil.text.prose import read_prose
from tests.fuzz.harness import arguments, fuzz
from tests.fuzz.targets import targets

EXTENSIONS = ("conllu", "vrt", "txt", "pos", "csv", "sqlite", "xlsx", "parquet")


def try_file(content: bytes, choice: int, folder: Path) -> None:
    """`choice` comes from the input, so that a failure can be repeated."""
    source.HEAD_BYTES, source.READ_BYTES = (200, 37) if choice & 64 else (1 << 20, 4 << 20)
    (folder / "file").write_bytes(content)
    # Storing takes ten times as long as reading.
    if choice >> 8 & 7:
        _read(folder / "file")
    else:
        _import_and_use(folder, EXTENSIONS[choice % len(EXTENSIONS)])


def _read(path: Path) -> None:
    with suppress(InputError), discovered([path], None) as found:
        files = classify(found.sources)
        for group in read_groups(files.tokens, Options(annotator=_annotator()), Progress()):
            for batch in [] if isinstance(group, InputError) else group.batches:
                assert {opening.offset for opening in batch.openings} <= set(batch.sentences)
        for table in files.metadata:
            read_metadata(table)


@cache
def _annotator() -> Annotator:
    return Annotator("none")


def _import_and_use(folder: Path, extension: str) -> None:
    (folder / "c.postil").unlink(missing_ok=True)
    with postil.open(folder / "c.postil", create=True) as corpus:
        report = corpus.import_files([folder / "file"], strict=False, tagger="none")
        if not report.tokens:
            return
        assert len(corpus.tokens(0, len(corpus))) == report.tokens
        read_prose(corpus.file.snapshot(), 0, len(corpus))
        corpus.documents()
        for name in Catalogue.of(corpus.file.snapshot()).region_names():
            if name.isascii() and name.isalnum():
                hits = corpus.search(f"<{name}/>")
                assert (hits.starts < hits.ends).all() and (hits.ends <= len(corpus)).all()
        # A format may refuse what it cannot hold, such as a line break in a token.
        with suppress(PostilError):
            corpus.export(folder / f"out.{extension}", warn=False)


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("format", choices=targets())
    options = parser.parse_args()
    seeds, pack = targets()[options.format]
    fuzz(lambda data, folder: try_file(pack(data), zlib.crc32(data), folder), seeds, options)
