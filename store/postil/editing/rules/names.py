"""Which attribute a name means in a correction, and what a new attribute may be called."""

import re
lazy from difflib import get_close_matches

from postil.annotation import features
from postil.annotation.features import FEATS, MISC, Feature
from postil.editing.states import CONTRACTION
from postil.errors import PostilError
from postil.query.engine.catalogue import Catalogue
from postil.storage import layers
from postil.storage.regions import ENTITY
from postil.storage.snapshot import Snapshot
from postil.wording import quoted, unknown
lazy from postil.formats import headers

# A treebank can be given these, though its file had nothing in them.
_CONLLU_ATTRIBUTES = ("xpos", "feats", "head", "deprel", "deps", "misc")
_LONGEST_NAME = 40


def can_set(snapshot: Snapshot, name: str) -> bool:
    """For an attribute or a feature under its main name."""
    if feature := Feature.named(name, snapshot.attributes):
        name = feature.whole
    return name in snapshot.attributes or (
        name in _CONLLU_ATTRIBUTES
        and any(kind == "conllu" for _, kind in snapshot.documents.sources)
    )


def attribute_named(snapshot: Snapshot, name: str) -> str:
    """The main name of what is to be corrected. It may be a feature that the corpus lacks."""
    if name == CONTRACTION and name not in snapshot.attributes:
        return layers.SURFACE
    if name in _CONLLU_ATTRIBUTES and can_set(snapshot, name):
        return name
    for main in (Catalogue.of(snapshot).find_field(name), name):
        if main and can_set(snapshot, main):
            return main
    known = [*snapshot.attributes, *features.keys_of(snapshot, FEATS)]
    in_misc, advice = features.keys_of(snapshot, MISC), ""
    if can_set(snapshot, MISC):
        if name in features.MISC_KEYS:
            return Feature(MISC, name).name
        if re.fullmatch(features.UNIVERSAL_KEY, name, re.IGNORECASE):
            advice = f" For a new key of MISC, write {Feature(MISC, name).name}"
    if can_set(snapshot, FEATS) and re.fullmatch(features.UNIVERSAL_KEY, name):
        if name in features.MISC_KEYS:
            raise PostilError(
                f"{name} is a key of MISC, which this corpus lacks. "
                f"Add the attribute misc, or write {Feature(FEATS, name).name}"
            )
        return _new_feature(name, known + features.USUAL_KEYS, in_misc, advice)
    refusal = unknown("attribute", name, known + in_misc)
    raise PostilError(refusal + "." * bool(advice and not refusal.endswith("?")) + advice)


def _new_feature(key: str, known: list[str], in_misc: list[str], advice: str) -> str:
    """A key that is close to a known name is more likely a slip than a new feature."""
    name, layerless = Feature(FEATS, key).name, key.partition("[")[0]
    by_case = {each.lower(): each for each in [*in_misc, *features.MISC_KEYS, *known]}
    if layerless not in known and (close := get_close_matches(layerless.lower(), by_case, 1, 0.75)):
        refusal = f"no attribute {key}; did you mean {by_case[close[0]]}?"
        raise PostilError(f"{refusal} For a new feature, write {name}{advice and '.'}{advice}")
    return name


def check_new_attribute(snapshot: Snapshot, name: str) -> None:
    """Refuses a name that means something already, here or in a file that is read back."""
    if not re.fullmatch(rf"[^\W\d_][\w-]{{0,{_LONGEST_NAME - 1}}}", name):
        raise PostilError(
            f"{quoted(name)} cannot name an attribute. Start with a letter, go on with letters, "
            f"digits, _ or -, and use {_LONGEST_NAME} characters at most."
        )
    if name in snapshot.attributes:
        raise PostilError(f"This corpus already has the attribute {name}.")
    if clash := _clash(snapshot, name):
        raise PostilError(f"{quoted(name)} cannot name a new attribute: {clash}.")


def _clash(snapshot: Snapshot, name: str) -> str | None:
    catalogue, lower = Catalogue.of(snapshot), name.lower()
    if main := catalogue.find_field(name):
        return f"in queries it means {main}"
    if lower in map(str.lower, [*catalogue.region_names(), ENTITY]):
        return "a region has that name"
    if lower == CONTRACTION:
        return "in corrections it means the spelling of a multiword token"
    if name in features.USUAL_KEYS and can_set(snapshot, FEATS):
        return "it is a feature, which can be set without being added"
    if lower != name and lower in _CONLLU_ATTRIBUTES:
        return f"CoNLL-U's column is called {lower}"
    if (meant := headers.meanings((name,))[0]) != name:
        return f"in an exported table it would be read back as {meant.lstrip('#')}"
    return None
