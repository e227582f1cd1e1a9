"""The `orbit` command: finds the one command that was asked for, and shows its errors without a traceback."""

import importlib
import sys
from keyword import iskeyword
from typing import Annotated

import typer

from app.cli.commands import COMMANDS
from app.cli.empty_values import NoEmptyValues
from app.cli.output import CommandError
from app.core.collector import collect_less_often
from app.core.errors import CannotStart, OrbitError
from orbit_wrapper.terminal import complain


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    collect_less_often()
    try:
        _program(arguments[0] if arguments else "")(arguments, prog_name="orbit")
    except Exception as error:
        # Imported this late because `orbit --help` has no use for an HTTP library.
        from orbit_client import OrbitError as ClientError

        if isinstance(error, OSError):
            complain(f"{error.filename}: {error.strerror}." if error.filename else str(error))
        elif isinstance(error, CommandError | CannotStart | OrbitError | ClientError):
            complain(str(error))
        else:
            raise
        sys.exit(1)


def _program(asked: str) -> typer.Typer:
    # Rich's help and tracebacks take longer to import than most commands take to run.
    program = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )
    program.callback()(_orbit)
    if asked not in COMMANDS:
        for name, summary in COMMANDS.items():
            program.command(name, short_help=summary)(lambda: None)
        return program
    module = importlib.import_module(f"app.cli.commands.{asked}{'_' if iskeyword(asked) else ''}")
    if isinstance(module.command, typer.Typer):
        for subcommand in module.command.registered_commands:
            subcommand.cls = NoEmptyValues
        program.add_typer(module.command, name=asked, help=COMMANDS[asked])
    else:
        settings = getattr(module, "CONTEXT_SETTINGS", None)
        about = module.command.__doc__ or COMMANDS[asked]
        program.command(asked, cls=NoEmptyValues, help=about, context_settings=settings)(module.command)
    return program


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"orbit {version('orbit')}")
        raise typer.Exit


def _orbit(
    _version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Shared memory and supervisor for your AI agents."""
