"""From the paths that a user gives to the files in them: folders, zips and gzips are expanded."""

import gzip
import io
import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from postil.errors import InputError
from postil.formats.office_files import ZIP_MAGIC
from postil.formats.source import EXPANDS_TOO_FAR, UNPACKING_ERRORS, Source, expansion_limit
from postil.wording import natural

MAX_ARCHIVED_FILES = 1_000_000
MAX_FOLDER_DEPTH = 100
_PACKAGE_PARTS = frozenset({"[Content_Types].xml", "mimetype", "META-INF/container.xml"})
_GZIP_MAGIC = b"\x1f\x8b"
# What systems and editors leave in folders, and corpora themselves.
_IGNORED = ("thumbs.db", "desktop.ini", ".postil", ".postil-journal", "~", "__macosx")

type Paths = Iterable[str | os.PathLike[str]]
type Opener = Callable[[], AbstractContextManager[IO[bytes]]]


class Discovery:
    """`archives` keeps the zip files open for as long as their sources are needed."""

    def __init__(self, archives: ExitStack) -> None:
        self.sources: list[Source] = []
        self.failures: list[InputError] = []
        self._archives = archives
        self._folders: list[str] = []

    def add(self, path: Path) -> None:
        before = len(self.sources) + len(self.failures)
        self._add(str(path.absolute()), path.resolve().name or str(path), path.is_dir())
        if before == len(self.sources) + len(self.failures):
            self.failures.append(InputError(_printable(str(path)), None, "it holds no files"))

    def _add(self, path: str, name: str, is_folder: bool) -> None:
        name = _printable(name)
        try:
            if is_folder:
                self._add_folder(path, name)
                return
            with io.FileIO(path) as file:
                magic, size = file.read(4), file.seek(0, os.SEEK_END)
            if magic != ZIP_MAGIC or not self._add_archive(path, name, size):
                self._add_file(name, _printable(path), size, partial(_open, path), magic)
        except OSError as error:
            self.failures.append(InputError(name, None, str(error.strerror or error).lower()))
        except UNPACKING_ERRORS:
            self.failures.append(InputError(name, None, "the archive is damaged, or was cut short"))

    def _add_file(self, name: str, path: str, size: int, opener: Opener, magic: bytes) -> None:
        if magic.startswith(_GZIP_MAGIC):
            # Its true size is not known, and this one is only for showing progress.
            source = Source(name, path, 6 * size, partial(_gunzipped, opener))
            source.limit = expansion_limit(size)
        else:
            source = Source(name, path, size, opener)
        self.sources.append(source)

    def _add_folder(self, path: str, name: str) -> None:
        real = os.path.realpath(path)
        if real in self._folders:
            return
        if len(self._folders) >= MAX_FOLDER_DEPTH:
            raise OSError(f"folders nest more than {MAX_FOLDER_DEPTH} deep")
        with os.scandir(path) as found:
            entries = [entry for entry in found if not _is_ignored(entry.name)]
        self._folders.append(real)
        for entry in sorted(entries, key=lambda entry: natural(entry.name)):
            # Pipes and devices would never end. A broken link is reported.
            if entry.is_dir() or entry.is_file() or not Path(entry.path).exists():
                self._add(entry.path, f"{name}/{entry.name}", entry.is_dir())
        self._folders.pop()

    def _add_archive(self, path: str, name: str, size: int) -> bool:
        """False for an Office file or an EPUB, which is a zip but is read as one file."""
        with ExitStack() as opened:
            archive = opened.enter_context(zipfile.ZipFile(path))
            if not _PACKAGE_PARTS.isdisjoint(archive.namelist()):
                return False
            if "" in archive.namelist():
                raise zipfile.BadZipFile
            self._archives.push(opened.pop_all())
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        if len(entries) > MAX_ARCHIVED_FILES:
            raise OSError(f"it holds more than {MAX_ARCHIVED_FILES:,} files")
        if sum(entry.file_size for entry in entries) > expansion_limit(size):
            self.failures.append(InputError(name, None, EXPANDS_TOO_FAR))
            return True
        parts = {entry: re.split(r"[/\\]", entry.filename) for entry in entries}
        for entry in sorted(entries, key=lambda entry: [natural(part) for part in parts[entry]]):
            inner = "/".join(parts[entry])
            if any(_is_ignored(part) for part in parts[entry] if part not in (".", "..")):
                continue
            if entry.flag_bits & 1:
                self.failures.append(InputError(f"{name}/{inner}", None, "it needs a password"))
                continue
            magic = _GZIP_MAGIC if inner.endswith(".gz") else b""
            size = entry.compress_size if magic else entry.file_size
            opener = partial(archive.open, entry)
            self._add_file(f"{name}/{inner}", f"{_printable(path)}/{inner}", size, opener, magic)
        return True


def _open(path: str) -> IO[bytes]:
    return io.BufferedReader(io.FileIO(path), 8192)


@contextmanager
def _gunzipped(opener: Opener) -> Iterator[IO[bytes]]:
    with opener() as packed, gzip.open(packed) as stream:
        yield stream  # type: ignore[misc]


def _is_ignored(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower().endswith(_IGNORED)


def _printable(name: str) -> str:
    """A file's name need not be valid Unicode, but what is stored and shown must be."""
    return name if name.isascii() else name.encode(errors="replace").decode()


def _with_brat_partners(paths: list[Path]) -> Iterator[Path]:
    """A brat text and its annotations are one document, whichever of the two is named."""
    named = set(paths)
    for path in paths:
        yield path
        if suffix := {".ann": ".txt", ".txt": ".ann"}.get(path.suffix):
            partner = path.with_suffix(suffix)
            if partner not in named and path.is_file() and partner.is_file():
                yield partner


@contextmanager
def discovered(paths: Paths) -> Iterator[Discovery]:
    with ExitStack() as archives:
        found = Discovery(archives)
        for path in _with_brat_partners([Path(path) for path in paths]):
            found.add(path)
        yield found
