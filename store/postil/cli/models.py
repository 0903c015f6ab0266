"""The subcommand that lists and fetches pretrained models."""

import click

from postil.cli.console import json_option, print_json, progress_bar
lazy from postil.text import models, taggers
lazy from postil.text.download import download
lazy from postil.text.languages import code_of


@click.command("download")
@click.argument(
    "name",
    metavar="[NAME]",
    required=False,
    type=click.Choice(["tagger", "encoder", "multilingual-encoder"]),
)
@click.option("--language", help="The model's language, such as de or German. The default is en.")
@json_option
def download_(name: str | None, language: str | None, as_json: bool) -> None:
    """Fetch a model: tagger, encoder or multilingual-encoder.

    Models come from huggingface.co, and a stopped download goes on where it stopped. With no
    NAME, list the models and where they are, without using the network.
    """
    language = taggers.spacy_code(code_of(language)) if language else None
    if name is None:
        _print_models(models.find_models(language=language), as_json)
        return
    model = models.find_model(name, language or "en")
    if model.location() is None:
        click.echo(f"Downloading {model.repository}{model.size_note}.", err=True)
        with progress_bar("Downloading") as progress:
            download(model, progress)
    if as_json:
        _print_models([model], as_json)
        return
    click.echo(f"{model.name} is in {model.location()}")
    if model.kind == models.TAGGER:
        click.echo(f"Raw text in {model.title} is now tagged with it.")


def _print_models(listed: list[models.Model], as_json: bool) -> None:
    for model in listed:
        folder = model.location()
        state = (
            "ready" if folder else "partly downloaded" if model.is_partial() else "not downloaded"
        )
        if as_json:
            print_json(
                {
                    "name": model.kind,
                    "language": model.language or None,
                    "repository": model.repository,
                    "revision": model.revision,
                    "megabytes": model.megabytes or None,
                    "state": state,
                    "folder": str(folder) if folder else None,
                }
            )
        else:
            where = f" in {folder}" if folder else ""
            click.echo(
                f"{model.kind:<22}{model.language or 'any':<5}{model.megabytes or '?':>3} MB  "
                f"{model.name}: {state}{where}"
            )
