"""A copy to pass on: the corpus as it stands, with nothing that was removed or replaced."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import numpy as np
import peewee as pw
import polars as pl

from postil.editing import states, structure
from postil.editing.editor import FLAG_ACTIONS
from postil.editing.history import changes
from postil.editing.history import edits as log
from postil.editing.origins import Origins, document_edits, trace
from postil.exchange.patches.file import aliases, known_turns
from postil.formats.batch import is_namesake
from postil.formats.treebanks.conllu.documents import ABOUT_DOCUMENT, statement
from postil.progress import Progress
from postil.storage import layers
from postil.storage.database import uri_of
from postil.storage.documents import Documents
from postil.storage.entries import (
    ORIGINS,
    OWN_LIST,
    SEARCH_SETTINGS,
    SEARCHES,
    STOP_WORDS,
    SUBCORPORA,
    read_entries,
)
from postil.storage.models import (
    Attribute,
    Change,
    Document,
    Entry,
    PastChange,
    Source,
    put_rows,
    rows,
)
from postil.storage.packing import Texts
from postil.storage.passage import Marks, Passage
from postil.storage.schema import APPLICATION_ID
from postil.storage.snapshot import Snapshot
from postil.storage.writing import document_rows
from postil.storage.writing.tokens import TokenWriter


def copy_present(snapshot: Snapshot, db: pw.Database, progress: Progress) -> None:
    """Into an empty corpus. It is built value by value, so that nothing else comes along."""
    origins, described = Origins(), document_edits(snapshot)
    respelled = _copy_corrected_cells(snapshot, db, origins)
    _copy_tokens(snapshot, db, respelled, set(described["document_id"]), progress)
    _copy_documents(snapshot, db, described, respelled)
    entries = [
        (kind, name, value)
        for kind in (SEARCHES, SEARCH_SETTINGS, SUBCORPORA)
        for name, value in read_entries(snapshot.reading, kind).items()
    ]
    entries += [(ORIGINS, *pair) for pair in origins.to_entries(snapshot).items()]
    # An imported list is named after its folder.
    if lists := read_entries(snapshot.reading, STOP_WORDS):
        entries.append((STOP_WORDS, OWN_LIST, sorted({w for each in lists.values() for w in each})))
    rows_of_entries = [(kind, name, json.dumps(value)) for kind, name, value in entries]
    put_rows(db, [Entry.kind, Entry.name, Entry.value], rows_of_entries)


def holds_other_work(db: pw.Database, path: Path) -> bool:
    """Whether a file is a corpus with anything that this one has never had."""
    with closing(sqlite3.connect(f"{uri_of(path.absolute())}?mode=ro", uri=True)) as other:
        try:
            if other.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
                return False
        except sqlite3.DatabaseError:
            return False
        try:
            query = "SELECT key FROM change WHERE id > 0 UNION SELECT key FROM past_change"
            keys = {key for (key,) in other.execute(query)}
            texts = {text for (text,) in other.execute("SELECT fingerprint FROM document")}
        except sqlite3.DatabaseError:
            # It is of an earlier format, or damaged.
            return True
    snapshot = Snapshot.inside(db)
    if not keys:
        return not texts <= set(snapshot.documents.fingerprints)
    keys.difference_update(changes.keys(db))
    for edits in log.batches(snapshot) if keys else ():
        keys.difference_update(edits["key"].unique())
    return bool(keys)


def _copy_corrected_cells(snapshot: Snapshot, db: pw.Database, origins: Origins) -> set[int]:
    """Which cells each change has corrected, without any value, so that patches still spare them.

    Returns the ids of the documents whose words were changed.
    """
    with snapshot.reading() as old:
        query = Change.select(Change.key, Change.turns).where(Change.id != changes.BUILT_IN)
        turns = dict(rows(old, query)) | known_turns(snapshot, log.taken_back(snapshot))
    action, attribute, writer = pl.col("action"), pl.col("attribute"), log.EditWriter()
    respelled: set[int] = set()
    for edits in trace(snapshot, origins):
        changes_words = action.is_in(structure.TOKEN_ACTIONS) | (attribute == "word")
        respelled.update(edits.filter(changes_words)["document_id"].unique())
        for key, count in edits.filter(pl.col("key") != "")["key", "turns"].unique().rows():
            turns[key] = max(turns.get(key, 0), count)
        is_kept = (action != log.DESCRIBE) | attribute.is_in(list(snapshot.documents.metadata))
        cells = edits.filter(~pl.col("follows"), action != log.RENAME, is_kept).select(
            *("action", "document_id", "attribute", "key", "turns", "start", "end"),
            new=pl.when(action.is_in(FLAG_ACTIONS.values()) | (pl.col("new") == "")).then("new"),
            offset=0,
            length=1,
            tid=1,
        )
        for _, some in cells.group_by(action.rle_id(), maintain_order=True):
            writer.add(some)
    changes.record_built_in(db, writer.finish())
    put_rows(db, [PastChange.key, PastChange.turns], turns.items())
    return respelled


def _copy_tokens(
    snapshot: Snapshot,
    db: pw.Database,
    respelled: set[int],
    described: set[int],
    progress: Progress,
) -> None:
    tokens = TokenWriter(db, Snapshot.inside(db))
    names = [
        name
        for name, lexicon in snapshot.lexicons.items()
        if lexicon.counts()[1:].any() or (len(lexicon) == 1 and name in snapshot.attributes)
    ]
    ids = {}
    for name in names:
        lexicon = snapshot.lexicons[name]
        values = lexicon.values().set(pl.Series(lexicon.counts() == 0), "")
        if name == states.RESHAPED:
            tells_words = ~values.is_in(["", states.BREAK_PUT, states.BREAK_TAKEN])
            values = values.set(tells_words, states.SOMEHOW_RESHAPED)
        elif name.startswith(states.WAS):
            values = values.set(values != "", states.WITHHELD)
        ids[name] = tokens.lexicon(name).encode(values)
    with tokens.attempt():
        for index, start in enumerate(snapshot.blocks.token_bounds[:-1].tolist()):
            progress.report(start, len(snapshot))
            block = snapshot.blocks.passage(index)
            columns = {name: ids[name][old] for name, old in block.columns.items() if name in ids}
            marks = _present_marks(snapshot, block, start, respelled, described)
            tokens.append(replace(block, columns=columns, marks=marks))
    tokens.save()
    listed = [name for name in names if name in snapshot.attributes]
    Attribute.update(listed=True).where(Attribute.name.in_(listed)).execute(db)


def _present_marks(
    snapshot: Snapshot, block: Passage, start: int, respelled: set[int], described: set[int]
) -> dict[str, Marks]:
    """Some marks still hold a document's first spelling, name or metadata."""
    documents, marks = snapshot.documents, dict(block.marks)
    if originals := marks.pop(layers.ORIGINAL, None):
        owners = documents.ids[documents.at(originals.offsets + start)].tolist()
        kept = [m for m, id in zip(originals.items(), owners, strict=True) if id not in respelled]
        marks[layers.ORIGINAL] = Marks.of(kept)
    if described and (comments := marks.pop(layers.CONLLU_BEFORE, None)):
        lines = comments.texts.to_series()
        about = lines.str.contains(ABOUT_DOCUMENT).arg_true().to_numpy()
        owners = documents.at(comments.offsets[about] + start).tolist()
        present = [
            _present_comment(documents, at, line) if documents.ids[at] in described else line
            for at, line in zip(owners, lines.gather(about), strict=True)
        ]
        kept_lines = lines.scatter(about, pl.Series(present, dtype=pl.String))
        offsets = comments.offsets[kept_lines.is_not_null().to_numpy()]
        marks[layers.CONLLU_BEFORE] = Marks(offsets, Texts.of_series(kept_lines.drop_nulls()))
    return {layer: found for layer, found in marks.items() if len(found)}


