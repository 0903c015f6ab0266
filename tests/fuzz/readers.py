"""python -m tests.fuzz.readers FORMAT -max_total_time=20

A file must be refused with a message, or give a corpus that can be read, searched and exported.
FORMAT is a key of `SAMPLES`, or `all`.
"""

import sys
import zlib
from contextlib import suppress
from pathlib import Path

import atheris

from tests.fuzz.harness import fuzz
from tests.fuzz.samples import SAMPLES

with atheris.instrument_imports(include=["postil"]):
    import postil
    from postil.errors import PostilError
    from postil.formats import source
    from postil.query.catalogue import Catalogue
    from postil.text.prose import read_prose

EXTENSIONS = ("conllu", "vrt", "txt", "pos", "csv", "sqlite")


def import_and_use(data: bytes, folder: Path) -> None:
    # The input picks one way of being read and one export, so that a failure can be repeated.
    choice = zlib.crc32(data)
    source.HEAD_BYTES, source.READ_BYTES = (200, 37) if choice & 64 else (1 << 20, 4 << 20)
    (folder / "file").write_bytes(data)
    (folder / "c.postil").unlink(missing_ok=True)
    with postil.open(folder / "c.postil", create=True) as corpus:
        report = corpus.import_files([folder / "file"], strict=False, tagger="none")
        if not report.tokens:
            return
        assert len(corpus.tokens(0, len(corpus))) == report.tokens
        read_prose(corpus.snapshot(), 0, len(corpus))
        corpus.documents()
        for name in Catalogue.of(corpus.snapshot()).region_names():
            if name.isascii() and name.isalnum():
                hits = corpus.search(f"<{name}/>")
                assert (hits.starts < hits.ends).all() and (hits.ends <= len(corpus)).all()
        # A format may refuse what it cannot hold, such as a line break in a token.
        with suppress(PostilError):
            corpus.export(folder / f"out.{EXTENSIONS[choice % len(EXTENSIONS)]}", warn=False)


if __name__ == "__main__":
    seeds = SAMPLES.values() if sys.argv[1] == "all" else [SAMPLES[sys.argv[1]]]
    fuzz(import_and_use, seeds, sys.argv[2:])
