"""Importing a novel, against the bare spaCy pipeline on the same paragraphs."""

from postil.text import taggers
from postil.text.paragraphs import paragraphs
from tests.benchmarks.harness import (
    SHARED,
    duration,
    heading,
    imported,
    line,
    median,
    side_by_side,
    verdict,
)

NOVEL = SHARED / "data/text/Doyle_Hound_1902.txt"


def run(workload):
    if not NOVEL.exists():
        print("\nTagging is not timed: the public test data is not beside the checkout.")
        return
    if (tagger := taggers.default_tagger()) is None:
        print("\nNo tagging model was found, so tagging was not timed.")
        return
    texts = [text.replace("\n", " ") for text in paragraphs(NOVEL.read_text("utf-8-sig"))]
    target = workload.folder / "timed.postil"
    ours, bare = side_by_side(
        lambda: imported(target, NOVEL, tagger=tagger),
        lambda: list(taggers.load(tagger).pipe(texts)),
    )
    heading("Raw text", "Task", "Postil", "Loading spaCy and `nlp.pipe`", "Speed", "Target")
    line(
        "Import and tag a novel",
        duration(ours),
        duration(bare),
        f"{bare / ours:.0%}",
        verdict("90%", bare >= 0.9 * ours),
    )
    line(
        "Import it with no model",
        duration(median(lambda: imported(target, NOVEL, tagger="none"))),
        "",
        "",
        "",
    )
