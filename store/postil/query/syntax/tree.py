"""What a query means. CQL, plain searches and the grid's filters all become this tree.

`column` says where in the query's text a node came from, for messages.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

STRATEGIES = ("longest", "standard")
# CQP's names for the places in a match.
ANCHORS = ("match", "matchend", "target", "keyword", "collocate")


@dataclass(frozen=True)
class Test:
    """The whole value of a field matches a regular expression, or equals a literal."""

    name: str
    pattern: str
    literal: bool = False
    ignore_case: bool = False
    ignore_accents: bool = False
    column: int | None = field(default=None, compare=False)
    pattern_column: int | None = field(default=None, compare=False)


@dataclass(frozen=True)
class OneOf:
    """A field has one of these values, exactly as stored."""

    name: str
    values: tuple[str, ...]


@dataclass(frozen=True)
class Not:
    condition: Condition


@dataclass(frozen=True)
class And:
    conditions: tuple[Condition, ...]


@dataclass(frozen=True)
class Or:
    conditions: tuple[Condition, ...]


type Condition = Test | OneOf | Not | And | Or
ANYTHING = And(())


@dataclass(frozen=True)
class Region:
    """The regions of one name, such as `s`, whose metadata meets a condition."""

    name: str
    condition: Condition = ANYTHING
    column: int | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Token:
    condition: Condition = ANYTHING
    target: bool = False


@dataclass(frozen=True)
class Edge:
    """The gap at which a region opens or closes. It takes up no token."""

    region: Region
    opens: bool


@dataclass(frozen=True)
class Enclosed:
    """`body` covers one whole region."""

    region: Region
    body: Pattern


@dataclass(frozen=True)
class Sequence:
    parts: tuple[Pattern, ...]


@dataclass(frozen=True)
class Choice:
    options: tuple[Pattern, ...]


@dataclass(frozen=True)
class Repeat:
    body: Pattern
    least: int
    most: int | None


type Pattern = Token | Edge | Enclosed | Sequence | Choice | Repeat


@dataclass(frozen=True)
class Query:
    """`where` is a condition on a match's first token. A `strategy` overrules the caller's."""

    pattern: Pattern
    within: tuple[Region, ...] = ()
    where: Condition = ANYTHING
    strategy: str | None = None


def children(pattern: Pattern) -> tuple[Pattern, ...]:
    match pattern:
        case Sequence(inner) | Choice(inner):
            return inner
        case Repeat(body=body) | Enclosed(body=body):
            return (body,)
    return ()


def walk(pattern: Pattern) -> Iterator[Pattern]:
    yield pattern
    for child in children(pattern):
        yield from walk(child)


def shortest(pattern: Pattern) -> int:
    """The fewest tokens that a match can have."""
    match pattern:
        case Token():
            return 1
        case Sequence(parts):
            return sum(map(shortest, parts))
        case Choice(options):
            return min(map(shortest, options))
        case Repeat(body, least):
            return least * shortest(body)
        case Enclosed(body=body):
            return max(1, shortest(body))
    return 0
