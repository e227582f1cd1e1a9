from typing import Annotated

import typer

from orbit_wrapper.job import Job, run_job
from orbit_wrapper.process import exit_like

# Everything from the command's name on is the command's own.
CONTEXT_SETTINGS = {"allow_interspersed_args": False}


def command(
    words: Annotated[list[str], typer.Argument(metavar="COMMAND", help="The command and its arguments.")],
    agent: Annotated[str, typer.Option(help="The agent's id.")],
    schedule: Annotated[str | None, typer.Option(help="When Orbit should expect it, such as '0 7 * * 1-5'.")] = None,
    timezone: Annotated[str | None, typer.Option(help="The schedule's zone. Default: this machine's.")] = None,
    project: Annotated[str | None, typer.Option(help="Where the run and its result belong.")] = None,
    task: Annotated[str | None, typer.Option(help="What the run is for, in one line.")] = None,
    surface: Annotated[str, typer.Option(help="Where it runs, for decisions and messages by surface.")] = "cron",
    title: Annotated[str | None, typer.Option(help="The result's title. Default: its first line.")] = None,
    ref: Annotated[str | None, typer.Option(help="File each result as a new version of this entry.")] = None,
    messages: Annotated[bool, typer.Option("--messages", help="Take the agent's messages into the context.")] = False,
    no_result: Annotated[bool, typer.Option("--no-result", help="Pass stdout through, and do not file it.")] = False,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="End the command after this long, and exit with 124.")
    ] = None,
) -> None:
    """Run a command as an agent: its stdout becomes the result, and its stderr the events.

    The command finds its context in the JSON file named by ORBIT_CONTEXT, and its run in ORBIT_RUN_ID. What it leaves
    in the JSON file named by ORBIT_STATE is there again in the next run, if it succeeds. It runs even when Orbit is
    down, and is skipped when the owner has paused the agent.
    """
    if timeout is not None and not timeout > 0:
        raise typer.BadParameter("It must be more than 0.", param_hint="--timeout")
    if no_result and (ref or title):
        raise typer.BadParameter("--ref and --title are for the result, so leave them out.", param_hint="--no-result")
    if schedule and not timezone:
        timezone = _machine_zone()
    job = Job(words, agent, project, task, surface, schedule, timezone, title, ref, messages, not no_result, timeout)
    exit_like(run_job(job))


def _machine_zone() -> str | None:
    """cron fires by this machine's clock, whatever zone the server is in."""
    from tzlocal import get_localzone_name

    try:
        return get_localzone_name()
    except (LookupError, ValueError):
        return None
