"""A key that is limited to some projects learns nothing of the others."""

import json

import pytest

from app.features import TOOLS
from tests.support.api import Agent, Api, Refused, mentioned, refusal


@pytest.fixture
def hidden(orbit, owner, scout):
    """The ids of things in the project `skunkworks`, made by the agent that the limited key later acts as."""
    scout.declare(role="r", project="skunkworks")
    scout.start(project="beta"), scout.finish()
    scout.start(run_id="hidden-run", task="Zeppelin")
    things = [
        scout.result(content="Zeppelin plans", ref="plans"),
        scout.decide(text="Zeppelin first"),
        scout.decide(text="Zeppelin for me", scope="agent:scout"),
        owner.post("/entries", content="Zeppelin facts", trust="authoritative", project="skunkworks"),
        owner.post("/messages", to="project:skunkworks", text="Zeppelin news"),
        owner.post("/decisions", text="Zeppelin for another", scope="agent:spy"),
    ]
    orbit.agent("spy").start(project="skunkworks")
    return [thing["id"] for thing in things]


@pytest.fixture
def limited(orbit, owner, hidden):
    return Agent(Api(orbit.http, owner.post("/keys", name="client", projects=["acme", "beta"])["key"]), "scout")


def test_no_answer_holds_a_word_of_another_project(limited):
    answers = [
        limited.start(task="zeppelin"),
        limited.search(query="zeppelin", project="*"),
        limited.search(query="*"),
        limited.result(content="Mine", ref="plans"),
        limited.message(to="all", text="Hello"),
        refusal(limited.read, ref="plans", project="beta").detail,
        limited.finish(),
        limited.finish(),
    ]
    assert answers[0]["project"] == "acme"
    assert answers[4]["recipients"] == 0
    assert mentioned(answers, "skunkworks", "Zeppelin", "hidden-run", "spy") == []


def test_the_ids_of_other_projects_answer_404(limited, hidden):
    for subject_id in hidden:
        assert refusal(limited.read, id=subject_id).status == 404
    assert refusal(limited.result, content="x", supersedes=hidden[0]).status == 404
    assert refusal(limited.decide, id=hidden[1], status="closed").status == 404
    assert refusal(limited.decide, text="x", supersedes=hidden[1]).status == 404
    assert refusal(limited.message, text="x", reply_to=hidden[4]).status == 404
    assert refusal(limited.message, text="x", to="agent:spy").status == 404
    assert refusal(limited.start, run_id="hidden-run").status == 404


def test_every_tool_answers_alike_for_a_hidden_project_and_one_that_does_not_exist(limited):
    text = dict.fromkeys(("content", "message", "text", "instructions", "role", "query", "ref", "table_ref"), "x")
    arguments = text | {"status": "running", "rows": [{"a": 1}], "size": 1, "title": "x", "what": "runs"}
    with_project = [name for name, tool in TOOLS.items() if "project" in tool.input.model_fields]
    for name in with_project:
        taken = TOOLS[name].input.model_fields.keys() - ({"status"} if name == "decide" else set())
        sent = {key: value for key, value in arguments.items() if key in taken}
        real, unreal = (refusal(limited.call, name, **sent, project=slug) for slug in ("skunkworks", "nowhere"))
        assert (real.status, real.detail.replace("skunkworks", "nowhere")) == (404, unreal.detail), name
    assert len(with_project) >= 9


@pytest.mark.parametrize(("scope", "status"), [("all", 403), ("department:x", 403), ("project:skunkworks", 404)])
def test_its_decisions_stay_inside_its_projects(limited, scope, status):
    assert refusal(limited.decide, text="x", scope=scope).status == status


def test_it_reads_workspace_wide_knowledge_but_not_where_that_came_from(owner, scout, limited):
    scout.result(content="Zeppelin draft", ref="policy", run_id="hidden-run")
    entry = scout.result(content="Refunds take five days.", ref="policy", trust="authoritative", run_id="hidden-run")
    owner.resolve(owner.inbox()[0], "approve", project="*")
    answers = [limited.start(task="refunds"), limited.search(query="refunds"), limited.read(ref="policy")]
    assert answers[0]["active_knowledge"][0]["id"] == answers[1]["hits"][0]["id"] == answers[2]["id"] == entry["id"]
    assert "skunkworks" not in json.dumps(answers) and "hidden-run" not in json.dumps(answers)
    with pytest.raises(Refused, match="only the current version"):
        limited.read(id=entry["id"], version=1)
