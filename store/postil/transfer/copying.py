"""A copy to pass on: the corpus as it stands, with nothing that was removed or replaced."""

import json
from dataclasses import replace
from pathlib import PureWindowsPath

import numpy as np
import peewee as pw
import polars as pl

from postil.formats.batch import is_namesake
from postil.formats.conllu.documents import ABOUT_DOCUMENT, statement
from postil.progress import Progress
from postil.review import states, structure
from postil.review.history import edits as log
from postil.review.origins import document_edits, origins_of
from postil.review.patches import fingerprints
from postil.review.patches.file import known_turns
from postil.storage import document_writer, layers
from postil.storage.documents import Documents
from postil.storage.entries import (
    OWN_LIST,
    SEARCH_SETTINGS,
    SEARCHES,
    STOP_WORDS,
    SUBCORPORA,
    read_entries,
)
from postil.storage.models import Attribute, Document, Entry, PastChange, Source, put_rows, rows
from postil.storage.packing import Texts
from postil.storage.passage import Marks, Passage
from postil.storage.snapshot import Snapshot
from postil.storage.token_writer import TokenWriter


def copy_present(snapshot: Snapshot, db: pw.Database, progress: Progress) -> None:
    """Into an empty corpus. It is built value by value, so that nothing else comes along."""
    respelled, turns = _survey(snapshot)
    described = document_edits(snapshot)
    _copy_tokens(snapshot, db, respelled, set(described["document_id"]), progress)
    _copy_documents(snapshot, db, described)
    put_rows(db, [PastChange.key, PastChange.turns], turns.items())
    entries = [
        (kind, name, value)
        for kind in (SEARCHES, SUBCORPORA)
        for name, value in read_entries(snapshot.reading, kind).items()
    ]
    for name, settings in read_entries(snapshot.reading, SEARCH_SETTINGS).items():
        for step in (step for step in settings["steps"] if step.get("lines")):
            step["lines"] = _in_present_tokens(snapshot, step["lines"])
        entries.append((SEARCH_SETTINGS, name, settings))
    # An imported list is named after its folder.
    if lists := read_entries(snapshot.reading, STOP_WORDS):
        entries.append((STOP_WORDS, OWN_LIST, sorted({w for each in lists.values() for w in each})))
    rows_of_entries = [(kind, name, json.dumps(value)) for kind, name, value in entries]
    put_rows(db, [Entry.kind, Entry.name, Entry.value], rows_of_entries)


def _in_present_tokens(snapshot: Snapshot, lines: dict[str, list[float]]) -> dict[str, list[int]]:
    """A saved sample is counted in imported tokens, and the copy's are the present ones."""
    ids, origins = snapshot.documents.ids, origins_of(snapshot)
    is_there = np.isin(lines["documents"], ids)
    documents, starts, ends = (
        np.array(lines[key])[is_there] for key in ("documents", "starts", "ends")
    )
    owners = ids.searchsorted(documents)
    firsts = origins.next_offsets(owners, starts)
    firsts -= origins.of(owners, firsts) > starts
    lasts = origins.next_offsets(owners, ends)
    return {"documents": documents.tolist(), "starts": firsts.tolist(), "ends": lasts.tolist()}


def _survey(snapshot: Snapshot) -> tuple[set[int], dict[str, int]]:
    """The ids of the documents whose words were changed, and the turns of every known change."""
    reverted = log.taken_back(snapshot)
    respelled: set[int] = set()
    turns = known_turns(snapshot, reverted)
    changes_words = pl.col("action").is_in(structure.TOKEN_ACTIONS) | (
        pl.col("attribute") == "word"
    )
    for batch in log.batches(snapshot):
        edits = log.standing(batch, reverted)
        respelled.update(edits.filter(changes_words)["document_id"].unique())
        for key, count in edits.filter(pl.col("key") != "")["key", "turns"].unique().rows():
            turns[key] = max(turns.get(key, 0), count)
    return respelled, turns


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
        if not name.startswith(states.WAS)
        and (lexicon.counts()[1:].any() or (len(lexicon) == 1 and name in snapshot.attributes))
    ]
    ids = {}
    for name in names:
        lexicon = snapshot.lexicons[name]
        values = lexicon.values().set(pl.Series(lexicon.counts() == 0), "")
        if name == states.RESHAPED:
            values = values.set(~values.is_in([states.BREAK_PUT, states.BREAK_TAKEN]), "")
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


def _copy_documents(snapshot: Snapshot, db: pw.Database, described: pl.DataFrame) -> None:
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
        Document.fingerprint: fingerprints.of_documents(snapshot),
    }
    put_rows(db, list(columns), zip(*columns.values(), strict=True))
    for key, values in documents.all_metadata.items():
        document_writer.describe(
            db, ((id, {key: v}) for id, v in zip(ids, values, strict=True) if v)
        )
