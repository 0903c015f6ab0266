"""A patch must be refused with a message, or leave a corpus that can be read, and that undo restores."""

import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import postil
from postil.errors import PostilError
from postil.text.prose import read_prose
from tests.fuzz.harness import arguments, fuzz
from tests.fuzz.samples import SAMPLES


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
        read_prose(corpus.file.snapshot(), 0, len(corpus))
        corpus.notes()
        if len(corpus.history()) > 1:
            corpus.undo()
        assert corpus.tokens().select(before.columns).equals(before)


if __name__ == "__main__":
    fuzz(apply_and_undo, [_seed()], arguments(__doc__).parse_args())
