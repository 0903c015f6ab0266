"""The files that both versions read. Most hold a twentieth of the workload, to keep a run short."""

import polars as pl

import postil
from tests.benchmarks.formats import SMALL, XLSX_TOKENS, other_forms
from tests.benchmarks.harness import imported
from tests.benchmarks.repair import shatter

_RAW_TOKENS = 50_000
_FILES = 2_500


def make(workload, folder):
    folder.mkdir()
    whole = workload.frame()
    frame = whole.head(max(workload.tokens // 20, 2 * SMALL))
    (folder / "whole.tsv").symlink_to(workload.table)
    (folder / "whole").symlink_to(workload.files)

    def table(name, rows):
        rows.write_csv(folder / name, separator="\t", quote_style="never")
        return folder / name

    table("small.tsv", frame.head(SMALL))
    table(
        "documents.tsv",
        whole.head(workload.tokens // 5).with_columns(
            id=pl.format("d{}", pl.int_range(pl.len()) // 10)
        ),
    )
    table("entities.tsv", frame.with_columns(ner=_labels()))
    (folder / "files").mkdir()
    for number, part in enumerate(frame.iter_slices(-(-len(frame) // _FILES))):
        table(f"files/{number}.pos", part.with_columns(id=pl.lit(f"d{number}")))
    for rows, kinds in (
        (len(frame), "conllu vrt csv parquet"),
        (min(len(frame), XLSX_TOKENS) // 4, "xlsx"),
    ):
        source = table("part.tsv", frame.head(rows))
        with postil.open(imported(folder / "part.postil", source)) as corpus:
            for kind in kinds.split():
                corpus.export(folder / f"part.{kind}", warn=False)
    table("part.tsv", frame)
    for kind, content in other_forms(frame):
        (folder / f"{kind}.txt").write_text(content)
    (folder / "treebank.conllu").write_text(_treebank(frame.head(len(frame) // 2)))
    (folder / "regions.vrt").write_text(_vertical(frame))
    sentences = frame.head(_RAW_TOKENS).group_by("id", "sid", maintain_order=True)
    prose = "\n\n".join(sentences.agg(pl.col("token").str.join(" "))["token"])
    (folder / "prose.txt").write_text(prose)
    (folder / "short.txt").write_text(prose[:30_000])
    (folder / "shattered.txt").write_text(shatter(prose[:15_000]))


def _labels():
    is_name = pl.col("pos") == "PROPN"
    goes_on = is_name.shift(fill_value=False) & (pl.col("tid") != "1")
    return (
        pl.when(~is_name)
        .then(pl.lit("O"))
        .when(goes_on)
        .then(pl.lit("I-PER"))
        .otherwise(pl.lit("B-PER"))
    )


def _lines(frame, *parts):
    sentence = pl.struct("id", "sid").rle_id()
    frame = frame.with_columns(pl.all().fill_null("_"), sentence=sentence).with_columns(
        n=pl.int_range(1, pl.len() + 1).over("sentence"),
        opens_text=pl.col("id").is_first_distinct(),
        ends_text=pl.col("id").is_last_distinct(),
        ends=pl.col("sentence").is_last_distinct(),
    )
    return frame.select(pl.concat_str(parts, ignore_nulls=True).str.join("")).item()


def _treebank(frame):
    """With comments, features and both kinds of dependency. A word's head is the word before."""
    n = pl.col("n")
    relation = pl.when(n == 1).then(pl.lit("root")).otherwise(pl.lit("dep"))
    features = {"NOUN": "Number=Sing", "VERB": "Mood=Ind|Tense=Past|VerbForm=Fin"}
    text = pl.col("token").str.join(" ").over("sentence")
    return _lines(
        frame,
        pl.when("opens_text").then(pl.format("# newdoc id = {}\n", "id")),
        pl.when(n == 1).then(pl.format("# sent_id = s{}\n# text = {}\n", "sentence", text)),
        pl.format("{}\t{}\t{}\t{}\t_\t", n, "token", "lemma", "pos"),
        pl.col("pos").replace_strict(features, default="_"),
        pl.format("\t{}\t{}\t{}:{}\t_\n", n - 1, relation, n - 1, relation),
        pl.when("ends").then(pl.lit("\n")),
    )


def _vertical(frame):
    """With a field on each sentence, and a region around each name."""
    is_name = pl.col("pos") == "PROPN"
    cells = pl.concat_str("token", "lemma", "pos", separator="\t")
    return _lines(
        frame,
        pl.when("opens_text").then(pl.format('<text id="{}">\n', "id")),
        pl.when(pl.col("n") == 1).then(pl.format('<s id="s{}">\n', "sentence")),
        pl.when(is_name).then(pl.lit('<ne type="PER">\n')),
        cells.str.replace_many({"&": "&amp;", "<": "&lt;"}) + "\n",
        pl.when(is_name).then(pl.lit("</ne>\n")),
        pl.when("ends").then(pl.lit("</s>\n")),
        pl.when("ends_text").then(pl.lit("</text>\n")),
    )