def _present_comment(documents: Documents, index: int, line: str) -> str | None:
    key, value = statement(line)
    if key is None:
        now = documents.names[index] if value and _is_renamed(documents, index) else value
    else:
        now = documents.metadata[key][index] if key in documents.metadata else ""
    if now == value:
        return line
    return f"{line.partition('=')[0].rstrip()} = {' '.join(now.splitlines())}" if now else None


def _is_renamed(documents: Documents, index: int) -> bool:
    return not is_namesake(documents.names[index], documents.imported_names[index])


def _copy_documents(
    snapshot: Snapshot, db: pw.Database, described: pl.DataFrame, respelled: set[int]
) -> None:
    documents = snapshot.documents
    with snapshot.reading() as old:
        query = Document.select(Document.source, Source.imported).order_by(Document.id)
        sources = rows(old, query.join(Source, on=Document.source == Source.id))
    former = {*described.filter(pl.col("action").is_in([log.RENAME, log.REMOVE]))["document"]}
    files: dict[int, tuple[int, str, str, str]] = {}
    for (id, time), (path, format), name in zip(
        sources, documents.sources, documents.names, strict=True
    ):
        # This kind of path is parted at both kinds of slash.
        file = PureWindowsPath(path).name
        is_former = file.partition(".")[0] in former or PureWindowsPath(path).stem in former
        files.setdefault(id, (id, name if is_former else file, format, time))
    put_rows(db, [Source.id, Source.path, Source.format, Source.imported], files.values())
    ids = documents.ids.tolist()
    columns = {
        Document.id: ids,
        Document.name: documents.names,
        Document.imported_name: [
            (documents.names if _is_renamed(documents, at) else documents.imported_names)[at]
            for at in range(len(ids))
        ],
        Document.source: [id for id, _ in sources],
        Document.tokens: np.diff(documents.token_bounds).tolist(),
        Document.sentences: np.diff(documents.sentence_bounds).tolist(),
        Document.fingerprint: [
            own if ":" in own or (own and id not in respelled) else alias
            for id, own, alias in zip(ids, documents.fingerprints, aliases(snapshot), strict=True)
        ],
    }
    put_rows(db, list(columns), zip(*columns.values(), strict=True))
    for key, values in documents.all_metadata.items():
        document_rows.describe(db, ((id, {key: v}) for id, v in zip(ids, values, strict=True) if v))
