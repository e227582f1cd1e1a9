import pytest

from tests.support.api import refusal


def reach(found):
    return {each["scope"]: each["binding"] for each in found}


@pytest.fixture
def decisions(owner):
    scopes = ("all", "agent:scout", "agent:sales", "department:sales", "surface:n8n", "project:acme")
    return {scope: owner.post("/decisions", text="Refunds are allowed.", scope=scope)["id"] for scope in scopes}


def test_a_heartbeat_offers_only_decisions_that_are_meant_for_the_agent(scout, decisions):
    opened = scout.start(task="refunds")
    assert ({each["scope"] for each in opened["active_decisions"]}, opened["related"]) == ({"all", "agent:scout"}, [])


@pytest.mark.parametrize("project", [None, "*"])
def test_a_search_shows_each_scope_and_no_decision_addressed_to_others(scout, decisions, project):
    scout.start()
    hits = scout.search(query="refunds", project=project)["hits"]
    assert reach(hits) == {"all": True, "agent:scout": True, "project:acme": False}


def test_a_check_shows_each_scope(scout, decisions):
    scout.start()
    answer = scout.check(text="Refunds are not allowed.", project="*")
    expected = {"all": True, "agent:scout": True, "project:acme": False}
    assert reach(answer["conflicts"]) == reach(answer["relevant"]) == expected


def test_a_decision_read_by_id_says_whether_it_binds_the_reader(owner, scout, decisions):
    mine, theirs, project = (decisions[scope] for scope in ("agent:scout", "agent:sales", "project:acme"))
    read = [scout.read(id=each) for each in (mine, theirs, project)]
    assert reach(read) == {"agent:scout": True, "agent:sales": False, "project:acme": None}
    owner.patch(f"/decisions/{mine}", text="No refunds.")
    assert scout.read(id=mine, version=1)["binding"] is False
    assert scout.read(id=scout.decide(text="Proposed", scope="all")["id"])["binding"] is False


def test_a_replacement_that_names_no_scope_keeps_the_old_one(owner, scout, decisions):
    assert owner.post("/decisions", text="No refunds.", supersedes=decisions["agent:sales"])["scope"] == "agent:sales"
    assert (
        scout.decide(text="B", supersedes=scout.decide(text="A", scope="agent:scout")["id"])["scope"] == "agent:scout"
    )


def test_replacing_what_the_owner_approved_needs_approval(owner, scout):
    old = scout.decide(text="Old", scope="all")["id"]
    owner.resolve(owner.inbox()[0], "approve")
    assert scout.decide(text="New", scope="agent:scout", supersedes=old)["status"] == "proposed"
    assert scout.read(id=old)["status"] == "open"
    owner.resolve(owner.inbox()[0], "approve")
    assert scout.read(id=old)["status"] == "superseded"


def test_a_replacement_that_has_already_expired_ends_nothing(scout):
    old = scout.decide(text="Old")["id"]
    assert "past" in refusal(scout.decide, text="New", supersedes=old, expires_at="2020-01-01").detail
    assert scout.read(id=old)["status"] == "open"


def test_ending_a_decision_drops_no_text(scout):
    old = scout.decide(text="Old")["id"]
    assert "supersedes" in refusal(scout.decide, id=old, status="closed", text="New").detail
    assert scout.read(id=old)["status"] == "open"
    scout.decide(id=old, status="done", rationale="Shipped.")
    assert scout.read(id=old)["reasoning"] == "Shipped."


def test_an_empty_value_widens_no_decision(owner, scout):
    path = f"/decisions/{owner.post('/decisions', text='A', scope='agent:scout', expires_at='2031-01-31')['id']}"
    for name in ("scope", "expires_at"):
        assert f"{name} is empty" in refusal(owner.post, "/decisions", text="B", **{name: ""}).detail
        assert f"{name} is empty" in refusal(owner.patch, path, **{name: ""}).detail
    assert "scope is empty" in refusal(owner.post, f"{path}/promote", scope="").detail
    assert owner.patch(path, expires_at=None)["expires_at"] is None
    assert scout.decide(text="C", scope="", expires_at="")["scope"] == "project:general"


def test_an_agents_rule_for_itself_is_checked_in_every_project_that_its_key_can_read(orbit, scout):
    scout.decide(text="Refunds are allowed.", scope="agent:scout", project="acme")
    asked = {"text": "Refunds are not allowed.", "project": "hr"}
    assert reach(scout.check(**asked)["conflicts"]) == {"agent:scout": True}
    assert reach(scout.search(query="refunds", project="hr")["hits"]) == {"agent:scout": True}
    limited = orbit.agent("scout", projects=["hr"])
    assert limited.check(**asked)["conflicts"] == limited.search(query="refunds", project="hr")["hits"] == []
