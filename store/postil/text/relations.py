"""Which scheme a set of dependency labels belongs to."""

from collections.abc import Iterable

UD, OTHER = "UD", "other"

# Version 2 of Universal Dependencies.
_UNIVERSAL = frozenset(
    """acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse
    dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis
    punct reparandum root vocative xcomp""".split()
)
# Common labels which, taken together, no other scheme has.
_TYPICAL = {"ClearNLP": {"pobj", "prep", "relcl"}, "TIGER": {"sb", "oa", "nk"}}


def scheme_of(labels: Iterable[str]) -> str:
    """Give every label that a parser can assign. A subtype, as in `nmod:poss`, is ignored."""
    relations = {label.partition(":")[0].lower() for label in labels}
    if relations <= _UNIVERSAL:
        return UD
    return next((name for name, typical in _TYPICAL.items() if typical <= relations), OTHER)
