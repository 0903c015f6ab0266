"""On Linux, saying which system library is missing. Qt itself would only abort."""

import ctypes
import importlib
import os
import re
import sys
from pathlib import Path
lazy import shutil
lazy import subprocess

# Debian's and Ubuntu's names, where they do not follow from the library's.
_PACKAGES = {"libdbus-1.so.3": "libdbus-1-3", "libglib-2.0.so.0": "libglib2.0-0"}


def advice(loader_error: str) -> str | None:
    found = re.search(r"(lib[\w.+-]+?)\.so\.(\d+): cannot open", loader_error)
    if found is None:
        return None
    name, version = found.groups()
    library = f"{name}.so.{version}"
    package = _PACKAGES.get(library) or f"{name.lower()}{'-' * name[-1].isdigit()}{version}"
    return (
        f"Postil needs the system library {library}. Install it with your software manager. "
        f"On Debian and Ubuntu: sudo apt install {package}"
    )


def missing() -> str | None:
    """Loads what Qt is about to load anyway, so that a failure can be explained."""
    try:
        widgets = importlib.import_module("PySide6.QtWidgets")
        plugin = Path(str(widgets.__file__)).parent / "Qt/plugins/platforms/libqxcb.so"
        default = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
        if os.environ.get("QT_QPA_PLATFORM", default) == "xcb" and plugin.exists():
            ctypes.CDLL(str(plugin))
    except (ImportError, OSError) as error:
        if (text := advice(str(error))) is None:
            raise
        return text
    return None


def tell(message: str) -> None:
    """Whoever double-clicked has no terminal, so the desktop's own dialogs are tried too."""
    print(message, file=sys.stderr)
    dialogs = (["zenity", "--error", "--no-markup", "--text"], ["kdialog", "--error"], ["xmessage"])
    for command in dialogs:
        if shutil.which(command[0]) and not sys.stderr.isatty():
            subprocess.run([*command, message], check=False)
            return
