"""Choosing the key that `orbit connect` gives a client. Setting a client up again never widens what it may reach."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx2
import typer

from app.access.snippets import MCP_CLIENTS
from app.cli.output import CommandError
from app.cli.owner import owner_client
from orbit_client import Orbit, OrbitError, Refused, Unreachable
from orbit_client.api import LOOPBACK_NAMES, checked_url
from orbit_client.local import default_url, read_in_home, variable
from orbit_client.names import same_server
from orbit_wrapper.terminal import complain

_LIMITS = ("agent_id", "projects", "calls_per_minute")


@dataclass(frozen=True)
class Earlier:
    """What the client's file holds for Orbit. `key` may also be a reference to a variable."""

    url: str | None
    key: str


def shared_key() -> tuple[str, str]:
    with Orbit(retry_seconds=0, timeout=5) as orbit:
        try:
            if _is_owners(orbit):
                # ORBIT_KEY is the owner's, which a client must never be given.
                return orbit.api.url, orbit.api.post("/keys", name="orbit connect")["key"]
        except Unreachable as error:
            if variable("ORBIT_KEY") and orbit.api.key != read_in_home("agent.key"):
                raise CommandError(f"{error} Only Orbit can tell that ORBIT_KEY is not an owner's key.") from None
            complain(f"The key was not checked. {error}")
        return orbit.api.url, orbit.api.key


def agent_of(url: str, key: str) -> str | None:
    """The agent that a key is bound to, if it is and Orbit can say."""
    with suppress(OrbitError), Orbit(url, key, retry_seconds=0, timeout=5) as orbit:
        agent_id: str | None = orbit.api.get("/key")["agent_id"]
        return agent_id
    return None


def limits_of(url: str, key: str) -> tuple[str | None, list[str] | None]:
    """The key's agent and projects. Only the shared key is known to have none without asking Orbit."""
    if key == read_in_home("agent.key"):
        return None, None
    with Orbit(url, key, retry_seconds=0, timeout=5) as orbit:
        record = orbit.api.get("/key")
    return record["agent_id"], record["projects"]


def bound_key(client: str, agent: str | None, projects: list[str] | None, earlier: Earlier | None) -> tuple[str, str]:
    agent = agent or "-".join([client, *(projects or [])[:1]])
    if earlier and not projects:
        projects = next((key["projects"] for key in _records(earlier.key) if key["projects"]), None)
    with owner_client() as orbit:
        key = orbit.api.post("/keys", name=f"{MCP_CLIENTS[client]} as {agent}", agent_id=agent, projects=projects)
        limit = f", limited to {', '.join(key['projects'])}" if key["projects"] else ""
        typer.echo(f"Made the key {key['id']} for the agent {key['agent_id']}{limit}.", err=True)
        return orbit.api.url, key["key"]


def kept_key(earlier: Earlier) -> tuple[str, str]:
    """For a client that has a key already. Only one that is known to have no limits gives way to the shared key."""
    if earlier.key == read_in_home("agent.key"):
        return shared_key()
    url = checked_url(default_url())
    if not earlier.key.startswith("orbit_") and not _records(earlier.key):
        raise _not_replaced("it takes its key from somewhere else")
    if earlier.url and not _may_be_the_same(earlier.url, url) and not _records(earlier.key):
        raise _not_replaced(f"its key is for {earlier.url}")
    with Orbit(url, earlier.key, retry_seconds=0, timeout=5) as orbit:
        try:
            if _is_owners(orbit):
                return shared_key()
        except Unreachable as error:
            complain(f"The key was not checked. {error}")
        except Refused:
            records = _records(earlier.key)
            if records and not any(key[limit] for key in records for limit in _LIMITS):
                return shared_key()
            raise _not_replaced("its key is revoked or unknown here, and may have been a limited one") from None
    typer.echo("Kept the key that the client already had.", err=True)
    return url, earlier.key


def _is_owners(orbit: Orbit) -> bool:
    try:
        orbit.api.get("/status")
    except Refused as refusal:
        # An agent's key is known to Orbit, and is not allowed that route.
        if refusal.code != "forbidden":
            raise
        return False
    return True


def _records(key: str) -> list[dict[str, Any]]:
    """The keys in the owner's list that end as this one does. None where this machine has no owner's key."""
    try:
        with owner_client(timeout=5) as orbit:
            return [record for record in orbit.api.items("/keys") if key.endswith(record["hint"])]
    except OrbitError:
        return []


def _may_be_the_same(one: str, other: str) -> bool:
    """A server on this machine may have moved to another port."""
    try:
        return same_server(one, other) or all(httpx2.URL(url).host in LOOPBACK_NAMES for url in (one, other))
    except OrbitError:
        return False


def _not_replaced(reason: str) -> CommandError:
    return CommandError(
        f"The client's entry was left as it is, because {reason}. Make a new key with --project or --agent. "
        "For the shared key, which reaches every project, remove the entry first."
    )
