"""What a patch did, and what it left alone."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from postil.arrays import Bools
from postil.editing.history.edits import DESCRIBE, REGION, RENAME
from postil.editing.states import shown_name
from postil.wording import counted, quoted, shortened

GONE = "the token is not there, or has been split or merged here"


@dataclass
class PatchReport:
    applied: int = 0
    already: int = 0
    conflicts: list[str] = field(default_factory=list)
    # Edits of an earlier patch that their author has undone since.
    taken_back: int = 0
    # The documents that have another text here than the sender's of the same name.
    differing: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        back = f" took back {self.taken_back:,};" if self.taken_back else ""
        said = (
            f"Applied {counted(self.applied, 'edit')};{back} {self.already:,} already made; "
            f"{counted(len(self.conflicts), 'conflict')} left alone."
        )
        if len(self.differing) == 1:
            return f"{said} The texts of {quoted(self.differing[0])} differ."
        if self.differing:
            return f"{said} The texts of {len(self.differing):,} documents differ."
        return said

    def count(self, holding: pl.DataFrame) -> None:
        """Of edits that now hold, `was_made` marks those that held before."""
        self.already += (made := int(holding["was_made"].sum()))
        self.applied += len(holding) - made

    def keep(self, edits: pl.DataFrame, wanted: pl.Series | Bools, cause: str) -> pl.DataFrame:
        """The others are conflicts."""
        self.refuse(edits.filter(~wanted), cause)
        return edits.filter(wanted)

    def refuse(self, edits: pl.DataFrame, cause: str) -> None:
        for row in edits.iter_rows(named=True):
            self.conflicts.append(f"{address(row)}: {cause}; {_what_was_done(row)}")

    def dispute(self, edits: pl.DataFrame) -> None:
        """For edits whose value is another `here`."""
        for row in edits.iter_rows(named=True):
            what = f"{subject(row)} is {quoted(row['here'])} here"
            self.conflicts.append(f"{address(row)}: {what}; {_what_was_done(row, named=False)}")


def as_cause(message: str) -> str:
    """A refusal's sentence, as a clause of a conflict."""
    return message[0].lower() + message[1:].removesuffix(".")


def address(row: dict[str, Any]) -> str:
    if row["action"] in (RENAME, DESCRIBE):
        return str(row["document"])
    return f"{row['document']} {row['sid']}:{row['tid']} {quoted(row['word'])}"


def subject(row: dict[str, Any]) -> str:
    return "the name" if row["action"] == RENAME else shown_name(row["attribute"])


def _what_was_done(row: dict[str, Any], named: bool = True) -> str:
    author, action, is_undo = row["author"], row["action"], row["turns"] % 2
    if action in ("set", "annotate", RENAME, DESCRIBE):
        old, new = (quoted(row[side] or "") for side in ("sent_old", "sent_new"))
        did = f"changed {subject(row)} from" if named else "changed"
        return f"{author} {did} {old} to {new}{' by an undo' * is_undo}"
    tokens, is_on = counted(row["length"], "token"), row["new"] != ""
    if action == REGION:
        old, new = (shortened(row[f"sent_{side}"], 80) for side in ("old", "new"))
        what = f"the region {row['attribute']} on {tokens}"
        did = f"changed {what} from {old} to {new}" if new else f"removed {what}"
        return f"{author} {did if old else f'put {what} as {new}'}{' by an undo' * is_undo}"
    did = {
        "split token": f"split it into {quoted(row['new'])}",
        "merge tokens": f"merged {tokens}",
        "split sentence": "started a sentence here",
        "merge sentences": "joined this sentence to the one before",
        "leave out": f"{'left out' if is_on else 'brought back'} {tokens}",
        "review": f"marked {tokens} as {'' if is_on else 'not '}reviewed",
    }[action]
    return f"{author} {did}{', and has undone that' * is_undo}"
