"""The names and metadata that a patch brings, or takes back."""

import polars as pl

from postil.editing.history import edits as log
from postil.exchange.patches.own_edits import SUBJECT
from postil.exchange.patches.receiver import Receiver


def describe(receiver: Receiver, edits: pl.DataFrame) -> pl.DataFrame:
    """One step. Returns the edits that now hold, with `was_made` for those that held before."""
    editor, is_name = receiver.editor, edits["action"][0] == log.RENAME
    snapshot, documents = editor.snapshot, editor.snapshot.documents
    blank, cells = [""] * len(documents), edits["owner", "attribute"].rows()
    here = pl.Series(
        (documents.names if is_name else documents.metadata.get(key, blank))[at]
        for at, key in cells
    )
    firsts = documents.token_bounds[edits["owner"].to_numpy()]
    is_own = receiver.protected.holds_cells(snapshot, edits.select(SUBJECT).to_series(), firsts)
    is_free = (here == edits["old"]) & pl.Series(~is_own)
    edits = edits.with_columns(here=here, was_made=here == edits["new"], is_free=is_free)
    receiver.report.dispute(edits.filter(was_made=False, is_free=False))

    def change(some: pl.DataFrame) -> None:
        described: dict[int, dict[str, str]] = {}
        for at, key, new in some["owner", "attribute", "new"].rows():
            if is_name:
                editor.rename(editor.snapshot.documents.names[at], new)
            else:
                described.setdefault(at, {})[key] = new
        editor.describe(described)

    made = receiver.make(edits.filter("is_free", was_made=False), change)
    return pl.concat([edits.filter("was_made"), made])
