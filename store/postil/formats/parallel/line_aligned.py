"""One of some files that translate each other line by line, such as `news.de` and `news.en`."""

import re
from collections.abc import Iterator

from postil.formats.documents.contents import whole_markup
from postil.formats.documents.reader import TextReader
from postil.formats.raw_text import RawText
from postil.formats.reader import Options, RawTextReader
from postil.formats.records.segments import side
from postil.formats.source import Source
from postil.text.languages import known_code

# Most other extensions of three letters are the code of some language too.
_CODE = r"[a-z]{2}|eng|deu|ger|fra|fre|spa|ita|por|nld|rus|zho|jpn|ara"
_NAME = re.compile(
    rf"(.+)\.({_CODE}|[a-z]{{3}}(?=_[A-Z]))([-_][A-Z][A-Za-z]{{1,3}})?(?:\.txt)?(?:\.gz)?"
)
_END = re.compile(r"[.!?…。！？؟।][\"'”’»)\s]*$")
_WIDEST_PAGE = 100


class LineAlignedReader(RawTextReader):
    name = "aligned"
    title = "One side of a line-aligned translation"

    @staticmethod
    def accepts(source: Source, options: Options) -> bool:
        """Its name ends in a language, and it has neither paragraphs nor wrapped lines."""
        if options.format:
            return True
        if source.name.count(".") < 1 + source.name.endswith(".txt") or not _named(source)[1]:
            return False
        lines = "\n".join(source.first_lines(20_000)).strip().split("\n")
        filled = [line.rstrip() for line in lines if line.strip()]
        width = max(map(len, filled), default=0)
        running_on = sum(len(line) > 0.7 * width and not _END.search(line) for line in filled)
        is_wrapped = 40 < width <= _WIDEST_PAGE and 2 * running_on > len(filled)
        has_paragraphs = len(lines) - len(filled) > max(len(lines) / 5, 1)
        return not (is_wrapped or has_paragraphs) and TextReader.accepts(source, options)

    def texts(self, source: Source) -> Iterator[RawText]:
        alignment, language, name = _named(source)
        lines = whole_markup(source).rstrip().split("\n")
        segments = [(number, line, dict[str, str]()) for number, line in enumerate(lines, 1)]
        yield side(name, source, language, alignment, len(lines), segments)


def _named(source: Source) -> tuple[str, str, str]:
    """What its name shares with the other side's, its language, and its document's name."""
    file = source.name.rpartition("/")[2]
    start, dot, extension = file.rpartition(".")
    found = _NAME.fullmatch(start + dot + extension.lower() if extension.isupper() else file)
    if found and (language := known_code(found[2])):
        return found[1], language, f"{found[1]}.{found[2]}{found[3] or ''}"
    return source.stem, "", file
