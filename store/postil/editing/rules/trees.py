"""A parsed sentence stays one tree, with one root."""

import numpy as np
import polars as pl

from postil.annotation import relations
from postil.arrays import Bools, Ints, chained
from postil.editing import states
from postil.editing.rules.sentences import Sentences, mask

ROOT = "root"
# What a former root is to its new head is not known.
UNSPECIFIED = "dep"


class Tree:
    def __init__(self, sentences: Sentences, cells: pl.Series) -> None:
        self.heads = sentences.nodes.heads(relations.head_numbers(cells))
        self.is_attached: Bools = self.heads != relations.UNATTACHED
        self.is_root: Bools = self.heads == relations.ROOT

    def under_cycles(self) -> Bools:
        """Following heads by doubling, every other token gets past the root."""
        size = len(self.heads)
        above = chained(np.where(self.heads < 0, size, self.heads), size)
        for _ in range(size.bit_length()):
            above = above.take(above)
        found: Bools = above[:-1] != size
        return found


def keep_one_tree(s: Sentences) -> None:
    if not (s.changed("head") | s.changed("deprel")).any():
        return
    old = Tree(s, s.old("head"))
    old_roots, had_root = s.first(old.is_root), s.count(old.is_root) > 0
    root_cells = _root_cells(s, old_roots, had_root)
    # Some schemes give the root a relation of its own, and some allow several roots.
    labels = s.old("deprel")[old_roots].set(pl.Series(~had_root), ROOT)
    has_label = says_root(labels) & (had_root | s.is_conllu)
    _check_heads(s, old, root_cells)

    said_root = says_root(s.value("deprel"))
    promoted = s.changed("deprel") & said_root & has_label & had_root & ~s.is_asked("head")
    s.put("head", promoted, root_cells.filter(promoted))
    _put_old_roots_under(s, s.is_conllu | (s.count(old.is_root) == 1))

    new, moved = Tree(s, s.value("head")), s.changed("head")
    s.refuse(moved & new.under_cycles(), "That head would make the token depend on itself.")
    free = moved & has_label & ~s.is_asked("deprel")
    s.put("deprel", free & new.is_root, labels.filter(free & new.is_root))
    is_below = new.is_attached & ~new.is_root
    s.put("deprel", free & is_below & said_root, UNSPECIFIED)
    edited = (moved | s.changed("deprel")) & has_label & new.is_attached
    s.refuse(
        edited & (new.is_root != says_root(s.value("deprel"))),
        "The root, and no other token, has the head 0 and the relation root. "
        "To change the root, give another token the head 0.",
    )


def says_root(labels: pl.Series) -> Bools:
    return mask(labels.str.contains(f"(?i)^{ROOT}(:|$)"))


def _root_cells(s: Sentences, old_roots: Ints, had_root: Bools) -> pl.Series:
    """The head that would make each token a root: 0, -1 or its own number, as its source has it."""
    cells = s.old("head")[old_roots]
    cells = s.nodes.ids.zip_with(cells == s.nodes.ids[old_roots], cells)
    return cells.set(pl.Series(s.is_conllu | ~had_root), "0")


def _check_heads(s: Sentences, old: Tree, root_cells: pl.Series) -> None:
    cells, changed = s.value("head"), s.changed("head")
    tree = Tree(s, cells)
    is_root = tree.is_root & mask((cells == "0") | (cells == root_cells)) & changed
    is_token = (tree.heads >= 0) & mask(cells.str.contains("^(0|[1-9][0-9]*)$"))
    s.refuse(
        changed & ~(is_root | is_token | mask(cells == "")),
        "A head must be the number of another token of the sentence, or 0.",
    )
    s.put("head", is_root, root_cells.filter(is_root))
    was_parsed, is_parsed = s.count(~old.is_attached) == 0, s.count(mask(cells != "")) > 0
    for name in ("head", "deprel"):
        emptied = s.changed(name) & mask(s.value(name) == "") & was_parsed & is_parsed
        s.refuse(
            emptied & mask(s.old(states.WAS + name) != "="),
            "In a parsed sentence every token needs a head and a relation.",
        )


def _put_old_roots_under(s: Sentences, has_one_root: Bools) -> None:
    is_root = Tree(s, s.value("head")).is_root & has_one_root
    new_roots = is_root & s.changed("head")
    wanted = new_roots | (is_root & s.is_asked("head"))
    s.refuse(new_roots & (s.count(wanted) > 1), "A sentence has only one root.")
    former = is_root & ~wanted & (s.count(new_roots) > 0)
    s.put("head", former, s.nodes.ids[s.first(new_roots)[former]])
