"""The same tasks on ten times as many tokens. Each size runs in a process of its own."""

import json
import subprocess
import sys
from pathlib import Path

import postil
from tests.benchmarks.harness import (
    Workload,
    duration,
    heading,
    imported,
    line,
    median,
    megabytes,
    once,
    verdict,
)


def importing(path, table):
    return {"Import": once(lambda: imported(Path(path), table))}


def searching(path, _table):
    from tests.benchmarks.searching import QUERIES

    with postil.open(path) as corpus:
        return {
            "Load and index": once(corpus.warm),
            "The seven queries": median(lambda: [corpus.search(query) for query in QUERIES]),
            "Count noun lemmas": median(lambda: corpus.search('[pos="NOUN"]').frequencies("lemma")),
            "Sort `the`": median(lambda: corpus.search('"the"').sort("R1", "R2", "R3")),
        }


def the_rest(path, _table):
    with postil.open(path) as corpus:
        spots = iter(range(7, len(corpus), len(corpus) // 10))
        return {
            "Word list": median(corpus.frequencies),
            "Trigrams": median(lambda: corpus.ngrams(3, min_count=100)),
            "Collocates of `the`": median(lambda: corpus.search('"the"').collocates()),
            "The whole check": once(corpus.findings),
            "One correction": median(lambda: corpus.edit(next(spots), pos="INTJ"), 9),
        }


def run(workload):
    tokens = workload.tokens * 10
    large = Workload(workload.folder.with_name(f"{tokens}-{workload.seed}"), tokens, workload.seed)
    heading("Growth", "Task", f"{workload.tokens:,}", f"{tokens:,}", "Ratio", "Target")
    for stage, what, limit in (
        ("importing", "import", 1500),
        ("searching", "search", 3000),
        ("the_rest", "count and check", None),
    ):
        command = [sys.executable, "-m", __name__, stage]
        (small, low), (big, high) = (
            json.loads(subprocess.check_output([*command, w.folder / "grown.postil", w.table]))
            for w in (workload, large)
        )
        for task, taken in small.items():
            ratio = big[task] / taken
            times = duration(taken), duration(big[task])
            line(task, *times, f"{ratio:.1f}x", verdict("12x", ratio <= 12))
        wanted = verdict(f"{limit:,} MB", high <= limit) if limit else ""
        line(f"Peak memory to {what}", f"{low:,.0f} MB", f"{high:,.0f} MB", "", wanted)


if __name__ == "__main__":
    stages = {stage.__name__: stage for stage in (importing, searching, the_rest)}
    print(json.dumps([stages[sys.argv[1]](*sys.argv[2:]), megabytes()]))
