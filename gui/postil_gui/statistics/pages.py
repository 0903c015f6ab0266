"""The analyses on offer: each has its own few controls, and says how it is worked out."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QSpinBox, QWidget

from postil.analysis import collocations, ngrams, overview
from postil.analysis.counted import Analysis, Counted, Options
from postil.analysis.distribution import distribution
from postil.analysis.frequencies import frequencies
from postil.analysis.keywords import keywords
from postil.analysis.profile import profile
from postil.errors import PostilError
from postil.query.executor import Matches
from postil.query.spans import Spans
from postil.review.states import without_excluded
from postil.wording import counted as in_words
from postil_gui.search.scope import ScopeChoice
from postil_gui.state.search import SearchState
from postil_gui.state.session import Session
from postil_gui.widgets.basics import label, named, row

# Given what to count, it gives the analysis and a line about it. It runs off the UI thread.
Work = Callable[[Counted], tuple[Analysis, str]]


class Page(QObject):
    """`measure` is the column that the chart shows until the user sorts by another."""

    changed = Signal()
    title: str
    measure = "count"
    chooses_tokens = True
    is_about_hits = False
    # What choosing "No stop words" leaves out.
    stopped = "stop words"

    def __init__(self, session: Session, state: SearchState) -> None:
        super().__init__(session)
        self.session, self.state = session, state

    @cached_property
    def controls(self) -> QWidget:
        """Made when the page is first turned to, which must be before `work` is called."""
        return row(*self.make_controls(), None, margins=(0, 0, 0, 0))

    def make_controls(self) -> list[QWidget]:
        return []

    def left_out(self, options: Options) -> list[str]:
        """What the choices keep out of this page's table."""
        chosen = {
            "punctuation": not options.punctuation,
            self.stopped: options.stop_words,
            "other tags": options.tags,
        }
        return [name for name, is_so in chosen.items() if is_so]

    def work(self) -> Work:
        raise NotImplementedError

    def choice(self, name: str, items: list[str]) -> QComboBox:
        box = named(QComboBox(), name)
        box.addItems(items)
        box.activated.connect(self.changed)
        return box

    def number(self, name: str, low: int, high: int, value: int) -> QSpinBox:
        box = named(QSpinBox(minimum=low, maximum=high, value=value), name)
        box.setKeyboardTracking(False)
        box.valueChanged.connect(self.changed)
        return box

    def text(self, name: str, hint: str) -> QLineEdit:
        box = named(QLineEdit(placeholderText=hint), name)
        box.setMinimumWidth(110)
        box.returnPressed.connect(self.changed)
        return box

    def hits(self) -> Callable[[Counted], tuple[Matches, str]]:
        find, name = self.state.typed_hits(), self.state.typed[0].label if self.state.typed else ""

        def within(counted: Counted) -> tuple[Matches, str]:
            if find is None:
                raise PostilError(
                    "Search for a word or a query first. This page is about its hits."
                )
            matches = find(counted.snapshot, counted.progress).matches
            matches = matches.pick(counted.scope.holds(matches.starts).nonzero()[0])
            return matches, f"{in_words(len(matches.starts), 'hit')} of “{name[:40]}”"

        return within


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
            return found, in_words(len(found.table), "sequence")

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
        hits, around = self.hits(), self.around()

        def run(counted: Counted) -> tuple[Analysis, str]:
            matches, about = hits(counted)
            return around(counted, matches), f"Near {about}"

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
            return keywords(focus, reference, min_count=2), f"{about}{sizes} ({name})"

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
            return profile(counted, lemma), f"“{lemma[:40]}”"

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
            matches, about = hits(counted)
            return distribution(counted, matches, key), about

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
