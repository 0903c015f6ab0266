"""Taking a recorded corpus through its steps in this version, and listing what differs."""

import json
import shutil
from dataclasses import dataclass
from itertools import zip_longest

import postil
from tests.upgrade import deliberate
from tests.upgrade.observing import answer, is_refusal


@dataclass
class Difference:
    place: str
    question: str
    old: object
    new: object

    def __repr__(self):
        return f"{self.place}: {self.question} {first_difference(self.old, self.new)}"


def recorded_steps(case):
    state = {}
    with (case / "shown.jsonl").open(encoding="utf-8") as lines:
        for step, result, new, gone in map(json.loads, lines):
            state = {key: each for key, each in state.items() if key not in gone} | new
            yield step, result, state, new


def differences(case, scratch, is_quick=False):
    """If quick, a question is mostly asked again only where its answer changes."""
    steps = list(recorded_steps(case))

    def compare(corpus, place, state, changed):
        for question, expected in state.items():
            if not is_quick or _is_due(place, question, changed):
                found = answer(corpus, question)
                if not is_refusal(found):
                    expected, found = deliberate.set_aside(state, place, question, expected, found)
                elif deliberate.is_refused(question):
                    continue
                if found != expected:
                    yield Difference(place, question, expected, found)

    with postil.open(shutil.copy(case / "corpus.postil", scratch)) as corpus:
        for number, (step, result, state, new) in enumerate(steps[:-2]):
            if step != "open" and (found := getattr(corpus, step)()) != result:
                yield Difference(f"step {number}", step, result, found)
            yield from compare(corpus, f"{step} {number} ({result})", state, new)

    (_, _, fresh, _), (_, _, patched, new) = steps[-2:]
    corpora = {"upgraded": shutil.copy(case / "fresh.postil", scratch)}
    tagger = json.loads((case / "case.json").read_text())["tagger"]
    if tagger == "none" and not deliberate.is_split_anew(case.name):
        corpora["imported"] = scratch / "imported.postil"
    for kind, path in corpora.items():
        with postil.open(path, create=True) as corpus:
            if kind == "imported":
                for folder in sorted((case / "sources").iterdir()):
                    corpus.import_files(folder, tagger=tagger, strict=False)
            yield from compare(corpus, kind, fresh, fresh if kind == "imported" else ())
            corpus.apply_patch(case / "patch.jsonl")
            yield from compare(
                corpus, f"{kind} and patched", patched, new if kind == "imported" else ()
            )


def _is_due(place, question, changed):
    if place.startswith("open") or question in ("tokens", "documents"):
        return True
    if place.startswith("redo"):
        return question in changed and question.endswith("/>")
    is_slow = question.startswith(("export", "findings", "counts", "edits", "search ["))
    return question in changed and (not is_slow or question in ("export conllu", "export vrt"))


def first_difference(old, new):
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        key = next(key for key in old if old[key] != new[key])
        return f"[{key!r}]{first_difference(old[key], new[key])}"
    if isinstance(old, list) and isinstance(new, list):
        pairs = enumerate(zip_longest(old, new, fillvalue=...))
        at, pair = next((at, pair) for at, pair in pairs if pair[0] != pair[1])
        return f"[{at}]{first_difference(*pair)}"
    if isinstance(old, dict) and isinstance(new, dict) and not is_refusal(new):
        old, new = list(old), list(new)
    return f" was {old!r:.200}, is {new!r:.200}"
