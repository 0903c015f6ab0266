"""The statistics of a corpus.

Every method takes `scope`, and as further options `tags`, `ignore_case`, `punctuation`,
`stop_words`, `include_excluded` and `progress`. By default only excluded text is left out, and
values are as stored.
"""

from collections.abc import Iterable
from typing import Any

lazy import polars as pl

from postil.corpus.base import BaseCorpus, Scope, spans_of
from postil.errors import PostilError
from postil.progress import Progress
from postil.query.spans import without_excluded
from postil.storage.entries import OWN_LIST, SEARCH_SETTINGS, STOP_WORDS, SUBCORPORA, Entries
from postil.wording import unknown
lazy from postil.analysis import ngrams, overview
lazy from postil.analysis.counted import Counted, Options, as_tuple
lazy from postil.analysis.frequencies import frequencies
lazy from postil.analysis.keywords import keywords
lazy from postil.analysis.profile import profile
lazy from postil.query.scopes import subcorpus


class Counting(BaseCorpus):
    def frequencies(
        self, attribute: str = "word", *, dispersion: bool = False, **options: Any
    ) -> pl.DataFrame:
        """Most frequent first. `dispersion` adds documents, dp, dp_norm and juilland_d."""
        return frequencies(self.counted(attribute, **options), dispersion).table

    def ngrams(
        self,
        n: int = 2,
        min_count: int = 1,
        attribute: str = "word",
        *,
        around: str = "",
        open_slot: int | None = None,
        pattern: str = "",
        **options: Any,
    ) -> pl.DataFrame:
        """Within sentences. With a `pattern` such as `ADJ* NOUN+`, its matches are counted."""
        counted = self.counted(attribute, **options)
        if pattern:
            return ngrams.by_pattern(counted, pattern, min_count, around).table
        return ngrams.ngrams(counted, n, min_count, around, open_slot).table

    def keywords(
        self,
        scope: Scope = None,
        reference: Scope | Counting = None,
        attribute: str = "word",
        *,
        min_count: int = 1,
        **options: Any,
    ) -> pl.DataFrame:
        """Against another scope, another corpus, or by default the rest of this one."""
        focus = self.counted(attribute, scope=scope, **options)
        if isinstance(reference, Counting):
            other = reference.counted(attribute, **options)
        elif reference is not None:
            other = self.counted(attribute, scope=reference, **options)
        elif scope is None:
            raise PostilError("Keywords compare two things: give a scope, or a reference.")
        else:
            other = self.counted(
                attribute, scope=focus.scope.complement(len(focus.snapshot)), **options
            )
        return keywords(focus, other, min_count).table

    def overview(self, attribute: str = "word", **options: Any) -> dict[str, Any]:
        """Totals, with tables under `tags`, `sentence_lengths` and `by_document`."""
        counted = self.counted(attribute, **options)
        return overview.totals(counted) | {
            "tags": frequencies(counted.by("pos")).table,
            "sentence_lengths": overview.sentence_lengths(counted).table,
            "by_document": overview.documents(counted).table,
        }

    def profile(self, lemma: str, **options: Any) -> pl.DataFrame:
        """section, value, count: a lemma's forms, tags, documents and typical partners."""
        return profile(self.counted("word", **options), lemma).table

    def counted(
        self,
        attribute: str = "word",
        scope: Scope = None,
        include_excluded: bool = False,
        progress: Progress | None = None,
        **options: Any,
    ) -> Counted:
        snapshot = self.snapshot()
        spans = spans_of(snapshot, scope)
        spans = spans if include_excluded else without_excluded(snapshot, spans)
        return Counted(snapshot, spans, Options(attribute, **options), progress or Progress())

    @property
    def search_settings(self) -> Entries:
        """For a search that the window saved, under its name: its scope, switches and steps."""
        return Entries(self._database, SEARCH_SETTINGS)

    def subcorpora(self) -> dict[str, dict[str, str]]:
        return Entries(self._database, SUBCORPORA).all()

    def save_subcorpus(
        self,
        name: str,
        where: str = "",
        query: str = "",
        unit: str = "doc",
        *,
        progress: Progress | None = None,
    ) -> None:
        """The documents whose metadata meets `where`; or those, or the `unit`s, that hold a hit.

        The definition is kept, so it follows the corpus as that changes. The name is then a scope.
        """
        snapshot = self.snapshot()
        if not name.strip() or name in snapshot.documents.by_name:
            raise PostilError("A subcorpus needs a name that no document has.")
        subcorpus(snapshot, where, query, unit, progress)
        Entries(self._database, SUBCORPORA).put(
            name, {"where": where, "query": query, "unit": unit}
        )

    def remove_subcorpus(self, name: str) -> None:
        if name not in (known := self.subcorpora()):
            raise PostilError(unknown("subcorpus", name, list(known)))
        Entries(self._database, SUBCORPORA).remove(name)

    def set_stop_words(self, words: str | Iterable[str]) -> None:
        """The list that `stop_words=True` means in this corpus."""
        entries = Entries(self._database, STOP_WORDS)
        entries.put(OWN_LIST, sorted(set(as_tuple(words))))
        for name in entries.all().keys() - {OWN_LIST}:
            entries.remove(name)
