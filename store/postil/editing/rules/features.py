"""`feats` and `misc` follow their single features, and features stay as UD wants them."""

import numpy as np
import polars as pl

from postil.annotation import features
from postil.annotation.features import FEATS, MISC, Feature
from postil.arrays import Bools
from postil.editing.rules.sentences import Sentences, mask
from postil.storage.snapshot import Snapshot


def keep_features_in_step(s: Sentences, snapshot: Snapshot, is_exempt: bool = False) -> None:
    named = (Feature.named(name, snapshot.attributes) for name in s.asked)
    changed = [feature for feature in named if feature and s.changed(feature.name).any()]
    for whole in features.WHOLES:
        parts = [feature for feature in changed if feature.whole == whole]
        if not (parts or s.changed(whole).any()):
            continue
        is_checked = whole == FEATS and not is_exempt
        universal = _are_universal(snapshot, s) if is_checked else np.zeros(len(s), bool)
        _sort(s, whole, "", universal)
        for feature in parts:
            s.refuse(
                s.changed(feature.name)
                & mask(s.value(feature.name).str.contains(f"[{feature.separators}]")),
                f"A feature's value cannot hold {'a space or ' * (whole == FEATS)}a |.",
            )
            _sort(s, feature.name, feature.key, universal)
        if parts and not s.refusals:
            _write_whole(s, whole, parts, universal)


def _sort(s: Sentences, name: str, key: str, universal: Bools) -> None:
    """`key` is that of a single feature, or empty for the whole."""
    prefix = key and f"{key}="
    could_be_misc = key and key not in features.USUAL_KEYS and s.is_conllu.any()
    if (tokens := s.changed(name) & universal & mask(s.value(name) != "")).any():
        typed = s.value(name).filter(tokens)
        forms = {text: features.universal_form(prefix + text) or "" for text in typed.unique()}
        s.put(name, tokens, typed.replace(forms).str.strip_prefix(prefix))
        s.refuse(
            tokens & mask(s.value(name) == ""),
            "Write features as in Case=Nom|Number=Plur: each name once, and each name and value "
            "with a capital."
            + (f" For a key of MISC, write {Feature(MISC, key).name}." if could_be_misc else ""),
        )


def _write_whole(s: Sentences, whole: str, parts: list[Feature], universal: Bools) -> None:
    tokens = np.logical_or.reduce([s.changed(feature.name) for feature in parts])
    rows = np.cumsum(tokens) - 1
    changes = pl.concat(
        pl.DataFrame({"row": rows, "new": s.value(feature.name)})
        .filter(s.changed(feature.name))
        .with_columns(key=pl.lit(feature.key))
        for feature in parts
    )
    new = features.with_values(whole, s.value(whole).filter(tokens), changes, universal[tokens])
    s.put(whole, tokens, new)
    s.restated[whole] = tokens & ~(together := s.is_asked(whole))
    # Where the whole was set as well, its change says it all.
    for feature in parts:
        s.put(feature.name, together, s.old(feature.name).filter(together))


def _are_universal(snapshot: Snapshot, s: Sentences) -> Bools:
    """Other schemes write features in other ways, such as `masc|sg`, even in CoNLL-U files.

    A sentence's own features decide. If it has none, most of the corpus's do.
    """
    if FEATS in snapshot.lexicons:
        lexicon = snapshot.lexicons[FEATS]
        counts = lexicon.counts() * ~mask(features.are_empty(lexicon.values()))
        if total := counts.sum():
            universal = counts[mask(features.are_universal(lexicon.values()))].sum()
            has_universal = s.count(mask(features.are_universal(s.old(FEATS)))) > 0
            has_any = s.count(~mask(features.are_empty(s.old(FEATS)))) > 0
            found: Bools = has_universal | (~has_any & (2 * universal >= total))
            return found
    return s.is_conllu
