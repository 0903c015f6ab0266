"""The names and metadata that a patch brings, or takes back."""

import polars as pl

from postil.editing.editor import PROVENANCE, Editor
from postil.editing.history import edits as log
from postil.errors import PostilError
from postil.exchange.patches.own_edits import SUBJECT, Protected
from postil.exchange.patches.report import PatchReport, as_cause


def describe(
    editor: Editor, protected: Protected, edits: pl.DataFrame, report: PatchReport
) -> pl.DataFrame:
    """One step. Returns the edits that now hold, with `was_made` for those that held before."""
    snapshot, is_name = editor.snapshot, edits["action"][0] == log.RENAME
    documents = snapshot.documents
    blank, cells = [""] * len(documents), edits["owner", "attribute"].rows()
    values = [
        (documents.names if is_name else documents.metadata.get(key, blank))[at]
        for at, key in cells
    ]
    firsts = documents.token_bounds[edits["owner"].to_numpy()]
    is_own = protected.holds_cells(snapshot, edits.select(SUBJECT).to_series(), firsts)
    here = pl.col("here")
    edits = edits.with_columns(here=pl.Series(values, dtype=pl.String)).with_columns(
        was_made=here == pl.col("new"),
        is_free=(here == pl.col("old")) & pl.lit(pl.Series(~is_own)),
    )
    report.dispute(edits.filter(~pl.col("was_made"), ~pl.col("is_free")))
    made, waiting = edits.filter("was_made"), edits.filter(~pl.col("was_made"), "is_free")
    for (_, *provenance), some in waiting.group_by(
        pl.col("owner") * is_name, *PROVENANCE, maintain_order=True
    ):
        given = dict(zip(PROVENANCE, provenance, strict=True))
        described: dict[int, dict[str, str]] = {}
        for at, key, value in some["owner", "attribute", "new"].rows():
            described.setdefault(at, {})[key] = value
        try:
            if is_name:
                editor.rename(some["here"][0], some["new"][0], **given)
            else:
                editor.describe(described, **given)
        except PostilError as error:
            report.refuse(some, as_cause(str(error)))
        else:
            made = pl.concat([made, some])
    return made
