"""Fetching a model from the Hugging Face Hub. This is the only code that uses the network.

The client's own `hf_hub_download` discards a stopped download, and reports progress only every
10 MB. So files are streamed here, through the client's session.
"""

import hashlib
import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from http import HTTPStatus
from pathlib import Path

lazy import filelock
lazy import httpx2
lazy import huggingface_hub as hub
lazy from huggingface_hub import constants, errors

from postil.errors import PostilError
from postil.progress import Progress
from postil.text.models import Model

# A spaCy repository holds its pipeline twice: as files, and as a package.
_UNWANTED = ("*.whl", ".*")
_SHA256_DIGITS = 64


def download(model: Model, progress: Progress) -> Path:
    """The model's folder appears whole or not at all. A later call resumes a stopped one."""
    # Otherwise the client tells the hub about other software on this computer.
    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        model.folder.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(model.folder.with_name(f".{model.name}.lock"), timeout=0):
            if not model.folder.is_dir():
                _fetch_files(model, progress)
                model.partial_folder.rename(model.folder)
    except (OSError, httpx2.HTTPError) as error:
        kept = " What has arrived is kept for the next try." if model.is_partial() else ""
        raise PostilError(
            f"{model.name} could not be downloaded: {_cause(error)}.{kept}"
        ) from error
    return model.folder


def _cause(error: Exception) -> str:
    match error:
        case filelock.Timeout():
            return "another Postil is downloading it"
        case errors.OfflineModeIsEnabled():
            return "HF_HUB_OFFLINE is set"
        case errors.HfHubHTTPError(response=response):
            return f"the model hub answered {response.status_code} {response.reason_phrase}"
        case httpx2.HTTPError():
            return f"the connection to the model hub failed ({str(error).rstrip('.')})"
        case OSError(strerror=str(cause)):
            return f"it cannot be saved ({cause})"
    return str(error)


def _fetch_files(model: Model, progress: Progress) -> None:
    sizes, commit = _listing(model)
    done, total = 0, sum(sizes.values())
    for name, size in sizes.items():
        progress.check()
        url = hub.hf_hub_url(model.repository, name, revision=commit)
        checksum = hub.get_hf_file_metadata(
            url, token=False, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT
        ).etag
        path = model.partial_folder / name
        for arrived in _fetch(url, path, size):
            progress.report(done + arrived, total)
        if not _matches(path, checksum or ""):
            path.unlink()
            raise OSError(f"its file {name} arrived damaged")
        done += size


def _listing(model: Model) -> tuple[dict[str, int], str]:
    """The name and size of each file to fetch, and the commit that has them."""
    try:
        about = hub.model_info(
            model.repository,
            revision=model.revision,
            files_metadata=True,
            token=False,
            timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT,
        )
    except (ValueError, KeyError, TypeError) as error:
        raise OSError("the answer did not come from a model hub") from error
    sizes = {
        file.rfilename: file.size or 0
        for file in about.siblings or ()
        if _fits(file.rfilename, model.wanted) and not _fits(file.rfilename, _UNWANTED)
    }
    folder = model.partial_folder.resolve()
    is_whole = all(any(fnmatchcase(name, pattern) for name in sizes) for pattern in model.wanted)
    if not is_whole or not all((folder / name).resolve().is_relative_to(folder) for name in sizes):
        raise OSError("the hub's list of its files is wrong")
    return sizes, about.sha if about.sha and model.revision == "main" else model.revision


def _fits(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _fetch(url: str, path: Path, size: int) -> Iterator[int]:
    """Add what the file lacks, and yield its length as it grows."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as out:
        yield (length := out.tell())
        if length >= size:
            return
        headers = {"Accept-Encoding": "identity"}
        if length:
            headers["Range"] = f"bytes={length}-"
        with hub.get_session().stream(
            "GET", url, headers=headers, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT
        ) as response:
            hub.hf_raise_for_status(response)
            if response.status_code != HTTPStatus.PARTIAL_CONTENT:
                length = out.truncate(0)
            for piece in response.iter_bytes():
                yield (length := length + out.write(piece))
                if length > size:
                    break
        out.flush()
        os.fsync(out.fileno())


def _matches(path: Path, checksum: str) -> bool:
    """The hub gives a large file's SHA-256, and a small file's hash as Git computes it."""
    if len(checksum) == _SHA256_DIGITS:
        digest = hashlib.sha256()
    else:
        digest = hashlib.sha1(b"blob %d\0" % path.stat().st_size, usedforsecurity=False)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest() == checksum
