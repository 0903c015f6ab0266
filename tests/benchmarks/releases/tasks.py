"""The tasks, through the documented interface alone, so that any release can run them.

A task is a generator. It prepares, yields the work that is to be timed, and clears up.
"""

import shutil
import subprocess
from functools import partial

import postil
from tests.benchmarks.harness import COMMAND
from tests.benchmarks.searching import QUERIES
from tests.benchmarks.surface import features

WHOLE, PART, TREEBANK, REGIONS = "whole.tsv", "part.tsv", "treebank.conllu", "regions.vrt"
DOCUMENTS, ENTITIES, SMALL = "documents.tsv", "entities.tsv", "small.tsv"


def importing(bench, source, tagger="none"):
    (path := bench.folder / "timed.postil").unlink(missing_ok=True)

    def work():
        with postil.open(path, create=True) as corpus:
            corpus.import_files([bench.inputs / source], tagger=tagger)

    yield work


def opening(bench, source):
    path = bench.path(source)

    def work():
        with postil.open(path) as corpus:
            len(corpus)

    yield work


def first(bench, call, source=WHOLE):
    with postil.open(bench.path(source)) as corpus:
        len(corpus)
        yield partial(call, corpus)


def repeated(bench, call, source=WHOLE):
    call(corpus := bench.warm(source))
    yield partial(call, corpus)


def exporting(bench, kind, source=PART):
    yield from first(bench, lambda corpus: corpus.export(bench.folder / f"out.{kind}"), source)


def command(bench, arguments, source=WHOLE):
    name, *rest = arguments
    path = shutil.copy(bench.path(source), bench.folder / "timed.postil")
    if name == "import":
        path.unlink()
        rest = [bench.inputs / source]
    elif name == "undo":
        with postil.open(path) as corpus:
            corpus.edit('"time"', pos="X")
    yield partial(
        subprocess.run,
        [*COMMAND, name, path, *rest],
        check=True,
        capture_output=True,
        cwd=bench.folder,
    )


def changing(bench, change, source=WHOLE, undone=False):
    """`change` takes the corpus and the second token of a long sentence, and gives the work."""
    corpus = bench.warm(source)
    work = change(corpus, bench.position(source))
    if undone:
        work()
        yield corpus.undo
    else:
        yield work
        corpus.undo()


def patching(bench, change, applies):
    patch = bench.folder / "patch.jsonl"
    patch.unlink(missing_ok=True)
    corpus = bench.warm(WHOLE)
    change(corpus, 0)()
    if not applies:
        yield partial(corpus.export_patch, patch)
    else:
        corpus.export_patch(patch)
        with postil.open(shutil.copy(bench.path(WHOLE), bench.folder / "timed.postil")) as copy:
            copy.warm()
            yield partial(copy.apply_patch, patch)
    corpus.undo()


def _edit(**values):
    return lambda corpus, at: partial(corpus.edit, at, **values)


