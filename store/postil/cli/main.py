"""The `postil` command: its subcommands, and how their failures end."""

import errno
from functools import partialmethod
from types import ModuleType
from typing import Any

import click

from postil.cli import files, models, review, search, statistics
from postil.cli.console import expand_on_windows
from postil.errors import NO_MEMORY, PostilError, lacks_memory


class _Commands(click.Group):
    # On Windows, Click would take a query such as `un*` for a pattern of file names.
    main = partialmethod(click.Group.main, windows_expand_args=False)

    def add_command(self, cmd: click.Command, name: str | None = None) -> None:
        for parameter in cmd.params:
            if isinstance(parameter.type, click.Path):
                parameter.callback = expand_on_windows
        super().add_command(cmd, name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PostilError as error:
            click.echo(f"postil: {error}", err=True)
            ctx.exit(1)
        except Exception as error:
            # Errors of corpora and files are PostilErrors by now, so this comes from stdout.
            is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EFBIG)
            if not (is_full or lacks_memory(error)):
                raise
            cause = "The output cannot be written: the disk is full." if is_full else NO_MEMORY
            click.echo(f"postil: {cause}", err=True)
            ctx.exit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="postil", prog_name="postil")
def main() -> None:
    """Read, search and review token-annotated corpora. For the window, run postil-app."""


def _add_commands(*modules: ModuleType) -> None:
    for module in modules:
        for command in vars(module).values():
            # `isinstance` would load the module's lazy imports.
            if issubclass(type(command), click.Command):
                main.add_command(command)


_add_commands(files, search, statistics, review, models)
