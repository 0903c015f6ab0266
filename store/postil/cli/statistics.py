"""The subcommands that count."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click
lazy import polars as pl

import postil
from postil.cli.console import (
    corpus_argument,
    give_table,
    json_option,
    print_json,
    progress_bar,
    scope_option,
)

min_count_option = click.option(
    "--min-count", type=click.IntRange(1), default=1, help="Leave out rarer rows."
)
_CHOICES = {
    "attribute": click.option(
        "--attribute", "-a", default="word", help="What to count, such as lemma."
    ),
    "tags": click.option(
        "--tag", "tags", multiple=True, help="Only tokens with this tag. May be repeated."
    ),
    "case": click.option("--ignore-case", is_flag=True, help="Count The and the together."),
    "punctuation": click.option(
        "--no-punctuation",
        "punctuation",
        flag_value=False,
        default=True,
        help="Leave out tokens with no letter or digit.",
    ),
    "stop": click.option("--stop-words", is_flag=True, help="Leave out the corpus's stop words."),
}
_SHARED = (
    scope_option,
    click.option("--limit", type=click.IntRange(0), help="Print only the first rows."),
    click.option("--out", type=click.Path(path_type=Path), help="Write a .csv or .xlsx instead."),
    json_option,
)


def table_command(make: Callable[..., Any], choices: Iterable[str] = _CHOICES) -> click.Command:
    """`make` is given the open corpus, the options and `progress`, and returns a table."""

    @wraps(make)
    def run(path: Path, limit: int | None, out: Path | None, as_json: bool, **given: Any) -> None:
        with postil.open(path) as corpus:
            with progress_bar("Counting") as progress:
                table = make(corpus, progress=progress, **given)
            give_table(corpus, table[:limit], out, as_json)

    command: Any = corpus_argument(run)
    for option in (*(_CHOICES[name] for name in choices), *_SHARED):
        command = option(command)
    return click.command(command)  # type: ignore[no-any-return]


@table_command
@click.option("--dispersion", is_flag=True, help="Add document counts, DP and Juilland's D.")
def freq(corpus: postil.Corpus, **options: Any) -> Any:
    """A frequency list."""
    return corpus.frequencies(**options)


@table_command
@click.option("-n", type=click.IntRange(2, 8), default=2, help="How many tokens.")
@min_count_option
@click.option("--around", default="", help="Only those that hold this word.")
@click.option("--open-slot", type=int, help="The token, counted from 0, that may be any.")
@click.option("--pattern", default="", help="Tags, such as 'ADJ* NOUN+', in place of a length.")
def ngrams(corpus: postil.Corpus, **options: Any) -> Any:
    """Sequences of tokens within sentences."""
    return corpus.ngrams(**options)


@table_command
@click.argument("query")
@click.option("--left", type=int, default=5, help="Tokens before the hit.")
@click.option("--right", type=int, default=5, help="Tokens after the hit.")
@min_count_option
def collocates(corpus: postil.Corpus, query: str, scope: str | None, **options: Any) -> Any:
    """The words that occur near a search's hits."""
    return corpus.search(query, scope=scope).collocates(**options)


@table_command
@click.option("--against", help="Another scope, or another .postil file. By default, the rest.")
@min_count_option
def keywords(corpus: postil.Corpus, against: str | None, **options: Any) -> Any:
    """The words that set a scope apart."""
    with ExitStack() as stack:
        is_file = against is not None and against.endswith(".postil")
        reference = stack.enter_context(postil.open(against)) if against and is_file else against
        return corpus.keywords(reference=reference, **options)


@partial(table_command, choices=("tags", "case"))
@click.argument("lemma")
def profile(corpus: postil.Corpus, lemma: str, **options: Any) -> Any:
    """A lemma's forms, tags, documents and typical partners."""
    return corpus.profile(lemma, **options)


@partial(table_command, choices=())
@click.argument("query")
@click.option("--by", default="document", help="A metadata field.")
def distribution(
    corpus: postil.Corpus, query: str, by: str, scope: str | None, **options: Any
) -> Any:
    """How a search's hits are spread, as counts and rates."""
    return corpus.search(query, scope=scope).distribution(by, **options)


@table_command
@click.option(
    "--of", type=click.Choice(["totals", "documents", "tags", "lengths"]), default="totals"
)
def overview(corpus: postil.Corpus, of: str, **options: Any) -> Any:
    """Totals, or a table of documents, tags or sentence lengths."""
    found = corpus.overview(**options)
    tables = {"documents": "by_document", "tags": "tags", "lengths": "sentence_lengths"}
    return (
        found[tables[of]]
        if of in tables
        else pl.DataFrame({k: [v] for k, v in found.items() if isinstance(v, int)})
    )


@click.command()
@corpus_argument
@click.argument("name", required=False)
@click.option("--where", default="", help="A condition on the documents' metadata.")
@click.option("--query", default="", help="Keep what holds a hit of this search.")
@click.option("--unit", default="doc", help="What is kept around a hit: doc, s or another region.")
@click.option("--remove", is_flag=True, help="Forget the subcorpus.")
def subcorpus(
    path: Path, name: str | None, where: str, query: str, unit: str, remove: bool
) -> None:
    """Save a subcorpus, whose name can then be a --scope. With no name, list them."""
    with postil.open(path) as corpus:
        if name is None:
            for known, definition in corpus.subcorpora().items():
                print_json({"name": known} | definition)
        elif remove:
            corpus.remove_subcorpus(name)
        else:
            corpus.save_subcorpus(name, where, query, unit)
