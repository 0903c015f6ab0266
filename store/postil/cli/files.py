"""The subcommands that move tokens in and out: import, info and export."""

from pathlib import Path

import click

from postil.cli import console
from postil.cli.console import corpus_command, json_option, open_corpus, print_json, progress_bar
from postil.corpus import Corpus
lazy from postil.importing.choices import Choice
lazy from postil.importing.request import Import


@click.command("import")
@console.corpus_argument
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(readable=False)
)
@click.option("--format", help="Read the files in this format, instead of recognising it.")
@click.option("--columns", help="What the columns are, in order, such as word,pos,lemma.")
@click.option("--encoding", help="The files' encoding, such as cp1251.")
@click.option("--language", help="The language of raw text, such as de, instead of detecting it.")
@click.option("--text-column", help="In a table with a text in each row, the column that holds it.")
@click.option("--tagger", help="For raw text: an installed spaCy pipeline, its folder, or none.")
@click.option("--no-repair", is_flag=True, help="Leave shattered text as it is.")
@click.option("--dry-run", is_flag=True, help="Print how each file would be read. Import nothing.")
def import_(
    path: Path,
    paths: tuple[str, ...],
    format: str | None,
    columns: str | None,
    encoding: str | None,
    language: str | None,
    text_column: str | None,
    tagger: str | None,
    no_repair: bool,
    dry_run: bool,
) -> None:
    """Add files and folders to a corpus, creating it if needed."""
    roles = tuple(columns.split(",")) if columns else None
    choice = Choice(format, encoding, language, roles, text_column)
    request = Import(paths, choice, tagger, not no_repair)
    if dry_run:
        with progress_bar("Planning") as progress:
            plan = request.plan(progress)
        click.echo(plan)
        raise SystemExit(any(each.refusal for each in plan.files))
    with open_corpus(path, for_import=True) as corpus, progress_bar("Importing") as progress:
        report = request.run(corpus.reviewer(progress=progress))
    for line in [*map(str, report.failures), *report.grouped_notes()]:
        click.echo(line, err=True)
    click.echo(report.headline(), err=not report.documents)
    if report.failures:
        raise SystemExit(1)


@corpus_command
@json_option
def info(corpus: Corpus, as_json: bool) -> None:
    """Show a corpus's size and attributes."""
    facts = corpus.info()
    if as_json:
        print_json(facts)
        return
    for name, value in facts.items():
        text = ", ".join(value) if isinstance(value, list) else f"{value:,}"
        if text:
            click.echo(f"{name.replace('_', ' '):<16}{text}")


@corpus_command
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--document", "documents", multiple=True, help="Only this one. May be repeated.")
@click.option("--as-imported", is_flag=True, help="Without any of the corrections.")
@click.option("--notes", is_flag=True, help="With your notes, which are otherwise kept private.")
def export(
    corpus: Corpus, out: Path, documents: tuple[str, ...], as_imported: bool, notes: bool
) -> None:
    """Write a corpus to OUT, in the format that its extension names."""
    scope = documents or None
    with progress_bar("Exporting") as progress:
        if lost := corpus.export_losses(out, scope, as_imported=as_imported, notes=notes):
            click.echo(lost, err=True)
        corpus.export(
            out, scope, as_imported=as_imported, notes=notes, warn=False, progress=progress
        )
