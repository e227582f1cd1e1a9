"""The options that `orbit sync` and `orbit service install --sync` share."""

import os
from pathlib import Path
from typing import Annotated, get_args

import typer

from app.cli.syncing.rules import Rules
from app.cli.syncing.write_back import subfolder_of
from app.core.arguments import fields
from app.core.arguments.slugs import slugify

Project = Annotated[str | None, typer.Option(help="Default: the one that the folder is synced with, or general.")]
Trust = Annotated[str | None, typer.Option(help="exploratory, conclusion or authoritative. Default: as last time.")]
Exclude = Annotated[
    list[str] | None,
    typer.Option(metavar="GLOB", help="Keep these notes out, as in .gitignore. Repeat it. Default: as last time."),
]
WriteBack = Annotated[str | None, typer.Option(metavar="SUBFOLDER", help="Keep agents' results there as Markdown.")]


def checked(
    root: Path, project: str | None, trust: str | None, exclude: list[str] | None, write_back: str | None
) -> tuple[str | None, str | None, list[str] | None]:
    """The project, trust and patterns as Orbit spells them. A watch would meet a mistake in them without end."""
    if trust and (trust := trust.strip().lower()) not in get_args(fields.Trust):
        raise typer.BadParameter(f"Use one of {', '.join(get_args(fields.Trust))}.", param_hint="--trust")
    try:
        project = project and slugify(project)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--project") from None
    if write_back:
        subfolder_of(root, write_back)
    Rules(patterns := [_from_the_top(root, each) for each in exclude or ()])
    return project, trust, patterns or None


def _from_the_top(root: Path, pattern: str) -> str:
    """A shell completes a subfolder to its whole path, which as a pattern would match nothing."""
    path = os.path.expanduser(pattern)
    real = os.path.realpath(path) if os.path.isabs(path) else ""
    return real.removeprefix(str(root)) if real.startswith(f"{root}/") else pattern
