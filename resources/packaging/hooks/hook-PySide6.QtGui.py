"""Only the Qt plugins that Postil uses. Each other one would bring its own libraries along."""

import re
from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

_USED = re.compile(
    r"""
    platforms/(lib)?q(xcb|wayland|windows|cocoa|offscreen)
    | (imageformats|iconengines)/(lib)?qsvg
    | platforminputcontexts/lib(compose|ibus)
    | platformthemes/libqxdgdesktopportal
    | wayland-shell-integration/libxdg-shell
    | wayland-decoration-client/
    """,
    re.VERBOSE,
)

hiddenimports, _found, datas = add_qt6_dependencies(__file__)
binaries = [
    (source, folder)
    for source, folder in _found
    if "plugins" not in Path(folder).parts or _USED.search(Path(source).as_posix())
]
