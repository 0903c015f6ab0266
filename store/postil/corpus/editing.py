"""Correcting and reviewing a corpus."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

lazy import polars as pl

from postil.corpus.base import BaseCorpus, Scope, StrPath, spans_of
from postil.errors import PostilError
from postil.progress import Progress
from postil.query.spans import Spans
from postil.storage.database import new_revision
from postil.storage.snapshot import Snapshot
lazy from postil.formats.raw.annotating import Annotator
lazy from postil.review.findings import find
lazy from postil.review.history import changes
lazy from postil.review.history import edits as edit_log
lazy from postil.review.history.transaction import Transaction
lazy from postil.review.notes import note_table
lazy from postil.review.patches.file import write_patch
lazy from postil.review.patches.report import PatchReport
lazy from postil.review.reviewer import Reviewer, Where
lazy from postil.transfer.output import replacing
lazy from postil.transfer.retagging import original_text, reread_document, tag_document


class Editing(BaseCorpus):
    def tag_document(
        self, name: str, tagger: str | None = None, progress: Progress | None = None
    ) -> None:
        """Fill in a document's empty lemmas and tags."""
        with self.reviewer().change(lambda: f"Tag “{name}”") as editor:
            annotator = Annotator(tagger, progress=progress or Progress())
            tag_document(editor, editor.snapshot.documents.index(name), annotator)

    def original_text(self, name: str) -> str | None:
        """What a reconstructed document was made from; None for any other."""
        snapshot = self.snapshot()
        return original_text(snapshot, snapshot.documents.index(name))

    def reread_document(
        self,
        name: str,
        repair: bool = False,
        tagger: str | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Make a reconstructed document again from its original text, without repair or with."""
        with self.reviewer().change(
            lambda: f"Read “{name}” again with{'' if repair else 'out'} repair"
        ) as editor:
            annotator = Annotator(tagger, repair, progress or Progress())
            reread_document(editor, editor.snapshot.documents.index(name), annotator)

    def findings(
        self, limit: int | None = None, *, scope: Scope = None, progress: Progress | None = None
    ) -> pl.DataFrame:
        """Likely annotation faults, best first. Nothing is changed."""
        snapshot = self.snapshot()
        return find(snapshot, spans_of(snapshot, scope), progress or Progress())[:limit]

    def accept(self, findings: pl.DataFrame, progress: Progress | None = None) -> None:
        """Do what these rows of `findings()` suggest."""
        self.reviewer(progress=progress).accept(findings)

    def dismiss(self, findings: pl.DataFrame) -> None:
        self.reviewer().dismiss(findings)

    def edit(self, where: Where | str, /, **values: object) -> int:
        """Correct a position, several, or a query's hits: `edit('"issn"', pos="NOUN")`."""
        # A corpus may have an attribute named `progress`.
        progress = given if isinstance(given := values.get("progress"), Progress) else None
        values = {name: v for name, v in values.items() if not isinstance(v, Progress)}
        found = self.search(where, progress=progress) if isinstance(where, str) else where
        return self.reviewer(progress=progress).set(found, _as_texts(values))

    def split_token(self, position: int, parts: Sequence[str]) -> None:
        text = parts if isinstance(parts, str) else " ".join(parts)
        self.reviewer().reshape("split token", position, text=text)

    def merge_tokens(self, start: int, end: int, word: str = "") -> None:
        self.reviewer().reshape("merge tokens", start, end - start, word)

    def split_sentence(self, position: int) -> None:
        """Start a new sentence at a token."""
        self.reviewer().reshape("split sentence", position)

    def merge_sentences(self, position: int) -> None:
        """Join the sentence that holds a token to the one before it."""
        self.reviewer().reshape("merge sentences", position)

    def note(self, position: int, text: str | None, sentence: bool = False) -> None:
        self.reviewer().note(position, text or "", sentence)

    def notes(self) -> pl.DataFrame:
        return note_table(self.snapshot())

    def exclude(self, start: int, end: int, on: bool = True) -> None:
        """Leave a stretch out of searches and counts, or bring it back."""
        self.reviewer().exclude(_stretch(start, end), on)

    def mark_reviewed(self, start: int, end: int, on: bool = True) -> None:
        self.reviewer().mark_reviewed(_stretch(start, end), on)

    def rename_document(self, name: str, new_name: str) -> None:
        self.reviewer().rename(name, new_name)

    def set_metadata(self, documents: str | Iterable[str], values: Mapping[str, object]) -> None:
        """Describe documents. An empty value removes its key."""
        names = [documents] if isinstance(documents, str) else list(documents)
        self.reviewer().describe(names, _as_texts(values))

    def remove_documents(
        self, names: str | Iterable[str], progress: Progress | None = None
    ) -> None:
        self.reviewer(progress=progress).remove([names] if isinstance(names, str) else list(names))

    def undo(self, progress: Progress | None = None) -> str:
        """Take back the last change. Returns its description."""
        return self.reviewer(progress=progress).step(back=True)

    def redo(self, progress: Progress | None = None) -> str:
        return self.reviewer(progress=progress).step(back=False)

    def history(self, edits: bool = False, progress: Progress | None = None) -> pl.DataFrame:
        """A row a change; or, with `edits`, a row for each edit that is in force."""
        snapshot = self.snapshot()
        return edit_log.table(snapshot, progress=progress) if edits else changes.table(snapshot)

    def export_patch(self, path: StrPath, progress: Progress | None = None) -> int:
        """Write the corrections for a colleague's copy. Returns how many edits it holds."""
        snapshot = self.snapshot()
        with replacing(Path(path), snapshot.reading) as temporary:
            return write_patch(snapshot, temporary, progress or Progress())

    def apply_patch(self, path: StrPath, progress: Progress | None = None) -> PatchReport:
        return self.reviewer(progress=progress).apply_patch(Path(path))

    def reviewer(self, seen: Snapshot | None = None, progress: Progress | None = None) -> Reviewer:
        """The edits above. Given a snapshot, it refuses them if the corpus has changed since."""
        return Reviewer(self._transaction, self.author, seen, progress)

    @contextmanager
    def _transaction(self) -> Iterator[Transaction]:
        with self._writing(revision := new_revision()) as (db, before):
            transaction = Transaction(db, before)
            yield transaction
            if transaction.has_written:
                transaction.tokens.save()
                self.moves.record(before.revision, revision, transaction.moves())
            else:
                db.execute_sql("ROLLBACK")
        with self._lock, self._database.read():
            # Unless nothing was stored, or another program has written since.
            if self._database.revision() == revision:
                like = before if transaction.sets_only_values else None
                after = Snapshot.of(self._database, like)
                transaction.pass_on(after)
                self._snapshot = after


def _stretch(start: int, end: int) -> Spans:
    if end < start:
        raise PostilError(f"A stretch cannot end at {end:,}, before its start at {start:,}.")
    return Spans.of([(start, end)])


def _as_texts(values: Mapping[str, object]) -> dict[str, str]:
    return {name: "" if value is None else str(value) for name, value in values.items()}
