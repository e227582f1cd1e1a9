import json
from typing import Annotated

import typer

from app.cli.output import Json, local_time, print_json, print_table, say
from app.cli.owner import owner_client, segment
from app.core.money import spend

command = typer.Typer()

AgentId = Annotated[str, typer.Argument(metavar="ID", help="The agent's id.")]


@command.callback(invoke_without_command=True)
def list_by_default(context: typer.Context, as_json: Json = False) -> None:
    if not context.invoked_subcommand:
        list_agents(as_json)


@command.command("list")
def list_agents(as_json: Json = False) -> None:
    """List the agents."""
    with owner_client() as orbit:
        agents = list(orbit.api.items("/agents", limit=500))
    if as_json:
        print_json({"items": agents})
        return
    rows = (
        (
            each["id"],
            each["status"],
            each["role"],
            local_time(each["last_run_at"]),
            spend(each["month_cost_usd"], each["month_runs_without_cost"]),
        )
        for each in agents
    )
    print_table(("AGENT", "STATUS", "ROLE", "LAST RUN", "THIS MONTH"), rows, empty="No agent has checked in yet.")


@command.command()
def pause(agent_id: AgentId, as_json: Json = False) -> None:
    """Let the agent start no new run. It may finish one that is open."""
    _set_paused(agent_id, True, as_json)


@command.command()
def resume(agent_id: AgentId, as_json: Json = False) -> None:
    """Let a paused agent run again."""
    _set_paused(agent_id, False, as_json)


@command.command()
def state(
    agent_id: AgentId,
    project: Annotated[str | None, typer.Option(help="Only in this project.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Erase it, and print what it was.")] = False,
    as_json: Json = False,
) -> None:
    """Show what the agent keeps from one run to the next."""
    with owner_client() as orbit:
        states = (orbit.api.delete if clear else orbit.api.get)(f"/agents/{segment(agent_id)}/state", project=project)
    if as_json:
        print_json(states)
        return
    for each in states["items"]:
        say(f"{'Cleared in ' if clear else ''}{each['project']}: {json.dumps(each['state'], ensure_ascii=False)}")
    if not states["items"]:
        say("No state is kept.")


@command.command("ping-url")
def ping_url(
    agent_id: AgentId,
    schedule: Annotated[str | None, typer.Option(help="When the job is due, as in its crontab.")] = None,
    create: Annotated[bool, typer.Option("--create", help="Add the agent if there is none with this id.")] = False,
    as_json: Json = False,
) -> None:
    """Print a new secret URL that a job calls to report a run. Any earlier one stops working."""
    with owner_client() as orbit:
        issued = orbit.api.post(f"/agents/{segment(agent_id)}/ping-url", schedule=schedule, create=create)
    if as_json:
        print_json(issued)
    else:
        say(issued["url"])


def _set_paused(agent_id: str, paused: bool, as_json: bool) -> None:
    with owner_client() as orbit:
        agent = orbit.api.patch(f"/agents/{segment(agent_id)}", paused=paused)
    if as_json:
        print_json(agent)
    else:
        say(f"{'Paused' if agent['paused'] else 'Resumed'} {agent['id']}.")
