"""Laying out the Linux app around Python's own program, from the files that PyInstaller found.

PyInstaller's launcher needs libpython as a shared library. Some Pythons, such as conda-forge's,
come without one, but the interpreter itself is always there.
"""

import py_compile
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

INTERPRETER = Path(sys.executable).resolve()
# A file's name in the bundle, its source, and PyInstaller's word for its kind.
type Entry = tuple[str, str, str]


def with_pythons_libraries(binaries: Iterable[Entry]) -> list[Entry]:
    """Where both Python and the system have a library, such as Expat, Python needs its own."""
    libraries = Path(sys.base_prefix, "lib")
    return [
        (
            name,
            str(libraries / name) if kind == "BINARY" and (libraries / name).is_file() else source,
            kind,
        )
        for name, source, kind in binaries
    ]


def lay_out(folder: Path, modules: Iterable[Entry], files: Iterable[Entry]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    inner = folder / "_internal"
    for name, source, kind in files:
        (inner / name).parent.mkdir(parents=True, exist_ok=True)
        if kind == "SYMLINK":
            (inner / name).symlink_to(source)
        else:
            # The interpreter's own name, such as python3.15, is that of a folder here.
            shutil.copy(source, inner / ("python" if Path(source) == INTERPRETER else name))
    for name, source, _ in modules:
        _compile(name, Path(source), inner)
    shutil.copy(Path(__file__).with_name("launch.py"), inner)
    # With this file, Python looks nowhere else for modules, and ignores PYTHONPATH and the like.
    extensions = next(inner.glob("*/lib-dynload")).relative_to(inner)
    (inner / "python._pth").write_text(f"base_library.zip\n{extensions}\n.\n")


def _compile(name: str, source: Path, inner: Path) -> None:
    path = Path(*name.split("."))
    if not source.is_file():
        # A namespace package is only a folder.
        (inner / path).mkdir(parents=True, exist_ok=True)
        return
    if source.stem == "__init__":
        path /= "__init__"
    py_compile.compile(str(source), f"{inner / path}.pyc", f"{path}.py", doraise=True)
