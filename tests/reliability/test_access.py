"""Every route and tool against every kind of caller."""

import re
from pathlib import Path

import pytest
from fastapi.routing import iter_route_contexts

from app.features import TOOLS
from app.main import create_app
from tests.oauth.chat import Chat
from tests.support.api import Agent, Api
from tests.support.transports import mcp_request

AGENTS = {"agent", "bound", "limited", "mac_access", "mac", "owner", "oauth"}
KEYS = AGENTS | {"runner"}
CALLERS = KEYS | {"none", "wrong", "revoked", "browser", "browser_without_token"}
ADMITTED = {
    "anyone": CALLERS,
    "agents": AGENTS,
    "runner": {"runner"},
    "mac access": {"mac_access"},
    "mac": {"mac"},
    "owner": {"owner"},
    "signed in": {"browser"},
}


def read_rules():
    rules = {}
    for line in Path(__file__).with_name("access_rules.txt").read_text().splitlines():
        if line.startswith("["):
            rule = line.strip("[]")
        elif line.startswith("/"):
            path, *methods = line.split()
            rules |= {(method, path): rule for method in methods}
    return rules


RULES = read_rules()


@pytest.fixture
def database():
    return "sqlite"


def routes_of(app):
    # The MCP endpoint takes any method, and its transport has these three.
    routes = iter_route_contexts(app.routes)
    return {(method, route.path) for route in routes for method in route.methods or ("GET", "POST", "DELETE")}


def headers_of(orbit, caller):
    """Keys are bound to the agent `x`, which is also what stands for every part of a path."""
    if caller.startswith("browser"):
        orbit.http.post("/sign-in", data={"key": orbit.owner.key})
        token = re.search(r'name="_csrf" value="(\w+)"', orbit.http.get("/settings").text)[1]
        cookie = "; ".join(f"{name}={value}" for name, value in orbit.http.cookies.items())
        orbit.http.cookies.clear()
        return {"Cookie": cookie} | ({"Orbit-CSRF": token} if caller == "browser" else {})
    return {} if caller == "none" else {"Authorization": f"Bearer {key_of(orbit, caller)}"}


def key_of(orbit, caller):
    if caller == "oauth":
        return Chat(orbit).connect(agent_id="x")["access_token"]
    settings = {
        "bound": {"agent_id": "x"},
        "limited": {"projects": ["x"]},
        "mac_access": {"agent_id": "x", "mac_access": True},
        "mac": {"agent_id": "x", "role": "mac"},
        "runner": {"role": "runner"},
        "revoked": {"role": "owner"},
    }
    if caller not in settings:
        return {"wrong": orbit.owner.key[:-1], "agent": orbit.agent_key, "owner": orbit.owner.key}[caller]
    key = orbit.owner.post("/keys", name=caller, **settings[caller])
    if caller == "revoked":
        orbit.owner.delete(f"/keys/{key['id']}")
    return key["key"]


@pytest.fixture(autouse=True)
def _any_number_of_wrong_keys(monkeypatch):
    monkeypatch.setattr("app.access.wrong_keys.MOST_WRONG", 10_000)


def status_of(orbit, method, path, headers):
    with orbit.http.stream(method, re.sub(r"{.*?}", "x", path), headers=headers) as response:
        orbit.http.cookies.clear()
        sent_to_sign_in = method == "GET" and response.headers.get("location", "").startswith("/sign-in")
        return 401 if sent_to_sign_in else response.status_code


def expected_refusal(rule, method, caller):
    if rule == "signed in" and caller == "browser_without_token":
        return 403 if method == "POST" else None
    if caller in ADMITTED[rule]:
        return None
    return 403 if caller in KEYS and rule != "signed in" else 401


def test_every_route_has_a_rule_and_every_rule_a_route(orbit):
    assert routes_of(create_app(orbit.runtime)) == set(RULES)


def test_a_route_that_is_added_is_seen(orbit):
    app = create_app(orbit.runtime)
    app.get("/api/v1/new", include_in_schema=False)(lambda: None)
    assert routes_of(app) - set(RULES) == {("GET", "/api/v1/new")}


@pytest.mark.parametrize("caller", sorted(CALLERS))
def test_each_route_admits_only_whom_its_rule_names(orbit, caller):
    headers = headers_of(orbit, caller)
    expected = {route: expected_refusal(rule, route[0], caller) for route, rule in RULES.items() if rule in ADMITTED}
    refusals = {route: status for route, status in expected.items() if status}
    before = orbit.stored_text()
    assert {route: status_of(orbit, *route, headers) for route in refusals} == refusals
    assert orbit.stored_text() == before

    admitted = sorted(expected.keys() - refusals, key=lambda route: route[1] == "/sign-out")
    statuses = {route: status_of(orbit, *route, headers) for route in admitted}
    assert {route: status for route, status in statuses.items() if status in (401, 403) or status >= 500} == {}


@pytest.mark.parametrize("caller", sorted(CALLERS))
def test_no_key_stands_in_for_a_proof(orbit, caller):
    headers = headers_of(orbit, caller)
    statuses = {route: status_of(orbit, *route, headers) for route, rule in RULES.items() if rule == "own proof"}
    assert {route: status for route, status in statuses.items() if not 400 <= status < 500} == {}


@pytest.mark.parametrize("caller", sorted(AGENTS))
def test_mcp_lists_and_runs_only_the_tools_that_the_rules_allow(orbit, caller):
    agent = Agent(Api(orbit.http, key_of(orbit, caller)), "x")
    allowed = {f"orbit_{name}" for name in TOOLS if caller in ADMITTED[RULES["POST", f"/api/v1/tools/{name}"]]}
    assert {tool["name"] for tool in mcp_request(agent, "tools/list").json()["result"]["tools"]} == allowed
    for name, tool in TOOLS.items():
        result = mcp_request(agent, "tools/call", {"name": tool.full_name, "arguments": {}}).json()["result"]
        over_rest = agent.api.request("POST", f"/tools/{name}", json={})
        assert (over_rest.status_code != 403) == (tool.full_name in allowed), name
        refusal = result["content"][0]["text"] if result.get("isError") else None
        assert refusal == over_rest.json().get("detail"), name
