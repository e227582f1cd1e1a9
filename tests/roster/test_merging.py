"""A move says whose access it changes, and a merged agent's history stays true."""

import pytest

from tests.support.api import Agent, Api, refusal


def changes(plan):
    return [(each["text"].split()[2].rstrip(","), each["change"], each["subject"]) for each in plan["access"]]


def merge(owner, path, to, **more):
    return owner.post(path, to=to, confirm=owner.post(path, to=to, preview=True)["confirm"], **more)


def test_a_project_merge_that_widens_a_key_needs_consent_to_that_very_outcome(orbit, owner, scout):
    scout.result(content="Secret", project="acme"), scout.result(content="Stray", project="acmee")
    guest = orbit.agent("guest", projects=["acmee"])
    orbit.agent("both", projects=["acme", "acmee"])
    plan = owner.post("/projects/acmee/move", to="acme", preview=True)
    assert (plan["merged"], plan["done"], changes(plan)) == (True, False, [("guest", "gains", "acme")])
    refused = refusal(owner.post, "/projects/acmee/move", to="acme")
    assert refused.code == "not_confirmed" and "gains everything in acme." in refused.detail
    orbit.agent("client", projects=["acme"])
    assert (
        "gains everything in acmee"
        in refusal(owner.post, "/projects/acmee/move", to="acme", confirm=plan["confirm"]).detail
    )
    assert guest.search(query="secret", project="*")["hits"] == []
    assert merge(owner, "/projects/acmee/move", "acme")["done"]
    assert len(guest.search(query="secret")["hits"]) == 1


def test_an_agent_merge_names_who_is_locked_out_and_who_gains(orbit, owner):
    for name, project in (("writer", "blog"), ("payroll", "hr")):
        orbit.agent(name).start(project=project)
    orbit.agent("writter", role="agent").start()
    owner.post("/keys", name="blogger", projects=["blog"])
    assert changes(owner.post("/agents/writter/move", to="writer", preview=True)) == [
        ("agent.key", "loses", "writer"),
        ("writter", "gains", "writer"),
        ("blogger", "loses", "writer"),
    ]
    assert changes(owner.post("/agents/payroll/move", to="writer", preview=True)) == [("blogger", "gains", "payroll")]
    assert refusal(owner.post, "/agents/writter/move", to="writer").code == "not_confirmed"
    assert orbit.agent("writer").finish()["status"] == "completed"


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_rename_to_a_name_that_has_a_key_goes_through_and_says_so(orbit, owner, scout):
    scout.result(content="Plan", project="draft")
    orbit.agent("ranger", projects=["final"])
    assert "gains everything in draft" in owner.post("/projects/draft/move", to="final")["warnings"][0]
    assert "can no longer act as scout" in owner.post("/agents/scout/move", to="ranger")["warnings"][0]


def test_a_merge_renames_what_both_projects_have_and_loses_nothing(owner, scout):
    for project in ("acme", "acmee"):
        scout.result(content=f"Walrus of {project}", ref="leads", project=project)
        scout.table_write(table_ref="leads", rows=[{"of": project}], project=project)
        scout.file_put_text(ref="leads.txt", content=project, project=project)
    scout.result(content="In the way", ref="leads-acmee", project="acme")
    assert "rename_clashes" in refusal(owner.post, "/projects/acmee/move", to="acme").detail
    moved = owner.post("/projects/acmee/move", to="acme", rename_clashes=True)
    assert [each["new_ref"] for each in moved["clashes"]] == ["leads-acmee-2", "leads-acmee", "leads-acmee.txt"]
    assert {hit["ref"] for hit in scout.search(query="walrus", project="acme")["hits"]} == {"leads", "leads-acmee-2"}
    assert "acmee" in str(scout.table_get(table_ref="leads-acmee", project="acme")["rows"])
    assert {each["ref"] for each in owner.get("/files", project="acme")["items"]} == {"leads.txt", "leads-acmee.txt"}


@pytest.mark.parametrize("own_key", [False, True])
def test_each_merged_agent_closes_its_own_run_which_names_the_instructions_it_was_given(orbit, owner, scout, own_key):
    typo = Agent(Api(orbit.http, orbit.agent("scuot", role="agent").key), None) if own_key else orbit.agent("scuot")
    for agent, name in ((scout, "scout"), (typo, "scuot")):
        agent.update_self(instructions=f"I am {name}"), agent.start(run_id="daily", task=name)
    merge(owner, "/agents/scuot/move", "scout")
    typo.search(query="*", run_id="daily"), typo.finish(run_id="daily")
    texts = {each["version"]: each["text"] for each in owner.get("/agents/scout/instructions")["items"]}
    runs = [owner.get(f"/runs/{run['id']}") for run in owner.get("/runs")["items"]]
    assert {(run["task"], run["status"], texts[run["receipt"]["instructions_version"]]) for run in runs} == {
        ("scout", "running", "I am scout"),
        ("scuot", "completed", "I am scuot"),
    }


@pytest.mark.parametrize("kept", ["scout", "scuot"])
def test_an_unreviewed_change_of_instructions_outlasts_the_merge(orbit, owner, scout, kept):
    for name in ("scout", "scuot"):
        orbit.agent(name).start()
        owner.patch(f"/agents/{name}", instructions=f"First of {name}")
        orbit.agent(name).update_self(instructions=f"Second of {name}", mode="replace")
    if kept == "scuot":
        owner.patch("/agents/scout", instructions="")
    owner.post("/agents/scuot/move", to="scout")
    [card] = owner.inbox("ready_to_file")
    assert card["title"] == f"{kept} changed its instructions"
    if kept == "scout":
        assert "the merge has replaced" in owner.inbox("recently_actioned")[0]["title"]
    owner.resolve(card, "reject")
    assert owner.get("/agents/scout")["instructions"] == f"First of {kept}"
    owner.post(f"/inbox/{card['id']}/undo")
    assert owner.get("/agents/scout")["instructions"] == f"Second of {kept}"
