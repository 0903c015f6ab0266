"""This copy, while a patch is applied to it."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from postil.editing.editor import PROVENANCE, Editor
from postil.editing.origins import Origins
from postil.errors import CorpusError, PostilError
from postil.exchange.patches import placing
from postil.exchange.patches.own_edits import Protected
from postil.exchange.patches.report import PatchReport, as_cause


@dataclass(frozen=True)
class Receiver:
    editor: Editor
    origins: Origins
    report: PatchReport
    protected: Protected

    def placed(self, edits: pl.DataFrame) -> pl.DataFrame:
        return placing.placed(self.editor.snapshot, self.origins, edits)

    def make(self, edits: pl.DataFrame, change: Callable[[pl.DataFrame], object]) -> pl.DataFrame:
        """Make edits of one step, in their author's name. Returns those that were not refused.

        If `change` refuses them, it is tried on each half, until the edits at fault are found.
        """
        if edits.is_empty():
            return edits
        self.editor.provenance = edits.select(PROVENANCE).row(0, named=True)
        try:
            change(edits)
        except CorpusError:
            raise
        except PostilError as error:
            if half := len(edits) // 2:
                return pl.concat([self.make(some, change) for some in (edits[:half], edits[half:])])
            self.report.refuse(edits, as_cause(str(error)))
            return edits.clear()
        finally:
            self.editor.provenance = {}
        return edits
