"""What subcommands share: the corpus argument, progress on standard error, and JSON lines."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from postil.progress import Progress

corpus_argument = click.argument("path", metavar="CORPUS", type=click.Path(path_type=Path))
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, ensure_ascii=False).encode())


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield Progress()
        return
    import rich.console
    import rich.progress

    with rich.progress.Progress(console=rich.console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=1)
        yield Progress(lambda done: bar.update(task, completed=done))
