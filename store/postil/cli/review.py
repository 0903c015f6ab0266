"""The subcommands that find mistakes, correct them and take corrections back."""

from pathlib import Path

import click

import postil
from postil.cli.console import (
    corpus_argument,
    json_option,
    open_corpus,
    print_table,
    progress_bar,
    scope_option,
)
from postil.wording import counted
lazy from postil.exchange.patches.file import is_from_elsewhere

author_option = click.option("--author", help="The name to record. By default, the login name.")
_SHOWN = ["document", "sid", "tid", "word", "kind", "suggestion", "reason"]


@click.command()
@corpus_argument
@click.option("--limit", type=click.IntRange(0), help="Print only the best.")
@scope_option
@json_option
def check(path: Path, limit: int | None, scope: str | None, as_json: bool) -> None:
    """List likely annotation faults, best first."""
    with open_corpus(path) as corpus, progress_bar("Checking") as progress:
        found = corpus.findings(limit, scope=scope, progress=progress)
    print_table(found if as_json else found.select(_SHOWN), as_json)


def _pairs(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair[1:] for pair in given):
        raise click.BadParameter("write it as attribute=value, such as pos=NOUN")
    return dict(pair.split("=", 1) for pair in given)


@click.command()
@corpus_argument
@click.argument("query")
@click.option(
    "--set", "values", multiple=True, required=True, callback=_pairs, help="Such as pos=NOUN."
)
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@scope_option
@author_option
def edit(
    path: Path,
    query: str,
    values: dict[str, str],
    dry_run: bool,
    scope: str | None,
    author: str | None,
) -> None:
    """Correct every hit of a query: its @ token, or else all its tokens."""
    with open_corpus(path) as corpus:
        corpus.author = author
        hits = corpus.search(query, scope=scope)
        if dry_run:
            print_table(table := hits.changes(values), as_json=False)
            click.echo(f"{counted(len(table), 'value')} would change.", err=True)
        else:
            click.echo(f"Changed {counted(corpus.edit(hits, **values), 'value')}.")


@click.command()
@corpus_argument
@click.argument("name")
@author_option
def attribute(path: Path, name: str, author: str | None) -> None:
    """Add an empty attribute of your own, to fill in with edit."""
    with open_corpus(path) as corpus:
        corpus.author = author
        corpus.add_attribute(name)
    click.echo(f"Added the attribute {name}.")


@click.command()
@corpus_argument
def undo(path: Path) -> None:
    """Take back the last change."""
    with open_corpus(path) as corpus:
        click.echo(f"Undone: {corpus.undo()}")


@click.command()
@corpus_argument
def redo(path: Path) -> None:
    """Make again the change that was last undone."""
    with open_corpus(path) as corpus:
        click.echo(f"Redone: {corpus.redo()}")


@click.command()
@corpus_argument
@click.option("--edits", is_flag=True, help="A row for each token that was changed.")
@json_option
def history(path: Path, edits: bool, as_json: bool) -> None:
    """List the changes, oldest first."""
    with open_corpus(path) as corpus:
        print_table(corpus.history(edits), as_json)


@click.command()
@corpus_argument
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--apply", is_flag=True, help="Apply FILE to the corpus, instead of writing it.")
@author_option
def patch(path: Path, file: Path, apply: bool, author: str | None) -> None:
    """Write the corrections to FILE, for a colleague to apply to their own copy."""
    with open_corpus(path) as corpus:
        corpus.author = author
        if not apply:
            if is_from_elsewhere(corpus.file.snapshot(), file):
                raise postil.PostilError(
                    f"{file.name} holds someone else's corrections. "
                    "Add --apply to apply them, or choose another name to write to."
                )
            with progress_bar("Writing") as progress:
                count = corpus.export_patch(file, progress)
            click.echo(f"Wrote {counted(count, 'edit')}.")
            return
        with progress_bar("Applying") as progress:
            report = corpus.apply_patch(file, progress)
    for conflict in report.conflicts:
        click.echo(conflict, err=True)
    click.echo(str(report))
    if report.conflicts:
        raise SystemExit(1)


@click.command()
@corpus_argument
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--backup", is_flag=True, help="All of the file, with its history.")
def copy(path: Path, out: Path, backup: bool) -> None:
    """Write a copy to pass on: the corpus as it stands, with its notes and without its history."""
    with open_corpus(path) as corpus, progress_bar("Copying") as progress:
        if backup:
            corpus.save_backup(out)
        else:
            corpus.save_copy(out, progress)


@click.command()
@corpus_argument
@click.argument("document")
@click.option("--tagger", help="An installed spaCy pipeline, or its folder.")
def tag(path: Path, document: str, tagger: str | None) -> None:
    """Fill in a document's empty lemmas and tags."""
    with open_corpus(path) as corpus, progress_bar("Tagging") as progress:
        corpus.tag_document(document, tagger, progress)
