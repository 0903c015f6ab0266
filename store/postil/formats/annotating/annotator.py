"""Choosing how each raw text is split and tagged."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from postil.formats.annotating.layout import RELATIONS, TAGGER, Layout, lay_out
from postil.formats.batch import Batch
from postil.formats.raw_text import RawText
from postil.progress import Progress
from postil.text.english import is_english
lazy from postil.formats.annotating.batching import batches_of
lazy from postil.formats.annotating.pieces import groups
lazy from postil.text import taggers
lazy from postil.text.pipelines import Pipeline

# A dataclass evaluates the types of its fields, which would load them. An alias waits.
type _Pipelines = dict[str, Pipeline]


@dataclass(eq=False)
class Annotator:
    """The settings of one import, and the pipelines that it has loaded."""

    tagger: str | None = None
    repair: bool = True
    progress: Progress = field(default_factory=Progress)
    _loaded: _Pipelines = field(default_factory=dict)

    def model(self) -> Pipeline:
        return self._load(self.tagger or taggers.default_tagger() or taggers.NONE)

    def pipeline(self, text: str, note: Callable[[str], object]) -> Pipeline:
        """The default model is English, and is not used on text in another language."""
        model = self.model()
        if not (self.tagger or taggers.default_tagger()):
            note(f"No tagging model was found, so it has no tags. {taggers.HOW_TO_GET_ONE}")
        elif not self.tagger and model.nlp.lang == "en" and model.name and not is_english(text):
            note(f"It does not seem to be English, so it has no tags. {taggers.HOW_TO_GET_ONE}")
            return self._load(taggers.NONE)
        return model

    def batches(
        self, files: Sequence[Sequence[RawText]], report: Callable[[float], object]
    ) -> Iterator[Batch]:
        """A document for each text that is not blank. `report` is told the share that is done."""
        done, total = 0, sum(len(raw.text) for texts in files for raw in texts)
        for batch in batches_of(groups(self._documents(files))):
            self.progress.check()
            done += int(batch.tokens["word"].str.len_chars().sum()) + len(batch)
            report(min(done / total, 1))
            yield batch

    def _documents(self, files: Sequence[Sequence[RawText]]) -> Iterator[tuple[Layout, Pipeline]]:
        for texts in files:
            for raw in texts:
                layout = lay_out(raw, self.repair, self.progress)
                if layout.paragraphs:
                    pipeline = self.pipeline(" ".join(layout.paragraphs), layout.note)
                    layout.metadata[TAGGER] = pipeline.name or taggers.NONE
                    if pipeline.relations:
                        layout.metadata[RELATIONS] = pipeline.relations
                    yield layout, pipeline

    def _load(self, name: str) -> Pipeline:
        if name not in self._loaded:
            self._loaded[name] = Pipeline(taggers.load(name))
        return self._loaded[name]
