"""Splits and merges, as edits of a corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from postil.arrays import Ints
from postil.errors import PostilError
from postil.query.catalogue import Catalogue
from postil.query.spans import Spans
from postil.review import reshaping
from postil.review.draft import Sentence, Word, take_apart, write_back
from postil.review.editor import Editor, check_values, checked
from postil.storage import layers, regions
from postil.storage.passage import Marks, Passage
from postil.storage.snapshot import Snapshot
from postil.wording import quoted

SPLIT_TOKEN, MERGE_TOKENS = "split token", "merge tokens"
SPLIT_SENTENCE, MERGE_SENTENCES = "split sentence", "merge sentences"
ACTIONS = (SPLIT_TOKEN, MERGE_TOKENS, SPLIT_SENTENCE, MERGE_SENTENCES)
_LONGEST_SENTENCE = 10_000


@dataclass(frozen=True)
class Reshape:
    """`text` is the parts of a split token, with spaces between them, or a merged token's word.

    A sentence is split before `position`, or the one that holds it is merged with the one before.
    """

    action: str
    position: int
    length: int = 1
    text: str = ""


def reshape(editor: Editor, requests: Sequence[Reshape]) -> None:
    """All positions are those before any of the requests is carried out."""
    snapshot = editor.snapshot
    requests = sorted(set(requests), key=lambda request: -request.position)
    checked(
        snapshot,
        np.array([[r.position, r.position + max(r.length, 1) - 1] for r in requests]).ravel(),
    )
    runs = Spans.of(_reach(snapshot, request) for request in requests)
    olds, news, shifts = [], [], []
    formats = snapshot.documents.sources
    for start, end in runs.pairs():
        old, document = snapshot.passage(start, end), snapshot.documents.of(start)
        sentences = take_apart(snapshot, old, formats[document][1] == "conllu")
        words = [word for sentence in sentences for word in sentence.words]
        here = [each for each in requests if start <= each.position < end]
        splits = any(each.action == SPLIT_SENTENCE for each in here)
        labels = _sentence_labels(snapshot, start) if splits else set()
        for request in here:
            at = request.position - start
            _carry_out(snapshot, request, sentences, words[at : at + request.length], labels)
        olds.append(old)
        news.append(_put_together(editor, sentences))
        if splits:
            shifts.append(
                start + sum(map(len, news)) - sum(map(len, olds)) + len(old) - len(news[-1])
            )
    for request in requests:
        touched: Ints = np.arange(request.position, request.position + request.length)
        if request.action == MERGE_SENTENCES:
            touched, _ = snapshot.sentence_spans(snapshot.sentences_at(touched))
        old_text = fingerprint(snapshot, touched)
        editor.log(
            request.action, touched[:1], length=request.length, old=old_text, new=request.text
        )
    editor.replace(runs.starts.tolist(), olds, news)
    for document in sorted({editor.snapshot.documents.of(position) for position in shifts}):
        _keep_numbers_rising(editor, document, shifts)


def fingerprint(snapshot: Snapshot, positions: Ints) -> str:
    """Tokens as `word/lemma/pos`, by which another copy can tell whether it has the same."""
    cells = zip(*(snapshot.texts(name, positions) for name in layers.CORE_ATTRIBUTES), strict=True)
    return " ".join(map("/".join, cells))


def parts_of(text: str) -> list[str]:
    return [part for part in text.split(" ") if part]


def _sentence_labels(snapshot: Snapshot, start: int) -> set[str]:
    """The comments and tags from here on, as far as the parts of one sentence could reach."""
    end = min(start + _LONGEST_SENTENCE, len(snapshot))
    kinds = (layers.CONLLU_BEFORE, regions.OPENS + regions.SENTENCE)
    return {
        text for kind in kinds for text in snapshot.blocks.marks(kind, start, end).texts.to_list()
    }


def _reach(snapshot: Snapshot, request: Reshape) -> tuple[int, int]:
    sentence = snapshot.sentence_of(request.position)
    start, end = snapshot.sentence_span(sentence)
    if request.action == MERGE_TOKENS and (
        request.length < 2 or request.position + request.length > end
    ):
        raise PostilError("Select two or more tokens of one sentence to merge them.")
    if request.action == SPLIT_SENTENCE and request.position == start:
        raise PostilError("A sentence already starts here.")
    if request.action == MERGE_SENTENCES:
        if start == snapshot.documents.span(snapshot.documents.of(start))[0]:
            raise PostilError("This is the document's first sentence, so there is none before it.")
        start = snapshot.sentence_span(sentence - 1)[0]
    return start, end


def _carry_out(
    snapshot: Snapshot,
    request: Reshape,
    sentences: list[Sentence],
    words: list[Word],
    labels: set[str],
) -> None:
    at = next((n for n, each in enumerate(sentences) if all(w in each.words for w in words)), None)
    if at is None:
        raise PostilError("These changes overlap. Make them one at a time.")
    sentence, word = sentences[at], words[0]
    if request.action == SPLIT_TOKEN:
        parts = parts_of(request.text)
        if len(parts) < 2:
            raise PostilError(f"Put a space where {quoted(word.word)} should be split.")
        check_values("word", pl.Series(parts))
        # Two words that ran together want a space; a word and its bracket do not.
        spaced = " " in word.word or all(part.isalpha() for part in parts)
        reshaping.split_token(
            sentence, word, [_annotated(snapshot, p, word) for p in parts], spaced
        )
    elif request.action == MERGE_TOKENS:
        merged = request.text or "".join(each.word for each in words)
        check_values("word", pl.Series([merged]))
        reshaping.merge_tokens(sentence, words, merged)
    elif request.action == SPLIT_SENTENCE:
        sentences.insert(at + 1, reshaping.split_sentence(sentence, word, labels))
    elif at:
        reshaping.merge_sentences(sentences[at - 1], sentences.pop(at))


def _annotated(snapshot: Snapshot, text: str, whole: Word) -> tuple[str, str, str]:
    """A new word takes the lemma and tag that it most often has in the corpus."""
    lemma, tag = whole.values.get("lemma", ""), whole.values.get("pos", "")
    vocabulary = Catalogue.of(snapshot).field("word").vocabulary
    for id in vocabulary.equal_to(text)[:1].tolist() if lemma or tag else ():
        uses = snapshot.columns["word"].first_positions_of(id, 200)
        pairs = Counter(
            zip(snapshot.texts("lemma", uses), snapshot.texts("pos", uses), strict=True)
        )
        for (known_lemma, known_tag), _ in pairs.most_common(1):
            return text, known_lemma, known_tag
    return text, text.lower() if lemma else "", tag


def _put_together(editor: Editor, sentences: list[Sentence]) -> Passage:
    for sentence in sentences:
        write_back(sentence)
    words = [word for sentence in sentences for word in sentence.words]
    names = dict.fromkeys(name for word in words for name, value in word.values.items() if value)
    lexicon = editor.transaction.tokens.lexicon
    marks: dict[str, list[tuple[int, str]]] = {}
    for at, word in enumerate(words):
        for layer, text in word.marks:
            marks.setdefault(layer, []).append((at, text))
    return Passage(
        np.array([word.tid for word in words]),
        {
            n: lexicon(n).encode(pl.Series([word.values.get(n, "") for word in words]))
            for n in names
        },
        np.cumsum([0, *(len(sentence.words) for sentence in sentences[:-1])]),
        np.array([sentence.sid for sentence in sentences]),
        {layer: Marks.of(found) for layer, found in marks.items()},
    )


def _keep_numbers_rising(editor: Editor, document: int, splits: list[int]) -> None:
    """After a split, the following sentences move up as far as they must to stay distinct."""
    snapshot = editor.snapshot
    indexes = snapshot.documents.sentences(document)
    start, end = snapshot.documents.span(document)
    first = snapshot.sentence_of(min(at for at in splits if start <= at < end))
    old = snapshot.sids.between(first, indexes.stop).astype(np.int64)
    # Numbers that start again, as in a new chapter, are another series and are left alone.
    restarts = np.flatnonzero(np.diff(old) < -len(splits))
    old = old[: restarts[0] + 1] if len(restarts) else old
    steps = np.arange(len(old))
    new = np.maximum.accumulate(old - steps) + steps
    editor.transaction.set_numbers(layers.SIDS, first + steps[new != old], new[new != old])
