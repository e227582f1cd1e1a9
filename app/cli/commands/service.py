import os
from pathlib import Path
from typing import Annotated

import typer

from app.cli.local_files import own_path, write_private
from app.cli.output import CommandError, say
from app.cli.service_files import service_manager
from app.core.home import hold_home
from app.core.settings import Settings
from orbit_client import local_network
from orbit_client.launchd import LaunchdError

command = typer.Typer(no_args_is_help=True)

# Besides Orbit's own settings: where models and blobs come from, and how to get there.
_CARRIED_PREFIXES = ("HF_", "AWS_", "SSL_CERT_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")


@command.command()
def install(
    host: Annotated[str | None, typer.Option(help="The address to listen on. Default: 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 7420.")] = None,
    only_print: Annotated[bool, typer.Option("--print", help="Print the definition and change nothing.")] = False,
) -> None:
    """Start the server now and at every login, with the ORBIT_* settings of this shell."""
    settings, manager = Settings.load(host=host, listen_port=port), service_manager()
    serve = [own_path(), "serve", "--host", settings.host, "--port", str(settings.listen_port)]
    definition = manager.definition(serve, _variables(settings))
    if only_print:
        typer.echo(definition, nl=False)
        return
    if manager.path.exists():
        manager.stop()
    else:
        # A server started by hand would make the service fail and restart without end.
        with hold_home(settings):
            pass
    write_private(manager.path, definition)
    try:
        manager.start()
    except (CommandError, LaunchdError):
        manager.path.unlink()
        raise
    say(f"Installed {manager.path}. Orbit is starting at {settings.base_url}.\n{manager.advice}")
    for url in (settings.database_url, os.environ.get("AWS_ENDPOINT_URL"), os.environ.get("AWS_ENDPOINT")):
        if url and (advice := local_network.advice(url)):
            say(advice.strip())


@command.command()
def uninstall() -> None:
    """Stop the server and remove the service. The home folder stays."""
    manager = service_manager()
    if not manager.path.exists():
        say("The service is not installed.")
        return
    manager.stop()
    manager.path.unlink()
    say(f"Stopped the server and removed {manager.path}.")


def _variables(settings: Settings) -> dict[str, str]:
    own = {f"ORBIT_{name.upper()}" for name in Settings.model_fields}
    variables = {
        name: value
        for name, value in sorted(os.environ.items())
        if value and (name.upper() in own or name.upper().startswith(_CARRIED_PREFIXES))
    }
    # A service starts in another folder, where a relative path would mean something else.
    for name, value in variables.items():
        if name.endswith("_MODEL") and Path(value).is_dir():
            variables[name] = str(Path(value).absolute())
    return variables | {"ORBIT_HOME": str(settings.home)}
