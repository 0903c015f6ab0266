"""Splitting and merging the tokens and sentences of a draft, keeping its trees whole."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from postil.annotation.features import FEATS, MISC, NO_SPACE_AFTER, SPACING_KEYS, with_last
from postil.editing import states
from postil.editing.draft import Mark, Sentence, Word
from postil.errors import PostilError
from postil.formats.treebanks.conllu.comments import merged_comments
from postil.storage import layers, regions
from postil.text.tagsets import word_class
from postil.wording import quoted

_OPENS_SENTENCE = regions.OPENS + regions.SENTENCE
SENTENCE_IDS = ("id", "xml:id", "sent_id")
# Marks that belong at the end of what their token stood for.
_TRAILING = (regions.CLOSES, layers.TAGS_AFTER)
# These must agree with each other, so a merged token has them all from one token.
_GRAMMAR = (*layers.CORE_ATTRIBUTES, "xpos", FEATS, "head", "deprel", "deps")
_EMPTY = ("", "_")


def split_token(
    sentence: Sentence, word: Word, parts: Sequence[tuple[str, str, str]], spaced: bool
) -> None:
    """Each part is a word with its lemma and tag. The first keeps the token's place in the tree."""
    was = word.values.get(states.RESHAPED) or f"Split from {quoted(word.word)}"
    contraction = next((each for each in sentence.ranges if word in each.words), None)
    last_space, last_misc = word.values.get(layers.SPACE, ""), word.values.get("misc", "")
    kept = {n: word.values[n] for n in (states.REVIEWED, states.EXCLUDED) if n in word.values}
    added = [Word(dict(kept), word.tid + number) for number in range(1, len(parts))]
    for labels in sentence.labelled:
        labels.split([each.values for each in (word, *added)])
    for each, (text, lemma, tag) in zip([word, *added], parts, strict=True):
        each.values |= {"word": text, "lemma": lemma, "pos": tag, states.RESHAPED: was}
        if contraction and each is not word:
            each.values[layers.SURFACE] = layers.ABSORBED
        if not contraction:
            each.values.pop(layers.SURFACE, None)
            _set_glue(sentence, each, not spaced)
        if each is not word and word.values.get("head"):
            relation = "punct" if word_class(tag) == "PUNCT" else "dep"
            each.head, each.deps = word, [(word, relation)] * bool(word.deps)
            each.values |= {"head": "0", "deprel": relation}
    last = added[-1]
    _set_glue(sentence, last, NO_SPACE_AFTER in last_misc)
    last.values[layers.SPACE] = last_space
    last.nodes, word.nodes = word.nodes, []
    last.marks = [mark for mark in word.marks if mark.layer.startswith(_TRAILING)]
    word.marks = [mark for mark in word.marks if not mark.layer.startswith(_TRAILING)]
    at = sentence.words.index(word) + 1
    _renumber(sentence.words[at:], len(added))
    sentence.words[at:at] = added
    if contraction:
        inside = contraction.words.index(word) + 1
        contraction.words[inside:inside] = added


def merge_tokens(sentence: Sentence, words: list[Word], text: str, fills_gaps: bool) -> None:
    """The merged token has the values of the one that governed the rest.

    With `fills_gaps`, it takes from the others any value that this one lacks.
    """
    touched = [each for each in sentence.ranges if set(each.words) & set(words)]
    if any(set(each.words) - set(words) and set(words) - set(each.words) for each in touched):
        raise PostilError("These tokens lie partly in a contraction. Merge all of it, or none.")
    first, last = words[0], words[-1]
    has_tree = any(each.head for each in sentence.words)
    wordy = [each for each in words if any(map(str.isalnum, each.word))] or words
    main = min(words, key=_depth) if has_tree else wordy[-1]
    values = main.values | {
        "word": text,
        "lemma": text.lower() if main.values.get("lemma") else "",
        states.RESHAPED: f"Merged from {quoted(' '.join(each.word for each in words))}",
        states.NOTE: _all_of(words, states.NOTE),
        states.SENTENCE_NOTE: _all_of(words, states.SENTENCE_NOTE),
        layers.SURFACE: "",
    }
    if fills_gaps:
        for each in words:
            _fill_gaps(values, each.values)
    for name in (states.REVIEWED, states.EXCLUDED):
        values[name] = states.YES * all(each.values.get(name) for each in words)
    at = sentence.words.index(first)
    before = sentence.words[at - 1].values if at else None
    for labels in sentence.labelled:
        labels.merge([each.values for each in words], values, before)
    outward = [edge for edge in main.deps if edge[0] not in words]
    merged = Word(values, first.tid, head=main.head, deps=outward)
    if main.deps and not merged.deps:
        merged.deps = [(merged.head, values.get("deprel", "dep"))]
    _set_glue(sentence, merged, NO_SPACE_AFTER in last.values.get("misc", ""))
    merged.values[layers.SPACE] = last.values.get(layers.SPACE, "")
    merged.marks = _merged_marks(sentence, words)
    merged.nodes = [node for each in words for node in each.nodes]
    for contraction in touched:
        if set(contraction.words) <= set(words):
            sentence.ranges.remove(contraction)
            if last in contraction.words and NO_SPACE_AFTER in contraction.line.misc:
                _set_glue(sentence, merged, True)
        else:
            staying = (each for each in contraction.words if each not in words[1:])
            contraction.words = [merged if each is first else each for each in staying]
            merged.values[layers.SURFACE] = first.values.get(layers.SURFACE, "")
    sentence.words[at : at + len(words)] = [merged]
    _renumber(sentence.words[at + 1 :], first.tid - last.tid)
    for each in sentence.everything():
        each.head = merged if each.head in words else each.head
        each.deps = [(merged if head in words else head, relation) for head, relation in each.deps]


