import pytest

from tests.support.api import Agent, Api, refusal


def test_a_limited_key_with_no_agent_acts_only_as_agents_of_its_projects(orbit, owner):
    def limited():
        return Api(orbit.http, owner.post("/keys", name="client", projects=["acme"])["key"])

    orbit.agent("ran").start(project="hr")
    orbit.agent("filed").result(content="Salaries", project="hr")
    orbit.agent("lives").declare(role="r", project="hr")
    orbit.agent("waits").declare(role="r")
    api = limited()
    for name in ("ran", "filed", "lives", "waits"):
        agent = Agent(api, name)
        refused = [refusal(agent.start), refusal(agent.search, query="x"), refusal(agent.declare, role="Mine")]
        assert {each.status for each in [*refused, refusal(api.get, f"/agents/{name}/pending")]} == {403}

    orbit.agent("ran").start(project="acme")
    orbit.agent("filed").result(content="Prices", project="acme")
    owner.patch("/agents/lives", project="acme")
    Agent(api, "new").declare(role="r")
    api = limited()
    assert {Agent(api, name).start()["project"] for name in ("ran", "filed", "lives", "new")} == {"acme"}


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_new_key_warns_of_a_project_that_is_missing_and_an_agent_that_it_takes(owner, scout):
    scout.result(content="x", project="acme")
    assert "warnings" not in owner.post("/keys", name="k", projects=["acme", "general"], agent_id="new")
    taken, missing = owner.post("/keys", name="k", projects=["acmee"], agent_id="scout")["warnings"]
    assert "can no longer act as scout" in taken and missing == "There is no project 'acmee' yet. Did you mean 'acme'?"
