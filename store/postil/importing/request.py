"""What to import, and what the user has said about it."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from postil.importing.choices import Choice
from postil.importing.plan import Plan
from postil.progress import Progress
lazy from postil.editing.reviewer import Reviewer
lazy from postil.formats.annotating import Annotator
lazy from postil.formats.reader import Options
lazy from postil.formats.source import Source
lazy from postil.importing import importer
lazy from postil.importing.discovery import discovered
lazy from postil.importing.planning import make_plan
lazy from postil.importing.report import ImportReport


@dataclass(frozen=True)
class Import:
    """`choice` is for every file. `choices` are for single ones, by their paths in the plan."""

    paths: tuple[str | os.PathLike[str], ...]
    choice: Choice = field(default_factory=Choice)
    tagger: str | None = None
    repair: bool = True
    choices: Mapping[str, Choice] = field(default_factory=dict)

    def plan(self, progress: Progress, only: str | None = None) -> Plan:
        """`only` is the path of the one file to plan for."""
        options = self._options(progress)
        with discovered(self.paths) as found:
            return make_plan(found, options, only, progress)

    def run(self, reviewer: Reviewer) -> ImportReport:
        """The good files are imported even if others are refused."""
        options = self._options(reviewer.progress)
        with (
            discovered(self.paths) as found,
            reviewer.change(lambda: report.description(), is_import=True) as editor,
        ):
            report = importer.import_files(editor, found, options, reviewer.progress)
        return report

    def _options(self, progress: Progress) -> Callable[[Source], Options]:
        annotator, usual = Annotator(self.tagger, self.repair, progress), self.choice.checked()
        checked = {each: each.over(usual).checked() for each in set(self.choices.values())}
        own = {path: checked[each] for path, each in self.choices.items()}
        return lambda source: own.get(source.path, usual).apply(source, annotator)
