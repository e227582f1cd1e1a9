"""What the Mac tells the server about itself: its tools, its permissions and what its browser shows."""

from contextlib import suppress
from importlib.metadata import version

from mac_agent.calls import Mac
from mac_agent.catalog import catalog
from mac_agent.checks import offered, why_not_offered
from mac_agent.relay.link import Link
from mac_agent.schemas import input_schema
from mac_agent.settings import Settings
from mac_protocol import wire
from mac_protocol.outcomes import encode_image
from mac_protocol.results import View
from orbit_client import OrbitError, Paused


def hello(settings: Settings, instance: str, confirm: wire.Confirm) -> wire.Hello:
    tools = [
        wire.ToolOffer(
            name=tool.name,
            area=tool.area,
            risk=tool.risk,
            description=tool.description,
            input_schema=input_schema(tool),
            needs=[permission.name for permission in tool.needs],
            off=why_not_offered(tool, settings),
        )
        for tool in catalog().values()
    ]
    return wire.Hello(instance=instance, version=version("orbit"), macos=settings.macos, confirm=confirm, tools=tools)


def register(mac: Mac, link: Link, agent_id: str | None, confirm: wire.Confirm) -> tuple[str, wire.Signals]:
    """Gives the id that the key is bound to. There is no schedule, so a Mac that is idle or asleep raises no alarm."""
    link.send("/mac/check", method="GET", query={"agent_id": agent_id})
    # A paused agent cannot change its profile, and the Mac must be there when it is resumed.
    with suppress(Paused):
        agent_id = link.send("/tools/declare", {"role": "Mac agent", "surface": "mac"})["agent_id"]
        link.send("/tools/ready", {})
    signals = link.send("/mac/hello", hello(mac.settings, link.instance, confirm))
    return agent_id or "a paused Mac", wire.Signals.model_validate(signals)


def permission_reports(mac: Mac) -> list[wire.PermissionReport]:
    """Only of what the granted tools use: each probe loads a framework."""
    used = {each.name: each for tool in offered(mac.settings) for each in (*tool.needs, *tool.may_use)}
    context = mac.context()
    states = [(each, each.state(context)) for each in used.values()] if mac.settings.macos else []
    return [
        wire.PermissionReport(name=each.name, state=state, blocks=state.blocks, place=each.place)
        for each, state in states
    ]


def publish_view(link: Link, view: View | None) -> None:
    """Tried once: the browser must not wait for Orbit, and its next view replaces this one."""
    shown = view and {"title": view.title, "url": view.url, "picture": encode_image(view.image)}
    with suppress(OrbitError):
        body = {"instance": link.instance, "view": shown}
        link.orbit.api.json("POST", "/mac/view", body=body, retry_seconds=0, timeout=5)
