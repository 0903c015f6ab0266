"""The readers of documents and annotation, each at a usual size and at ten times that."""

import tempfile
from functools import partial
from itertools import batched
from pathlib import Path

import polars as pl

import postil
from postil.importing.request import Import
from postil.progress import Progress
from tests.benchmarks.harness import (
    duration,
    heading,
    imported,
    line,
    median,
    verdict,
)
from tests.benchmarks.readers.forms import FORMS

USUAL = 50_000


def sentences_of(workload, count):
    """Of plain words, which need no escaping in any format."""
    rows = workload.frame(2 * count).filter(pl.col("token").str.contains("^[a-z]+$"))
    tokens = rows.head(count).select("token", pl.col("token").alias("lemma"), "pos").rows()
    return list(batched(tokens, 12, strict=False))


def run(workload):
    target = workload.folder / "timed.postil"
    read = partial(imported, target, tagger="none")
    sizes = [sentences_of(workload, count) for count in (USUAL, 10 * USUAL)]
    heading(
        "Other readers", "File", "Format", f"{USUAL:,} words", f"{10 * USUAL:,}", "Ratio", "Target"
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, write in FORMS.items():
            path, times = Path(folder, name), []
            for sentences in sizes:
                write(path, sentences)
                times.append(median(partial(read, path)))
                with postil.open(target) as corpus:
                    assert len(corpus) >= sum(map(len, sentences[:-1])), name
            (plan,) = Import((path,)).plan(Progress()).files
            ratio = times[1] / times[0]
            line(
                name,
                plan.format,
                *map(duration, times),
                f"{ratio:.1f}x",
                verdict("12x", ratio <= 12),
            )
