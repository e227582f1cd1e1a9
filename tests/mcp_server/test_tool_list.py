import json

import pytest

from tests.support.transports import mcp_request

# Every agent pays for the list in context, in every run.
LIMIT = 20_000


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def tools(orbit):
    return mcp_request(orbit.agent("scout", mac_access=True), "tools/list").json()["result"]["tools"]


def test_all_tools_fit_the_size_budget(tools):
    assert len(json.dumps(tools, separators=(",", ":"))) <= LIMIT


def test_schemas_are_flat(tools):
    for tool in tools:
        schema = tool["inputSchema"]
        assert (schema["type"], "outputSchema" in tool, "additionalProperties" in schema) == ("object", False, False)
        assert not any(f'"{word}"' in json.dumps(schema) for word in ("$ref", "anyOf", "oneOf", "allOf"))
        for part in schema["properties"].values():
            assert isinstance(part["type"], str)
            assert ("items" in part) == (part["type"] == "array")


def test_every_tool_is_a_route_with_the_same_arguments(orbit, tools):
    paths = orbit.http.get("/openapi.json").json()["paths"]
    for tool in tools:
        operation = paths[f"/api/v1/tools/{tool['name'].removeprefix('orbit_')}"]["post"]
        assert operation["requestBody"]["content"]["application/json"]["schema"] == tool["inputSchema"]


@pytest.mark.parametrize("path", ["/mcp", "/mcp/"])
def test_both_spellings_answer_without_a_redirect_and_need_a_key(orbit, scout, path):
    assert mcp_request(scout, "ping", path=path).status_code == 200
    assert orbit.http.post(path, json={}).status_code == 401
