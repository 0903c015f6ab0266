"""What to import, and what the user has said about it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

lazy from postil.editing.reviewer import Reviewer
lazy from postil.formats.annotating import Annotator
lazy from postil.formats.headers import Guess
lazy from postil.formats.reader import Options
lazy from postil.importing import importer
lazy from postil.importing.report import ImportReport


@dataclass(frozen=True)
class Import:
    """`columns` names every file's columns. `corrections` maps a guess to the right names."""

    paths: tuple[str | os.PathLike[str], ...]
    format: str | None = None
    columns: tuple[str, ...] | None = None
    encoding: str | None = None
    tagger: str | None = None
    repair: bool = True
    corrections: Mapping[tuple[str, ...], tuple[str, ...]] = field(default_factory=dict)

    def guesses(self) -> list[Guess]:
        """The files whose columns would have to be guessed, and that have no correction yet."""
        found = importer.preview(self.paths, Options(encoding=self.encoding))
        return [guess for guess in found if guess.columns not in self.corrections]

    def run(self, reviewer: Reviewer) -> ImportReport:
        """The good files are imported even if others are refused."""
        annotator = Annotator(self.tagger, self.repair, reviewer.progress)
        options = Options(self.format, self.columns, self.encoding, self.corrections, annotator)
        with reviewer.change(lambda: report.description(), is_import=True) as editor:
            report = importer.import_files(editor, self.paths, options, reviewer.progress)
        return report
