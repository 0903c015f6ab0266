"""The differences from the released version that are meant. Each has its row in CHANGELOG.md."""

import csv
import re
from itertools import compress


def is_refused(question):
    """A comment that describes the document or the file is no field of its first sentence."""
    return bool(re.search(r"(\bs\.|<s `)(meta::|global\.columns)", question))


def is_split_anew(case):
    """Raw text gets a language and lemmas, and its sentences end after closing quotation marks."""
    return case == "raw text"


def set_aside(state, place, question, old, new):
    """Both answers, without what is meant to differ. `state` has all the recorded answers."""
    if "patched" in place and question not in ("documents", "tokens", "notes"):
        return None, None
    # The new part of a split token now gets a label, in a column or in `misc`.
    if "patched" in place and question == "tokens":
        return old, _without_new_labels(old, new)
    # Checks and subcorpora ignore text that is left out.
    if question in ("findings", "subcorpus stops") and any(state.get("hidden #excluded", ())):
        return None, None
    if question == "findings":
        return _shared_breaks(old, new), _shared_breaks(new, old)
    # An import is a change, and a patch is applied at another time.
    if question in ("history", "edits") and place.startswith(("imported", "upgraded and")):
        return None, None
    if question == "export csv":
        return _cells(old), _cells(new)
    if question.endswith(" conllu"):
        old, new = _declared_once(old), _declared_once(_without_new_name(old, new))
        return old, [*map(_with_old_tag, old, new, strict=False), *new[len(old) :]]
    return old, new


def _without_new_labels(old, new):
    def as_before(was, now):
        return "" if was == "" and re.fullmatch(r"(NER=)?(O|I-\w+)", str(now)) else now

    return {name: [*map(as_before, old[name], each, strict=True)] for name, each in new.items()}


def _cells(lines):
    """CSV puts an apostrophe only before a formula."""
    rows = csv.reader(line + "\n" for line in lines)
    return [[cell.lstrip("'") for cell in row] for row in rows]


def _shared_breaks(findings, others):
    """Sentence breaks are judged anew: a heading or a sign-off is no longer doubted."""
    shared = set(zip(others["position"], others["action"], strict=True))
    pairs = zip(findings["position"], findings["action"], strict=True)
    is_kept = [pair in shared or pair[1] != "merge sentences" for pair in pairs]
    return {name: list(compress(column, is_kept)) for name, column in findings.items()}


def _without_new_name(old, new):
    """CoNLL-U names a renamed document even if its source gave it no id."""
    if any(line.startswith("# newdoc") for line in old):
        return new
    return [line for line in new if not line.startswith("# newdoc id")]


def _with_old_tag(old, new):
    """In CoNLL-U from other formats, a tag that is not UD's goes to XPOS."""
    was, now = old.split("\t"), new.split("\t")
    if len(was) == len(now) == 10 and was[3] == now[4] and was[4] in ("_", now[4]):
        now[3:5] = was[3:5]
    return "\t".join(now)


def _declared_once(lines):
    """CoNLL-U declares its columns only in the first line."""
    return [line for at, line in enumerate(lines) if not (at and "# global.columns" in line)]
