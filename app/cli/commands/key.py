from typing import Annotated, Any

import typer

from app.cli.output import Json, print_json, print_table, say
from app.cli.owner import owner_client, segment

command = typer.Typer()


@command.callback(invoke_without_command=True)
def list_by_default(context: typer.Context, as_json: Json = False) -> None:
    if not context.invoked_subcommand:
        list_keys(as_json)


@command.command("list")
def list_keys(as_json: Json = False) -> None:
    """List the keys."""
    with owner_client() as orbit:
        keys = list(orbit.api.items("/keys", limit=500))
    if as_json:
        print_json({"items": keys})
    else:
        rows = ((key["id"], key["name"], key["role"], key["hint"], key["agent_id"], _limits(key)) for key in keys)
        print_table(("ID", "NAME", "ROLE", "ENDS IN", "AGENT", "ACCESS"), rows)


@command.command()
def create(
    name: Annotated[str, typer.Argument(help="What the key is for.")],
    role: Annotated[str, typer.Option(help="agent, mac, runner or owner.")] = "agent",
    agent: Annotated[str | None, typer.Option(help="Bind it to this agent.")] = None,
    project: Annotated[list[str] | None, typer.Option(help="Limit it to this project. Repeatable.")] = None,
    mac_access: Annotated[bool, typer.Option("--mac-access", help="Let it call Mac tools.")] = False,
    mac_grant: Annotated[str | None, typer.Option(help="Give it only these Mac tools, such as calendar=read.")] = None,
    calls_per_minute: Annotated[int | None, typer.Option(help="Limit its rate.")] = None,
    as_json: Json = False,
) -> None:
    """Create a key. Only the secret goes to stdout, and it is shown this once."""
    limits = {
        "projects": project,
        "mac_access": mac_access,
        "mac_grant": mac_grant,
        "calls_per_minute": calls_per_minute,
    }
    with owner_client() as orbit:
        key = orbit.api.post("/keys", name=name, role=role, agent_id=agent, **limits)
    if as_json:
        print_json(key)
    else:
        typer.echo(f"Created {key['id']}. Its secret is shown this once:", err=True)
        say(key["key"])


@command.command()
def revoke(key_id: Annotated[str, typer.Argument(metavar="ID")], as_json: Json = False) -> None:
    """Revoke a key, at once."""
    with owner_client() as orbit:
        key = orbit.api.delete(f"/keys/{segment(key_id)}")
    if as_json:
        print_json(key)
    else:
        say(f"Revoked {key['name']}.")


def _limits(key: dict[str, Any]) -> str:
    if key["revoked_at"]:
        return "revoked"
    limits = (
        ", ".join(key["projects"] or ["all projects"]),
        key["mac_access"] and f"Mac: {key['mac_grant'] or 'all that it allows'}",
        key["calls_per_minute"] and f"{key['calls_per_minute']} calls a minute",
    )
    return "; ".join(filter(None, limits))
