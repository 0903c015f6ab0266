"""Plain searches: a word or a phrase, with `*`, `?` and `|`, in any case.

People type text as it is written, and corpora split it in their own ways: "don't" may be
`do n't`, and "real-time" one token or three. So a phrase matches every way of cutting it into
words that the corpus has, and a contraction such as "du" matches the words that it stands for.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

import numpy as np

from postil.annotation.region_layers import is_contraction
from postil.annotation.regions import FORM
from postil.errors import QueryError
from postil.progress import Progress
from postil.query.engine.catalogue import Catalogue
from postil.query.engine.conditions import prepare
from postil.query.engine.context import Context
from postil.query.engine.executor import Matches, execute
from postil.query.engine.fields import StoredField
from postil.query.syntax import dialects, grammar, limits, regex, tree
from postil.storage.layers import SURFACE
from postil.storage.regions import CONTRACTION
from postil.storage.snapshot import Snapshot
from postil.view import View

MAX_PIECES = 200
_MAX_CHARACTERS = 2000
_LONGEST_WORD = 12
_MAX_CUTTINGS = 200
_MAX_ALTERNATIVES = 200
# A lemma counts as a word's own if it has this share of its uses; rarer ones are tagger's slips.
_LEMMA_SHARE = 0.1
_PLACEHOLDERS = ("", "_", "-PRON-", "<unknown>", "@card@")

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_PIECE = re.compile(
    rf"(?:\\.|[^\s\\*?])*+[*?]\S*|\\.|[{_UNSPACED}]|\w+(?=n['’]t\b)|can(?=not\b)|[^\W{_UNSPACED}]+|\S",
    re.IGNORECASE,
)
_BAR = r"(?<!\\)\|"
# Alternatives in brackets; whole phrases with a spaced bar between them; and single words.
_ALTERNATIVES = (
    rf"\(([^()|]+(?:{_BAR}[^()|]+)+)\)",
    r"^(.+ \| .+)$",
    rf"(?<!\S)([^\s|]+(?:{_BAR}[^\s|]+)+)(?!\S)",
)


def find(
    view: View,
    text: str,
    strategy: str = "longest",
    all_forms: bool = False,
    progress: Progress | None = None,
) -> Matches:
    return execute(view, parse_search(view.whole(), text, all_forms), strategy, progress)


def parse_search(view: View, text: str, all_forms: bool = False) -> tree.Query:
    """Plain text or a query. Only the tokens in view help to interpret it.

    Text such as `'n'` or `$x` could be either. If it is no good as a query, and the corpus has it
    as text, it is text.
    """
    limits.check_text(text)
    plain = partial(_parse_plain, _Words(view, all_forms), text)

    def occurs(query: tree.Query) -> bool:
        return len(execute(view, query).starts) > 0

    if dialects.is_certainly_cql(text):
        return grammar.parse(text)
    if not dialects.looks_like_cql(text):
        return plain()
    try:
        _check_brackets(view.snapshot, text)
        query = grammar.parse(text)
        is_one_string = re.fullmatch(dialects.SINGLE_QUOTED, text.strip())
        if is_one_string and (occurs(_as_one_word(text)) or not occurs(query)):
            return plain()
    except QueryError:
        with suppress(QueryError):
            if occurs(query := plain()):
                return query
        raise
    return query


def _as_one_word(text: str) -> tree.Query:
    return tree.Query(tree.Token(_test("word", text.strip(), wild=False)))


def _check_brackets(snapshot: Snapshot, text: str) -> None:
    """CQP would read `pos="NOUN"` as a search for the word NOUN, with the name pos."""
    if found := re.match(r"""\s*(\w+)\s*=\s*["']""", text):
        try:
            Catalogue.of(snapshot).field_name(found[1])
        except QueryError:
            return
        raise QueryError(f'a condition goes in square brackets, as in [{found[1]}="…"]', 1)


def _parse_plain(words: _Words, text: str) -> tree.Query:
    text = re.sub(r"[ \t\n]+", " ", unicodedata.normalize("NFC", text)).strip(" ")
    if not text:
        raise QueryError("type a word, a phrase or a query")
    if len(text) > _MAX_CHARACTERS:
        raise QueryError(f"a phrase may have at most {MAX_PIECES} words and signs")
    phrases = list(islice(_phrases(words, text), _MAX_ALTERNATIVES + 1))
    if len(phrases) > _MAX_ALTERNATIVES:
        raise QueryError(f"a search may have at most {_MAX_ALTERNATIVES} alternatives")
    options = tuple(_phrase(words, phrase) for phrase in phrases)
    return tree.Query(options[0] if len(options) == 1 else tree.Choice(options))


def _phrases(words: _Words, text: str) -> Iterator[str]:
    """Each way to choose among the text's alternatives."""
    for number, pattern in enumerate(_ALTERNATIVES):
        if found := re.search(pattern, text):
            options = [
                each.strip(" ") for each in re.split(r" \| " if number == 1 else _BAR, found[1])
            ]
            if words.token(found[0], required=False):
                options.append(found[0].replace("|", r"\|"))
            for option in filter(None, options):
                yield from _phrases(words, text[: found.start()] + option + text[found.end() :])
            return
    yield text


