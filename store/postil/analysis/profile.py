"""One page for a lemma: its forms, its tags, its spread, and the words that it goes with."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

lazy import numpy as np
lazy import polars as pl

from postil.analysis.token_filter import TokenFilter
from postil.progress import Progress
lazy from postil.analysis.counted_tokens import Analysis, CountedTokens, Row
lazy from postil.annotation.relations import head_positions
lazy from postil.concordance import lines
lazy from postil.query.engine import counting
lazy from postil.query.engine.catalogue import Catalogue
lazy from postil.query.engine.executor import Matches
lazy from postil.query.syntax import tree
lazy from postil.text.tagsets import word_class
lazy from postil.view import View

LISTED = 15
_SUBJECTS, _OBJECTS = "nsubj(:.*)?|nsubjpass", "obj|dobj"
_MODIFIERS = "amod|advmod|compound(:.*)?|nn"

# A section's title, what finds its hits, and the field that they are counted by.
type Section = tuple[str, tree.Pattern, str]


@dataclass(frozen=True)
class Profile:
    """A word that is no lemma stands for its commonest one. Without lemmas, words are used."""

    tokens: TokenFilter
    lemma: str = ""

    def count(self, view: View, progress: Progress) -> Analysis:
        by_word = replace(self.tokens, attribute="word")
        return _profile(CountedTokens(view, by_word, progress), self.lemma)


def _profile(counted: CountedTokens, lemma: str) -> Analysis:
    catalogue = Catalogue.of(counted.snapshot)
    name = "lemma" if counted.snapshot.lexicons["lemma"].counts()[1:].any() else "word"
    lemmas = counted.by(name, counted.filter.ignore_case)
    if not len(lemmas.find(tree.Token(lemmas.is_value(lemma))).starts):
        uses = counted.find(
            tree.Token(tree.Test("word", lemma, literal=True, ignore_case=True))
        ).starts
        lemma = lemmas.field.texts(uses).mode().sort()[0] if len(uses) else lemma
    tags = tree.OneOf("pos", tuple(counted.filter.tags)) if counted.filter.tags else tree.ANYTHING
    this = tree.And((lemmas.is_value(lemma), tags))
    sections: list[Section] = [
        (title, tree.Token(this), by)
        for title, by in (("forms", "word"), ("tags", "pos"), ("documents", "document"))
    ]
    uses = counted.find(tree.Token(this)).starts
    has_trees = {"head", "deprel"} <= set(counted.snapshot.attributes)
    arcs: list[Section] = []
    if has_trees and 2 * np.count_nonzero(catalogue.field("deprel").take(uses)) > len(uses):
        arcs += _by_dependencies(counted, this, lemmas.is_value(lemma), name)
    else:
        sections += _by_tags(counted, this, name)
    found, tables = {}, []
    for section in sections + arcs:
        title, pattern, by = section
        matches = counted.find(pattern)
        if section in arcs:
            matches = _with_counted_heads(counted, matches)
        field = (
            catalogue.lower_case(by)
            if counted.filter.ignore_case and by not in ("pos", "document")
            else catalogue.field(by)
        )
        ids, values = lines.groups(field, matches, per_token=True)
        found[title] = (matches, ids, values)
        table = counting.count_table(values, "value", counting.count_ids(ids, len(values)))
        tables.append(table.head(LISTED).select(pl.lit(title).alias("section"), pl.all()))

    def examples(row: Row) -> Matches:
        matches, ids, values = found[row["section"]]
        return matches.pick(np.flatnonzero((values == row["value"]).to_numpy()[ids]))

    return Analysis(pl.concat(tables), examples)


def _with_counted_heads(counted: CountedTokens, matches: Matches) -> Matches:
    heads = head_positions(counted.snapshot).take(matches.starts)
    return matches.pick(np.flatnonzero(~counted.view.left_out.holds(heads)))


def _by_dependencies(
    counted: CountedTokens, this: tree.Condition, lemma: tree.Condition, name: str
) -> Iterator[Section]:
    assert isinstance(lemma, tree.OneOf)
    under = tree.OneOf(f"head.{name}", lemma.values)
    if counted.filter.tags:
        under_tagged: tree.Condition = tree.And(
            (under, tree.OneOf("head.pos", tuple(counted.filter.tags)))
        )
    else:
        under_tagged = under
    for title, relation in (
        ("modifiers", _MODIFIERS),
        ("subjects", _SUBJECTS),
        ("objects", _OBJECTS),
    ):
        yield title, tree.Token(tree.And((under_tagged, tree.Test("deprel", relation)))), name
    for title, relation in (
        ("modifies", _MODIFIERS),
        ("subject of", _SUBJECTS),
        ("object of", _OBJECTS),
    ):
        yield title, tree.Token(tree.And((this, tree.Test("deprel", relation)))), f"head.{name}"


def _by_tags(counted: CountedTokens, this: tree.Condition, name: str) -> Iterator[Section]:
    tags = counted.snapshot.lexicons["pos"].values().to_list()

    def of(*classes: str) -> tree.Condition:
        return tree.OneOf("pos", tuple(tag for tag in tags if word_class(tag) in classes))

    def node(*classes: str) -> tree.Token:
        return tree.Token(tree.And((this, of(*classes))))

    def marked(*classes: str) -> tree.Token:
        return tree.Token(of(*classes), target=True)

    def up_to(count: int, *classes: str) -> tree.Repeat:
        return tree.Repeat(tree.Token(of(*classes)), 0, count)

    nouns = ("NOUN", "PROPN")
    to_object, to_verb = up_to(4, "DET", "ADJ", "NUM", *nouns), up_to(2, "AUX", "ADV")
    patterns: dict[str, tuple[tree.Pattern, ...]] = {
        "modifiers": (marked("ADJ", "ADV", *nouns), node("ADJ", *nouns)),
        "subjects": (marked("PRON", *nouns), to_verb, node("VERB")),
        "objects": (node("VERB"), to_object, marked(*nouns)),
        "modifies": (node("ADJ", "ADV", *nouns), marked(*nouns)),
        "subject of": (node(*nouns), to_verb, marked("VERB")),
        "object of": (marked("VERB"), to_object, node(*nouns)),
    }
    for title, parts in patterns.items():
        yield title, tree.Sequence(parts), name
