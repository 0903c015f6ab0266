"""Building a `RawText` while walking through markup."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from postil.formats.raw_text import RawText, Stretch
from postil.formats.source import Source

_SPACE, _LINE, _PARAGRAPH = " ", "\n", "\n\n"
# From the weakest to the strongest. Where several meet, the strongest is written.
_GAPS = ("", _SPACE, _LINE, _PARAGRAPH)
_WHITE_SPACE = re.compile(r"[ \t\n\r\f]+")


@dataclass
class OpenStretch:
    name: str
    fields: Mapping[str, str]
    # Unknown until some text follows.
    start: int | None = None


class TextBuilder:
    """Gaps wait for the text that follows, so no text or stretch starts or ends with one."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._length = 0
        self._gap = ""
        self._pages = 0
        self._is_joining = False
        self._unstarted: list[OpenStretch] = []
        self._stretches: list[Stretch] = []

    def __len__(self) -> int:
        return self._length

    def add(self, text: str | None) -> None:
        """Each run of white space, line ends included, becomes one space."""
        if not text:
            return
        text = _WHITE_SPACE.sub(_SPACE, text)
        if text[0] == _SPACE:
            self.space()
        if core := text.strip(_SPACE):
            self._write(core)
            if text[-1] == _SPACE:
                self.space()

    def add_lines(self, text: str | None) -> None:
        """Keep the line ends, as in `<pre>`. An empty line ends a paragraph."""
        for number, line in enumerate((text or "").split(_LINE)):
            if number:
                self._widen(_PARAGRAPH if self._gap == _LINE else _LINE)
            self.add(line)

    def space(self) -> None:
        if not self._is_joining:
            self._widen(_SPACE)

    def break_line(self) -> None:
        self._widen(_LINE)

    def end_paragraph(self) -> None:
        self._widen(_PARAGRAPH)

    def break_page(self) -> None:
        """This alone parts no words."""
        self._pages += 1

    def join(self, hyphens: str = "") -> None:
        """The next text continues the line's last word, which loses a final one of `hyphens`."""
        if self._gap in (_LINE, _PARAGRAPH) or not self._parts:
            return
        self._gap, self._is_joining = "", True
        if (last := self._parts[-1]) and last[-1] in hyphens:
            self._parts[-1] = last[:-1]
            self._length -= 1

    def last_letters(self) -> str:
        """The end of the text so far, without the gap after it."""
        return "".join(part[-40:] for part in self._parts[-5:])

    def open(self, name: str, fields: Mapping[str, str] | None = None) -> OpenStretch:
        self._unstarted.append(stretch := OpenStretch(name, fields or {}))
        return stretch

    def close(self, stretch: OpenStretch) -> None:
        """Stretches may close in any order. One that holds no text is left out."""
        if stretch.start is not None:
            found = Stretch(stretch.name, stretch.start, self._length, stretch.fields)
            self._stretches.append(found)

    @contextmanager
    def stretch(self, name: str, fields: Mapping[str, str] | None = None) -> Iterator[None]:
        opened = self.open(name, fields)
        yield
        self.close(opened)

    def raw_text(
        self,
        name: str,
        source: Source | None = None,
        metadata: Mapping[str, str] | None = None,
        declared_language: str = "",
    ) -> RawText:
        """Its stretches are in order, the outer before the inner."""
        clipped = (each._replace(end=min(each.end, self._length)) for each in self._stretches[::-1])
        stretches = sorted(clipped, key=lambda each: (each.start, -each.end))
        text = "".join(self._parts)
        return RawText(name, text, source, metadata or {}, stretches, declared_language)

    def _widen(self, gap: str) -> None:
        self._gap = max(self._gap, gap, key=_GAPS.index)

    def _write(self, text: str) -> None:
        before = (self._gap if self._parts else "") + "\f" * self._pages
        self._length += len(before)
        for stretch in self._unstarted:
            stretch.start = self._length
        self._unstarted.clear()
        self._parts += (before, text)
        self._length += len(text)
        self._gap, self._pages, self._is_joining = "", 0, False
