from concurrent.futures import ThreadPoolExecutor

from tests.support.api import refusal


def found(agent, query, **filters):
    return [hit["id"] for hit in agent.search(query=query, **filters)["hits"]]


def test_one_result_filed_fifty_times_in_parallel_is_one_entry(owner, scout):
    with ThreadPoolExecutor(25) as pool:
        answers = list(pool.map(lambda _: scout.result(content="Three leads today."), range(50)))
    assert len({answer["id"] for answer in answers}) == 1
    assert sum(not answer["duplicate"] for answer in answers) == 1
    assert len(owner.get("/entries")["items"]) == len(owner.inbox("ready_to_file")) == 1


def test_only_an_exact_repeat_by_the_same_agent_in_the_same_project_is_a_duplicate(orbit, scout):
    answers = [
        scout.result(content="Revenue was 41."),
        scout.result(content="Revenue was 42."),
        scout.result(content="Revenue was 41.", project="other"),
        scout.result(content="Revenue was 41.", title="Tuesday"),
        orbit.agent("writer").result(content="Revenue was 41."),
    ]
    assert len({answer["id"] for answer in answers}) == 5


def test_a_duplicate_still_counts_as_shipped(scout):
    scout.result(content="Nothing new.")
    scout.start(), scout.result(content="Nothing new.")
    assert [item["duplicate"] for item in scout.finish()["shipped"]] == [True]


def test_parallel_versions_of_one_ref_skip_no_number(orbit):
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda n: orbit.agent(f"a{n % 4}").result(content=f"v{n}", ref="Daily.MD"), range(24)))
    assert sorted(answer["version"] for answer in answers) == list(range(1, 25))


def test_an_old_version_leaves_search_and_stays_in_history(scout):
    first = scout.result(content="The supplier is Aardvark.", ref="supplier")
    second = scout.result(content="The supplier is Zebra.", ref="Supplier")
    assert (second["id"], second["version"]) == (first["id"], 2)
    assert (found(scout, "aardvark"), found(scout, "zebra")) == ([], [first["id"]])
    assert scout.read(ref="supplier", version=1)["content"] == "The supplier is Aardvark."


def test_a_superseded_entry_leaves_search_and_names_its_successor(scout):
    old = scout.result(content="Pricing draft one")
    new = scout.result(content="Pricing draft two", supersedes=old["id"])
    assert found(scout, "pricing") == [new["id"]]
    assert scout.read(id=old["id"])["superseded_by"] == new["id"]
    assert new["id"] in refusal(scout.result, content="Three", supersedes=old["id"]).detail


def test_expected_version_counts_a_version_that_awaits_review(owner, scout):
    owner.post("/entries", content="Pro is $49.", ref="price", project="general")
    assert refusal(scout.result, content="x", ref="price", expected_version=0).status == 409
    assert scout.result(content="Pro is $59.", ref="price", expected_version=1)["pending_review"]
    assert "version 2" in refusal(scout.result, content="x", ref="price", expected_version=1).detail


def test_an_agent_cannot_create_knowledge(scout):
    filed = scout.result(content="The sky is green.", trust="authoritative")
    assert (filed["trust"], filed["pending_review"]) == ("conclusion", True)
    assert scout.start()["active_knowledge"] == found(scout, "sky", min_trust="authoritative") == []


def test_an_agents_change_to_knowledge_waits_while_the_old_text_is_served(owner, scout):
    known = owner.post("/entries", content="Pro costs 49.", ref="price", trust="authoritative")
    for change in ({"ref": "price"}, {"supersedes": known["id"]}):
        assert scout.result(content="Pro costs 59.", **change)["pending_review"]
        assert [each["content"] for each in scout.start()["active_knowledge"]] == ["Pro costs 49."]
        assert scout.read(id=known["id"])["content"] == "Pro costs 49."


def test_the_owners_knowledge_is_workspace_wide_unless_it_names_a_project(owner, scout):
    everywhere = owner.post("/entries", content="We are Acme.", trust="authoritative")
    here = owner.post("/entries", content="Launch is in May.", trust="authoritative", project="launch")
    assert (everywhere["project"], everywhere["kind"]) == (None, "knowledge")
    assert [each["id"] for each in scout.start(project="launch")["active_knowledge"]] == [here["id"], everywhere["id"]]
    assert [each["id"] for each in scout.start(project="other")["active_knowledge"]] == [everywhere["id"]]


def test_a_ref_in_another_project_is_a_404_that_names_it(scout):
    scout.result(content="x", ref="plan", project="launch")
    refused = refusal(scout.read, ref="plan", project="sales")
    assert (refused.status, "These projects have it: launch" in refused.detail) == (404, True)


def test_a_long_entry_is_read_in_pages(scout):
    content = "".join(f"Line {number}\n" for number in range(5000))
    entry_id, pages, offset = scout.result(content=content)["id"], [], 0
    while offset is not None:
        page = scout.read(id=entry_id, offset=offset)
        pages.append(page["content"])
        offset = page["next_offset"]
    assert ("".join(pages), len(pages)) == (content, 3)


def test_an_empty_project_makes_nothing_workspace_wide(owner):
    assert "project is empty" in refusal(owner.post, "/entries", content="x", trust="authoritative", project="").detail


def test_tags_may_be_typed_with_commas(scout):
    filed = scout.result(content="Walrus", tags="dental, Q3")
    assert scout.read(id=filed["id"])["tags"] == ["dental", "q3"]
    assert found(scout, "walrus", tags="q3, dental") == found(scout, "walrus", tags=["null"]) == [filed["id"]]
