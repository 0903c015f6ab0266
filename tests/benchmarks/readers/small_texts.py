"""Many small raw texts, against the same text in one file."""

import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks.harness import duration, heading, imported, line, side_by_side, verdict
from tests.benchmarks.readers import sentences_of
from tests.benchmarks.readers.forms import paragraphs

FILES, WORDS_A_FILE = 25_000, 100


def run(workload):
    read = partial(imported, workload.folder / "timed.postil", tagger="none")
    with tempfile.TemporaryDirectory() as folder:
        sentences = sentences_of(workload, FILES * WORDS_A_FILE)
        share = len(sentences) // FILES
        texts = [
            "\n\n".join(paragraphs(sentences[at * share : (at + 1) * share])) + "\n"
            for at in range(FILES)
        ]
        (many := Path(folder, "many")).mkdir()
        for number, text in enumerate(texts):
            (many / f"{number}.txt").write_text(text)
        (one := Path(folder, "one.txt")).write_text("\n".join(texts))
        apart, together = side_by_side(partial(read, many), partial(read, one))
    heading("Many small texts", "Task", "Many", "One", "Ratio", "Target")
    task = f"{FILES:,} files of {12 * share} words, against one"
    ratio = apart / together
    line(task, duration(apart), duration(together), f"{ratio:.2f}x", verdict("1.5x", ratio <= 1.5))
