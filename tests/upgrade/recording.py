"""Run by the released version: builds each case's corpus, and records what it shows.

A case is a folder with `sources/0`, `sources/1` and `case.json`. This adds `corpus.postil`,
`patch.jsonl`, the unchanged `fresh.postil` to which the patch applies, and `shown.jsonl`.
"""

import json
import random
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import postil
from tests.upgrade.observing import answer, is_refusal, snapshot_of

EXTENSIONS = ("tsv", "csv", "conllu", "vrt", "txt", "parquet", "sqlite", "xlsx")
_VALUES = {
    "word": ["mist", "Ünï", "a b", '"'],
    "pos": ["NOUN", "VERB", "X"],
    "head": ["0", "1", "2", "3", "", "99", "x"],
    "deprel": ["obj", "nmod:poss", ""],
    "deps": ["1:obj", "1:obj|2:nsubj", "5.1:x", "broken", ""],
    "feats": ["Number=Plur", "Number=Plur|Case=Acc", "loose", ""],
    "misc": ["SpaceAfter=No", "NER=B-LOC", "A=b|c", ""],
    "ner": ["B-LOC", "I-LOC", "I-PER", "O", "", "odd"],
}


def changes(corpus, rng, folder):
    """Each kind of change, at a place of chance."""
    at, name = rng.randrange(len(corpus)), rng.choice(corpus.documents()["document"].to_list())
    some = rng.sample(range(len(corpus)), min(len(corpus), 5))

    def values(*names):
        return {name: rng.choice(_VALUES.get(name, ["other", "B-X", ""])) for name in names}

    def a_colleague_corrects():
        with postil.open(shutil.copy(corpus.path, folder / "colleague.postil")) as theirs:
            theirs.author = "Bo"
            theirs.edit(at, lemma="theirs"), theirs.note(at, "from Bo")
            with suppress(postil.PostilError):
                theirs.split_token(at, ["b", "o"])
            theirs.export_patch(folder / "colleague.jsonl")
        corpus.apply_patch(folder / "colleague.jsonl")
        for path in folder.glob("colleague.*"):
            path.unlink()

    def findings():
        found = corpus.findings()
        return found[rng.sample(range(len(found)), min(len(found), 2))]

    names = corpus.documents()["document"].to_list()
    rebuilt = next((each for each in names if corpus.original_text(each)), name)
    return {
        "edit": lambda: corpus.edit(at, **values(rng.choice(corpus.attributes))),
        "edit word": lambda: corpus.edit(at, **values("word", "lemma")),
        "edit all": lambda: corpus.edit(some, **values(*corpus.attributes[1:])),
        "edit hits": lambda: corpus.edit('[word=".*e.*"]', **values("pos")),
        "split token": lambda: corpus.split_token(at, ["x", "y", "z"][: rng.randint(2, 3)]),
        "merge tokens": lambda: corpus.merge_tokens(at, at + rng.randint(2, 3)),
        "split sentence": lambda: corpus.split_sentence(at),
        "merge sentences": lambda: corpus.merge_sentences(at),
        "note": lambda: corpus.note(at, "check\nthe scan"),
        "sentence note": lambda: corpus.note(at, "odd", sentence=True),
        "exclude": lambda: corpus.exclude(at, min(at + 3, len(corpus))),
        "bring back": lambda: corpus.exclude(0, at + 1, False),
        "review": lambda: corpus.mark_reviewed(at, min(at + 6, len(corpus))),
        "dismiss": lambda: corpus.dismiss(findings()),
        "accept": lambda: corpus.accept(findings()),
        "rename": lambda: corpus.rename_document(name, rng.choice(["log", "é 2", name + "b"])),
        "describe": lambda: corpus.set_metadata(name, {"year": rng.choice([1902, ""]), "by": "A"}),
        "remove": lambda: len(names) > 1 and corpus.remove_documents(name),
        "tag": lambda: "" in corpus.tokens()["pos"] and corpus.tag_document(name),
        "read again": lambda: corpus.reread_document(rebuilt, rng.random() < 0.3, "none"),
        "patch": a_colleague_corrects,
    }


