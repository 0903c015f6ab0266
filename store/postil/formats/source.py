"""A file that is being imported, and its text as UTF-8."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from typing import IO

import numpy as np
from bs4.dammit import UnicodeDammit

from postil.errors import InputError

HEAD_BYTES = 1 << 20
READ_BYTES = 4 << 20


class Source:
    """`name` is what messages call it, and `path` where it lies."""

    def __init__(
        self,
        name: str,
        path: str,
        size: int,
        opener: Callable[[], AbstractContextManager[IO[bytes]]],
        encoding: str | None = None,
    ) -> None:
        self.name = name
        self.path = path
        self.size = size
        self.bytes_read = 0
        self.notes: dict[str, None] = {}
        self._opener = opener
        self._given_encoding = encoding

    @property
    def stem(self) -> str:
        """The name for a document that has none of its own."""
        name = re.split(r"[/\\]", self.name)[-1].removesuffix(".gz")
        return re.sub(r"(?<=.)\.[A-Za-z]\w{0,7}$", "", name)

    def note(self, text: str) -> None:
        """Tell the user of something that was recovered, assumed or odd."""
        self.notes[text] = None

    def error(self, line: int | None, cause: str) -> InputError:
        return InputError(self.name, line, cause)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self._opener() as stream:
                yield stream
        except OSError as error:
            raise self.error(None, f"it cannot be read ({error.strerror or error})") from error

    @cached_property
    def raw_head(self) -> bytes:
        with self.open() as stream:
            return stream.read(min(self.size + 1, HEAD_BYTES))

    @property
    def is_small(self) -> bool:
        """Whether the head is the whole file."""
        return len(self.raw_head) < min(self.size + 1, HEAD_BYTES)

    @cached_property
    def encoding(self) -> str:
        if self._given_encoding:
            return self._given_encoding
        sample = self.raw_head if self.is_small else _whole_characters(self.raw_head)
        found = UnicodeDammit(sample, user_encodings=["utf-8", "windows-1252"]).original_encoding
        if found and not found.startswith("utf"):
            self.note(
                f"Not Unicode, so it was read as {found}. If its letters look wrong, "
                "import it again with its real encoding."
            )
        return found or "utf-8"

    @cached_property
    def head(self) -> bytes:
        """The start of the text, for recognising the format."""
        return _plain_line_ends(self._first_piece(self._recoder()), self._old_mac)

    def pieces(self) -> Iterator[bytes]:
        """The whole text with LF line ends, cut anywhere."""
        if self.is_small:
            self.bytes_read = self.size
            yield self.head
            return
        recode = self._recoder()
        piece = self._first_piece(recode)
        with self.open() as stream:
            self.bytes_read = len(stream.read(len(self.raw_head)))
            while raw := stream.read(READ_BYTES):
                self.bytes_read += len(raw)
                following = recode(raw, False)
                if piece.endswith(b"\r"):
                    piece, following = piece[:-1], b"\r" + following
                yield _plain_line_ends(piece, self._old_mac)
                piece = following
        yield _plain_line_ends(piece + recode(b"", True), self._old_mac)

    def release(self) -> None:
        """Forget the bytes, so that a folder of files is not held in memory."""
        self.bytes_read = self.size
        for cached in ("raw_head", "head"):
            self.__dict__.pop(cached, None)

    @property
    def _old_mac(self) -> bool:
        return b"\n" not in self.raw_head

    def _first_piece(self, recode: Callable[[bytes, bool], bytes]) -> bytes:
        return recode(self.raw_head, self.is_small).removeprefix(codecs.BOM_UTF8)

    def _recoder(self) -> Callable[[bytes, bool], bytes]:
        if self.encoding == "utf-8":
            return lambda raw, final: raw
        decoder = codecs.getincrementaldecoder(self.encoding)()
        lines = 0

        def recode(raw: bytes, final: bool) -> bytes:
            nonlocal lines
            try:
                text = decoder.decode(raw, final).encode()
            except UnicodeError as error:
                line = lines + raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
                raise self.error(line, wrong_encoding(self.encoding)) from error
            lines += text.count(b"\n")
            return text

        return recode


def wrong_encoding(encoding: str) -> str:
    return f"this is not {encoding} text. Import the file again with its real encoding"


def _whole_characters(head: bytes) -> bytes:
    """Cut where no Unicode encoding is in mid-character: after a fourth byte that is ASCII."""
    ends = np.flatnonzero(np.frombuffer(head, np.uint8)[3::4] < 0x80)
    return head[: 4 * int(ends[-1]) + 4] if len(ends) else head


def _plain_line_ends(text: bytes, old_mac: bool) -> bytes:
    if b"\r" not in text:
        return text
    text = text.replace(b"\r\n", b"\n")
    return text.replace(b"\r", b"\n") if old_mac else text
