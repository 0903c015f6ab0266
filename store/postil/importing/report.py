"""What an import read, recovered and refused."""

from dataclasses import dataclass, field

from postil.errors import InputError
from postil.wording import counted, listed, quoted, sizes


@dataclass
class ImportReport:
    """`notes` pairs a file's name with something that was recovered, assumed or skipped."""

    files: int = 0
    documents: int = 0
    sentences: int = 0
    tokens: int = 0
    notes: list[tuple[str, str]] = field(default_factory=list)
    failures: list[InputError] = field(default_factory=list)
    # How many documents that the corpus already had were given new metadata.
    described: int = 0
    first_name: str = field(default="", repr=False)

    def description(self) -> str:
        """For the history."""
        if self.documents == 1:
            return f"Import {quoted(self.first_name)}"
        if self.documents:
            return f"Import {counted(self.documents, 'document')}"
        return "Import metadata" if self.described else "Import stop words"

    def headline(self) -> str:
        refused = f" {counted(len(self.failures), 'file')} refused." if self.failures else ""
        updated = f"Updated the metadata of {counted(self.described, 'document')}."
        if not self.documents:
            return (updated if self.described else "Nothing was imported.") + refused
        found = sizes(self.documents, self.sentences, self.tokens)
        more = f" {updated}" if self.described else ""
        return f"Imported {found} from {counted(self.files, 'file')}.{more}{refused}"

    def grouped_notes(self) -> list[str]:
        """A line for each note. One that many files share is listed once."""
        files: dict[str, list[str]] = {}
        for name, note in self.notes:
            files.setdefault(note, []).append(name)
        return [f"{listed(names)}: {note}" for note, names in files.items()]

    def raise_failures(self) -> None:
        """Raise the first refusal, with the rest of the report attached to it."""
        if self.failures:
            for line in str(self).split("\n")[1:]:
                self.failures[0].add_note(line)
            raise self.failures[0]

    def __str__(self) -> str:
        failures = [str(failure) for failure in self.failures]
        return "\n".join([*failures, *self.grouped_notes(), self.headline()])
