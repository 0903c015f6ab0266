"""Which of the files that were found hold tokens, and which only describe the others."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from postil.formats.source import Source
from postil.formats.tables import metadata_table

_CARREL_PARTS = ("bib", "ent", "wrd", "txt", "etc")
_BRAT_SETTINGS = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")
_PAGE_PARTS = re.compile(
    r"[_.-](files|Dateien|fichiers|archivos|file|arquivos|bestanden|pliki|soubory|filer)$"
)
# Such a file is skipped in a folder. Named alone, it is imported like any other.
_ABOUT_FOLDER = re.compile(r"(readme|licen[cs]e|copying|changelog|citation)(\.\w+)?", re.IGNORECASE)


@dataclass
class Files:
    tokens: list[Source] = field(default_factory=list)
    metadata: list[Source] = field(default_factory=list)
    stop_words: list[Source] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)


def classify(sources: list[Source]) -> Files:
    files = Files()
    carrels = _carrels(sources)
    companions: dict[tuple[str, str, str], Source] = {}
    tables: dict[tuple[str, str], Source] = {}
    for source in _without_page_parts(list(_without_brat_files(sources, files)), files):
        folder, _, file = source.name.rpartition("/")
        carrel = next((root for root in carrels if source.name.startswith(root + "/")), None)
        part = source.name[len(carrel) + 1 :].partition("/")[0] if carrel is not None else None
        if _is_metadata_table(source) or part in ("bib", "wrd"):
            files.metadata.append(source)
        elif carrel is None and folder and _ABOUT_FOLDER.fullmatch(file):
            files.notes.append((source.name, "Left out: it is about the folder, not part of it."))
        elif carrel is None or part == "pos":
            files.tokens.append(source)
            if carrel is not None:
                tables[carrel, source.stem] = source
        elif part in ("ent", "txt"):
            companions[carrel, source.stem, part] = source
        elif part == "etc" and file == "stopwords.txt":
            files.stop_words.append(source)
    for (carrel, stem, part), source in companions.items():
        if (carrel, stem) in tables:
            tables[carrel, stem].companions[part] = source
        elif part == "txt":
            files.notes.append((source.name, "Left out: the carrel has no tokens for it."))
    # What a person wrote in metadata.csv comes last, to override what the Reader extracted.
    files.metadata.sort(key=_is_metadata_table)
    for carrel in carrels:
        what = "its tokens, metadata, entities and stop words. Its other files were left out"
        files.notes.append((carrel, f"Read as a Distant Reader carrel: {what}."))
    return files


def _without_brat_files(sources: list[Source], files: Files) -> Iterator[Source]:
    """Each `.ann` becomes a companion of its text, and brat's settings are left out."""
    by_path = {source.path: source for source in sources}
    for source in sources:
        if source.path.endswith(".ann") and (text := by_path.get(source.path[:-3] + "txt")):
            text.companions["ann"] = source
        elif "/" in source.name and source.name.rpartition("/")[2] in _BRAT_SETTINGS:
            files.notes.append((source.name, "Left out: it holds brat's settings."))
        else:
            yield source


def _without_page_parts(sources: list[Source], files: Files) -> list[Source]:
    """A browser saves a page's scripts and pictures in a folder named after it."""
    names = [source.name for source in sources]
    pages = {name.rpartition(".")[0] for name in names if name.endswith((".html", ".htm"))}
    folders = dict.fromkeys(name.rpartition("/")[0] for name in names if pages)
    parts = [
        each for each in folders if (at := _PAGE_PARTS.search(each)) and each[: at.start()] in pages
    ]
    files.notes += [(each, "Left out: it holds the parts of a saved web page.") for each in parts]
    inside = tuple(f"{each}/" for each in parts)
    return [source for source in sources if not source.name.startswith(inside)]


def _is_metadata_table(source: Source) -> bool:
    return source.name.rpartition("/")[2].lower() in metadata_table.FILE_NAMES


def _carrels(sources: list[Source]) -> list[str]:
    """The folders that have `pos/`, and another of a carrel's folders beside it."""
    folders = dict.fromkeys(source.name.rpartition("/")[0] for source in sources)
    roots = [folder.removesuffix("/pos") for folder in folders if folder.endswith("/pos")]
    return [root for root in roots if any(f"{root}/{part}" in folders for part in _CARREL_PARTS)]
