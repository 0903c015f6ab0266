"""A few sentences taken apart for splitting and merging, and put together again.

While apart, heads and ranges point at tokens and not at numbers, so they stay right however the
tokens are renumbered.
"""

import re
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise

import numpy as np

from postil.arrays import Ints
from postil.editing.rules import span_labels
from postil.storage import layers
from postil.storage.passage import Passage
from postil.storage.snapshot import Snapshot
from postil.text.dependencies import NO_HEAD, head_offsets

_CONLLU = (layers.CONLLU_BEFORE, layers.CONLLU_AFTER)
_DEPS = 8


@dataclass(eq=False)
class Word:
    """A token, or one of CoNLL-U's empty nodes, which has its line's `cells`."""

    values: dict[str, str] = field(default_factory=dict)
    tid: int = 0
    marks: list[tuple[str, str]] = field(default_factory=list)
    head: Word | None = None
    # Enhanced dependencies. None is the root.
    deps: list[tuple[Word | None, str]] = field(default_factory=list)
    # Empty nodes that follow it.
    nodes: list[Word] = field(default_factory=list)
    cells: list[str] = field(default_factory=list)

    @property
    def word(self) -> str:
        return self.values.get("word", "")

    def copy(self) -> Word:
        return replace(self, values=dict(self.values), deps=list(self.deps))


@dataclass(eq=False)
class Range:
    words: list[Word]
    cells: list[str]
    # Whether it is written as its words are, one after another. It then follows them.
    is_sum: bool


@dataclass(eq=False)
class Sentence:
    sid: int
    words: list[Word]
    is_conllu: bool
    # The attributes that hold labels such as B-LOC.
    labelled: list[str]
    # How the source says that a token is a root: "0", "-1", or None for its own number.
    root: str | None = "0"
    comments: list[str] = field(default_factory=list)
    ranges: list[Range] = field(default_factory=list)
    first_nodes: list[Word] = field(default_factory=list)

    def everything(self) -> list[Word]:
        return [*self.first_nodes, *(each for word in self.words for each in (word, *word.nodes))]


def take_apart(snapshot: Snapshot, runs: list[Passage], documents: Ints) -> list[list[Sentence]]:
    """The sentences of each run, which lies in one of the documents."""
    passage = Passage.join(runs)
    texts = {name: snapshot.lexicons[name].texts(ids) for name, ids in passage.columns.items()}
    words = [
        Word({name: column[at] for name, column in texts.items() if column[at]}, tid)
        for at, tid in enumerate(passage.tids.tolist())
    ]
    for layer in sorted(passage.marks, reverse=True):
        for at, text in passage.marks[layer].items():
            words[at].marks.append((layer, text))
    bounds = pairwise([*passage.sentences.tolist(), len(words)])
    sids, drafts = iter(passage.sids.tolist()), []
    labelled = span_labels.columns(snapshot)
    for run, is_conllu in zip(runs, snapshot.documents.are_conllu(documents).tolist(), strict=True):
        drafts.append(
            [
                Sentence(next(sids), words[start:end], is_conllu, labelled)
                for start, end in islice(bounds, len(run.sids))
            ]
        )
        for sentence in drafts[-1]:
            _link_heads(sentence)
            _link_lines(sentence)
    return drafts


def _link_heads(sentence: Sentence) -> None:
    words = sentence.words
    cells = [word.values.get("head", "") for word in words]
    numbers = np.array([int(cell) if re.fullmatch("[0-9]{1,9}", cell) else -1 for cell in cells])
    heads = head_offsets(numbers, np.array([word.tid for word in words]), np.zeros(1, int))
    for word, cell, head in zip(words, cells, heads.tolist(), strict=True):
        if head != NO_HEAD:
            word.head = words[head]
        elif cell and not sentence.is_conllu:
            sentence.root = None if cell == str(word.tid) else cell


def _link_lines(sentence: Sentence) -> None:
    named = {str(word.tid): word for word in sentence.words}
    for at, word in enumerate(sentence.words):
        for layer, line in [mark for mark in word.marks if mark[0] in _CONLLU]:
            cells = line.split("\t")
            if line.startswith("#"):
                sentence.comments.append(line)
            elif "-" in cells[0]:
                last = int(cells[0].partition("-")[2])
                covered = [each for each in sentence.words[at:] if each.tid <= last]
                is_sum = cells[1:2] == ["".join(each.word for each in covered)]
                sentence.ranges.append(Range(covered or [word], cells, is_sum))
            else:
                named[cells[0]] = node = Word(cells=cells)
                follows = at - (layer == layers.CONLLU_BEFORE)
                (sentence.first_nodes if follows < 0 else sentence.words[follows].nodes).append(
                    node
                )
        word.marks = [mark for mark in word.marks if mark[0] not in _CONLLU]
    for each in sentence.everything() if sentence.is_conllu else ():
        cell = each.cells[_DEPS] if len(each.cells) > _DEPS else each.values.get("deps", "")
        edges = (edge.partition(":") for edge in cell.split("|"))
        each.deps = [
            (named.get(id), relation) for id, _, relation in edges if id in named or id == "0"
        ]


def write_back(sentence: Sentence) -> None:
    """Turn the pointers into numbers and lines again."""
    ids: dict[Word | None, tuple[int, int]] = {None: (0, 0)}
    for number, node in enumerate(sentence.first_nodes, 1):
        ids[node] = (0, number)
    for word in sentence.words:
        ids |= {each: (word.tid, number) for number, each in enumerate((word, *word.nodes))}

    def spelled(id: tuple[int, int]) -> str:
        return f"{id[0]}.{id[1]}" if id[1] else str(id[0])

    for each in sentence.everything():
        edges = sorted({(ids[head], relation) for head, relation in each.deps if head is not each})
        deps = "|".join(f"{spelled(id)}:{relation}" for id, relation in edges)
        if each.cells:
            each.cells[0] = spelled(ids[each])
            each.cells[_DEPS : _DEPS + 1] = [deps or "_"] * (len(each.cells) > _DEPS)
            continue
        if sentence.is_conllu:
            each.values["deps"] = deps
        if each.head is not None:
            each.values["head"] = str(each.head.tid)
        elif each.values.get("head"):
            each.values["head"] = str(each.tid) if sentence.root is None else sentence.root
    _write_lines(sentence)


def _write_lines(sentence: Sentence) -> None:
    starting = {each.words[0]: each for each in sentence.ranges}
    for each in sentence.ranges:
        if each.is_sum:
            each.cells[1] = "".join(word.word for word in each.words)
            each.words[0].values[layers.SURFACE] = each.cells[1]
    text = f"# text = {_text(sentence)}"
    lines = [text if re.match(r"#\s*text\s*=", line) else line for line in sentence.comments]
    lines += ["\t".join(node.cells) for node in sentence.first_nodes]
    for word in sentence.words:
        if contraction := starting.get(word):
            numbers = f"{word.tid}-{contraction.words[-1].tid}"
            lines.append("\t".join([numbers, *contraction.cells[1:]]))
        word.marks += [(layers.CONLLU_BEFORE, line) for line in lines]
        lines = ["\t".join(node.cells) for node in word.nodes]
    sentence.words[-1].marks += [(layers.CONLLU_AFTER, line) for line in lines]


def _text(sentence: Sentence) -> str:
    text = ""
    for word in sentence.words:
        surface = word.values.get(layers.SURFACE, "")
        text = (
            text.removesuffix(" ") if surface == layers.ABSORBED else text + (surface or word.word)
        )
        text += "" if word.values.get(layers.SPACE) == layers.GLUED else " "
    return text.rstrip(" ")
