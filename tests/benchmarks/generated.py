"""Fifty random queries, built from the corpus's own words, that nothing was tuned for."""

import random
import statistics
from functools import partial

import postil
from postil.query.syntax.form import quote
from tests.benchmarks.harness import duration, heading, line, median, once
from tests.benchmarks.peers import peer

COUNT = 50


def queries(corpus, seed):
    rng = random.Random(seed)

    def test():
        at = rng.randrange(len(corpus))
        _, _, _, word, lemma, tag = corpus.tokens(at, at + 1).row(0)
        return rng.choice(
            [
                f"pos={quote(tag)}",
                f"pos={quote(tag)}",
                f"pos!={quote(tag)}",
                f'pos="{tag[0]}.*"',
                f"lemma={quote(lemma)}",
                f"word={quote(word)}%c",
                f'word=".*{quote(word[-2:])[1:]}',
            ]
        )

    def unit(depth):
        roll = rng.random()
        if roll < 0.12:
            return "[]" + rng.choice(["", "{0,2}", "{1,3}"])
        if roll < 0.24 and not depth:
            text = f"({unit(1)} {unit(1)} | {unit(1)})"
        else:
            text = f"[{test()}]" if roll < 0.8 else f"[{test()} {rng.choice('&|')} {test()}]"
        return text + rng.choice(["", "", "", "", "?", "*", "+", "{1,2}"])

    found = []
    while len(found) < COUNT:
        query = " ".join(unit(0) for _ in range(rng.randint(1, 4))) + " within s"
        try:
            corpus.search(query)
            found.append(query)
        except postil.QueryError as error:
            assert "nothing at all" in str(error), (query, error)
    return found


def run(workload):
    with peer(workload) as other, postil.open(workload.corpus) as corpus:
        corpus.warm()
        timed = []
        if other.name == "CWB":
            other.ask("set MatchingStrategy longest")
        for query in queries(corpus, workload.seed):
            ours, theirs = median(partial(corpus.search, query)), None
            if other.name == "CWB":
                theirs = once(partial(other.search, query))
                assert int(other.ask("size A")[0]) == len(corpus.search(query)), query
            timed.append((ours, theirs, query))
    heading(f"{COUNT} generated queries", "Query", "Postil", "CWB", "Ratio")

    def show(label, ours, theirs):
        line(
            label,
            duration(ours),
            *((duration(theirs), f"{theirs / ours:.1f}x") if theirs else "--"),
        )

    means = [
        statistics.geometric_mean(c) if all(c) else None for c in list(zip(*timed, strict=True))[:2]
    ]
    show("Geometric mean", *means)
    ours, theirs, query = max(timed)
    show(f"Slowest: `{query}`", ours, theirs)
    if other.name == "CWB":
        for ours, theirs, query in sorted(timed, key=lambda t: t[1] / t[0])[:3]:
            show(f"Least ahead: `{query}`", ours, theirs)
