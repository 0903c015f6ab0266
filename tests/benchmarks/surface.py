"""Every feature through Python and the command line, on the sample and on the large corpus."""

import shutil
import subprocess

import postil
from postil_resources import SAMPLE
from tests.benchmarks.harness import COMMAND, duration, heading, imported, line, once


def features(name, out):
    """Each with its Python call and its command. `name` is a document's."""
    query = '[pos="ADJ"] [pos="NOUN"]'
    return {
        "info": (lambda c: c.info(), ["info"]),
        "search": (lambda c: len(c.search(query)), ["search", query, "--count"]),
        "sorted lines": (
            lambda c: c.search("of the").sort("R1")[:100].lines(),
            ["search", "of the", "--sort", "R1", "--limit", "100"],
        ),
        "count hits": (
            lambda c: c.search(query).frequencies("lemma"),
            ["search", query, "--by", "lemma"],
        ),
        "overview": (lambda c: c.overview(), ["overview"]),
        "dispersion": (lambda c: c.frequencies(dispersion=True), ["freq", "--dispersion"]),
        "5-grams": (lambda c: c.ngrams(5, 2), ["ngrams", "-n", "5", "--min-count", "2"]),
        "tag pattern": (
            lambda c: c.ngrams(pattern="ADJ+ NOUN+"),
            ["ngrams", "--pattern", "ADJ+ NOUN+"],
        ),
        "collocates": (
            lambda c: c.search("of").collocates("lemma"),
            ["collocates", "of", "-a", "lemma"],
        ),
        "keywords": (lambda c: c.keywords(name), ["keywords", "--scope", name]),
        "profile": (lambda c: c.profile("use"), ["profile", "use"]),
        "distribution": (lambda c: c.search("of").distribution(), ["distribution", "of"]),
        "check": (lambda c: c.findings(), ["check", "--limit", "100"]),
        "edit": (lambda c: c.edit('"time"', pos="X"), ["edit", '"time"', "--set", "pos=Y"]),
        "undo": (lambda c: c.undo(), ["undo"]),
        "export": (lambda c: c.export(out, warn=False), ["export", out]),
    }


def run(workload):
    corpora = [
        imported(workload.folder / "sample.postil", SAMPLE),
        shutil.copy(workload.corpus, workload.folder / "edited.postil"),
    ]
    times = {}
    for path in corpora:
        with postil.open(path) as corpus:
            for task, (call, command) in features(
                corpus.documents()["document"][0], workload.folder / "out.pos"
            ).items():
                arguments = [*COMMAND, command[0], path, *command[1:]]
                times.setdefault(task, []).append(once(lambda call=call: call(corpus)))
                times[task].append(
                    once(
                        lambda a=arguments: subprocess.run(
                            a, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
                        )
                    )
                )
    large = f"{workload.tokens:,}"
    heading(
        "Every feature, first use",
        "Feature",
        "Sample: Python",
        "Sample: command",
        f"{large}: Python",
        f"{large}: command",
    )
    for task, taken in times.items():
        line(task, *map(duration, taken))
