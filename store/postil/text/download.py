"""Fetching the English model from its makers. This is the only code that uses the network."""

import shutil
import tempfile
import urllib.request
import zipfile
from http.client import HTTPException
from pathlib import Path, PurePosixPath

from postil.errors import PostilError
from postil.progress import Progress
from postil.text.taggers import ENGLISH

URL = f"https://huggingface.co/spacy/{ENGLISH}/resolve/main/{ENGLISH}-any-py3-none-any.whl"
_MAX_BYTES = 200 << 20
_TIMEOUT = 20


def download_english(folder: Path, progress: Progress, url: str = URL) -> Path:
    """Only the model's data is unpacked; nothing of its package is installed or run."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".download") as scratch:
            archive, unpacked = Path(scratch, "model.zip"), Path(scratch, "model")
            _fetch(url, archive, progress)
            _unpack(archive, unpacked)
            shutil.rmtree(folder / ENGLISH, ignore_errors=True)
            return unpacked.rename(folder / ENGLISH)
    except (OSError, HTTPException, zipfile.BadZipFile) as error:
        cause = getattr(error, "reason", None) or error
        raise PostilError(
            f"The model could not be downloaded ({cause}). Nothing was changed."
        ) from error


def _fetch(url: str, path: Path, progress: Progress) -> None:
    with urllib.request.urlopen(url, timeout=_TIMEOUT) as response, path.open("wb") as out:
        total = int(response.headers.get("Content-Length") or 0)
        while piece := response.read1(1 << 18):
            out.write(piece)
            progress.report(out.tell(), total)
            if out.tell() > _MAX_BYTES:
                raise OSError("it is far larger than the model")


def _unpack(archive: Path, folder: Path) -> None:
    with zipfile.ZipFile(archive) as package:
        configs = [
            PurePosixPath(name) for name in package.namelist() if name.endswith("/config.cfg")
        ]
        if not configs or sum(entry.file_size for entry in package.infolist()) > _MAX_BYTES:
            raise OSError("what came is not the model")
        root = configs[0].parent
        for entry in package.infolist():
            path = PurePosixPath(entry.filename)
            if path.is_relative_to(root) and path.suffix != ".py" and not entry.is_dir():
                # zipfile keeps every name that it extracts inside the folder.
                entry.filename = str(path.relative_to(root))
                package.extract(entry, folder)