def build(folder, seed, count, tagger):
    """The kinds of change come in turn, from a shuffled list."""
    rng = random.Random(seed)
    for name in ("fresh", "corpus"):
        with postil.open(folder / f"{name}.postil", create=True) as corpus:
            for number in range(1 + (name == "fresh")):
                corpus.import_files(folder / f"sources/{number}", tagger=tagger, strict=False)
    with postil.open(folder / "corpus.postil") as corpus:
        corpus.author, kinds = "Ann", []
        for number in range(count):
            if number == count // 3 or not len(corpus):
                corpus.import_files(folder / "sources/1", tagger=tagger, strict=False)
            if not len(corpus):
                return False
            kinds = kinds or rng.sample(
                all_kinds := list(changes(corpus, rng, folder)), len(all_kinds)
            )
            kind = kinds.pop()
            for _ in range(5):
                with suppress(postil.PostilError):
                    changes(corpus, rng, folder)[kind]()
                    break
        corpus.saved_searches.put("verbs", '[pos="VERB"]')
        corpus.save_subcorpus("early", where='name="[a-m].*"')
        corpus.save_subcorpus("stops", query='"\\."', unit="s")
        if rng.random() < 0.7:
            corpus.set_stop_words(["the", "left"])
        for _ in range(min(rng.randint(0, 3), len(corpus.history()))):
            corpus.undo()
        corpus.export_patch(folder / "patch.jsonl")
    return True


def questions(corpus):
    from postil.query.catalogue import Catalogue

    catalogue = Catalogue.of(snapshot_of(corpus))
    yield from ("info", "tokens", "documents", "notes", "history", "edits", "findings", "entries")
    yield from ("counts word", "counts lemma", "counts pos", "search []", "search left")
    yield from (f"subcorpus {name}" for name in corpus.subcorpora())
    yield from (f"original {name}" for name in corpus.documents()["document"][:5])
    yield from (f"hidden {name}" for name in snapshot_of(corpus).lexicons if name[0] == "#")
    for region in catalogue.region_names():
        yield from (f"search <{region}/>", f"search <{region}> []", f"search [] </{region}>")
        yield f"search [] [] within {region}"
    for name in catalogue.field_names():
        yield f"field {name}"
        if name not in corpus.attributes and len(corpus):
            value = max(answer(corpus, f"field {name}"))
            literal = '"' + re.sub(r"\W", ".", value) + '"'
            yield f"search [`{name}`={literal}]"
            if (region := name.partition(".")[0]) in catalogue.region_names():
                yield f"search <{region} `{name.partition('.')[2]}`={literal}/>"
    yield from (f"export {each}" for each in EXTENSIONS[: 5 if len(corpus) > 2000 else None])


def shown(corpus, *more):
    found = {question: answer(corpus, question) for question in (*questions(corpus), *more)}
    return {question: each for question, each in found.items() if not is_refusal(each)}


def walk(folder):
    """Steps, each with what the corpus then shows: back to the start, and on to the very end."""
    with postil.open(shutil.copy(folder / "corpus.postil", folder / "passing.postil")) as corpus:
        yield "open", "", shown(corpus, "imported conllu", "imported vrt")
        for step in ("undo", "redo"):
            with suppress(postil.PostilError):
                while True:
                    yield step, getattr(corpus, step)(), shown(corpus)
    with postil.open(shutil.copy(folder / "fresh.postil", folder / "passing.postil")) as corpus:
        yield "fresh", "", shown(corpus)
        report = corpus.apply_patch(folder / "patch.jsonl")
        yield "patch", len(report.conflicts), shown(corpus)
    (folder / "passing.postil").unlink()


def record(folder):
    """Each line has only the answers that differ from those of the step before."""
    if not build(folder, **json.loads((folder / "case.json").read_text())):
        return
    before = {}
    with (folder / "shown.jsonl").open("w", encoding="utf-8") as out:
        for step, result, now in walk(folder):
            new = {
                key: each for key, each in now.items() if key not in before or before[key] != each
            }
            print(json.dumps([step, result, new, sorted(before.keys() - now.keys())]), file=out)
            before = now


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        record(Path(argument))
