"""Every change needs a principal, and records it."""

import re
from pathlib import Path

from mypy import api
from sqlalchemy import select

from app.core.feed.reading import entries_after, number_new_rows
from app.core.storage.models import FeedItem

CALLS = """
from app.access.service import revoke_key
from app.core.principal import ORBIT, AgentPrincipal, Owner
from app.core.storage.session import Session
from app.events import KeyRevoked
from app.projects.schemas import ProjectUpdate
from app.projects.service import ensure_project, update_project

def calls(session: Session, owner: Owner, agent: AgentPrincipal, change: ProjectUpdate) -> None:
    update_project(session, owner, "shop", change)
    ensure_project(session, agent, "shop")
    revoke_key(session, ORBIT, "key")
    update_project(session, slug="shop", change=change)  # call-arg
    update_project(session, agent, "shop", change)  # arg-type
    ensure_project(session, slug="shop")  # call-arg
    ensure_project(session, None, "shop")  # arg-type
    revoke_key(session, agent, "key")  # arg-type
    KeyRevoked(text="Revoked")  # call-arg
"""


def test_a_call_without_the_right_principal_fails_the_type_check(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    # An empty configuration, since the project's own names the files to check.
    report, _, _ = api.run(["--config-file=", "--follow-imports=silent", "-c", CALLS])
    expected = [(str(at), line.partition("# ")[2]) for at, line in enumerate(CALLS.split("\n"), 1) if "# " in line]
    assert re.findall(r"<string>:(\d+): error: .*\[([\w-]+)\]", report) == expected, report


def made_by(orbit, kind):
    number_new_rows(orbit.runtime)
    return [(row.principal, row.key_id) for row in orbit.runtime.read(entries_after, 0) if row.kind == kind]


def test_the_way_in_decides_who_made_a_change_and_a_rename_follows(orbit, owner, clock):
    [key_id] = [key["id"] for key in owner.get("/keys")["items"] if key["role"] == "owner"]
    owner.post("/tools/heartbeat", agent_id="scout", status="running")
    owner.patch("/agents/scout", role="Looks around")
    owner.post("/agents/scout/move", to="ranger")
    clock.advance(days=1)
    orbit.sweep("mark_silent_runs")
    assert made_by(orbit, "run.opened") == [("agent:ranger", key_id)]
    assert made_by(orbit, "agent.changed") == [("owner", key_id)]
    assert made_by(orbit, "run.incomplete") == [("orbit", None)]


def test_an_inbox_item_says_who_resolved_it(owner, scout):
    scout.result(content="Prices went up.")
    [item] = owner.get("/inbox")["items"]
    assert item["resolved_by"] is None
    assert owner.post(f"/inbox/{item['id']}/resolve", resolution="approve")["resolved_by"] == "owner"
    assert owner.post(f"/inbox/{item['id']}/undo")["resolved_by"] is None
    scout.heartbeat(status="failed")
    scout.heartbeat(status="idle")
    assert [each["resolved_by"] for each in owner.get("/inbox", group="recently_actioned")["items"]] == ["orbit"]


def test_changes_to_settings_are_recorded_without_their_secrets(orbit, owner, scout, receiver):
    url = f"{receiver.url}/secret"
    scout.event(message="Here")
    destination = owner.post("/destinations", kind="webhook", url=url)
    owner.patch(f"/destinations/{destination['id']}", enabled=False)
    owner.delete(f"/destinations/{destination['id']}")
    owner.patch("/briefing/schedule", send_at="08:00")
    owner.patch("/agents/scout", wake_url=url)
    owner.post("/agents/scout/wake")
    orbit.owner.http.get("/sign-in", params={"code": owner.post("/sign-in-links")["url"].partition("=")[2]})
    owner.delete(f"/sign-ins/{owner.get('/sign-ins')['items'][0]['id']}")
    for kind, times in {
        "destination.changed": 3,
        "briefing.scheduled": 1,
        "wake.requested": 1,
        "sign_in.changed": 2,
    }.items():
        assert [principal for principal, _ in made_by(orbit, kind)] == ["owner"] * times
    with orbit.runtime.database.read() as session:
        assert "secret" not in " ".join(session.scalars(select(FeedItem.text)))
