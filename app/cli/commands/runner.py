import signal
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from app.cli.local_files import write_private
from app.cli.output import CommandError, say
from orbit_client import OrbitError
from orbit_client.local import home
from orbit_runner.config import FILE_NAME, load
from orbit_runner.connection import connect, greeting
from orbit_runner.kinds import KINDS
from orbit_runner.loop import Runner

command = typer.Typer()


@command.callback(invoke_without_command=True)
def serve(context: typer.Context) -> None:
    if not context.invoked_subcommand:
        runner = Runner(home(), load(home()), connect)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            # What nohup ignores must stay ignored.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, _interrupt)
        with suppress(KeyboardInterrupt):
            runner.serve()


def _interrupt(number: int, _frame: object) -> None:
    """A second signal ends the runner at once. Its workers then end their agents."""
    signal.signal(number, signal.SIG_DFL)
    raise KeyboardInterrupt


@command.command()
def init(
    folder: Annotated[
        Path, typer.Option(exists=True, file_okay=False, resolve_path=True, help="Where the agents work.")
    ] = Path(),
    project: Annotated[str | None, typer.Option(help="Their project. Default: the repository's name.")] = None,
) -> None:
    """Write a runner.toml for the coding agents that are installed."""
    # Imported this late so that a waiting runner does not hold a TOML writer in memory.
    from orbit_runner.first_config import first_config

    path = home() / FILE_NAME
    if path.exists():
        raise CommandError(f"{path} exists already. Edit it, or remove it to start again.")
    text, found = first_config(folder, project)
    write_private(path, text.encode())
    agents = " and ".join(found) or "an example command, since neither claude nor codex is on the PATH"
    say(f"Wrote {path}, with {agents}.")
    # Says at once what this machine still lacks, such as the programs of a sandbox.
    load(home())
    say("Start it with `orbit runner`, or `orbit service install --runner`.")


@command.command()
def check() -> None:
    """Check runner.toml, each agent's program, the server and the key. It starts nothing."""
    settings, problems = load(home()), []
    for agent in settings.agents.values():
        found = KINDS[agent.kind].diagnose(agent)
        problems += [f"{agent.name}: {each}" for each in found]
        if not found:
            say(f"{agent.name}: {agent.kind} in {agent.folder}{', with worktrees' if agent.worktree else ''}")
    try:
        with connect() as orbit:
            for note in orbit.api.post("/runner/check", **greeting(settings))["notes"]:
                say(note)
            say(f"Orbit at {orbit.api.url} accepts the key.")
    except OrbitError as error:
        problems.append(str(error))
    if problems:
        raise CommandError("\n".join(problems))
