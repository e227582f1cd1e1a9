from tests.support.api import refusal


def test_a_renamed_project_keeps_everything_and_its_old_slug_works(orbit, owner, scout):
    limited = orbit.agent("limited", projects=["marketting"])
    entry = scout.result(content="Walrus plan", project="marketting", ref="plan")
    owner.post("/decisions", text="Be bold", scope="project:marketting")
    assert not owner.post("/projects/marketting/move", to="Marketing")["merged"]

    for agent in (scout, limited):
        context = agent.start(project="marketting")
        assert (context["project"], context["known_projects"]) == ("marketing", ["marketing"])
        assert [each["scope"] for each in context["active_decisions"]] == ["project:marketing"]
        assert [(hit["id"], hit["project"]) for hit in agent.search(query="walrus")["hits"]] == [
            (entry["id"], "marketing")
        ]
        assert agent.read(ref="plan", project="marketting")["id"] == entry["id"]


def test_a_project_can_take_its_old_name_back(owner, scout):
    scout.result(content="x", project="a")
    owner.post("/projects/a/move", to="b"), owner.post("/projects/b/move", to="a")
    assert (scout.start(project="b")["project"], len(owner.get("/projects")["items"])) == ("a", 1)


def test_a_merge_whose_refs_clash_is_refused_and_lists_them(owner, scout):
    clash = scout.result(content="One", project="a", ref="plan")
    scout.result(content="Two", project="b", ref="plan"), scout.result(content="Three", project="a")
    scout.result(content="Four", project="b")
    refused = refusal(owner.post, "/projects/a/move", to="b")
    assert (refused.status, "entries: plan" in refused.detail) == (409, True)
    owner.patch(f"/entries/{clash['id']}", project="c")
    assert owner.post("/projects/a/move", to="b")["merged"]
    assert len(owner.get("/entries", project="b")["items"]) == 3


def test_merged_agents_share_one_history_and_both_ids_work(orbit, owner, scout):
    typo = orbit.agent("scuot", role="agent")
    for agent in (scout, typo):
        agent.start(run_id="1"), agent.update_self(instructions=f"I am {agent.id}"), agent.finish("failed")
    typo.declare(role="Finds leads")
    owner.post("/messages", to="all", text="Both"), owner.post("/messages", to="agent:scuot", text="One")
    owner.post("/decisions", text="Be brief", scope="agent:scuot")
    plan = owner.post("/agents/scuot/move", to="scout", preview=True)
    assert owner.post("/agents/scuot/move", to="scout", confirm=plan["confirm"])["merged"]

    context = typo.start()
    assert (context["instructions"], len(context["active_decisions"])) == ("I am scout", 1)
    assert [each["text"] for each in context["pending_messages"]] == ["Both", "One"]
    assert [(agent["id"], agent["role"]) for agent in owner.get("/agents")["items"]] == [("scout", "Finds leads")]
    assert len(owner.get("/runs", agent_id="scuot")["items"]) == 3
    assert "I am scuot" in [each["text"] for each in owner.get("/agents/scout/instructions")["items"]]
    typo.finish()
    assert owner.inbox() == []


def test_a_renamed_agent_keeps_its_open_run_and_its_inbox_items(owner, scout):
    run = scout.start()
    scout.update_self(instructions="Be brief.")
    owner.post("/agents/scout/move", to="ranger")
    assert scout.finish()["run_id"] == run["run_id"]
    owner.resolve(owner.inbox("ready_to_file")[0], "reject")
    assert (owner.get("/agents/scout")["id"], scout.start()["instructions"]) == ("ranger", "")


def test_an_archived_project_leaves_known_projects_and_default_searches(owner, scout):
    scout.result(content="Walrus plan", project="old")
    owner.patch("/projects/old", archived=True)
    assert scout.start()["known_projects"] == ["general"]
    assert [len(scout.search(query="walrus", project=project)["hits"]) for project in (None, "old", "*")] == [0, 1, 1]
