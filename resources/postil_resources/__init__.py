"""Files that ship with Postil: icons, the sample corpus and the manual."""

from pathlib import Path

FOLDER = Path(__file__).parent
SAMPLE = FOLDER / "sample"
# A built package has a copy of docs/. A checkout has the folder itself.
MANUAL = FOLDER / "manual" if (FOLDER / "manual").is_dir() else FOLDER.parents[1] / "docs"


def icon_path(name: str) -> Path:
    return FOLDER / "icons" / f"{name}.svg"
