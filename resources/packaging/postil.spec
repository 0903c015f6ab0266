# PyInstaller's specification, for all three systems. build.py prepares what it reads.
import re
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.depend import bindepend
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

here = Path(SPECPATH)
root = here.parents[1]
stage = root / "build" / "stage"
release = version("postil")

sys.path.insert(0, str(here))
import linux_folder
import notices

if sys.platform == "linux":
    # The interpreter is collected in the place of its library.
    bindepend.get_python_library_path = lambda: str(linux_folder.INTERPRETER)

# Imports that libraries make only if they can, or on paths that Postil never takes.
excludes = [
    *("postil.cli", "PIL", "duckdb", "openpyxl", "pygments", "tkinter", "readline"),
    *("hypothesis", "mypy", "pytest", "_pytest", "setuptools", "_distutils_hack", "pydoc_data"),
    *("hf_xet", "fsspec", "huggingface_hub.cli", "huggingface_hub.inference", "_curses", "_decimal"),
    *(f"PySide6.Qt{name}" for name in ("DBus", "Designer", "Network", "Test", "UiTools")),
]
if sys.platform != "win32":
    excludes += ["platformdirs.windows", "filelock._filesystem._windows"]

analysis = Analysis(
    [str(here / "launch.py")],
    pathex=[str(root / name) for name in ("store", "gui", "resources")],
    datas=[
        *collect_data_files("postil_resources"),
        *collect_data_files("symspellpy"),
        *collect_data_files("iso639"),
        *collect_data_files("py3langid"),
        *collect_data_files("simplemma"),
        *copy_metadata("postil"),
        (str(root / "docs"), "postil_resources/manual"),
        (str(stage / "models"), "postil_resources/models"),
    ],
    hiddenimports=[*collect_submodules("postil_gui"), "symspellpy"],
    hookspath=[str(here / "hooks")],
    excludes=excludes,
)
# Postil loads no translation, draws nothing with OpenGL, and asks of a package's metadata only its
# version and entry points.
unused = re.compile(
    r"PySide6/(Qt/)?translations/|opengl32sw\.dll|py\.typed$|dist-info/(?!METADATA|entry_points)"
)
analysis.binaries, analysis.datas = (
    [each for each in files if not unused.search(Path(each[0]).as_posix())]
    for files in (analysis.binaries, analysis.datas)
)
if sys.platform == "linux":
    analysis.binaries = linux_folder.with_pythons_libraries(analysis.binaries)

shipped = [*analysis.scripts, *analysis.pure, *analysis.binaries, *analysis.datas]
licences = stage / "THIRD-PARTY-NOTICES.txt"
text = notices.compose(
    [source for _, source, kind in shipped if kind != "SYMLINK"],
    [source for _, source, kind in analysis.binaries if kind != "SYMLINK"],
    next((stage / "models").iterdir()),
)
licences.write_text(text, "utf-8")
if sys.platform == "darwin":
    # Elsewhere build.py puts them beside the program.
    analysis.datas.append((licences.name, str(licences), "DATA"))

details = None
if sys.platform == "win32":
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, release.split(".")), 0)
    names = {"ProductName": "Postil", "FileDescription": "Postil", "ProductVersion": release}
    table = info.StringTable("040904B0", [info.StringStruct(*pair) for pair in names.items()])
    details = info.VSVersionInfo(info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table])])

if sys.platform == "linux":
    linux_folder.lay_out(Path(DISTPATH, "Postil"), analysis.pure, [*analysis.binaries, *analysis.datas])
else:
    icon = str(stage / "postil.png")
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
