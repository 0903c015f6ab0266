"""Enhanced dependencies, CoNLL-U's DEPS, follow the tree and stay one connected graph."""

import numpy as np
import polars as pl

from postil.arrays import Bools
from postil.editing.rules.sentences import Sentences, mask
from postil.editing.rules.trees import ROOT
from postil.storage import layers

_EDGE = r"^([0-9]{1,9}(?:\.[0-9]{1,9})?):(\S+)$"
_DEPS_CELL = 8
_HEAD, _RELATION = pl.col("head"), pl.col("relation")


def keep_graph_whole(sentences: Sentences) -> None:
    s = sentences
    moved = (s.changed("head") | s.changed("deprel")) & ~s.is_asked("deps")
    if not (moved | s.changed("deps")).any():
        return
    has_graph = s.count(mask(s.old("deps").str.contains(r"^[0-9.]+:"))) > 0
    typed = s.changed("deps") & (has_graph | s.is_conllu)
    if not (typed | (moved & has_graph)).any():
        return
    graph = _Graph(s)
    _check_typed(s, graph, typed)
    _follow_tree(s, moved & has_graph)
    cut_off = graph.reached(s.old("deps")) & ~graph.reached(s.value("deps"))
    # Whoever types the graph says how it is connected. A moved head is followed as far as needed.
    is_cleared = s.count(mask(s.value("deps") != "")) == 0
    by_typing = (s.count(cut_off) > 0) & (s.count(moved) == 0) & ~is_cleared
    s.refuse(typed & by_typing, "That would cut a word off from the root of the enhanced graph.")
    connect(s, (s.count(moved) > 0) & mask(s.value("deps") != ""))
    # The first edge that is typed in a sentence starts its graph from the tree.
    is_started = (s.count(typed) > 0) & ~has_graph & ~is_cleared
    if (blank := is_started & mask((s.value("deps") == "") & (s.value("head") != ""))).any():
        _store(s, blank, _basic_edges(s, blank))
        connect(s, is_started)


def connect(s: Sentences, tokens: Bools) -> None:
    """Those of some tokens that the graph does not reach get their edge of the tree."""
    if not (tokens := tokens & mask(s.value("head") != "")).any():
        return
    graph = _Graph(s)
    while (loose := tokens & ~(reached := graph.reached(s.value("deps")))).any():
        basic = _basic_edges(s, loose)
        heads = graph.head_indexes(basic)
        # One edge may connect many tokens, so the highest get theirs first.
        is_reached = np.concatenate([reached, np.ones(graph.root + 1 - len(s), bool)])[heads]
        if not len(basic := basic.filter(is_reached & (heads >= 0))):
            return
        joined = np.zeros(len(s), bool)
        joined[basic["offset"].to_numpy()] = True
        _store(s, joined, pl.concat([_edges(s.value("deps"), joined), basic]))


class _Graph:
    """Its nodes are the tokens, then the empty nodes, then the root."""

    def __init__(self, s: Sentences) -> None:
        lines = pl.concat([s.read_lines(layers.CONLLU_BEFORE), s.read_lines(layers.CONLLU_AFTER)])
        empty = lines.filter(pl.col("line").str.contains(r"^[0-9]+\.[0-9]+\t"))
        cells = empty["line"].str.split("\t")
        self._size, self.root = len(s), len(s) + len(empty)
        self._sentence = np.concatenate([s.sentence, s.sentence[empty["offset"].to_numpy()]])
        self._node_deps = cells.list.get(_DEPS_CELL, null_on_oob=True).fill_null("")
        ids = {"sentence": self._sentence, "head": pl.concat([s.ids, cells.list.first()])}
        self._indexes = pl.DataFrame(ids).with_row_index().unique(["sentence", "head"])

    def head_indexes(self, edges: pl.DataFrame) -> np.ndarray:
        """-1 where the sentence has no such node."""
        found = edges.with_columns(sentence=self._sentence[edges["offset"].to_numpy()]).join(
            self._indexes, on=["sentence", "head"], how="left", maintain_order="left"
        )
        index = pl.when(_HEAD == "0").then(self.root).otherwise(pl.col("index").cast(pl.Int64))
        return found.select(index.fill_null(-1)).to_series().to_numpy()

    def reached(self, deps: pl.Series) -> Bools:
        """Which tokens the root leads to."""
        edges = _edges(pl.concat([deps, self._node_deps]), np.ones(self.root, bool))
        heads, dependents = self.head_indexes(edges), edges["offset"].to_numpy()
        # The last place stands for every head that is not there.
        reached = np.zeros(self.root + 2, bool)
        reached[self.root] = True
        while (ready := reached[heads]).any():
            reached[dependents[ready]] = True
            heads, dependents = heads[~ready], dependents[~ready]
        return reached[: self._size]


