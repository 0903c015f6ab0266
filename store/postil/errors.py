"""The failures that Postil explains to its user. Any other exception is a bug."""


class PostilError(Exception):
    """A failure whose message is written for the user."""

    def __reduce__(self) -> tuple[object, ...]:
        """Unpickled without `__init__`, whose arguments differ from one kind to another."""
        return type(self).__new__, (type(self), *self.args), vars(self)


class InputError(PostilError):
    """A file cannot be imported."""

    def __init__(self, file: str, line: int | None, cause: str) -> None:
        super().__init__(f"{file}, line {line}: {cause}" if line else f"{file}: {cause}")
        self.file = file
        self.line = line
        self.cause = cause


class CorpusError(PostilError):
    """The corpus file cannot be opened, read or changed."""


class BusyError(CorpusError):
    """Another program is writing to the corpus. It will pass."""


class StaleError(CorpusError):
    """A result was used after the corpus that it came from had changed."""

    def __init__(self) -> None:
        super().__init__("The corpus has changed since this result was made. Search again.")


class QueryError(PostilError):
    """A query or pattern is not understood. `column` counts characters from 1."""

    def __init__(self, cause: str, column: int | None = None) -> None:
        super().__init__(f"column {column}: {cause}" if column else cause)
        self.cause = cause
        self.column = column


class Cancelled(PostilError):
    """The user stopped the work. Nothing was changed."""

    def __init__(self) -> None:
        super().__init__("Cancelled. Nothing was changed.")


NO_MEMORY = "There is not enough memory for this. Nothing was lost."


def lacks_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or str(error) == "can't start new thread"
