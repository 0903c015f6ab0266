"""Joining metadata tables to the documents that they describe."""

import re
from collections import defaultdict

import peewee as pw

from postil.errors import InputError
from postil.formats.metadata_table import read_metadata
from postil.formats.source import Source
from postil.storage import document_writer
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
    changed = False
    for table in tables:
        try:
            described = read_metadata(table)
        except InputError as error:
            failures.append(error)
            continue
        folder = table.path.replace("\\", "/").rpartition("/")[0] + "/"
        matched: dict[int, dict[str, str]] = {}
        unmatched = []
        for names, values in described:
            found = [at for name in names for at in named.get(name) or named.get(_stem(name), [])]
            # Two folders may each have a `1.pos`; a table speaks of its own.
            nearby = [at for at in found if paths[at].startswith(folder)]
            matched.update((int(documents.ids[at]), values) for at in nearby or found)
            if names and not found:
                unmatched.append(quoted(names[0]))
        document_writer.describe(db, matched.items())
        changed |= bool(matched)
        if matched:
            table.note(f"Read as the metadata of {counted(len(matched), 'document')}.")
        if unmatched:
            table.note(f"No document goes by {listed(unmatched)}.")
    return changed


def _stem(path: str) -> str:
    return re.sub(r"(?<=.)\.\w+(\.gz)?$", "", path.rpartition("/")[2])
