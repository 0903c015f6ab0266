"""From a document's raw text to batches: repaired, cut into paragraphs, split and tagged."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
lazy from spacy.language import Language

from postil.arrays import Ints, bounds_of
from postil.formats.batch import Batch, Opening
from postil.formats.region_ends import with_ends
from postil.progress import Progress
from postil.storage import layers
from postil.storage.packing import Texts
from postil.storage.passage import Marks
from postil.storage.regions import OPENS, PARAGRAPH, record_of
from postil.text.english import is_english
from postil.text.paragraphs import PAGE_BREAK, join_broken_words, paragraphs
from postil.wording import counted, shortened
lazy from postil.text import taggers
lazy from postil.text.repair.rebuilding import repair
lazy from postil.text.tagging import pieces_of, tag_texts

PAGE = "page"
TAGGER, RELATIONS, RECONSTRUCTED = "tagger", "relations", "reconstructed"
# A dataclass evaluates the types of its fields, which would load spaCy. An alias waits.
type _Pipelines = dict[str, Language]


@dataclass(eq=False)
class Annotator:
    """The settings of one import, and the pipelines that it has loaded."""

    tagger: str | None = None
    repair: bool = True
    progress: Progress = field(default_factory=Progress)
    _loaded: _Pipelines = field(default_factory=dict)

    def model(self) -> Language:
        return self._load(self.tagger or taggers.default_tagger() or taggers.NONE)

    def pipeline(self, text: str, note: Callable[[str], object]) -> Language:
        """The default model is English, and is not used on text in another language."""
        nlp = self.model()
        if not (self.tagger or taggers.default_tagger()):
            note(f"No tagging model was found, so it has no tags. {taggers.HOW_TO_GET_ONE}")
        elif not self.tagger and nlp.lang == "en" and taggers.name_of(nlp) and not is_english(text):
            note(f"It does not seem to be English, so it has no tags. {taggers.HOW_TO_GET_ONE}")
            return self._load(taggers.NONE)
        return nlp

    def batches(
        self,
        original: str,
        opening: Opening,
        note: Callable[[str], object],
        report: Callable[[float], object],
        is_typeset: bool = True,
    ) -> Iterator[Batch]:
        """`report` is told the share that is done. Unless `is_typeset`, lines are as written."""
        text = join_broken_words(original) if is_typeset else original
        # Only white space changes from here on, so pages are placed by counting what is not.
        pages = bounds_of([len("".join(page.split())) for page in text.split(PAGE_BREAK)])
        text, metadata, marks = text.replace(PAGE_BREAK, ""), {}, {}
        if self.repair and (repaired := repair(text, self.progress)).share:
            text = repaired.text
            metadata[RECONSTRUCTED] = f"{max(repaired.share, 0.01):.0%} of the text"
            marks[layers.ORIGINAL] = Marks.of([(0, original)])
            note("Its text was shattered, so its words were reconstructed. The original is kept.")
            if repaired.fused_numbers:
                example = shortened(repaired.fused_numbers[0], 24)
                runs = counted(len(repaired.fused_numbers), "long run")
                note(f"{runs} of digits may be table cells that fused, such as {example}")
        found = paragraphs(text) if is_typeset else _as_written(text)
        if not found:
            return
        nlp = self.pipeline(text, note)
        metadata[TAGGER] = taggers.name_of(nlp) or taggers.NONE
        if scheme := taggers.relation_scheme(nlp):
            metadata[RELATIONS] = scheme
        tagged = self._tagged(nlp, found, pages, report)
        for batch in islice(batches := with_ends(with_ends(tagged, PARAGRAPH), PAGE), 1):
            openings = [replace(opening, metadata={**opening.metadata, **metadata})]
            yield replace(batch, openings=openings, marks=batch.marks | marks)
        yield from batches

    def _tagged(
        self, nlp: Language, texts: list[str], pages: Ints, report: Callable[[float], object]
    ) -> Iterator[Batch]:
        """With the starts of paragraphs and pages. A token is on the page of its last letter."""
        pieces = [list(pieces_of(paragraph)) for paragraph in texts]
        firsts = bounds_of([len(each) for each in pieces])
        done = letters = page = 0
        for tagged in tag_texts(nlp, (piece for each in pieces for piece in each)):
            self.progress.check()
            own = firsts[slice(*firsts.searchsorted([done, done + len(tagged.pieces)]))]
            marks = tagged.marks | {OPENS + PARAGRAPH: Marks.blank(tagged.pieces[own - done])}
            ends = letters + bounds_of(tagged.tokens["word"].str.len_chars().to_numpy())[1:]
            numbers = pages.searchsorted(ends)
            if len(pages) > 2 and len(turns := np.flatnonzero(np.diff(numbers, prepend=page))):
                records = Texts.of(record_of({"n": str(number)}) for number in numbers[turns])
                marks[OPENS + PAGE] = Marks(turns, records)
            done, letters, page = done + len(tagged.pieces), int(ends[-1]), int(numbers[-1])
            report(letters / pages[-1])
            yield Batch(tagged.tokens, [], tagged.sentences, marks=marks)

    def _load(self, name: str) -> Language:
        if name not in self._loaded:
            self._loaded[name] = taggers.load(name)
        return self._loaded[name]


def _as_written(text: str) -> list[str]:
    found = (
        [" ".join(line.split()) for line in part.split("\n")] for part in re.split(r"\n\s*\n", text)
    )
    return [paragraph for lines in found if (paragraph := "\n".join(filter(None, lines)))]
