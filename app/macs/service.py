"""The Macs: finding them, what each offers to whom, and what they say about themselves."""

from collections.abc import Sequence

from sqlalchemy import bindparam, select

from app.access.models import Key
from app.agents.models import Agent
from app.agents.service import change_agent
from app.core.arguments.warnings import did_you_mean
from app.core.errors import Conflict, Invalid, NotFound
from app.core.principal import ORBIT, AgentPrincipal, Owner, Principal
from app.core.storage.session import Session
from app.events import AgentChanged, KeyCreated, MacChanged, MessageSent, publish
from app.macs.models import Mac
from app.projects.aliases import current_slug
from mac_protocol import errors, wire
from mac_protocol.grants import Policy
from mac_protocol.plans import Risk

NO_MAC = "No Mac is connected to this Orbit. The owner starts one with `orbit-mac run`."

_LISTED = select(Mac).join(Agent, Agent.id == Mac.agent_id).where(~Agent.archived).order_by(Mac.agent_id)
_FIND = select(Mac).where(Mac.agent_id == bindparam("id"))
_HOLD = _FIND.with_for_update()


def topic(mac_id: str) -> str:
    return f"mac:{mac_id}"


def announce(session: Session, by: Principal, mac: Mac, text: str) -> None:
    publish(session, MacChanged(by, text, agent_id=mac.agent_id))
    session.signal(topic(mac.agent_id))


def all_macs(session: Session) -> Sequence[Mac]:
    return session.scalars(_LISTED).all()


def offline_macs(session: Session) -> set[str]:
    return {mac.agent_id for mac in session.scalars(select(Mac)) if not mac.online_at(session.now)}


def _find(session: Session, mac_id: str | None, hold: bool) -> Mac | None:
    return session.scalar(_HOLD if hold else _FIND, {"id": mac_id})


def get_mac(session: Session, mac_id: str | None, *, hold: bool = False) -> Mac:
    """By its id or an old one. Without an id, the only Mac."""
    if mac_id and (mac := _find(session, mac_id, hold) or _find(session, current_slug(session, "agent", mac_id), hold)):
        return mac
    macs = all_macs(session)
    names = ", ".join(each.agent_id for each in macs)
    if mac_id or not macs:
        raise NotFound(f"There is no Mac {mac_id!r}. The Macs are: {names}." if macs else NO_MAC)
    if len(macs) > 1:
        raise Invalid(f"mac is required, since there are several: {names}.")
    return macs[0]


def own_mac(session: Session, by: AgentPrincipal, *, hold: bool = False) -> Mac:
    mac = _find(session, by.agent_id, hold)
    if mac is None:
        raise NotFound("This Mac has not said hello yet.")
    return mac


def serving_mac(session: Session, by: AgentPrincipal, instance: str, *, hold: bool = False) -> Mac:
    mac = own_mac(session, by, hold=hold)
    if mac.instance != instance:
        raise Conflict(f"Another orbit-mac process now serves {mac.agent_id}. Give each Mac a key of its own.")
    return mac


def greet(session: Session, by: Principal, agent: Agent, hello: wire.Hello) -> Mac:
    if (mac := _find(session, agent.id, hold=True)) is None:
        mac = Mac(agent_id=agent.id)
        # The assistant's runs end in a reply and file nothing, which is no sign of trouble.
        change_agent(session, ORBIT, agent, {"alert_on_empty": False})
    mac.instance, mac.connected, mac.seen_at = hello.instance, True, session.now
    mac.version, mac.macos, mac.confirm = hello.version, hello.macos, hello.confirm
    mac.offers = {tool.name: tool.model_dump(mode="json", include={"area", "risk", "off"}) for tool in hello.tools}
    mac.manual = {tool.name: tool.model_dump(include={"description", "input_schema", "needs"}) for tool in hello.tools}
    show_view(session, mac, None)
    session.add(mac)
    session.flush()
    announce(session, by, mac, f"{agent.id} is connected")
    return mac


def show_view(session: Session, mac: Mac, view: wire.BrowserView | None) -> None:
    mac.view, mac.viewed_at = (view.model_dump(), session.now) if view else (None, None)


def close_browser(session: Session, owner: Owner, mac: Mac) -> None:
    mac.browser_closes += 1
    show_view(session, mac, None)
    announce(session, owner, mac, f"Closed the browser of {mac.agent_id}")


def switch_tools(session: Session, owner: Owner, mac: Mac, tools_off: list[str]) -> None:
    """The switch only takes away: a tool that is not in this list still needs the Mac's own grant."""
    for name in tools_off:
        if name not in mac.offers and name not in mac.tools_off:
            raise Invalid(f"tools_off: {mac.agent_id} has no tool {name!r}.{did_you_mean(name, mac.offers)}")
    mac.tools_off = sorted(set(tools_off))
    announce(session, owner, mac, f"{len(mac.tools_off)} tools of {mac.agent_id} are switched off")


def objection(mac: Mac, name: str, grant: str | None) -> str | None:
    """Why a key with this grant may not call the tool. The Mac checks its own policy and the grant again."""
    if (offer := mac.offers.get(name)) is None:
        return f"{mac.agent_id} has no tool {name!r}.{did_you_mean(name, mac.offers)} orbit_mac_tools lists them."
    if offer["off"]:
        needs = f"{offer['area']}={offer['risk']}"
        return f"{mac.agent_id} does not offer {name} ({needs}): {offer['off']}. Only the owner can change that."
    if name in mac.tools_off:
        return f"The owner has switched {name} off on the Mac page."
    if grant is None:
        return None
    try:
        policy = Policy.of_key(grant, mac.offers)
    except errors.Invalid as error:
        # A misspelt `-tool_name` must not leave on the tool that it was meant to turn off.
        return f"This key's mac_grant does not fit {mac.agent_id}. {error}"
    if not policy.allows(name, offer["area"], Risk(offer["risk"])):
        return f"This key's mac_grant does not cover {name}, which needs {offer['area']}={offer['risk']}."
    return None


def check_grant(session: Session, grant: str) -> None:
    """Names of tools are checked against what the Macs have reported, or, while there is no Mac, at each call."""
    reported = {name for offers in session.scalars(select(Mac.offers)) for name in offers}
    try:
        Policy.of_key(grant, reported or None)
    except errors.Invalid as error:
        raise Invalid(f"mac_grant: {error}") from None


def grant_for_order(mac: Mac, grant: str | None) -> str:
    """The key's grant less the tools that are switched off, since one tool may give what another reads."""
    if grant is None and not mac.tools_off:
        return ""
    policy = Policy.everywhere(*Risk) if grant is None else Policy.of_key(grant, None)
    # A Mac refuses a grant that names a tool which it does not have.
    return str(Policy(policy.classes, policy.tools_off.union(mac.tools_off).intersection(mac.offers)))


def granted_names(mac: Mac, grant: str | None) -> list[str]:
    return [name for name in mac.offers if objection(mac, name, grant) is None]


def check_mac_grant(session: Session, created: KeyCreated) -> None:
    if grant := session.get_one(Key, created.subject_id).mac_grant:
        check_grant(session, grant)


def wake_resumed_mac(session: Session, changed: AgentChanged) -> None:
    if changed.agent_id and "paused" in changed.fields:
        session.signal(topic(changed.agent_id))


def wake_macs(session: Session, sent: MessageSent) -> None:
    if sent.agent_id is None:
        for mac_id in set(session.scalars(select(Mac.agent_id))).intersection(sent.recipients):
            session.signal(topic(mac_id))
