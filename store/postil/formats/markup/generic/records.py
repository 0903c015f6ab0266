"""Finding records in XML, such as the items of a feed, and which of their fields are text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from postil.formats.markup.generic.fields import as_metadata, fields_in, is_header, is_prose
from postil.formats.markup.xml_tree import Element, attributes, is_mixed, local_name, text_of

DOCUMENT_NAMES = re.compile(
    r"(?i)text|doc|document|article|file|story|letter|post|interview|source"
)
_RECORD_NAMES = re.compile(
    r"(?i)entry|record|row|review|message|msg|sms|tweet|comment|response|answer|thread|news"
)
# These divide one text.
_PART_NAMES = re.compile(
    r"(?i)p|para|paragraph|s|sent|sentence|seg|segment|l|line|lg|stanza|verse|v|u|turn|utterance|"
    r"sp|speech|act|scene|div\d?|sec|sect\d|\w*section|chapter|chap|part|book|body|li|tr|kapitel|"
    r"abschnitt|absatz|chapitre|cap[ií]tulo"
)
_TEXT_NAMES = re.compile(r"(?i)text|body|content|p|para|paragraph|abstract|fulltext")
_TITLES = ("title", "headline", "subject")
_SAMPLE = 500
_MAX_DEPTH = 5


def size_of(element: Element) -> int:
    return sum(len(str(text).strip()) for text in element.itertext())


def find_records(tree: Element) -> list[Element]:
    """Elements of one name that hold most of the text and each have fields, or else none."""
    level, total = [tree], _weight(tree)
    for _ in range(_MAX_DEPTH):
        if any(map(is_mixed, level[:_SAMPLE])):
            break
        kinds: defaultdict[str, list[Element]] = defaultdict(list)
        for parent in level:
            for child in parent:
                kinds[local_name(child)].append(child)
        weights = {name: sum(map(_weight, found)) for name, found in kinds.items()}
        name = max(weights, key=weights.__getitem__, default="")
        if not name or 2 * weights[name] < total:
            break
        if len(kinds[name]) > 1:
            if level == [tree] or _are_records(name, kinds[name]):
                return kinds[name] if level != [tree] or not _PART_NAMES.fullmatch(name) else []
            if _PART_NAMES.fullmatch(name):
                break
        level = kinds[name]
    return []


def _weight(element: Element) -> int:
    return size_of(element) + sum(len(value) for each in element.iter() for value in each.values())


def _are_records(name: str, elements: list[Element]) -> bool:
    if DOCUMENT_NAMES.fullmatch(name):
        return name.lower() != "text" or len(elements[0]) > 0 or _weight(elements[0]) > 200
    if _PART_NAMES.fullmatch(name):
        return False
    sample = elements[:_SAMPLE]
    layout = Layout.of(sample)
    fields = [layout.split(each)[1] for each in sample]
    # A section has a title and a number too.
    plain = {*_TITLES, "head", "heading", "n", "id", "type", "class", "number", "lang"}
    have_fields = sum(bool({key.lower() for key in each} - plain) for each in fields)
    is_named = _RECORD_NAMES.fullmatch(name) and any(fields)
    return bool(is_named) or 2 * have_fields > len(sample)


@dataclass(frozen=True)
class Layout:
    """The paths inside a record, such as `revision/text` or `@body`, that lead to running text."""

    texts: frozenset[str]

    @classmethod
    def of(cls, records: list[Element], named: str | None = None) -> Self:
        """`named` is the field that the user says is the text."""
        filled: Counter[str] = Counter()
        prose: Counter[str] = Counter()
        for record in records[:: len(records) // _SAMPLE + 1]:
            for path, text in _leaves(record, ""):
                filled[path] += len(text)
                is_text = is_prose(text) or _TEXT_NAMES.fullmatch(_last(path))
                prose[path] += len(text) if is_text else 0
        if named:
            return cls(frozenset(path for path in filled if _last(path) == named))
        texts = {path for path in filled if 2 * prose[path] > filled[path]}
        # An address or a list of subjects has many words too, but is small beside the text.
        most = max(map(filled.__getitem__, texts), default=0)
        texts = {path for path in texts if 8 * filled[path] > most or _is_part(path)}
        in_elements = {path for path in texts if "@" not in path}
        return cls(frozenset(in_elements or texts))

    def split(self, record: Element) -> tuple[list[Element | str], dict[str, str]]:
        """Its texts, which are elements or the values of attributes, and its metadata."""
        texts: list[Element | str] = []
        fields: list[tuple[str, str]] = []

        def sort(element: Element, path: str) -> None:
            for key, value in attributes(element).items():
                if f"{path}@{key}" in self.texts:
                    texts.append(value)
                elif not path:
                    fields.append((key, value))
            if not path and is_mixed(element):
                texts.append(element)
                return
            for child in element:
                own = f"{path}/{_name(child)}"
                is_title = _name(child).lower() in _TITLES
                if own in self.texts or _is_part(own):
                    texts.append(child)
                    fields.extend(fields_in(child) if is_title else [])
                elif any(each.startswith((own + "/", own + "@")) for each in self.texts):
                    sort(child, own)
                else:
                    # An author's id must not pass for the record's.
                    owner = element if path else child
                    is_group = len(owner) and not (is_header(owner) or is_mixed(owner))
                    prefix = f"{_name(owner)}_" if is_group else ""
                    fields.extend((prefix + key, value) for key, value in fields_in(child))

        sort(record, "")
        return texts, as_metadata(fields)


def _leaves(element: Element, path: str) -> Iterator[tuple[str, str]]:
    """Each value with its path. Nothing in a header is text."""
    for key, value in attributes(element).items():
        yield f"{path}@{key}", value
    if is_mixed(element) or (path and _is_part(path)):
        yield path, text_of(element)
    else:
        for child in element:
            if not is_header(child):
                yield from _leaves(child, f"{path}/{_name(child)}")


def _name(element: Element) -> str:
    """`<field name="body">` is known as `body`."""
    name = local_name(element)
    return element.get("name", name) if name in ("field", "column", "str") else name


def _last(path: str) -> str:
    return re.split("[/@]", path)[-1]


def _is_part(path: str) -> bool:
    name = _last(path)
    is_numbered = name.lower() in ("book", "chapter", "part", "section", "line", "verse", "act")
    return "@" not in path and not is_numbered and bool(_PART_NAMES.fullmatch(name))
