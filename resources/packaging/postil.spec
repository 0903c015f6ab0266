# PyInstaller's specification, for all three systems. build.py prepares what it reads.
import re
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

here = Path(SPECPATH)
root = here.parents[1]
stage = root / "build" / "stage"
release = version("postil")

analysis = Analysis(
    [str(here / "launch.py")],
    pathex=[str(root / name) for name in ("store", "gui", "resources")],
    datas=[
        *collect_data_files("postil_resources"),
        *collect_data_files("symspellpy"),
        *copy_metadata("postil"),
        (str(root / "docs"), "postil_resources/manual"),
        (str(stage / "models"), "postil_resources/models"),
        (str(stage / "THIRD-PARTY-NOTICES.txt"), "."),
    ],
    hiddenimports=[*collect_submodules("postil_gui"), "symspellpy", "spacy_legacy"],
    excludes=[
        *("PIL", "duckdb", "hypothesis", "mypy", "openpyxl", "pytest", "_pytest", "tkinter"),
        *("spacy.tests", "thinc.tests", "srsly.tests", "postil.cli", "pyqtgraph.examples"),
        *(f"PySide6.Qt{name}" for name in ("Network", "Qml", "Quick", "Sql", "Designer", "DBus")),
    ],
)
unused = re.compile(
    r"Qt/translations|Qt6(Qml|Quick|Pdf|Network|VirtualKeyboard|EglFS|EglFs)|plugins/(tls|networkinformation"
    r"|egldeviceintegrations|generic|platformthemes/libqgtk3)|libq(eglfs|linuxfb|vnc|vkkhr|minimal|pdf|webp|tiff)"
    r"|libgtk-3|libgdk|libcairo|libpango|libatk|libatspi|libepoxy|/tests/|\.(pyx|pxd|cpp|hh|pyi)$"
)
analysis.binaries = [each for each in analysis.binaries if not unused.search(each[0].replace("\\", "/"))]
analysis.datas = [each for each in analysis.datas if not unused.search(each[0].replace("\\", "/"))]

details = None
if sys.platform == "win32":
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, release.split(".")), 0)
    names = {"ProductName": "Postil", "FileDescription": "Postil", "ProductVersion": release}
    table = info.StringTable("040904B0", [info.StringStruct(*pair) for pair in names.items()])
    details = info.VSVersionInfo(info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table])])

icon = None if sys.platform == "linux" else str(stage / "postil.png")
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="Postil",
    console=False,
    icon=icon,
    version=details,
)
folder = COLLECT(program, analysis.binaries, analysis.datas, name="Postil")

if sys.platform == "darwin":
    kind = "org.postil.corpus"
    BUNDLE(
        folder,
        name="Postil.app",
        icon=icon,
        version=release,
        bundle_identifier="org.postil.Postil",
        info_plist={
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {"CFBundleTypeName": "Postil corpus", "CFBundleTypeRole": "Editor", "LSItemContentTypes": [kind]}
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": kind,
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["postil"]},
                }
            ],
        },
    )
