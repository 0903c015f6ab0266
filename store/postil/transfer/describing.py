"""Joining metadata tables to the documents that they describe."""

import json
import re
from collections import defaultdict

import peewee as pw

from postil.errors import InputError
from postil.formats.metadata_table import FILE_NAMES, read_metadata
from postil.formats.source import Source
from postil.storage import document_writer
from postil.storage.entries import STOP_WORDS
from postil.storage.models import Entry, put_rows
from postil.storage.snapshot import Snapshot
from postil.transfer.report import listed
from postil.wording import counted, quoted


def describe_from(db: pw.Database, tables: list[Source], failures: list[InputError]) -> bool:
    """Returns whether any document was described."""
    if not tables:
        return False
    documents = Snapshot.inside(db).documents
    paths = [path.replace("\\", "/") for path, _ in documents.sources]
    named: defaultdict[str, list[int]] = defaultdict(list)
    for index, (name, path) in enumerate(zip(documents.names, paths, strict=True)):
        for alias in {name, _stem(path)}:
            named[alias].append(index)
    changes: list[tuple[int, dict[str, str]]] = []
    for table in tables:
        try:
            described = read_metadata(table)
        except InputError as error:
            failures.append(error)
            continue
        folder = re.sub(r"(/(bib|wrd))?/[^/]*$", "/", table.path.replace("\\", "/"))
        matched: dict[int, dict[str, str]] = {}
        unmatched = []
        for names, values in described:
            found = [at for name in names for at in named.get(name) or named.get(_stem(name), [])]
            # Two folders may each have a `1.pos`; a table speaks of its own.
            nearby = [at for at in found if paths[at].startswith(folder)]
            matched.update((int(documents.ids[at]), values) for at in nearby or found)
            if names and not found:
                unmatched.append(quoted(names[0]))
        table.release()
        changes += matched.items()
        if matched and table.name.lower().endswith(FILE_NAMES):
            table.note(f"Read as the metadata of {counted(len(matched), 'document')}.")
        if unmatched:
            table.note(f"No document goes by {listed(unmatched)}.")
    document_writer.describe(db, changes)
    return bool(changes)


def keep_stop_words(db: pw.Database, lists: list[Source]) -> None:
    for source in lists:
        words = sorted(set(b"".join(source.pieces()).decode(errors="replace").split()))
        name = source.name.split("/")[-3]
        put_rows(db, [Entry.kind, Entry.name, Entry.value], [(STOP_WORDS, name, json.dumps(words))])


def _stem(path: str) -> str:
    return re.sub(r"(?<=.)\.\w+(\.gz)?$", "", path.rpartition("/")[2])
