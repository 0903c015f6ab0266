"""The seven reference queries, counting and sorting, and the first search after opening."""

import statistics
from functools import partial

import postil
from tests.benchmarks import harness
from tests.benchmarks.harness import compared, duration, heading, line, side_by_side, verdict
from tests.benchmarks.peers import peer

# Each with its target against CWB, and the columns that it needs.
QUERIES = {
    '[word="network"]': (3, "word"),
    '[lemma="be"]': (3, "lemma"),
    '[word="the"%c]': (3, "word"),
    '[word=".*tion"]': (2.2, "word"),
    '[pos="ADJ"] [pos="NOUN"]': (3, "pos"),
    '[pos="DET"] [pos="ADJ"]* [pos="NOUN"]+ within s': (3, "pos s"),
    '[lemma="use"] []{0,3} [pos="NOUN"] within s': (2.5, "lemma pos s"),
}


def run(workload):
    with peer(workload) as other, postil.open(workload.corpus) as corpus:
        is_cwb = other.name == "CWB"
        corpus.warm()
        heading("Search", "Task", "Postil", other.name, "Ratio", "Target")

        def race(task, ours, theirs, target, runs=9):
            ours(), theirs()
            return compared(task, *side_by_side(ours, theirs, runs), target if is_cwb else None)

        ratios = []
        for query, (target, _) in QUERIES.items():
            assert not is_cwb or len(corpus.search(query, "standard")) == other.search(query)
            ours, theirs = partial(corpus.search, query), partial(other.search, query)
            ratios.append(race(f"`{query}`", ours, theirs, target))
        mean = statistics.geometric_mean(ratios)
        line("Geometric mean", "", "", f"{mean:.1f}x", verdict("5x", mean >= 5) if is_cwb else "")
        for query in list(QUERIES)[-3:]:
            ours = partial(corpus.search, query, "standard")
            race(f"`{query}`, strategy `standard`", ours, partial(other.search, query), None)
        nouns = '[pos="NOUN"]'
        race(
            "Lemma counts of nouns",
            lambda: corpus.search(nouns).frequencies("lemma"),
            other.noun_lemmas,
            10,
        )
        race(
            "Find `the`, sort by R1, R2, R3",
            lambda: corpus.search('"the"').sort("R1", "R2", "R3"),
            other.sorted_the,
            6,
        )
    first_searches(workload.corpus)


def first_searches(path):
    heading(
        "First search after opening", "Query", "Search", "Decoding its columns", "Ratio", "Target"
    )

    def fresh(work):
        def timed():
            with postil.open(path) as corpus:
                corpus.file.snapshot()
                return harness.once(lambda: work(corpus))

        return statistics.median(timed() for _ in range(5))

    def decode(names, corpus):
        snapshot = corpus.file.snapshot()
        for name in names.split():
            (snapshot.sentence_starts if name == "s" else snapshot.columns[name]).whole()

    for query, (_, names) in QUERIES.items():
        ours, floor = fresh(lambda c, query=query: c.search(query)), fresh(partial(decode, names))
        wanted = verdict("at most 4x", ours <= 4 * floor)
        line(f"`{query}`", duration(ours), duration(floor), f"{ours / floor:.1f}x", wanted)
