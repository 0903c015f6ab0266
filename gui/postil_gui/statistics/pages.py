"""The analyses on offer: each has its own few controls, and says how it is worked out."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QComboBox, QWidget

from postil.analysis import collocations, ngrams, overview
from postil.analysis.counted_tokens import Analysis, Counted, Options
from postil.analysis.distribution import distribution
from postil.analysis.frequencies import frequencies
from postil.analysis.keywords import keywords
from postil.analysis.profile import LISTED, profile
from postil.errors import PostilError
from postil.query.engine.executor import Matches
from postil.spans import Spans
from postil.wording import counted as in_words
from postil_gui.search.scope import ScopeChoice
from postil_gui.statistics.page import Page, Work
from postil_gui.widgets.basics import label


def _at_least(count: int) -> str:
    return f", with a count of {count:,} or more" if count > 1 else ""


class OverviewPage(Page):
    title = "Overview"

    def make_controls(self) -> list[QWidget]:
        self.of = self.choice("What to list", ["Documents", "Tags", "Sentence lengths"])
        return [self.of]

    def work(self) -> Work:
        of = self.of.currentIndex()

        def run(counted: Counted) -> tuple[Analysis, str]:
            make = (
                overview.documents,
                lambda c: frequencies(c.by("pos")),
                overview.sentence_lengths,
            )[of]
            totals = overview.totals(counted)
            nouns = {
                "documents": "document",
                "sentences": "sentence",
                "tokens": "token",
                "types": "type",
            }
            return make(counted), ", ".join(
                in_words(totals[key], noun) for key, noun in nouns.items()
            )

        return run


class WordsPage(Page):
    title = "Frequencies"

    def work(self) -> Work:
        def run(counted: Counted) -> tuple[Analysis, str]:
            found = frequencies(counted, dispersion=True)
            return found, in_words(len(found.table), "type")

        return run


class NgramsPage(Page):
    title = "N-grams"
    stopped = "sequences of stop words alone"

    def make_controls(self) -> list[QWidget]:
        self.length = self.number("Length", 2, ngrams.MAX_LENGTH, 3)
        self.slot = self.choice(
            "Open slot", ["no open slot", *(f"slot {n} open" for n in range(1, 9))]
        )
        self.around = self.text("Around a word", "around a word")
        self.pattern = self.text("Tag pattern", "or tags: ADJ+ NOUN+")
        self.pattern.setMinimumWidth(160)
        self.least = self.number("Least count", 1, 10**6, 2)
        return [
            label("Length"),
            self.length,
            self.slot,
            self.around,
            self.pattern,
            label("at least"),
            self.least,
        ]

    def left_out(self, options: Options) -> list[str]:
        return [] if self.pattern.text().strip() else super().left_out(options)

    def work(self) -> Work:
        length, least, pattern, around = (
            self.length.value(),
            self.least.value(),
            self.pattern.text(),
            self.around.text(),
        )
        slot = self.slot.currentIndex() - 1 if 0 < self.slot.currentIndex() <= length else None

        def run(counted: Counted) -> tuple[Analysis, str]:
            if pattern.strip():
                found = ngrams.by_pattern(counted, pattern, least, around.strip())
            else:
                found = ngrams.ngrams(counted, length, least, around.strip(), slot)
            return found, in_words(len(found.table), "sequence") + _at_least(least)

        return run


class CollocatesPage(Page):
    title = "Collocates"
    measure = "log_dice"
    is_about_hits = True

    def make_controls(self) -> list[QWidget]:
        self.left = self.number("Tokens before", 0, collocations.MAX_WINDOW, 5)
        self.right = self.number("Tokens after", 0, collocations.MAX_WINDOW, 5)
        self.least = self.number("Least count", 1, 10**6, 3)
        self.look = self.choice("Chart", ["Network", "Bars"])
        return [
            self.left,
            label("before,"),
            self.right,
            label("after, at least"),
            self.least,
            self.look,
        ]

    def around(self) -> Callable[[Counted, Matches], Analysis]:
        left, right, least = self.left.value(), self.right.value(), self.least.value()
        return lambda counted, matches: collocations.collocates(
            counted, matches, left, right, least
        )

    def work(self) -> Work:
        hits, around, least = self.hits(), self.around(), self.least.value()

        def run(counted: Counted) -> tuple[Analysis, str]:
            found, about = hits(counted)
            return around(counted, found.matches), f"Near {about}{_at_least(least)}"

        return run


class KeywordsPage(Page):
    title = "Keywords"
    measure = "log_likelihood"

    def make_controls(self) -> list[QWidget]:
        self.against = ScopeChoice(
            self.session, self.state, first="The rest of the corpus", other_corpora=True
        )
        self.against.changed.connect(self.changed)
        return [label("Compared with"), self.against]

    def work(self) -> Work:
        resolve, other, name = (
            self.against.resolver(),
            self.against.other_corpus(),
            self.against.currentText(),
        )
        include, selection = self.session.include_excluded, self.session.selection

        def run(focus: Counted) -> tuple[Analysis, str]:
            about, snapshot = "", focus.snapshot
            everything = None if include else without_excluded(snapshot, None)
            is_all = len(focus.scope) == len(snapshot if everything is None else everything)
            spans = None if other else resolve(snapshot)
            if is_all and other is None and spans is None:
                if len(snapshot.documents) < 2:
                    raise PostilError(
                        "Keywords compare two texts. Add a document, or open another corpus."
                    )
                # With nothing chosen, the useful question is about the document being read.
                index = snapshot.documents.of((selection or (0, 0))[0])
                focus = replace(
                    focus, within=focus.scope & Spans.of([snapshot.documents.span(index)])
                )
                about = f"{snapshot.documents.names[index]}: "
            if other is None and spans is None:
                spans = focus.scope.complement(len(snapshot))
            there = snapshot if other is None else other
            reference = replace(
                focus, snapshot=there, within=spans if include else without_excluded(there, spans)
            )
            sizes = f"{in_words(len(focus.scope), 'token')} against {len(reference.scope):,}"
            return keywords(focus, reference, min_count=2), f"{about}{sizes} ({name}){_at_least(2)}"

        return run


class ProfilePage(Page):
    title = "Word profile"

    def make_controls(self) -> list[QWidget]:
        self.lemma = self.text("Lemma", "a lemma; else the selected word")
        self.lemma.setMinimumWidth(240)
        return [self.lemma]

    def left_out(self, options: Options) -> list[str]:
        return super().left_out(Options(tags=options.tags))

    def work(self) -> Work:
        typed, (start, end) = self.lemma.text().strip(), self.session.selection or (0, 0)
        find = self.state.typed_hits()

        def run(counted: Counted) -> tuple[Analysis, str]:
            at = np.arange(start, min(end, start + 1, len(counted.snapshot)))
            if not typed and not len(at) and find is not None:
                at = find(counted.snapshot, counted.progress).matches.starts[:1].astype(np.int64)
            if not typed and not len(at):
                raise PostilError("Type a word above, or select one in the text.")
            lemma = (
                typed
                or "".join(counted.snapshot.texts("lemma", at))
                or "".join(counted.snapshot.texts("word", at))
            )
            return profile(
                counted, lemma
            ), f"“{lemma[:40]}”: up to {LISTED} of the commonest in each list"

        return run


class DistributionPage(Page):
    title = "Distribution"
    measure = "per_million"
    chooses_tokens = False
    is_about_hits = True

    def make_controls(self) -> list[QWidget]:
        self.key = self.choice("Metadata field", ["document"])
        self.key.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        return [label("Over"), self.key]

    def work(self) -> Work:
        if result := self.state.current:
            chosen = self.key.currentText()
            self.key.clear()
            self.key.addItems(result.metadata)
            self.key.setCurrentText(chosen)
        hits, key = self.hits(), self.key.currentText()

        def run(counted: Counted) -> tuple[Analysis, str]:
            found, about = hits(counted)
            if found.population is None:
                return distribution(counted, found.matches, key), about
            about += f"; the rates are those of all {len(found.population):,}"
            return distribution(counted, found.matches, key, found.population.matches), about

        return run


PAGES = (
    OverviewPage,
    WordsPage,
    NgramsPage,
    CollocatesPage,
    KeywordsPage,
    ProfilePage,
    DistributionPage,
)
