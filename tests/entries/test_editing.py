from tests.support.api import refusal


def test_an_edit_on_a_stale_version_is_refused(owner, scout):
    entry = scout.result(content="One", ref="r")
    scout.result(content="Two", ref="r")
    assert refusal(owner.patch, f"/entries/{entry['id']}", content="Mine", expected_version=1).code == "stale_version"


def test_what_the_owner_edited_is_protected_and_what_they_only_tagged_is_not(owner, scout):
    path = f"/entries/{scout.result(content='One', ref='r')['id']}"
    assert owner.patch(path, tags=["Keep"])["author"] == "scout"
    assert not scout.result(content="Two", ref="r")["pending_review"]
    assert owner.patch(path, content="Mine")["tags"] == ["keep"]
    assert scout.result(content="Three", ref="r")["pending_review"]


def test_restoring_serves_the_old_words_as_a_new_version(owner):
    path = f"/entries/{owner.post('/entries', content='First')['id']}"
    owner.patch(path, content="Second", trust="authoritative")
    restored = owner.patch(path, restore_version=1)
    assert (restored["content"], restored["version"], restored["trust"]) == ("First", 3, "authoritative")
    assert [each["version"] for each in owner.get(f"{path}/versions")["items"]] == [3, 2, 1]


def test_knowledge_that_loses_its_trust_stops_being_workspace_wide(owner, scout):
    path = f"/entries/{owner.post('/entries', content='We are Acme.', trust='authoritative')['id']}"
    assert owner.patch(path, trust="conclusion")["project"] == "general"
    assert scout.start(project="x")["active_knowledge"] == []


def test_corrected_knowledge_lists_the_runs_that_were_given_the_old_version(owner, scout):
    path = f"/entries/{owner.post('/entries', content='Pro is $49', trust='authoritative')['id']}"
    scout.start(run_id="before")
    owner.patch(path, content="Pro is $59")
    scout.start(run_id="after")
    assert [run["run_id"] for run in owner.get(f"{path}/versions/1/runs")["items"]] == ["before"]


def test_an_archived_entry_leaves_search_until_it_is_restored(owner, scout):
    path = f"/entries/{scout.result(content='Walrus report')['id']}"
    owner.delete(path)
    assert scout.search(query="walrus")["hits"] == owner.inbox("ready_to_file") == []
    owner.patch(path, archived=False)
    assert len(scout.search(query="walrus")["hits"]) == 1


def test_a_purged_secret_is_in_no_table_and_not_in_the_file(orbit, owner, scout, database):
    secret = "hunter2secretvalue"
    scout.start(task="x")
    entry = scout.result(content=f"{secret} is the password", ref="leak", trust="authoritative", request_id="1")
    scout.result(content=f"Again {secret}", ref="leak", tags=[secret], reasoning=secret)
    scout.search(query="again"), scout.read(id=entry["id"]), scout.finish()
    owner.resolve(owner.inbox("ready_to_file")[0], "approve")
    orbit.work()
    assert secret in orbit.stored_text()

    owner.delete(f"/entries/{entry['id']}", purge=True)
    assert refusal(scout.read, id=entry["id"]).status == 404
    assert secret not in orbit.stored_text()
    assert not any(secret.encode() in path.read_bytes() for path in orbit.home.glob("orbit.db*"))
