"""Files that ship with Postil: icons and the sample corpus."""

from pathlib import Path

FOLDER = Path(__file__).parent
SAMPLE = FOLDER / "sample"


def icon_path(name: str) -> Path:
    return FOLDER / "icons" / f"{name}.svg"