def _phrase(words: _Words, text: str) -> tree.Pattern:
    pieces = list(islice(_PIECE.finditer(text), MAX_PIECES + 1))
    if len(pieces) > MAX_PIECES:
        raise QueryError(f"a phrase may have at most {MAX_PIECES} words and signs")
    # following[n] holds the words that start at piece n, each with the piece after its end.
    following = [
        [
            (token, last + 1)
            for last in range(first, min(first + _LONGEST_WORD, len(pieces)))
            if (
                token := words.token(
                    text[pieces[first].start() : pieces[last].end()], first == last
                )
            )
        ]
        for first in range(len(pieces))
    ]
    parts = list(_stretches(following)) or [words.token(text, True) or tree.Token()]
    return parts[0] if len(parts) == 1 else tree.Sequence(tuple(parts))


def _stretches(following: list[list[tuple[tree.Pattern, int]]]) -> Iterator[tree.Pattern]:
    """The phrase, cut where no word reaches across. Each stretch is a choice of its cuttings."""

    def cuttings(start: int, end: int) -> Iterator[tree.Pattern]:
        paths: list[tuple[tuple[tree.Pattern, ...], int]] = [((), start)]
        while paths:
            tokens, at = paths.pop()
            if at == end:
                yield tokens[0] if len(tokens) == 1 else tree.Sequence(tokens)
            else:
                paths += [((*tokens, token), after) for token, after in following[at]]

    start = reach = 0
    for at, words in enumerate(following):
        reach = max(reach, *(after for _, after in words))
        if reach == at + 1:
            options = tuple(islice(cuttings(start, reach), _MAX_CUTTINGS + 1))
            if len(options) > _MAX_CUTTINGS:
                raise QueryError("this can be cut into words in too many ways; search for less")
            yield options[0] if len(options) == 1 else tree.Choice(options)
            start = reach


class _Words:
    def __init__(self, view: View, all_forms: bool) -> None:
        self._context = Context(view.snapshot, Progress())
        self._catalogue = Catalogue.of(view.snapshot)
        self._all_forms = all_forms
        self._view = view

    def token(self, text: str, required: bool) -> tree.Pattern | None:
        """One written word. Unless `required`, None if the corpus has no such word."""
        if text == "*":
            return tree.Token()
        wild = text != "?" and bool(re.search(r"(?<!\\)[*?]", text))
        if wild and not required:
            return None
        test, contraction = _test("word", text, wild), self._contraction(text, wild)
        if not required and not self._context.filter(test).count:
            return contraction
        if self._all_forms:
            lemmas = tree.OneOf("lemma", () if wild else self._lemmas(test))
            test = tree.Or((test, _test("lemma", text, wild), lemmas))
        return tree.Choice((tree.Token(test), contraction)) if contraction else tree.Token(test)

    def _contraction(self, text: str, wild: bool) -> tree.Pattern | None:
        """The lexicon is asked first, so that other words need not read the contractions."""
        snapshot = self._view.snapshot
        if SURFACE not in snapshot.lexicons or not is_contraction(snapshot, CONTRACTION):
            return None
        written = self._catalogue.cache.get(
            SURFACE, lambda: StoredField(snapshot.columns[SURFACE], snapshot.lexicons[SURFACE])
        )
        test = _test(FORM, text, wild)
        if not prepare(test, lambda *_: written, len(snapshot), Progress()).count:
            return None
        if CONTRACTION not in self._catalogue.region_names():
            return None
        if not len(self._catalogue.regions(CONTRACTION).starts):
            return None
        return tree.Enclosed(tree.Region(CONTRACTION, test), tree.Repeat(tree.Token(), 1, None))

    def _lemmas(self, word: tree.Condition) -> tuple[str, ...]:
        lemma = self._catalogue.field("lemma")
        uses = self._context.filter(word).positions(Progress())
        uses = self._view.spans.restrict(uses)
        counts = np.bincount(lemma.take(uses))
        common = np.flatnonzero(counts >= max(_LEMMA_SHARE * counts.sum(), 1))
        return tuple(v for v in lemma.vocabulary.values.gather(common) if v not in _PLACEHOLDERS)


def _test(name: str, text: str, wild: bool) -> tree.Condition:
    def spelled(found: re.Match[str]) -> str:
        if wild and found[0] in "*?":
            return ".*" if found[0] == "*" else "."
        return regex.escape(found[0][-1])

    pattern = re.sub(r"\\[*?|\\]|.", spelled, text, flags=re.DOTALL)
    # A keyboard's apostrophe finds a typesetter's.
    spellings = dict.fromkeys([pattern, pattern.replace("'", "’"), pattern.replace("’", "'")])
    tests = tuple(tree.Test(name, spelling, ignore_case=True) for spelling in spellings)
    return tests[0] if len(tests) == 1 else tree.Or(tests)
