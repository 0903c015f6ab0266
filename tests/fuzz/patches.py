"""python -m tests.fuzz.patches -max_total_time=20

A patch must be refused with a message, or leave a corpus that can be read, and that undo restores.
"""

import shutil
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

from tests.fuzz.harness import fuzz, import_whole
from tests.fuzz.samples import SAMPLES

with atheris.instrument_imports(include=["postil"]):
    import postil
    from postil.errors import PostilError
    from postil.text.prose import read_prose

    import_whole("postil.review")


@cache
def _original(folder: Path) -> Path:
    (folder / "d").write_bytes(SAMPLES["pos"].encode())
    with postil.open(folder / "original.postil", create=True) as corpus:
        corpus.import_files([folder / "d"])
    return folder / "original.postil"


def _seed() -> bytes:
    with TemporaryDirectory() as folder, postil.open(_original(Path(folder))) as corpus:
        corpus.edit(1, pos="X", lemma="bar")
        corpus.note(2, "Why?")
        corpus.exclude(4, 6)
        corpus.mark_reviewed(0, 4)
        corpus.split_token(4, ["Dog", "s"])
        corpus.merge_tokens(10, 12)
        corpus.split_sentence(7)
        corpus.merge_sentences(4)
        corpus.export_patch(patch := Path(folder) / "patch")
        return patch.read_bytes()


def apply_and_undo(data: bytes, folder: Path) -> None:
    (folder / "patch").write_bytes(data)
    with postil.open(shutil.copy(_original(folder), folder / "c.postil")) as corpus:
        before = corpus.tokens()
        with suppress(PostilError):
            corpus.apply_patch(folder / "patch")
        read_prose(corpus.snapshot(), 0, len(corpus))
        corpus.notes()
        if len(corpus.history()):
            corpus.undo()
        assert corpus.tokens().select(before.columns).equals(before)


if __name__ == "__main__":
    fuzz(apply_and_undo, [_seed()], sys.argv[1:])
