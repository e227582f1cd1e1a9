from pathlib import Path
from typing import Annotated

import typer

import app.features  # noqa: F401 (a restore must know every table)
from app.cli.local_files import creating_privately
from app.cli.output import CommandError, Json, print_json, say
from app.core.settings import Settings
from app.transfer.encryption import BackupKey
from app.transfer.restore import Restored, restore
from app.transfer.revocations import LOG_NAME


def command(
    file: Annotated[Path, typer.Argument(help="From `orbit backup`.")],
    key_file: Annotated[Path | None, typer.Option(help="The key of an encrypted backup.")] = None,
    as_json: Json = False,
) -> None:
    settings, key = Settings.load(), BackupKey.read(key_file.expanduser()) if key_file else None
    with creating_privately():
        restored = restore(settings, file.expanduser(), key)
    if as_json:
        print_json(restored.model_dump(mode="json"))
    else:
        where = "Postgres" if settings.database_url else settings.home
        say(f"Restored {restored.summary} into {where}, as of {restored.created_at.astimezone():%Y-%m-%d %H:%M}.")
        say(_about_keys(restored))
        if restored.withheld_notices:
            say(f"Notices that were waiting then are not sent again: {restored.withheld_notices:,}.")
        say("Start Orbit with `orbit serve`.")
    if restored.loss:
        raise CommandError(restored.loss)


def _about_keys(restored: Restored) -> str:
    if restored.revoked_since is None:
        return (
            f"The earlier home's {LOG_NAME} is not on this machine, so Orbit cannot tell what you revoked since. "
            f"These keys work, until `orbit key revoke`: {', '.join(restored.working_keys)}."
        )
    if restored.revoked_since:
        return f"These keys were revoked since, and stay so: {', '.join(restored.revoked_since)}. The others work."
    return "Every key works as it did."
