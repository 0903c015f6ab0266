"""Reading a document as its reader sees it, before it is split into tokens."""

import io
import zipfile
from typing import NamedTuple

import pytest

from postil import InputError
from postil.formats.reader import Options
from postil.formats.readers import recognise
from postil.formats.source import Source


class Read(NamedTuple):
    format: str
    paragraphs: list[str]
    metadata: dict[str, str]
    language: str
    stretches: list[tuple[str, str, dict[str, str]]]
    notes: str

    def regions(self, name):
        return [text for kind, text, _ in self.stretches if kind == name]


def source_of(content, name="file"):
    data = content.encode() if isinstance(content, str) else content
    return Source(name, name, len(data), lambda: io.BytesIO(data))


def read_all(content, name="file", format=None):
    source = source_of(content, name)
    reader = recognise(source, Options(format))
    return [
        Read(
            reader.name,
            each.text.strip().split("\n\n"),
            dict(each.metadata),
            each.declared_language,
            [(s.name, each.text[s.start : s.end].strip(), dict(s.fields)) for s in each.stretches],
            " ".join(source.notes()),
        )
        for each in reader.texts(source)
    ]


def read(content, name="file", format=None):
    (found,) = read_all(content, name, format)
    return found


def refusal(content, name="file"):
    with pytest.raises(InputError) as caught:
        read(content, name)
    return caught.value


def package(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()
