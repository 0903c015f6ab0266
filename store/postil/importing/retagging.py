"""Tagging a document that is already in a corpus, or reading it again from its original text."""

from dataclasses import replace

import numpy as np
import polars as pl

from postil.annotation import region_layers
from postil.editing import states
from postil.editing.editor import Editor
from postil.editing.history.edits import READ_AGAIN
from postil.editing.history.operations import ReplaceMarks, SetDocuments
from postil.editing.reviewer import Reviewer
from postil.errors import PostilError
from postil.exchange.patches.fingerprints import Fingerprints
from postil.formats.annotating import RECONSTRUCTED, RELATIONS, TAGGER, Annotator
from postil.formats.numbering import Counter
from postil.formats.raw_text import RawText
from postil.storage import layers
from postil.storage.passage import Marks, Passage
from postil.storage.regions import ENTITY, TYPE, marks_of, record_of
from postil.storage.snapshot import Snapshot
from postil.storage.writing.region_ids import RegionIds
from postil.text import taggers
from postil.text.prose import read_prose
from postil.wording import quoted


def original_text(snapshot: Snapshot, index: int) -> str | None:
    """What a reconstructed document was made from."""
    marks = snapshot.blocks.marks(layers.ORIGINAL, *snapshot.documents.span(index))
    return marks.texts.to_list()[0] if len(marks) else None


def tag_document(reviewer: Reviewer, name: str, tagger: str | None) -> None:
    with reviewer.change(lambda: f"Tag “{name}”") as editor:
        annotator = Annotator(tagger, progress=reviewer.progress)
        _tag(editor, editor.snapshot.documents.index(name), annotator)


def reread_document(reviewer: Reviewer, name: str, tagger: str | None, repair: bool) -> None:
    with reviewer.change(
        lambda: f"Read “{name}” again with{'' if repair else 'out'} repair"
    ) as editor:
        annotator = Annotator(tagger, repair, reviewer.progress)
        _reread(editor, editor.snapshot.documents.index(name), annotator)


def _tag(editor: Editor, index: int, annotator: Annotator) -> None:
    """Only empty values are filled in, so no tag of the source's or the user's is lost."""
    snapshot = editor.snapshot
    start, end = snapshot.documents.span(index)
    prose, positions = read_prose(snapshot, start, end), np.arange(start, end)
    pipeline = annotator.pipeline(str(prose), lambda _: None)
    if not annotator.model().name:
        raise PostilError(f"No tagging model was found. {taggers.HOW_TO_GET_ONE}")
    if not pipeline.name:
        raise PostilError(f"This document does not seem to be English. {taggers.HOW_TO_GET_ONE}")
    frames: list[pl.DataFrame] = []
    entities: list[tuple[int, int, str]] = []
    words = snapshot.texts("word", positions)
    for first, tagged in pipeline.tag_tokens(words, (prose.gaps > 0).tolist(), prose.sentences):
        entities += [(start + first + a, start + first + b, kind) for a, b, kind in tagged.entities]
        frames.append(tagged.tokens)
        annotator.progress.report(first + len(tagged.tokens), end - start)
    tokens = pl.concat(frames, how="diagonal").drop("word").fill_null("")
    firsts = np.repeat(prose.sentences, np.diff(prose.sentences, append=end - start))
    if any(snapshot.texts("head", positions)):
        tokens = tokens.drop("head", "deprel", strict=False)
    elif "head" in tokens:
        heads = tokens["head"].cast(pl.Int64).to_numpy()
        tids = snapshot.tids.between(start, end).astype(np.int64)
        own = np.where(heads > 0, tids[firsts + heads - 1], np.where(tids[firsts] > 0, 0, tids))
        tokens = tokens.with_columns(head=pl.Series(own).cast(pl.String))
    # A value that the user has emptied is a correction too.
    empty = {
        name: (
            snapshot.series(name, positions) + snapshot.series(states.WAS + name, positions) == ""
        ).to_numpy()
        & (tokens[name] != "").to_numpy()
        for name in tokens.columns
    }
    if any(snapshot.texts("feats", positions)) and "feats" in empty:
        del empty["feats"]
    if len(region_layers.read(snapshot, ENTITY, start, end)):
        entities = []
    if not (entities or any(wanted.any() for wanted in empty.values())):
        raise PostilError(f"{quoted(snapshot.documents.names[index])} is already fully tagged.")
    scheme = {RELATIONS: pipeline.relations} if "deprel" in tokens else {}
    editor.describe({index: {TAGGER: pipeline.name, **scheme}}, follows=True)
    for name, wanted in empty.items():
        if wanted.any():
            editor.put(name, positions[wanted], tokens[name].filter(wanted))
    if entities:
        opens, ends, kinds = zip(*entities, strict=True)
        records = (record_of({TYPE: kind}) for kind in kinds)
        found = RegionIds().given(marks_of(ENTITY, np.array(opens), np.array(ends) - 1, records))
        editor.transaction.apply(
            *(ReplaceMarks(name, Marks.of([]), new) for name, new in found.items())
        )


def _reread(editor: Editor, index: int, annotator: Annotator) -> None:
    snapshot = editor.snapshot
    name, (start, end) = snapshot.documents.names[index], snapshot.documents.span(index)
    if (original := original_text(snapshot, index)) is None:
        raise PostilError(f"{quoted(name)} was not reconstructed, so it has no original text.")
    parts: list[Passage] = []
    metadata, sids = {RECONSTRUCTED: "", RELATIONS: ""}, Counter()
    fingerprints = Fingerprints()
    for batch in annotator.batches(
        [[RawText(name, original, is_typeset=True)]],
        lambda share: annotator.progress.report(share, 1),
    ):
        metadata |= next((dict(opening.metadata) for opening in batch.openings), {})
        columns = {
            c.name: editor.transaction.tokens.lexicon(c.name).encode(c) for c in batch.tokens
        }
        fingerprints.add(batch.tokens["word"], np.zeros(0 if parts else 1, int))
        numbers = sids.count(len(batch.sentences), np.zeros(0, int))
        tids = Counter().count(len(batch), batch.sentences)
        parts.append(Passage(tids, columns, batch.sentences, numbers, batch.marks))
    new = Passage.join(parts)
    new = replace(new, marks=new.marks | {layers.ORIGINAL: Marks.of([(0, original)])})
    old = snapshot.passage(start, end)
    editor.describe({index: metadata}, follows=True)
    editor.log(READ_AGAIN, np.array([start]), np.array([end - start]))
    documents = editor.snapshot.documents
    was, (now,) = documents.fingerprints[index], fingerprints.finish()
    editor.replace([start], [old], [new])
    editor.transaction.apply(
        SetDocuments([int(documents.ids[index])], [{"fingerprint": was}], [{"fingerprint": now}])
    )
