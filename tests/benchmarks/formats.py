"""Every reader and writer, on a small file and on the large corpus."""

import conllu
import polars as pl

import postil
from tests.benchmarks.harness import (
    compared,
    duration,
    heading,
    imported,
    line,
    median,
    once,
    verdict,
)
from tests.benchmarks.peers import peer

SMALL = 5_000
# A workbook holds about a million rows.
XLSX_TOKENS = 200_000
FILES = 25_000
WRITTEN = ("pos", "conllu", "vrt", "csv", "parquet", "xlsx", "sqlite", "txt")


def other_forms(frame):
    """The formats that Postil reads but does not write, each as a series of lines."""
    ends = pl.struct("id", "sid").ne_missing(pl.struct("id", "sid").shift(-1))
    frame = frame.with_columns(pl.all().fill_null("_"), ends=ends)
    word, lemma = (
        pl.col(name).str.replace_many({"&": "&amp;", "<": "&lt;", '"': "&quot;"})
        for name in ("token", "lemma")
    )

    def after(last, other=""):
        return pl.when("ends").then(pl.lit(last)).otherwise(pl.lit(other))

    def text(cells):
        return frame.select(cells.str.join("")).item()

    yield "columns", text(pl.format("{}\t{}\t{}\n{}", "token", "pos", "lemma", after("\n")))
    yield "inline", text(pl.format("{}_{}{}", "token", "pos", after("\n", " ")))
    body = text(
        pl.format('<w lemma="{}" pos="{}">{}</w>\n{}', lemma, "pos", word, after("</s><s>"))
    )
    yield "tei", f"<TEI><text><s>{body}</s></text></TEI>"


def run(workload):
    folder, target = workload.folder, workload.folder / "timed.postil"
    frame = workload.frame()
    times = {}
    for size in (SMALL, XLSX_TOKENS, workload.tokens):
        frame.head(size).write_csv(folder / "part.tsv", separator="\t", quote_style="never")
        timed = median if size == SMALL else once
        with postil.open(imported(folder / "part.postil", folder / "part.tsv")) as corpus:
            for kind in WRITTEN:
                if size == SMALL or (kind == "xlsx") == (size == XLSX_TOKENS):
                    path = folder / f"out.{kind}"
                    written = timed(lambda path=path: corpus.export(path, warn=False))
                    read = (
                        None
                        if kind in ("sqlite", "txt")
                        else timed(lambda path=path: imported(target, path))
                    )
                    times.setdefault(kind, []).append((read, written))
        for kind, content in other_forms(frame.head(size)) if size != XLSX_TOKENS else ():
            (path := folder / "other.txt").write_text(content)
            times.setdefault(kind, []).append(
                (timed(lambda path=path: imported(target, path)), None)
            )
    large = f"{workload.tokens:,}"
    heading(
        "Formats",
        "Format",
        f"Read {SMALL:,}",
        f"Write {SMALL:,}",
        f"Read {large}",
        f"Write {large}",
    )
    for kind, pairs in times.items():
        name = f"xlsx (large is {XLSX_TOKENS:,})" if kind == "xlsx" else kind
        line(name, *(duration(taken) if taken else "" for pair in pairs for taken in pair))

    heading("Formats against their peers", "Task", "Postil", "Peer", "Ratio", "Target")
    with (folder / "out.conllu").open() as file:
        sample = "".join(file.readlines(40_000_000)).rpartition("\n\n")[0] + "\n\n"
    (path := folder / "sample.conllu").write_text(sample)
    ours = median(lambda: imported(target, path))
    compared(
        "40 MB of CoNLL-U, against the `conllu` package",
        ours,
        once(lambda: conllu.parse(sample)),
        10,
    )
    if (other := peer(workload)).name == "CWB":
        compared(
            "Vertical, against CWB",
            median(lambda: imported(target, workload.vertical)),
            once(other.load),
            2,
        )

    def split(path):
        path.mkdir()
        for number, part in enumerate(frame.iter_slices(-(-len(frame) // FILES))):
            part.with_columns(id=pl.lit(f"d{number}")).write_csv(
                path / f"{number}.pos", separator="\t", quote_style="never"
            )

    files = workload.made("small-files", split)
    many, one = (
        median(lambda: imported(target, files)),
        median(lambda: imported(target, workload.table)),
    )
    line(
        f"{FILES:,} files, against one",
        duration(many),
        duration(one),
        f"{many / one:.1f}x as long",
        verdict("at most 3x", many <= 3 * one),
    )
