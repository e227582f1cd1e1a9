import hashlib
import os
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from app.cli.local_files import own_path, write_private
from app.cli.output import CommandError, say
from app.cli.owner import owner_client
from app.cli.service_files import Launchd, Systemd, service_manager
from app.cli.syncing import arguments
from app.cli.syncing.scanning import folder_inode
from app.core.home import hold_home
from app.core.settings import Settings
from orbit_client import local_network
from orbit_client.launchd import LaunchdError
from orbit_client.local import home
from orbit_runner.config import load
from orbit_runner.connection import connect, only_runner_in

command = typer.Typer(no_args_is_help=True)

# Besides Orbit's own settings: where models and blobs come from, and how to get there.
_CARRIED_PREFIXES = ("HF_", "AWS_", "SSL_CERT_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
# A service's PATH lacks the agents' programs, and these say where their settings and sign-ins are.
_FOR_THE_RUNNER = ("PATH", "LANG", "SHELL", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "ORBIT_URL", "ORBIT_KEY")
_FOR_ITS_NETWORK = ("SSL_CERT_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")

OfRunner = Annotated[bool, typer.Option("--runner", help="The service for `orbit runner`, not the server's.")]
OfSync = Annotated[Path | None, typer.Option("--sync", metavar="FOLDER", help="The service for `orbit sync --watch`.")]


@command.command()
def install(
    host: Annotated[str | None, typer.Option(help="The address to listen on. Default: 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 7420.")] = None,
    only_print: Annotated[bool, typer.Option("--print", help="Print the definition and change nothing.")] = False,
    runner: OfRunner = False,
    sync: OfSync = None,
    project: arguments.Project = None,
    trust: arguments.Trust = None,
    exclude: arguments.Exclude = None,
    write_back: arguments.WriteBack = None,
) -> None:
    """Start the server, the runner or a sync now and at every login, with the ORBIT_* settings of this shell."""
    if (runner or host or port) if sync else (project or trust or exclude or write_back):
        raise typer.BadParameter("It goes with --project, --trust, --exclude and --write-back.", param_hint="--sync")
    if sync:
        root = sync.expanduser().resolve()
        project, trust, exclude = arguments.checked(root, project, trust, exclude, write_back)
        given = [("project", project), ("trust", trust), ("write-back", write_back)]
        given += [("exclude", each) for each in exclude or ()]
        _install_sync(root, [f"--{name}={value}" for name, value in given if value], only_print)
        return
    if runner and (host or port):
        raise typer.BadParameter("The runner opens no port. ORBIT_URL names its server.", param_hint="--runner")
    if runner:
        _install_runner(only_print)
        return
    settings, manager = Settings.load(host=host, listen_port=port), service_manager()
    serve = [own_path(), "serve", "--host", settings.host, "--port", str(settings.listen_port)]
    if not _install(manager, serve, _variables(settings), only_print, partial(hold_home, settings)):
        return
    say(f"Installed {manager.path}. Orbit is starting at {settings.base_url}.\n{manager.advice}")
    for url in (settings.database_url, os.environ.get("AWS_ENDPOINT_URL"), os.environ.get("AWS_ENDPOINT")):
        if url and (advice := local_network.advice(url)):
            say(advice.strip())


@command.command()
def uninstall(runner: OfRunner = False, sync: OfSync = None) -> None:
    """Stop the server, the runner or a folder's sync, and remove its service. The home folder stays."""
    manager = service_manager(_sync_name(sync) if sync else "runner" if runner else None)
    if not manager.path.exists():
        say("The service is not installed.")
        return
    manager.stop()
    manager.path.unlink()
    say(f"Stopped the {'sync' if sync else 'runner' if runner else 'server'} and removed {manager.path}.")


def _install_runner(only_print: bool) -> None:
    # A mistake in the file or a missing key would make the service fail and restart without end.
    load(home())
    connect().close()
    carried = (name for name in os.environ if name in _FOR_THE_RUNNER or name.upper().startswith(_FOR_ITS_NETWORK))
    manager = service_manager("runner")
    if not _install(manager, [own_path(), "runner"], _passed_on(carried), only_print, partial(only_runner_in, home())):
        return
    say(f"Installed {manager.path}. The runner is starting.\n{manager.advice}")
    if left := [name for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "CODEX_API_KEY") if os.environ.get(name)]:
        say(f"The service does not get {' or '.join(left)}. An agent that needs it takes it from env in runner.toml.")


def _sync_name(folder: Path) -> str:
    return f"sync-{hashlib.sha256(os.fsencode(folder.expanduser().resolve())).hexdigest()[:10]}"


def _install_sync(root: Path, options: list[str], only_print: bool) -> None:
    # A mistyped folder or a missing key would make the service wait without end.
    folder_inode(root)
    with owner_client():
        pass
    carried = (name for name in os.environ if name.upper().startswith(("ORBIT_URL", "ORBIT_KEY", *_FOR_ITS_NETWORK)))
    manager = service_manager(_sync_name(root))
    if _install(manager, [own_path(), "sync", str(root), "--watch", *options], _passed_on(carried), only_print):
        say(f"Installed {manager.path}. The sync of {root} is starting.\n{manager.advice}")


def _install(
    manager: Launchd | Systemd,
    program: list[str],
    variables: dict[str, str],
    only_print: bool,
    hold: Callable[[], AbstractContextManager[object]] = nullcontext,
) -> bool:
    """False if it only printed. `hold` takes the lock that the program holds while it runs."""
    definition = manager.definition(program, variables)
    if only_print:
        typer.echo(definition, nl=False)
        return False
    if manager.path.exists():
        manager.stop()
    else:
        # The same program, started by hand, would make the service fail and restart without end.
        with hold():
            pass
    write_private(manager.path, definition)
    try:
        manager.start()
    except (CommandError, LaunchdError):
        manager.path.unlink()
        raise
    return True


def _passed_on(names: Iterable[str]) -> dict[str, str]:
    return {name: os.environ[name] for name in sorted(names)} | {"ORBIT_HOME": str(home())}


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
