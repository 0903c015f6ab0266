"""The grid's filters, as conditions of the query tree."""

from dataclasses import dataclass
from enum import StrEnum

from postil.errors import QueryError
from postil.wording import shortened
lazy from postil.query.syntax import limits, regex, tree
lazy from postil.query.syntax.tree import Condition


class FilterError(QueryError):
    def __init__(self, filter_column: str, cause: str) -> None:
        super().__init__(f"{filter_column}: {cause}")
        self.filter_column = filter_column


class Mode(StrEnum):
    EXACT = "is"
    CONTAINS = "contains"
    STARTS = "starts with"
    REGEX = "matches"


_NEGATED = {
    Mode.EXACT: "is not",
    Mode.CONTAINS: "does not contain",
    Mode.STARTS: "does not start with",
    Mode.REGEX: "does not match",
}


@dataclass(frozen=True)
class ColumnFilter:
    """Either typed `text`, or `values` picked from a list. A pattern must match the whole value."""

    column: str
    text: str = ""
    mode: Mode = Mode.EXACT
    match_case: bool = False
    negated: bool = False
    values: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.text or self.values)

    def condition(self) -> Condition:
        try:
            limits.check_text(self.text)
            if self.mode == Mode.REGEX:
                regex.check(self.text)
        except QueryError as error:
            raise FilterError(self.column, error.cause) from None
        literal = regex.escape(self.text)
        patterns = {
            Mode.EXACT: literal,
            Mode.CONTAINS: f".*{literal}.*",
            Mode.STARTS: f"{literal}.*",
        }
        test: Condition = tree.OneOf(self.column, self.values)
        if not self.values:
            pattern = patterns.get(self.mode, self.text)
            test = tree.Test(self.column, pattern, ignore_case=not self.match_case)
        return tree.Not(test) if self.negated else test

    def __str__(self) -> str:
        mode = Mode.EXACT if self.values else self.mode
        what = " or ".join(value or "(empty)" for value in self.values) or self.text
        case = " (Aa)" if self.match_case and not self.values else ""
        return f"{self.column} {_NEGATED[mode] if self.negated else mode} {shortened(what)}{case}"
