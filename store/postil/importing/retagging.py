"""Tagging a document that is already in a corpus, or reading it again from its original text."""

from dataclasses import replace

import numpy as np
import polars as pl

from postil.annotation import region_layers
from postil.arrays import Ints
from postil.editing import states
from postil.editing.editor import Editor
from postil.editing.history.edits import READ_AGAIN
from postil.editing.history.operations import ReplaceMarks, SetDocuments
from postil.editing.reviewer import Reviewer
from postil.errors import PostilError
from postil.exchange.patches.fingerprints import Fingerprints
from postil.formats.annotating import MADE_FOR, RECONSTRUCTED, RELATIONS, TAGGER, Annotator
from postil.formats.numbering import Counter
from postil.formats.raw_text import RawText
from postil.progress import Progress
from postil.storage import layers
from postil.storage.passage import Marks, Passage
from postil.storage.regions import ENTITY, TYPE, marks_of, record_of
from postil.storage.snapshot import Snapshot
from postil.storage.writing.region_ids import RegionIds
from postil.text import taggers
from postil.text.languages import LANGUAGE, language_of
from postil.text.pipelines.lemmas import Lemmas
from postil.text.pipelines.pipeline import Pipeline
from postil.text.pipelines.tagging import TAGS
from postil.text.prose import Prose, read_prose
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
    """No value of the source's or the user's is lost.

    Empty values are filled in. Those that Postil made for another language are replaced, and so
    are lemmas that it took from a word list.
    """
    snapshot = editor.snapshot
    start, end = snapshot.documents.span(index)
    prose, positions = read_prose(snapshot, start, end), np.arange(start, end)
    metadata = _metadata(snapshot, index)
    raw = RawText("", str(prose), metadata=metadata)
    language = language_of(raw, metadata.get(LANGUAGE), annotator.identifier)
    pipeline, made_for = annotator.pipeline(language), metadata.get(MADE_FOR)
    is_overruled = made_for not in (None, language)
    if not (pipeline.name or is_overruled):
        raise PostilError(annotator.why_untagged(language))
    words = snapshot.series("word", positions).alias("word")
    tokens, entities = _annotated(pipeline, words, prose, annotator.progress)
    is_free = {name: snapshot.series(name, positions) == "" for name in TAGS}
    if made_for and metadata.get(TAGGER) == taggers.NONE:
        is_free["lemma"] |= snapshot.series("lemma", positions) == Lemmas(made_for).of(words)
    elif is_overruled:
        is_free = {name: free | True for name, free in is_free.items()}
    # A value that the user has emptied is a correction too.
    for name in TAGS:
        is_free[name] &= snapshot.series(states.WAS + name, positions) == ""
    is_whole = {name: is_free[name] | (snapshot.series(name, positions) == "") for name in TAGS}
    kept = ["head", "deprel"] * (not is_whole["head"].all()) + ["feats"] * (
        not is_whole["feats"].all()
    )
    tokens = _with_own_heads(tokens, prose.sentences, snapshot.tids.between(start, end))
    changed = {
        name: (is_free[name] & (tokens[name] != snapshot.series(name, positions))).to_numpy()
        for name in TAGS
        if name not in kept
    }
    if len(region_layers.read(snapshot, ENTITY, start, end)):
        entities = []
    if not (entities or is_overruled or any(wanted.any() for wanted in changed.values())):
        raise PostilError(f"{quoted(snapshot.documents.names[index])} is already fully tagged.")
    described = {TAGGER: pipeline.name or taggers.NONE, LANGUAGE: metadata.get(LANGUAGE, language)}
    scheme = {RELATIONS: pipeline.relations} if "deprel" in changed else {}
    editor.describe({index: described | scheme}, follows=True)
    if is_overruled:
        _set_made_for(editor, index, language)
    for name, wanted in changed.items():
        if wanted.any():
            editor.put(name, positions[wanted], tokens[name].filter(wanted))
    if entities:
        opens, ends, kinds = zip(*entities, strict=True)
        records = (record_of({TYPE: kind}) for kind in kinds)
        marks = marks_of(ENTITY, start + np.array(opens), start + np.array(ends) - 1, records)
        found = RegionIds().given(marks).items()
        editor.transaction.apply(*(ReplaceMarks(name, Marks.of([]), new) for name, new in found))


def _metadata(snapshot: Snapshot, index: int) -> dict[str, str]:
    return {key: own[index] for key, own in snapshot.documents.all_metadata.items() if own[index]}


def _set_made_for(editor: Editor, index: int, language: str) -> None:
    old = _metadata(editor.snapshot, index).get(MADE_FOR, "")
    was, now = ({"metadata": {MADE_FOR: code}} for code in (old, language))
    editor.transaction.apply(
        SetDocuments([int(editor.snapshot.documents.ids[index])], [was], [now])
    )


def _annotated(
    pipeline: Pipeline, words: pl.Series, prose: Prose, progress: Progress
) -> tuple[pl.DataFrame, list[tuple[int, int, str]]]:
    """A column for each of `TAGS`, and the entities."""
    frames, entities = [pl.DataFrame(schema=dict.fromkeys(TAGS, pl.String))], []
    for first, tagged in pipeline.tag_tokens(words, (prose.gaps > 0).tolist(), prose.sentences):
        entities += [(first + start, first + end, kind) for start, end, kind in tagged.entities]
        frames.append(tagged.tokens)
        progress.report(first + len(tagged.tokens), len(words))
    return pl.concat(frames, how="diagonal").fill_null(""), entities


def _with_own_heads(tokens: pl.DataFrame, sentences: Ints, tids: Ints) -> pl.DataFrame:
    """A model counts each sentence's tokens from 1, and a source may not."""
    if (tokens["head"] == "").any():
        return tokens
    firsts = np.repeat(sentences, np.diff(sentences, append=len(tokens)))
    heads, tids = tokens["head"].cast(pl.Int64).to_numpy(), tids.astype(np.int64)
    own = np.where(heads > 0, tids[firsts + heads - 1], np.where(tids[firsts] > 0, 0, tids))
    return tokens.with_columns(head=pl.Series(own).cast(pl.String))


def _reread(editor: Editor, index: int, annotator: Annotator) -> None:
    snapshot = editor.snapshot
    name, (start, end) = snapshot.documents.names[index], snapshot.documents.span(index)
    if (original := original_text(snapshot, index)) is None:
        raise PostilError(f"{quoted(name)} was not reconstructed, so it has no original text.")
    parts: list[Passage] = []
    metadata, sids = {RECONSTRUCTED: "", RELATIONS: ""}, Counter()
    fingerprints = Fingerprints()
    language = {LANGUAGE: code} if (code := _metadata(snapshot, index).get(LANGUAGE)) else {}
    for batch in annotator.batches(
        [[RawText(name, original, metadata=language, is_typeset=True)]],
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
    _set_made_for(editor, index, metadata.pop(MADE_FOR))
    editor.describe({index: metadata}, follows=True)
    editor.log(READ_AGAIN, np.array([start]), np.array([end - start]))
    documents = editor.snapshot.documents
    was, (now,) = documents.fingerprints[index], fingerprints.finish()
    editor.replace([start], [old], [new])
    editor.transaction.apply(
        SetDocuments([int(documents.ids[index])], [{"fingerprint": was}], [{"fingerprint": now}])
    )
