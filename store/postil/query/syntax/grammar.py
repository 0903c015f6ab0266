"""The corpus query language: from text to tree, with errors that say what was expected."""

import re
from dataclasses import replace
from functools import cache
from typing import Any

import lark

from postil.errors import QueryError
from postil.query.syntax import dialects, limits, tree
from postil.query.syntax.tree import ANYTHING, Condition, Edge, Pattern, Region

_GRAMMAR = r"""
query: [RESULT_NAME] [MODIFIER] choice where? within* ";"?
where: "::" any
within: "within" NAME -> within_name
      | "within" "<" NAME metadata "/>"
      | "within" "<" NAME metadata ">"

?choice: sequence ("|" sequence)*
?sequence: element+
?element: unit | unit QUANTIFIER -> repeat
?unit: token
     | "@" token -> target
     | "(" choice ")"
     | "<" NAME metadata ">" -> opening
     | "<" test ">" -> opening_with_value
     | "</" NAME ">" -> closing
     | "<" NAME metadata "/>" -> whole_region
token: "[" any? "]" | STRING [FLAGS] -> word

metadata: any*
?any: all ("|" all)*
?all: factor ("&" factor)*
?factor: test | "!" factor -> negation | "(" any ")"
test: NAME OPERATOR STRING [FLAGS]

RESULT_NAME: /[^\W\d][\w-]*\s*=/
MODIFIER: /\(\?\s*\w+\s*\)/
OPERATOR: "!==" | "==" | "!=" | "="
QUANTIFIER: /[?*+]|\{\s*\d*\s*(,\s*\d*\s*)?\}/
FLAGS: /%\w*/
NAME: /[^\W\d][\w.:-]*(\[\w+\])?/ | /`[^`]+`/
STRING: /"(\\.|""|[^"\\])*"/s | /'(\\.|''|[^'\\])*'/s
%ignore /\s+/
"""

_EXPECTED = {
    "NAME": "a name, such as lemma",
    "STRING": 'a value in quotes, such as "tree"',
    "OPERATOR": "= or !=",
    "RSQB": "]",
    "RPAR": ")",
    "LSQB": "[",
    "MORETHAN": ">",
    "AMPERSAND": "&",
    "VBAR": "|",
    "WITHIN": "within",
}


def parse(text: str) -> tree.Query:
    query: tree.Query = _parsed(text, "query")
    limits.check_pattern(query.pattern)
    return query


def parse_condition(text: str) -> Condition:
    """A condition without its brackets, such as `genre="news" & year="19.."`."""
    return _without_anchors(_parsed(text, "any"), allowed=("_", "match"))


def _parsed(text: str, start: str) -> Any:
    limits.check_text(text)
    try:
        return _parser().parse(text, start=start)
    except lark.UnexpectedInput as error:
        raise dialects.unsupported(text) or _explained(text, error) from None


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, parser="lalr", start=["query", "any"], transformer=_Builder())


def _explained(text: str, error: lark.UnexpectedInput) -> QueryError:
    ended = isinstance(error, lark.UnexpectedToken) and error.token.type == "$END"
    at = len(text) if ended else error.pos_in_stream or 0
    accepted = error.interactive_parser.accepts()
    if "STRING" in accepted and text[at : at + 1] in ('"', "'"):
        return QueryError("this quote is never closed", at + 1)
    wanted = [phrase for name, phrase in _EXPECTED.items() if name in accepted]
    if "$END" in accepted:
        wanted.append("the end of the query")
    found = re.match(r"\w+|.", text[at:], re.DOTALL)
    instead = f", not {found[0][:20]}" if found else " before the end"
    return QueryError(f"expected {' or '.join(wanted)}{instead}", at + 1)


def _column(token: lark.Token) -> int:
    return (token.start_pos or 0) + 1


def _test(name: str, column: int, string: lark.Token, flags: str, literal: bool) -> tree.Test:
    mark = string[0]
    literal |= "l" in flags

    def unescaped(found: re.Match[str]) -> str:
        if found[0] in (mark + mark, "\\" + mark):
            return mark
        return "\\" if literal and found[0] == "\\\\" else found[0]

    pattern = re.sub(rf"\\.|{mark}{mark}", unescaped, string[1:-1])
    return tree.Test(name, pattern, literal, "c" in flags, "d" in flags, column, _column(string))


def _flags(flags: lark.Token | None) -> str:
    if flags is not None and not re.fullmatch("%[cdl]+", flags):
        cause = "the flags are %c (ignore case), %d (ignore accents) and %l (literal)"
        raise QueryError(cause, _column(flags))
    return flags or ""