def _check_typed(s: Sentences, graph: _Graph, typed: Bools) -> None:
    edges = _edges(s.value("deps"), typed)
    offsets, heads = edges["offset"].to_numpy(), graph.head_indexes(edges)
    misnamed = mask((edges["head"] == "0") != edges["relation"].str.contains(f"^{ROOT}(:|$)"))
    for wrong, reason in (
        (heads < 0, "Write deps as in 2:nsubj|5:obj, with the numbers of this sentence's tokens."),
        (heads == offsets, "In deps a token cannot depend on itself."),
        (misnamed, "In deps the head 0, and no other, has the relation root."),
    ):
        s.refuse(np.isin(np.arange(len(s)), offsets[wrong]), reason)
    _store(s, typed, edges)


def _follow_tree(s: Sentences, moved: Bools) -> None:
    """The edge that mirrored the tree moves with it, and keeps its case if its relation stays."""
    edges = _edges(s.value("deps"), moved)
    at = edges["offset"]
    old_relation, new_relation = s.old("deprel").gather(at), s.value("deprel").gather(at)
    is_basic = (edges["head"] == s.old("head").gather(at)) & (
        edges["relation"].str.split(":").list.first() == old_relation.str.split(":").list.first()
    )
    edges = edges.with_columns(
        head=s.value("head").gather(at).zip_with(is_basic, edges["head"]),
        relation=new_relation.zip_with(
            is_basic & (old_relation != new_relation), edges["relation"]
        ),
    )
    new_roots = moved & s.changed("head") & mask(s.value("head") == "0")
    _store(s, moved, pl.concat([edges, _basic_edges(s, new_roots)]))


def _basic_edges(s: Sentences, tokens: Bools) -> pl.DataFrame:
    columns = {"head": s.value("head"), "relation": s.value("deprel").replace("", "dep")}
    return pl.DataFrame({"offset": np.arange(len(s)), **columns}).filter(tokens)


def _edges(deps: pl.Series, tokens: Bools) -> pl.DataFrame:
    """A row an edge. `head` is null where it is not written as one."""
    cells = pl.DataFrame({"offset": np.arange(len(deps)), "edge": deps}).filter(tokens)
    cells = cells.filter(~pl.col("edge").is_in(["", "_"]))
    edge = pl.col("edge")
    return (
        cells.with_columns(edge.str.split("|"))
        .explode("edge")
        .select("offset", head=edge.str.extract(_EDGE, 1), relation=edge.str.extract(_EDGE, 2))
    )


def _store(s: Sentences, tokens: Bools, edges: pl.DataFrame) -> None:
    numbers = _HEAD.str.split(".").cast(pl.List(pl.Int64), strict=False)
    cells = (
        edges.filter(_HEAD != "")
        .unique()
        .sort("offset", numbers.list.first(), numbers.list.len(), numbers.list.last(), _RELATION)
        .group_by("offset", maintain_order=True)
        .agg(deps=(_HEAD + ":" + _RELATION).str.join("|"))
    )
    wanted = pl.DataFrame({"offset": np.flatnonzero(tokens)})
    cells = wanted.join(cells, on="offset", how="left", maintain_order="left")
    s.put("deps", tokens, cells["deps"].fill_null(""))
