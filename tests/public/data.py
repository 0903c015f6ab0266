"""Finding the public test data, which lies beside the checkout."""

from pathlib import Path

SHARED = Path(__file__).resolve().parents[3] / "shared"
TABLES = ["iogr-453.txt", "fcis-15262.txt", "fcis-15817.txt", "ajst-12714.txt"]


def shared(relative):
    path = SHARED / relative
    assert path.exists(), "the public test data is not beside the checkout"
    return path
