"""No name in a call is ignored, and no empty value makes a call reach further."""

import re

import pytest

from app.core.errors import CannotStart
from app.core.settings import Settings
from tests.support.api import Api, refusal

BLANKS = ["", " ", "null"]


@pytest.fixture
def database():
    return "sqlite"


def keyed_operations(orbit):
    for path, methods in orbit.http.get("/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            if operation.get("security") and path.startswith("/api/v1"):
                yield method.upper(), re.sub(r"\{\w+\}", "1", path.removeprefix("/api/v1")), operation


def test_every_route_refuses_an_unknown_name_in_its_query_or_body(orbit, owner):
    mac = orbit.agent("mac", role="mac", mac_access=True).api
    runner = Api(orbit.http, (orbit.home / "runner.key").read_text().strip())
    before, tried = orbit.stored_text(), 0
    for method, path, operation in keyed_operations(orbit):
        api = mac if path.startswith(("/mac/", "/tools/")) else runner if path.startswith("/runner/") else owner
        answer = api.request(method, path, params={"dry_runn": "true"}, content="{}")
        assert (answer.status_code, "dry_runn" in answer.text) == (422, True), (method, path)
        takes_bytes = "application/json" not in operation.get("requestBody", {}).get("content", ["application/json"])
        # The relay's bodies come from `orbit-mac`, which may be newer than the server.
        if not (takes_bytes or path.startswith("/mac/")):
            answer = api.request(method, path, content='{"dry_runn": true}')
            assert (answer.status_code, "dry_runn" in answer.text) == (422, True), (method, path)
        tried += 1
    assert tried > 100
    assert orbit.stored_text() == before


def test_a_decision_with_a_misnamed_scope_goes_to_nobody(owner):
    assert "scope" in refusal(owner.post, "/decisions", text="Offer a discount.", project="acme").detail
    assert owner.get("/decisions")["items"] == []


def test_a_purge_that_is_misspelt_or_misplaced_does_not_archive(owner):
    path = f"/entries/{owner.post('/entries', content='A secret')['id']}"
    assert "Did you mean 'purge'?" in refusal(owner.delete, path, purged="true").detail
    assert "Send purge in the query" in owner.request("DELETE", path, content='{"purge": true}').json()["detail"]
    assert "takes one value" in refusal(owner.delete, path, purge=["true", "false"]).detail
    assert owner.get(path)["status"] == "active"


def test_mcp_takes_no_query(orbit):
    answer = orbit.http.post("/mcp?project=acme", headers={"Authorization": f"Bearer {orbit.agent_key}"}, json={})
    assert (answer.status_code, "'project'" in answer.text) == (422, True)


@pytest.mark.parametrize(
    ("name", "blanks"),
    [
        ("projects", [*BLANKS, [], [""], ["null"], [None], ",", "[]", '[""]']),
        ("agent_id", BLANKS),
        ("mac_grant", BLANKS),
        ("calls_per_minute", BLANKS),
    ],
)
def test_an_empty_limit_makes_no_key(owner, name, blanks):
    for blank in blanks:
        wanted = {"name": "Job", "agent_id": "job", "mac_access": True, name: blank}
        assert refusal(owner.post, "/keys", **wanted).detail.startswith(f"{name} is empty")
    assert len(owner.get("/keys")["items"]) == 3


@pytest.mark.parametrize("typed", ["acme, hr", ["acme,hr"], ["acme", "hr"]])
def test_projects_may_be_typed_with_commas(owner, typed):
    assert owner.post("/keys", name="Job", projects=typed)["projects"] == ["acme", "hr"]


def test_an_empty_filter_does_not_list_everything(owner):
    owner.post("/entries", content="Salaries", project="hr")
    for path in ("/entries", "/files", "/tables", "/runs", "/export"):
        assert refusal(owner.get, path, project="").detail.startswith("project is empty")
    assert len(owner.get("/entries", cursor="")["items"]) == 1


def test_a_misspelt_setting_stops_the_start(monkeypatch):
    monkeypatch.setenv("ORBIT_PORT", "tcp://orbit:7420")
    monkeypatch.setenv("ORBIT_RUN_ID", "1")
    assert Settings.load().listen_port == 7420
    monkeypatch.setenv("ORBIT_DATABSE_URL", "postgresql://orbit@db/orbit")
    with pytest.raises(CannotStart, match=r"ORBIT_DATABSE_URL is not a setting\. Did you mean ORBIT_DATABASE_URL"):
        Settings.load()


def test_an_empty_home_is_not_the_usual_one(monkeypatch):
    monkeypatch.setenv("ORBIT_HOME", "")
    with pytest.raises(CannotStart, match="ORBIT_HOME is empty"):
        Settings.load()
