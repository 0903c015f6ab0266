"""Removing debugging symbols from the Linux bundle's libraries."""

import subprocess
from pathlib import Path


def _segments(library: Path) -> bytes:
    return subprocess.check_output(["readelf", "--segments", "--wide", library])


def strip_libraries(folder: Path) -> None:
    """`strip` can ruin a library that was patched after linking, such as NumPy's OpenBLAS, so its
    result is kept only if it is laid out for the loader exactly as before."""
    for library in [*sorted(folder.rglob("*.so*")), folder / "_internal/python"]:
        if library.is_symlink() or not library.is_file():
            continue
        smaller = library.with_name(f"{library.name}.stripped")
        run = subprocess.run(["strip", "-o", smaller, library], capture_output=True, check=False)
        if not (run.returncode or run.stderr) and _segments(smaller) == _segments(library):
            smaller.replace(library)
        smaller.unlink(missing_ok=True)
