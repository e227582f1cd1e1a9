"""Untidy calls as real clients send them, over both transports."""

import json
import random
from contextlib import suppress
from functools import partial

import pytest

from app.core.arguments.inputs import N8N_ARGUMENTS
from app.features import TOOLS
from tests.support.transports import ToolError, over_mcp, over_rest


@pytest.fixture(params=[over_rest, over_mcp])
def call(request, scout):
    return partial(request.param, scout)


def stored(call, **result):
    return call("get", id=call("result", **result)["id"])


def test_values_in_the_wrong_shape_are_read_as_they_were_meant(call):
    entry = stored(call, content='{"leads": 3}', tags='["dental", "q3"]')
    assert (entry["content"], entry["tags"]) == ('{"leads": 3}', ["dental", "q3"])
    assert stored(call, content="One tag", tags="dental")["tags"] == ["dental"]
    assert json.loads(stored(call, content={"leads": 4})["content"]) == {"leads": 4}
    assert call("heartbeat", status=" Running", run_id=1042)["run_id"] == "1042"

    for number in range(7):
        call("result", content=f"Pricing {'abcdefg'[number] * 5} {number}", trust="CONCLUSION" if number else None)
    hits = call("search", query="pricing", limit="5", min_trust=" Conclusion ")["hits"]
    assert 0 < len(hits) <= 5
    assert {hit["trust"] for hit in hits} == {"conclusion"}


def test_no_value_has_three_spellings_but_free_text_is_kept(call):
    entry = stored(call, content="null", ref=None, project="null", supersedes="")
    assert (entry["content"], entry["ref"], entry["project"]) == ("null", None, "general")


def test_n8ns_own_arguments_pass_only_when_n8n_is_calling(orbit, call):
    assert call("event", message="Started", **dict.fromkeys(N8N_ARGUMENTS, "x"))["warnings"] == []
    assert call("event", message="Started", sessionId="s1", action="sendMessage")["warnings"] == []
    assert not any(N8N_ARGUMENTS.intersection(tool.input.model_fields) for tool in TOOLS.values())
    before = orbit.stored_text()
    with pytest.raises(ToolError, match="Unknown argument 'action'"):
        call("table_write", table_ref="leads", rows=[{"email": "a@example.com"}], action="delete")
    with pytest.raises(ToolError, match="Unknown argument 'dry_run'"):
        call("table_write", table_ref="leads", rows=[], mode="replace", dry_run=True, toolCallId="c1")
    assert orbit.stored_text() == before


def test_a_misspelled_argument_is_refused_with_the_closest_name(orbit, call):
    before = orbit.stored_text()
    with pytest.raises(ToolError, match=r"Unknown argument 'trust_level'\. Did you mean 'trust'\?"):
        call("result", content="Checked.", trust_level="conclusion")
    assert orbit.stored_text() == before


def test_characters_that_databases_refuse_become_replacement_characters(call):
    entry = stored(call, content="a\x00b and half an emoji \ud83d", tags=["\x00"], reasoning="\udc00")
    assert (entry["content"], entry["tags"]) == ("a\ufffdb and half an emoji \ufffd", ["\ufffd"])


def test_a_query_is_never_syntax(call):
    filed = call("result", content="C++ has an unclosed title")
    assert [hit["id"] for hit in call("search", query='C++ "unclosed AND (title:x) -y*')["hits"]] == [filed["id"]]


def test_a_wrong_value_is_refused_with_the_right_ones_and_stores_nothing(orbit, call):
    before = orbit.stored_text()
    with pytest.raises(ToolError, match="trust: must be 'exploratory', 'conclusion' or 'authoritative'"):
        call("result", content="Checked.", trust="high")
    assert orbit.stored_text() == before


def test_slugs_have_one_spelling_and_keep_every_script(call):
    spellings = {"Q3 Launch": "q3-launch", " q3_launch ": "q3-launch", "Продажи 日本": "продажи-日本", "हिन्दी": "हिन्दी"}
    for sent, slug in spellings.items():
        assert call("result", content=sent, project=sent)["project"] == slug


def test_a_time_with_no_offset_is_in_the_workspaces_zone(owner, call):
    decision = call("decide", text="x", expires_at="2031-07-01 12:00")
    assert owner.get(f"/decisions/{decision['id']}")["expires_at"] == "2031-07-01T10:00:00Z"


def test_a_json_body_that_curl_labels_a_form_is_read_as_json(owner, scout):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert scout.api.request("POST", "/tools/event", form, content='{"agent_id":"a","message":"x"}').status_code == 200
    assert owner.request("POST", "/decisions", form, content='{"text":"x"}').status_code == 201


def test_no_value_in_any_argument_of_any_tool_is_a_server_error(call):
    junk = [
        None,
        "",
        " ",
        "x",
        "*",
        "\x00",
        "\ud83d",
        "-",
        "9" * 400,
        "[",
        "[1",
        "{}",
        "0001-01-01",
        "9999-12-31T23:59:59-23:00",
    ]
    junk += [0, -1, 1.5, 2**31, 2**63, 10**30, 1e308, True, [], [None], [[]], ["x"] * 60, {}, {"": {"\x00": []}}]
    text = dict.fromkeys(("content", "message", "text", "instructions", "role", "query", "ref", "table_ref"), "x")
    good = text | {"status": "running", "rows": [{"a": 1}], "size": 1}
    choose, answered = random.Random(0), 0
    for name, tool in TOOLS.items():
        base = {key: value for key, value in good.items() if key in tool.input.model_fields}
        for argument in tool.input.model_fields:
            for value in choose.sample(junk, 3):
                with suppress(ToolError):
                    answered += bool(call(name, **base | {argument: value}))
    assert answered > len(TOOLS)
