"""Writing a file so that it is never half there, and never takes the place of a source."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from postil.errors import PostilError
from postil.storage.blocks import Reading
from postil.storage.models import Source, rows
from postil.storage.schema import APPLICATION_ID


@contextmanager
def replacing(path: Path, corpus: Reading, is_corpus: bool = False) -> Iterator[Path]:
    """A temporary path to write to. It becomes `path` when the body has succeeded."""
    target = path.resolve()
    temporary = target.with_name(f".postil-{secrets.token_hex(4)}{target.suffix}")
    try:
        if target.exists():
            _protect(target, corpus, is_corpus)
        temporary.touch(exist_ok=False)
        try:
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        cause = str(error.strerror or error).lower()
        raise PostilError(f"{path.name} cannot be written: {cause}.") from error


def _protect(target: Path, corpus: Reading, is_corpus: bool) -> None:
    with corpus() as db:
        sources = rows(db, Source.select(Source.path).distinct())
    for source in (Path(path) for (path,) in sources):
        if source.exists() and source.samefile(target):
            raise PostilError(
                f"{target.name} is a file that this corpus was imported from. "
                "Choose another name, so that the original is kept."
            )
    with target.open("rb") as existing:
        if not is_corpus and existing.read(72)[68:] == APPLICATION_ID.to_bytes(4):
            raise PostilError(f"{target.name} is a corpus. Choose another name.")