def _without_anchors(condition: Condition, allowed: tuple[str, ...]) -> Condition:
    """`allowed` are the prefixes, as in `match.word`, that mean the token being tested."""
    match condition:
        case tree.Test(name) if "." in name:
            anchor, _, field = name.partition(".")
            if anchor in allowed:
                return replace(condition, name=field)
            if anchor in tree.ANCHORS:
                cause = f"a reference to the anchor {anchor} is not supported here"
                raise QueryError(cause, condition.column)
        case tree.Not(inner):
            return tree.Not(_without_anchors(inner, allowed))
        case tree.And(parts) | tree.Or(parts):
            return type(condition)(tuple(_without_anchors(part, allowed) for part in parts))
    return condition


def _paired(parts: list[Pattern]) -> list[Pattern]:
    """An opening tag and its closing tag enclose one region, as in CQP."""
    paired: list[Pattern] = []
    for part in parts:
        if isinstance(part, Edge) and not part.opens:
            for at in reversed(range(len(paired))):
                first = paired[at]
                if isinstance(first, Edge) and first.opens and _same(first.region, part.region):
                    part = tree.Enclosed(first.region, tree.Sequence(tuple(paired[at + 1 :])))
                    del paired[at:]
                    break
        paired.append(part)
    return paired


def _same(opening: Region, closing: Region) -> bool:
    return closing.name == opening.name or closing.name.startswith(opening.name + "_")


@lark.v_args(inline=True)
class _Builder(lark.Transformer[lark.Token, Any]):
    def query(
        self,
        _name: str | None,
        modifier: lark.Token | None,
        pattern: Pattern,
        *rest: Region | Condition,
    ) -> tree.Query:
        """CQP's name for the result, as in `A = …`, changes nothing."""
        strategy = modifier and modifier.strip("(?) \t\n")
        if modifier and strategy not in tree.STRATEGIES:
            cause = f"the strategy (?{strategy}) is not supported; use (?longest) or (?standard)"
            raise QueryError(cause, _column(modifier))
        within = tuple(part for part in rest if isinstance(part, Region))
        where = [part for part in rest if not isinstance(part, Region)]
        return tree.Query(pattern, within, where[0] if where else ANYTHING, strategy)

    def where(self, condition: Condition) -> Condition:
        return _without_anchors(condition, allowed=("_", "match"))

    def within(self, name: lark.Token, condition: Condition = ANYTHING) -> Region:
        return Region(name.strip("`"), condition, _column(name))

    within_name = within

    def choice(self, *options: Pattern) -> Pattern:
        return tree.Choice(options)

    def sequence(self, *parts: Pattern) -> Pattern:
        return tree.Sequence(tuple(_paired(list(parts))))

    def repeat(self, body: Pattern, quantifier: lark.Token) -> Pattern:
        spelled = {"?": "0,1", "*": "0,", "+": "1,"}.get(quantifier, quantifier[1:-1])
        numbers = [part.strip() for part in spelled.split(",")]
        if not any(numbers):
            raise QueryError(
                "expected a number in the braces, as in {2} or {0,3}", _column(quantifier)
            )
        least, most = (limits.repetition(n, _column(quantifier)) for n in (numbers[0], numbers[-1]))
        if most is not None and most < (least or 0):
            raise QueryError("the smaller number comes first, as in {1,3}", _column(quantifier))
        return tree.Repeat(body, least or 0, most)

    def target(self, token: tree.Token) -> Pattern:
        return replace(token, target=True)

    def opening(self, name: lark.Token, condition: Condition) -> Pattern:
        return Edge(self.within(name, condition), opens=True)

    def opening_with_value(self, test: Condition) -> Pattern:
        """CQP's `<text_genre="news">`."""
        inner = test.condition if isinstance(test, tree.Not) else test
        assert isinstance(inner, tree.Test)
        return Edge(Region(re.split("[._]", inner.name)[0], test, inner.column), opens=True)

    def closing(self, name: lark.Token) -> Pattern:
        return Edge(self.within(name), opens=False)

    def whole_region(self, name: lark.Token, condition: Condition) -> Pattern:
        return tree.Enclosed(self.within(name, condition), tree.Repeat(tree.Token(), 1, None))

    def token(self, condition: Condition = ANYTHING) -> Pattern:
        return tree.Token(_without_anchors(condition, allowed=("_",)))

    def word(self, string: lark.Token, flags: lark.Token | None) -> Pattern:
        return tree.Token(_test("word", _column(string), string, _flags(flags), False))

    def metadata(self, *conditions: Condition) -> Condition:
        return tree.And(conditions)

    def any(self, *conditions: Condition) -> Condition:
        return tree.Or(conditions)

    def all(self, *conditions: Condition) -> Condition:
        return tree.And(conditions)

    def negation(self, condition: Condition) -> Condition:
        return condition.condition if isinstance(condition, tree.Not) else tree.Not(condition)

    def test(
        self, name: lark.Token, operator: str, string: lark.Token, flags: lark.Token | None
    ) -> Condition:
        test = _test(name.strip("`"), _column(name), string, _flags(flags), operator.endswith("=="))
        return tree.Not(test) if operator.startswith("!") else test