def _fill_gaps(values: dict[str, str], others: dict[str, str]) -> None:
    for name, value in others.items():
        if layers.is_hidden(name) or name in _GRAMMAR or value in _EMPTY:
            continue
        own = values.get(name, "")
        if name == MISC:
            pairs = [] if own in _EMPTY else own.split("|")
            taken = {*(pair.partition("=")[0] for pair in pairs), *SPACING_KEYS}
            if added := [pair for pair in value.split("|") if pair.partition("=")[0] not in taken]:
                values[name] = "|".join(pairs + added)
        elif own in _EMPTY:
            values[name] = value


def _merged_marks(sentence: Sentence, words: list[Word]) -> list[Mark]:
    """Where one region ends and another goes on, the merged token stays in the first."""
    marks = [mark for word in words for mark in word.marks]
    closed = {(m.layer[1:], m.id) for m in marks if m.layer.startswith(regions.CLOSES)}
    late, has_closed = [], False
    for word in words:
        opening = (m for m in word.marks if has_closed and m.layer.startswith(regions.OPENS))
        late += [mark for mark in opening if (mark.layer[1:], mark.id) not in closed]
        has_closed |= any(mark.layer.startswith(regions.CLOSES) for mark in word.marks)
    if late:
        if words[-1] is sentence.words[-1]:
            raise PostilError("One region ends and another starts between these tokens.")
        sentence.words[sentence.words.index(words[-1]) + 1].marks[:0] = late
    return [mark for mark in marks if mark not in late]


def split_sentence(sentence: Sentence, word: Word, labels: set[str]) -> Sentence:
    """Returns the new sentence, which starts with `word`. Its id is not among the `labels`."""
    at = sentence.words.index(word)
    if any(word in each.words[1:] for each in sentence.ranges):
        raise PostilError("A sentence cannot start inside a contraction.")
    second = replace(
        sentence, sid=sentence.sid + 1, words=sentence.words[at:], comments=[], first_nodes=[]
    )
    sentence.words = sentence.words[:at]
    second.ranges = [each for each in sentence.ranges if each.words[0] in second.words]
    sentence.ranges = [each for each in sentence.ranges if each not in second.ranges]

    def numbered(record: str) -> str:
        fields = regions.fields_of(record)
        for key in [key for key in fields if key in SENTENCE_IDS][:1]:
            ids = (f"{fields[key]}.{number}" for number in count(word.tid))
            labels.add(free := next(id for id in ids if id not in labels))
            return regions.record_of(fields | {key: free})
        return record

    for mark in sentence.words[0].marks:
        if mark.layer == _OPENS_SENTENCE:
            word.marks.append(Mark(mark.layer, numbered(mark.text)))
    for line in sentence.comments:
        if regions.fields_of(line).keys() & {"sent_id", regions.TEXT}:
            second.comments.append(numbered(line))
    # Where tokens are counted through the document, they need no new numbers.
    if sentence.words[0].tid <= 1:
        _renumber(second.words, sentence.words[0].tid - word.tid)
    word.values.setdefault(states.RESHAPED, states.BREAK_PUT)
    for half in (sentence, second):
        _keep_one_tree(half)
    return second


def merge_sentences(first: Sentence, second: Sentence) -> None:
    opener = second.words[0]
    if opener.tid <= first.words[-1].tid:
        _renumber(second.words, first.words[-1].tid + 1 - opener.tid)
    opener.marks = [mark for mark in opener.marks if mark.layer != _OPENS_SENTENCE]
    notes = _all_of([first.words[0], opener], states.SENTENCE_NOTE)
    first.words[0].values[states.SENTENCE_NOTE] = notes
    opener.values.pop(states.SENTENCE_NOTE, None)
    opener.values.setdefault(states.RESHAPED, states.BREAK_TAKEN)
    first.words[-1].nodes += second.first_nodes
    first.words += second.words
    first.ranges += second.ranges
    first.comments = merged_comments(first.comments, second.comments)
    _keep_one_tree(first)


def _keep_one_tree(sentence: Sentence) -> None:
    """Tokens left without a head go under one root."""
    inside = {None, *sentence.everything()}
    loose = [w for w in sentence.words if w.values.get("head") and w.head not in inside - {None}]
    root = min(loose, key=_depth, default=None)
    for word in loose:
        if word is root and word.head is not None:
            word.values["deprel"] = "root" if sentence.is_conllu else word.values.get("deprel", "")
        elif word is not root and word.head is None:
            word.values["deprel"] = "parataxis"
            word.deps = [
                (root, "parataxis") if head is None else (head, r) for head, r in word.deps
            ]
        word.head = None if word is root else root
    for each in sentence.everything():
        kept = [edge for edge in each.deps if edge[0] in inside]
        if each.deps and (not kept or (each in loose and len(kept) < len(each.deps))):
            kept.append(
                (root, "dep") if each.line else (each.head, each.values.get("deprel", "dep"))
            )
        each.deps = kept


def _depth(word: Word) -> int:
    seen = {word}
    while word.head is not None and word.head not in seen:
        seen.add(word := word.head)
    return len(seen)


def _renumber(words: list[Word], by: int) -> None:
    for word in words:
        word.tid = max(word.tid + by, 0)


def _all_of(words: list[Word], attribute: str) -> str:
    return " / ".join(word.values[attribute] for word in words if word.values.get(attribute))


def _set_glue(sentence: Sentence, word: Word, glued: bool) -> None:
    word.values[layers.SPACE] = layers.GLUED if glued else layers.SPACED
    if sentence.is_conllu:
        word.values["misc"] = with_last(word.values.get("misc", ""), NO_SPACE_AFTER, glued)
