"""The licence notices, drawn from the files that really go into the bundle."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

_LICENCE_FILE = re.compile(r"dist-info/.*(LICEN|COPYING|NOTICE)", re.IGNORECASE)
_PARTS_FILE = re.compile(r"dist-info/sboms/(?!.*-tools-).*(cdx|cyclonedx)\.json")
# Debian's copyright files leave out the licences that it keeps here.
_COMMON = Path("/usr/share/common-licenses")
_QT_LICENCES = ("LGPL-3", "GPL-3")


def _read(path: Path) -> str:
    return path.read_bytes().decode(errors="replace").replace("\r\n", "\n").strip()


def _compiled_in(bill: Path) -> Iterator[str]:
    """A wheel's CycloneDX bill of materials names what is compiled into it."""
    for part in json.loads(_read(bill)).get("components", ()):
        terms = [
            each.get("expression") or each["license"].get("id") or each["license"]["name"]
            for each in part.get("licenses", ())
        ]
        holder = part.get("copyright") or part.get("author") or ""
        if terms:
            line = f"{part['name']} {part.get('version', '')}: {', '.join(terms)}. {holder}"
            yield "  " + " ".join(line.split())


def _package_notice(package: metadata.Distribution) -> str:
    facts = package.metadata
    kinds = [c.split(" :: ")[-1] for c in facts.get_all("Classifier", []) if "License" in c]
    licence = facts.get("License-Expression") or facts.get("License") or ", ".join(kinds)
    texts = [f"{package.name} {package.version}: {licence or 'see below'}"]
    for file in package.files or ():
        if _LICENCE_FILE.search(file.as_posix()):
            texts.append(_read(Path(file.locate())))
        elif _PARTS_FILE.search(file.as_posix()):
            parts = sorted(set(_compiled_in(Path(file.locate()))))
            texts += ["\n".join(["Built from:", *parts])] if parts else []
    return "\n\n".join(texts)


def _came_with_python(library: Path) -> bool:
    return library.parent == Path(sys.base_prefix).resolve() / "lib"


def _debian_package(library: Path) -> str | None:
    if shutil.which("dpkg-query") is None:
        return None
    # The package may know /usr/lib as /lib.
    pattern = f"*/{library.parent.name}/{library.name}"
    if _came_with_python(library):
        # It brings no licence, but the system's copy of the same library does.
        pattern = f"*-linux-gnu/{library.name.partition('.so')[0]}.so.*"
    found = subprocess.run(["dpkg-query", "-S", pattern], capture_output=True, check=False)
    return found.stdout.decode().partition(":")[0] or None


def _system_notices(libraries: Iterable[Path]) -> list[str]:
    owned: dict[str | None, list[str]] = {}
    for library in sorted(libraries):
        owned.setdefault(_debian_package(library), []).append(library.name)
    notices = []
    for package, names in owned.items():
        terms = Path(f"/usr/share/doc/{package}/copyright")
        if package and terms.exists():
            notices.append(f"{', '.join(names)}, as in the package {package}\n\n{_read(terms)}")
        else:
            print(f"WARNING: no licence was found for {', '.join(names)}", file=sys.stderr)
            notices.append(f"{', '.join(names)}, from the system on which Postil was built")
    return notices


def _python_licence() -> str:
    folders = (sysconfig.get_path("stdlib"), sys.base_prefix)
    return _read(next(file for each in folders for file in Path(each).glob("LICENSE.txt")))


def compose(sources: Iterable[str], libraries: Iterable[str], model: Path) -> str:
    """`sources` are the originals of all the bundle's files, and `libraries` of its binaries."""
    shipped = {Path(source).resolve() for source in sources}
    unclaimed = {Path(library).resolve() for library in libraries}
    parts = [_read(Path(__file__).with_name("notices.txt")), f"Python\n\n{_python_licence()}"]
    parts += [f"{model.name}\n\n{_read(file)}" for file in sorted(model.glob("LICENSE*"))]
    for package in sorted(metadata.distributions(), key=lambda each: each.name.lower()):
        files = {Path(file.locate()).resolve() for file in package.files or ()}
        if package.name != "postil" and files & shipped:
            parts.append(_package_notice(package))
            unclaimed -= files
    if sys.platform == "linux":
        parts += _system_notices(
            each
            for each in unclaimed
            if each.parent.name != "lib-dynload"
            and not each.name.startswith(("libpython", "python"))
        )
    cited = re.findall(r"common-licenses/([\w.-]*\w)", "\n".join(parts))
    for file in sorted({(_COMMON / name).resolve() for name in (*cited, *_QT_LICENCES)}):
        if file.is_file():
            parts.append(f"{file}\n\n{_read(file)}")
    return f"\n\n{'=' * 80}\n".join(parts) + "\n"
