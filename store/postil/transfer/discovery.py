"""From the paths that a user gives to the files that are read, in import order."""

import io
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from natsort import natsorted, ns

from postil.errors import InputError
from postil.formats import metadata_table
from postil.formats.source import Source

# What systems and editors leave in folders, and corpora themselves.
_CLUTTER = ("thumbs.db", "desktop.ini", ".postil", ".postil-journal", "~", "__macosx")


@dataclass
class Discovery:
    encoding: str | None
    sources: list[Source] = field(default_factory=list)
    metadata: list[Source] = field(default_factory=list)
    failures: list[InputError] = field(default_factory=list)
    _folders: set[str] = field(default_factory=set)

    def add_all(self, paths: Iterable[str | os.PathLike[str]]) -> None:
        for path in map(Path, paths):
            before = len(self.sources) + len(self.metadata) + len(self.failures)
            self._add(str(path.absolute()), path.resolve().name or str(path), path.is_dir())
            if before == len(self.sources) + len(self.metadata) + len(self.failures):
                self.failures.append(InputError(str(path), None, "the folder holds no files"))

    def _add(self, path: str, name: str, is_folder: bool) -> None:
        name = _printable(name)
        try:
            if is_folder:
                self._add_folder(path, name)
                return
            size = os.stat(path).st_size  # noqa: PTH116 (a Path costs more than the call)
        except OSError as error:
            self.failures.append(InputError(name, None, str(error.strerror).lower()))
            return
        source = Source(
            name, _printable(path), size, lambda: io.BufferedReader(io.FileIO(path)), self.encoding
        )
        is_metadata = name.rpartition("/")[2].lower() in metadata_table.FILE_NAMES
        (self.metadata if is_metadata else self.sources).append(source)

    def _add_folder(self, path: str, name: str) -> None:
        real = os.path.realpath(path)
        if real in self._folders:
            return
        self._folders.add(real)
        with os.scandir(path) as found:
            entries = {entry.name: entry for entry in found if not _is_clutter(entry.name)}
        for child in natsorted(sorted(entries), alg=ns.IGNORECASE):
            entry = entries[child]
            if entry.is_dir() or entry.is_file() or entry.is_symlink():
                self._add(entry.path, f"{name}/{child}", entry.is_dir())
        self._folders.remove(real)


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower().endswith(_CLUTTER)


def _printable(name: str) -> str:
    """A file's name need not be valid Unicode, but what is stored and shown must be."""
    return name if name.isascii() else name.encode(errors="replace").decode()
