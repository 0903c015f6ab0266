"""Giving newly read documents their rows: never overwriting one, and never doubling one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime

import peewee as pw

from postil.formats.source import Source
from postil.progress import Progress
from postil.review import history
from postil.review.transaction import Transaction
from postil.storage import document_writer, models
from postil.storage.models import Document, put_rows, rows
from postil.storage.snapshot import Snapshot
from postil.storage.token_writer import TokenWriter
from postil.transfer.report import listed
from postil.wording import quoted


@dataclass(eq=False)
class Arrival:
    """A document whose tokens have been written."""

    name: str
    source: Source
    format: str
    metadata: Mapping[str, str]
    tokens: int
    sentences: int


def admit(
    db: pw.Database, tokens: TokenWriter, arrivals: list[Arrival], progress: Progress
) -> list[Arrival]:
    """Store the documents, less those that the corpus already has. Returns those that stay.

    Whether a document is new is known only at its end, and it may be too large to hold. So
    every one is written first, and the rare repeat is taken out again.
    """
    stored = {name for (name,) in rows(db, Document.select(Document.name))}
    ids = _insert(db, arrivals)
    repeats = _repeats(db, arrivals, ids, progress)
    kept = [
        (id, a) for at, (id, a) in enumerate(zip(ids, arrivals, strict=True)) if at not in repeats
    ]
    _note_repeats([arrivals[at] for at in sorted(repeats)], {a.source for _, a in kept})
    if repeats and kept:
        indexes = [len(stored) + at for at in repeats]
        document_writer.remove(db, Snapshot.inside(db), tokens, indexes)
    names = _free_names([arrival for _, arrival in kept], stored)
    sql, _ = Document.update(name="").where(Document.id == 0).bind(db).sql()
    db.cursor().executemany(sql, zip(names, (id for id, _ in kept), strict=True))
    document_writer.describe(db, ((id, arrival.metadata) for id, arrival in kept))
    return [arrival for _, arrival in kept]


def _insert(db: pw.Database, arrivals: list[Arrival]) -> list[int]:
    """The names are stand-ins, until it is known which documents stay."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    formats = {arrival.source: arrival.format for arrival in arrivals}
    table = models.Source
    put_rows(
        db,
        [table.path, table.format, table.imported],
        [(s.path, f, now) for s, f in formats.items()],
    )
    sources = dict(zip(formats, _last_ids(db, table, len(formats)), strict=True))
    put_rows(
        db,
        [
            Document.name,
            Document.imported_name,
            Document.source,
            Document.tokens,
            Document.sentences,
        ],
        (
            (f"\t{at}", a.name, sources[a.source], a.tokens, a.sentences)
            for at, a in enumerate(arrivals)
        ),
    )
    return _last_ids(db, Document, len(arrivals))


def _last_ids(db: pw.Database, table: type[models.Source | Document], count: int) -> list[int]:
    last = rows(db, table.select(pw.fn.max(table.id)))[0][0] or 0
    return list(range(last - count + 1, last + 1))


def _repeats(
    db: pw.Database, arrivals: list[Arrival], ids: list[int], progress: Progress
) -> set[int]:
    """The arrivals that equal a document of their name, as that came from another file."""
    namesakes: defaultdict[str, list[int]] = defaultdict(list)
    stored = Document.select(Document.id, Document.name, Document.imported_name)
    for id, *names in rows(db, stored.where(Document.id < min(ids, default=0))):
        for name in set(names):
            namesakes[name].append(id)
    snapshot = None
    repeats, unsure = set(), {}
    waiting: list[tuple[str, int]] = []
    for at, (id, arrival) in enumerate(zip(ids, arrivals, strict=True)):
        if at and arrival.source is not arrivals[at - 1].source:
            for name, earlier in waiting:
                namesakes[name].append(earlier)
            waiting.clear()
        if others := namesakes.get(arrival.name):
            progress.check()
            snapshot = snapshot or Snapshot.inside(db)
            if any(_same(snapshot, id, other) for other in others):
                repeats.add(at)
                continue
            unsure[at] = [other for other in others if other < ids[0]]
        waiting.append((arrival.name, id))
    if snapshot is not None and any(unsure.values()):
        changed = history.changed_documents(snapshot)
        unsure = {at: found for at, others in unsure.items() if (found := [*changed & {*others}])}
        if unsure:
            with _uncorrected(db, progress) as original:
                repeats |= {
                    at for at in unsure if any(_same(original, ids[at], id) for id in unsure[at])
                }
    return repeats


@contextmanager
def _uncorrected(db: pw.Database, progress: Progress) -> Iterator[Snapshot]:
    db.execute_sql("SAVEPOINT uncorrected")
    transaction = Transaction(db, Snapshot.inside(db))
    history.undo_all(transaction, progress)
    yield transaction.snapshot
    db.execute_sql("ROLLBACK TO uncorrected")


def _note_repeats(repeats: list[Arrival], partly_new: set[Source]) -> None:
    names: defaultdict[Source, list[str]] = defaultdict(list)
    for arrival in repeats:
        names[arrival.source].append(quoted(arrival.name))
    for source, repeated in names.items():
        which = f": {listed(repeated)}" if source in partly_new else ""
        source.note(f"Already in the corpus, so not imported again{which}.")


def _same(snapshot: Snapshot, *ids: int) -> bool:
    documents, step = snapshot.documents, 1 << 20
    (start, end), (other, other_end) = map(documents.span, documents.ids.searchsorted(ids).tolist())
    return end - start == other_end - other and all(
        snapshot.passage(start + at, min(start + at + step, end)).same_as(
            snapshot.passage(other + at, min(other + at + step, other_end))
        )
        for at in range(0, end - start, step)
    )


def _free_names(arrivals: list[Arrival], taken: set[str]) -> list[str]:
    names = []
    tried: dict[str, int] = {}
    renamed: defaultdict[Source, list[str]] = defaultdict(list)
    wanted = {arrival.name for arrival in arrivals}
    for arrival in arrivals:
        name = arrival.name
        while name in taken or (name != arrival.name and name in wanted):
            tried[arrival.name] = tried.get(arrival.name, 1) + 1
            name = f"{arrival.name} ({tried[arrival.name]})"
        if name != arrival.name:
            renamed[arrival.source].append(quoted(name))
        taken.add(name)
        names.append(name)
    for source, new_names in renamed.items():
        source.note(f"Another document has the same name, so imported as {listed(new_names)}.")
    return names