def _bulk(corpus, _):
    hits = corpus.search('[pos="NOUN"]')
    return partial(corpus.edit, hits.sample(len(corpus) // 100, seed=1).starts, pos="PROPN")


def _splits(corpus, _):
    if not hasattr(corpus, "glued"):
        corpus.glued = corpus.findings().filter(action="split token")[:500]
    return partial(corpus.accept, corpus.glued)


def _search(query):
    return lambda corpus: len(corpus.search(query))


_CHANGES = {
    "one tag": _edit(pos="OTHER"),
    "one word to a new one": lambda c, at: partial(c.edit, at, word=f"w{at}"),
    "a tag, then search for it": lambda c, at: lambda: (c.edit(at, pos="Y"), c.search('[pos="Y"]')),
    "a note": lambda c, at: partial(c.note, at, "check"),
    "leave out 1,000 tokens": lambda c, at: partial(c.exclude, at // 2, at // 2 + 1000),
    "split a token": lambda c, at: partial(c.split_token, at, ["the", "end"]),
    "split a sentence": lambda c, at: partial(c.split_sentence, at),
    "a tag in a hundred": _bulk,
    "accept 500 splits": _splits,
}
_COUNTS = {
    "word list": lambda c: c.frequencies(),
    "trigrams": lambda c: c.ngrams(3, min_count=100),
    "collocates": lambda c: c.search('"the"').collocates(),
    "lemmas of nouns": lambda c: c.search('[pos="NOUN"]').frequencies("lemma"),
    "sort": lambda c: c.search('"the"').sort("R1", "R2", "R3"),
    "10,000 lines": lambda c: c.search('"the"')[:10_000].lines(),
    "100,000 tokens as a table": lambda c: c.tokens(0, 100_000),
}
_LAYERS = {
    '[head.pos="VERB" & Number="Sing"]': TREEBANK,
    '<ne type="PER"/>': REGIONS,
    '[s.id="s7.*"]': REGIONS,
    '[ner="B-PER"] [ner="I-PER"]+': ENTITIES,
}
_READ = [WHOLE, "whole", SMALL, "files", DOCUMENTS, ENTITIES, TREEBANK, REGIONS]
_READ += [f"part.{kind}" for kind in ("conllu", "vrt", "csv", "parquet", "xlsx")]
_READ += [f"{kind}.txt" for kind in ("columns", "inline", "tei", "prose", "shattered")]
_FEATURES = features("{document}", "out.pos")


def _tasks():
    for source in _READ:
        yield f"import: {source}", partial(importing, source=source)
    yield "import: short.txt, tagged", partial(importing, source="short.txt", tagger=None)
    for source in (WHOLE, DOCUMENTS):
        yield f"open: {source}", partial(opening, source=source)
    for query, source in (dict.fromkeys(QUERIES, WHOLE) | _LAYERS).items():
        yield f"first search: {query}", partial(first, call=_search(query), source=source)
        yield f"search again: {query}", partial(repeated, call=_search(query), source=source)
    for name, call in _COUNTS.items():
        yield f"count: {name}", partial(repeated, call=call)
    for name in ("overview", "dispersion", "5-grams", "tag pattern", "profile", "distribution"):
        yield f"first use: {name}", partial(first, call=_FEATURES[name][0])
    keywords = lambda c: c.keywords(c.documents()["document"][0])  # noqa: E731
    yield "first use: keywords", partial(first, call=keywords)
    yield "first use: check", partial(first, call=_FEATURES["check"][0])
    for kind in ("pos", "conllu", "vrt", "csv", "parquet", "sqlite", "txt"):
        yield f"export: {kind}", partial(exporting, kind=kind)
    for kind, source in [
        ("xlsx", "part.xlsx"),
        ("conllu", TREEBANK),
        ("vrt", REGIONS),
        ("pos", ENTITIES),
        ("conllu", SMALL),
        ("pos", SMALL),
    ]:
        yield f"export: {kind} of {source}", partial(exporting, kind=kind, source=source)
    for name, change in _CHANGES.items():
        yield f"edit: {name}", partial(changing, change=change)
    for name, source, change in [
        ("one tag", DOCUMENTS, _CHANGES["one tag"]),
        ("one tag", TREEBANK, _CHANGES["one tag"]),
        ("one head", TREEBANK, lambda c, at: partial(c.edit, at + 1, head=1)),
        ("one label", ENTITIES, _edit(ner="B-LOC")),
        ("split a token", TREEBANK, _CHANGES["split a token"]),
        ("split a token", REGIONS, _CHANGES["split a token"]),
    ]:
        yield f"edit: {name} in {source}", partial(changing, change=change, source=source)
    for name in ("one tag", "split a token", "a tag in a hundred"):
        yield f"undo: {name}", partial(changing, change=_CHANGES[name], undone=True)
    for name in ("a tag in a hundred", "accept 500 splits"):
        yield f"write patch: {name}", partial(patching, change=_CHANGES[name], applies=False)
        yield f"apply patch: {name}", partial(patching, change=_CHANGES[name], applies=True)
    for name in ("info", "search", "sorted lines", "overview", "edit", "undo"):
        yield f"command: {name}", partial(command, arguments=_FEATURES[name][1])
    for name in ("check", "export"):
        yield f"command: {name}", partial(command, arguments=_FEATURES[name][1], source=PART)
    for source in (SMALL, PART):
        yield f"command: import {source}", partial(command, arguments=["import"], source=source)


TASKS = dict(_tasks())
