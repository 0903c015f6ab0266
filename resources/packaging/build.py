"""Build the double-click app in dist/: `uv run --group bundle resources/packaging/build.py`."""

import shutil
import subprocess
import sys
from pathlib import Path

from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from symbols import strip_libraries

from postil.progress import Progress
from postil.text import taggers
from postil.text.download import download
from postil.text.models import ENGLISH_TAGGER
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


def stage_model() -> None:
    """The model that Postil would use here, less the components that it never loads. If there is
    no model, it is downloaded."""
    tagger = taggers.default_tagger() or str(download(ENGLISH_TAGGER, Progress()))
    nlp = taggers.load(tagger)
    assert nlp.path is not None
    components = {settings.parent.name for settings in nlp.path.glob("*/cfg")}
    unused = components - set(nlp.component_names)
    left_out = shutil.ignore_patterns(*unused)
    shutil.copytree(nlp.path, STAGE / "models" / ENGLISH_TAGGER.name, ignore=left_out)


def main() -> None:
    shutil.rmtree(STAGE, ignore_errors=True)
    STAGE.mkdir(parents=True)
    draw_icon()
    stage_model()
    places = ["--distpath", str(ROOT / "dist"), "--workpath", str(ROOT / "build")]
    # --clean, because PyInstaller's cache does not notice a changed hook.
    options = ["--noconfirm", "--clean", "--log-level", "WARN", *places]
    command = [sys.executable, "-m", "PyInstaller", *options, str(HERE / "postil.spec")]
    subprocess.run(command, check=True)
    folder = ROOT / "dist" / "Postil"
    for file in (STAGE / "THIRD-PARTY-NOTICES.txt", *(HERE / sys.platform).glob("*")):
        shutil.copy(file, folder)
    if sys.platform == "linux":
        shutil.copy(STAGE / "postil.png", folder)
        strip_libraries(folder)


main()
