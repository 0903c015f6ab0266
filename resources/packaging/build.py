"""Build the double-click app in dist/: `uv run --group bundle resources/packaging/build.py`."""

import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from postil.progress import Progress
from postil.text import download, taggers
from postil_resources import icon_path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
STAGE = ROOT / "build" / "stage"


def draw_icon() -> None:
    image = QImage(512, 512, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(icon_path("postil"))).render(painter)
    image.save(str(STAGE / "postil.png"))


def stage_model() -> Path:
    """The model that Postil would use here. If there is none, it is downloaded."""
    tagger = taggers.default_tagger() or str(
        download.download_english(STAGE / "fetched", Progress())
    )
    folder = taggers.load(tagger).path
    assert folder is not None
    return Path(shutil.copytree(folder, STAGE / "models" / taggers.ENGLISH))


def dependencies(name: str, found: dict[str, metadata.Distribution]) -> None:
    for text in metadata.requires(name) or ():
        wanted = Requirement(text)
        if wanted.marker is None or wanted.marker.evaluate({"extra": ""}):
            distribution = metadata.distribution(wanted.name)
            if found.setdefault(distribution.name.lower(), distribution) is distribution:
                dependencies(wanted.name, found)


def write_notices(model: Path) -> None:
    found: dict[str, metadata.Distribution] = {}
    dependencies("postil", found)
    parts = [(HERE / "notices.txt").read_text(encoding="utf-8")]
    for _, each in sorted(found.items()):
        facts = each.metadata
        kinds = [c.split(" :: ")[-1] for c in facts.get_all("Classifier", []) if "License" in c]
        licence = facts.get("License-Expression") or facts.get("License") or ", ".join(kinds)
        files = [f for f in each.files or () if "dist-info" in str(f) and f.suffix != ".py"]
        texts = [
            f.read_binary().decode(errors="replace")
            for f in files
            if any(word in str(f).upper() for word in ("LICEN", "COPYING", "NOTICE"))
        ]
        parts.append("\n\n".join([f"{each.name} {each.version}: {licence}", *texts]))
    parts += [
        f"{taggers.ENGLISH}\n\n{f.read_text('utf-8')}" for f in sorted(model.glob("LICENSE*"))
    ]
    python = next(Path(sys.base_prefix).glob("**/LICENSE.txt"), None)
    parts += [f"Python\n\n{python.read_text('utf-8')}"] if python else []
    (STAGE / "THIRD-PARTY-NOTICES.txt").write_text(f"\n\n{'=' * 80}\n".join(parts), "utf-8")


def main() -> None:
    shutil.rmtree(STAGE, ignore_errors=True)
    STAGE.mkdir(parents=True)
    draw_icon()
    write_notices(stage_model())
    places = ["--distpath", str(ROOT / "dist"), "--workpath", str(ROOT / "build")]
    command = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN", *places]
    subprocess.run([*command, str(HERE / "postil.spec")], check=True)
    beside = [STAGE / "THIRD-PARTY-NOTICES.txt", STAGE / "postil.png"]
    beside += list((HERE / sys.platform).glob("*"))
    for file in beside:
        shutil.copy(file, ROOT / "dist" / "Postil")


main()
