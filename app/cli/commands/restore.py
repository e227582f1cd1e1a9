from pathlib import Path
from typing import Annotated

import typer

import app.features  # noqa: F401 (a restore must know every table)
from app.cli.local_files import creating_privately
from app.cli.output import CommandError, Json, print_json, say
from app.core.settings import Settings
from app.transfer.restore import restore


def command(file: Annotated[Path, typer.Argument(help="From `orbit backup`.")], as_json: Json = False) -> None:
    settings = Settings.load()
    with creating_privately():
        manifest = restore(settings, file.expanduser())
    if as_json:
        print_json(manifest.model_dump(mode="json"))
    else:
        where = "Postgres" if settings.database_url else settings.home
        say(f"Restored {manifest.summary} into {where}, as of {manifest.created_at.astimezone():%Y-%m-%d %H:%M}.")
        say("Start Orbit with `orbit serve`. Every key works as it did.")
    if manifest.loss:
        raise CommandError(manifest.loss)
