def titles(agent, query, **filters):
    return [hit["title"] for hit in agent.search(query=query, **filters)["hits"]]


def test_a_search_covers_one_project_and_what_is_workspace_wide(owner, scout):
    scout.result(content="Walrus in a", project="a"), scout.result(content="Walrus in b", project="b")
    owner.post("/entries", content="Walrus knowledge", trust="authoritative")
    owner.post("/decisions", text="Walrus decision")
    assert (scout.search(query="walrus")["project"], len(titles(scout, "walrus"))) == ("*", 4)
    scout.start(project="a")
    assert set(titles(scout, "walrus")) == {"Walrus in a", "Walrus knowledge", "Walrus decision"}
    assert len(titles(scout, "walrus", project="*")) == 4


def test_each_filter_narrows(orbit, scout, clock):
    scout.result(content="Walrus one", kind="note", tags=["Q3", "sea"])
    clock.advance(days=2)
    orbit.agent("writer").result(content="Walrus two", trust="conclusion", tags=["q3"])
    assert titles(scout, "*") == ["Walrus two", "Walrus one"]
    for first in ({"kind": "note"}, {"tags": ["q3", "Sea"]}, {"author": "Scout"}, {"until": "2030-03-04"}):
        assert titles(scout, "walrus", **first) == ["Walrus one"]
    for second in ({"min_trust": "conclusion"}, {"since": "2030-03-05"}):
        assert titles(scout, "walrus", **second) == ["Walrus two"]


def test_a_decision_for_one_agent_is_not_among_anothers_hits_in_a_project(orbit, owner, scout):
    owner.post("/decisions", text="Walrus rule", scope="agent:scout")
    assert titles(scout, "walrus", project="a") == ["Walrus rule"]
    assert titles(orbit.agent("writer"), "walrus", project="a") == []
    assert len(owner.get("/search", query="walrus", project="a")["hits"]) == 1


def test_a_misspelled_project_or_author_is_pointed_out(owner, scout):
    scout.result(content="Walrus", project="marketing")
    assert "Did you mean 'marketing'" in scout.search(query="walrus", project="marketting")["warnings"][0]
    assert "Did you mean 'scout'" in scout.search(query="*", author="scuot")["warnings"][0]
    owner.post("/entries", content="Walruses swim", trust="authoritative", project="*")
    found = scout.search(query="*", project="marketting")
    assert len(found["hits"]) == 1 and "Did you mean 'marketing'" in found["warnings"][0]
    assert "Did you mean 'marketing'" in owner.get("/why", topic="swim", project="marketting")["warnings"][0]
    assert scout.search(query="swim", project="marketing")["warnings"] == []
