"""The `postil` command: its subcommands, and how their failures end."""

from typing import Any

import click

from postil.cli import files, review, search, statistics
from postil.errors import PostilError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PostilError as error:
            click.echo(f"postil: {error}", err=True)
            ctx.exit(1)
        except MemoryError:
            click.echo("postil: there is not enough memory for this. Nothing was lost.", err=True)
            ctx.exit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="postil", prog_name="postil")
def main() -> None:
    """Read, search and review token-annotated corpora. For the window, run postil-app."""


for module in (files, search, statistics, review):
    for command in vars(module).values():
        if isinstance(command, click.Command):
            main.add_command(command)
