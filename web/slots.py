"""What the shared pages list: the navigation, the Vault's tabs, the settings' sections and an agent's panels."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import func, select

from app.core.principal import ORBIT
from app.core.storage.session import Session
from app.inbox.service import count_items
from app.macs.models import Mac
from app.notifications.schemas import DeliveryQuery
from app.notifications.service import list_deliveries
from app.pings.urls import issued_at
from app.runners.views import list_runners
from app.runs.state import list_states
from app.tasks.models import Task
from app.tasks.schemas import TaskQuery
from app.tasks.service import conditions_of


@dataclass(frozen=True)
class Place:
    label: str
    path: str
    icon: str = ""
    # `g` and then this key goes there.
    key: str = ""
    # Further paths under which it is marked as the current place.
    also: tuple[str, ...] = ()
    badge: Callable[[Session], int] | None = None


NAVIGATION = [
    Place("Briefing", "/", "briefing", "b"),
    Place("Inbox", "/inbox", "inbox", "i", badge=partial(count_items, group="needs_action")),
    Place("Tasks", "/tasks", "task", "t"),
    Place("Vault", "/vault", "vault", "v", also=("/files", "/tables", "/why")),
    Place("Agents", "/agents", "agents", "a"),
    Place("Decisions", "/decisions", "decision", "d"),
    Place("Activity", "/activity", "activity", "y", also=("/runs",)),
    Place("Mac", "/mac", "mac", "c"),
    Place("Settings", "/settings", "settings", "s"),
]
VAULT_TABS = [Place("Entries", "/vault"), Place("Tables", "/tables"), Place("Files", "/files"), Place("Why", "/why")]
SETTINGS_SECTIONS = [
    Place("Workspace", "/settings"),
    Place("Connect", "/settings/connect"),
    Place("Keys", "/settings/keys"),
    Place("Notifications", "/settings/notifications"),
    Place("Costs", "/settings/costs"),
    Place("Projects", "/settings/projects"),
    Place("Agents", "/settings/agents"),
]


def _last_wake(session: Session, agent_id: str) -> dict[str, Any]:
    return {"wakes": list_deliveries(session, DeliveryQuery(agent_id=agent_id, limit=1)).items}


def _states(session: Session, agent_id: str) -> dict[str, Any]:
    states = list_states(session, agent_id).items
    return {"states": [(each, json.dumps(each.state, ensure_ascii=False, indent=1)) for each in states]}


def _tasks(session: Session, agent_id: str) -> dict[str, Any]:
    its = conditions_of(session, ORBIT, TaskQuery(agent_id=agent_id, status="unfinished"))
    first = select(Task).where(*its).order_by(Task.status == "open", Task.place).limit(6)
    return {
        "unfinished": session.scalars(first).all(),
        "count": session.scalar(select(func.count(Task.id)).where(*its)),
    }


# A template for the side of an agent's page, and what loads its values.
AGENT_PANELS: list[tuple[str, Callable[[Session, str], dict[str, Any]]]] = [
    ("tasks/agent_panel.html", _tasks),
    ("runners/agent_panel.html", lambda session, agent_id: {"runners": list_runners(session, agent_id).items}),
    ("notifications/wake.html", _last_wake),
    ("agents/state.html", _states),
    ("pings/panel.html", lambda session, agent_id: {"issued_at": issued_at(session, agent_id)}),
    ("mac/agent_panel.html", lambda session, agent_id: {"is_mac": bool(session.get(Mac, agent_id))}),
]
