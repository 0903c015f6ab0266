"""From a document's raw text to batches: repaired, cut into paragraphs, split and tagged."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
lazy from spacy.language import Language

from postil.arrays import Ints, bounds_of, chained
from postil.formats.batch import Batch, Opening
from postil.progress import Progress
from postil.storage import layers, regions
from postil.storage.packing import Texts
from postil.storage.passage import Marks
from postil.text import taggers
from postil.text.english import is_english
from postil.text.paragraphs import PAGE_BREAK, join_broken_words, paragraphs
from postil.text.repair.rebuilding import repair
from postil.text.tagging import pieces_of, tag_texts
from postil.wording import counted, shortened

PAGE = "page"
TAGGER, RELATIONS, RECONSTRUCTED = "tagger", "relations", "reconstructed"


@dataclass(eq=False)
class Annotator:
    """The settings of one import, and the pipelines that it has loaded."""

    tagger: str | None = None
    repair: bool = True
    progress: Progress = field(default_factory=Progress)
    _loaded: dict[str, Language] = field(default_factory=dict)

    def pipeline(self, text: str, note: Callable[[str], object]) -> Language:
        """The default model is English, and is not used on text in another language."""
        name = self.tagger or taggers.default_tagger()
        if name is None:
            note(f"No tagging model was found, so it has no tags. {taggers.HOW_TO_GET_ONE}")
        nlp = self._load(name or taggers.NONE)
        if (
            name
            and not self.tagger
            and nlp.lang == "en"
            and taggers.name_of(nlp)
            and not is_english(text)
        ):
            note(f"It does not seem to be English, so it has no tags. {taggers.HOW_TO_GET_ONE}")
            return self._load(taggers.NONE)
        return nlp

    def batches(
        self,
        original: str,
        opening: Opening,
        note: Callable[[str], object],
        is_typeset: bool = True,
    ) -> Iterator[tuple[Batch, float]]:
        """Each with the share that is done. Unless `is_typeset`, lines are as written."""
        text = join_broken_words(original) if is_typeset else original
        # Only white space changes from here on, so pages are placed by counting what is not.
        pages = bounds_of([len("".join(page.split())) for page in text.split(PAGE_BREAK)])
        text, metadata, marks = text.replace(PAGE_BREAK, ""), {}, {}
        if self.repair and (repaired := repair(text, self.progress)).share:
            text, metadata[RECONSTRUCTED] = (
                repaired.text,
                f"{max(repaired.share, 0.01):.0%} of the text",
            )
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
        openings = [Opening(0, opening.name, opening.source, metadata)]
        pieces = [list(pieces_of(paragraph)) for paragraph in found]
        paragraph_bounds = bounds_of([len(each) for each in pieces])
        done = letters = 0
        page_starts = _Pages(pages)
        for tagged in tag_texts(nlp, (piece for each in pieces for piece in each)):
            self.progress.check()
            length, count = len(tagged.tokens), len(tagged.pieces)
            edges = chained(tagged.pieces, length)
            inside = (
                paragraph_bounds[slice(*paragraph_bounds.searchsorted([done, done + count + 1]))]
                - done
            )
            opens, closes = edges[inside[inside < count]], edges[inside[inside > 0]] - 1
            marks |= regions.marks_of(regions.PARAGRAPH, opens, closes)
            ends = letters + np.cumsum(
                tagged.tokens["word"].str.len_chars().to_numpy(), dtype=np.int64
            )
            marks |= page_starts.marks(ends) | tagged.marks
            done, letters = done + count, int(ends[-1])
            yield Batch(tagged.tokens, openings, tagged.sentences, marks=marks), letters / pages[-1]
            openings, marks = [], {}

    def _load(self, name: str) -> Language:
        if name not in self._loaded:
            self._loaded[name] = taggers.load(name)
        return self._loaded[name]


def _as_written(text: str) -> list[str]:
    found = (
        [" ".join(line.split()) for line in part.split("\n")] for part in re.split(r"\n\s*\n", text)
    )
    return [paragraph for lines in found if (paragraph := "\n".join(filter(None, lines)))]


class _Pages:
    """A token is on the page that holds its last letter."""

    def __init__(self, bounds: Ints) -> None:
        self._bounds = bounds
        self._last = 0

    def marks(self, token_ends: Ints) -> dict[str, Marks]:
        if len(self._bounds) <= 2:
            return {}
        numbers = self._bounds.searchsorted(token_ends)
        turns = np.flatnonzero(np.diff(numbers, prepend=self._last))
        # A page that ended with the last batch was closed then.
        closes = [at - 1 for at in turns.tolist() if at]
        is_last = token_ends[-1] >= self._bounds[numbers[-1]]
        self._last = 0 if is_last else int(numbers[-1])
        closes += [len(numbers) - 1] * bool(is_last)
        records = Texts.of(regions.record_of({"n": str(number)}) for number in numbers[turns])
        return regions.marks_of(PAGE, turns, np.array(closes, np.int64), records)
