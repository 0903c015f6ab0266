"""Corpora of awkward shapes."""

import subprocess
import sys
import tempfile

import polars as pl

import postil
from tests.benchmarks.harness import duration, heading, imported, line, once
from tests.benchmarks.window import POSTIL, environment, until_painted


def shaped(frame):
    row, sentence = pl.int_range(pl.len()), pl.struct("id", "sid").rle_id()
    yield (
        "200,000 tiny documents",
        frame.head(2_000_000).with_columns(id=pl.format("d{}", row // 10)),
    )
    yield "One 5M-token document", frame.head(5_000_000).with_columns(sid=sentence, id=pl.lit("d"))
    yield (
        "One 100,000-token sentence",
        frame.head(100_000).with_columns(id=pl.lit("d"), sid=1, tid=row + 1),
    )
    yield (
        "40 attributes, 1M tokens",
        frame.head(1_000_000).with_columns(**{f"a{n}": pl.col("pos").shift(n) for n in range(37)}),
    )
    yield (
        "3M word types",
        frame.head(4_000_000).with_columns(token=pl.format("{}{}", "token", row % 3_000_000)),
    )


def run(workload):
    heading(
        "Awkward shapes",
        "Corpus",
        "Import",
        "First page",
        "Search",
        "Trigrams",
        "Correction",
        "Check",
        "Longest stall in the window",
    )
    source, path = workload.folder / "shape.tsv", workload.folder / "shape.postil"
    for name, frame in shaped(workload.frame()):
        frame.write_csv(source, separator="\t", quote_style="never")
        times = [once(lambda: imported(path, source))]
        with tempfile.TemporaryDirectory() as home, postil.open(path) as corpus:
            times.append(until_painted(POSTIL, path, home))
            command = [sys.executable, "-m", "tests.benchmarks.window_session", path]
            stall = float(subprocess.check_output(command, env=environment(home), timeout=300))
            times.append(once(lambda: corpus.search('[word="t.*"] []{0,3} [pos="NOUN"] within s')))
            times.append(once(lambda: corpus.ngrams(3, 2)))
            times.append(once(lambda: corpus.edit(len(corpus) // 2, pos="INTJ")))
            times.append(once(corpus.findings))
        line(name, *map(duration, [*times, stall]))
