import pytest

from tests.corrections.conftest import NEW, OLD

only_sqlite = pytest.mark.parametrize("database", ["sqlite"])


def outdated_items(owner):
    return owner.inbox(kind="outdated")


def test_a_correction_marks_what_rests_on_it_until_each_is_sent_back_and_refiled(
    orbit, owner, scout, writer, built, marked
):
    owner.patch(f"/entries/{built.fact}", content="Acme relies on python-dotenv, version 1.2.2.")
    assert marked() == set()
    owner.patch(f"/entries/{built.fact}", content=OLD)
    before = {hit["id"]: hit["score"] for hit in scout.search(query="Acme python-dotenv", project="acme")["hits"]}
    owner.patch(f"/entries/{built.fact}", content=NEW)

    assert marked() == built.resting
    mark = {"id": built.fact, "was": OLD, "now": NEW}
    assert [scout.read(id=each)["outdated"] for each in built.resting] == [mark] * 3
    after = {hit["id"]: hit["score"] for hit in scout.search(query="Acme python-dotenv", project="acme")["hits"]}
    assert after[built.audit] < 0.6 * before[built.audit]
    context = scout.start(project="acme", task="Acme audit")
    assert context["own_results"][0]["outdated"] == mark
    assert next(hit for hit in context["related"] if hit["id"] == built.audit)["outdated"] == mark
    [item] = outdated_items(owner)
    assert (item["title"], {each["id"] for each in item["detail"]["items"]}) == (
        "3 items still say 1.2.2",
        built.resting,
    )

    owner.resolve(item, "send_back", text="By noon, please.")
    owner.post(f"/inbox/{item['id']}/undo")
    assert owner.get("/tasks", status="unfinished")["items"] == []
    owner.resolve(item, "send_back", text="By noon, please.")
    task = scout.task_claim()["task"]
    assert all(part in task["details"] for part in (OLD, NEW, built.audit, built.advice, "By noon"))
    scout.result(content="I looked again. Acme uses python-dotenv 1.2.2.", trust="conclusion", ref="audit")
    assert built.audit in marked()
    scout.result(content="Audit: Acme went from python-dotenv 1.2.2 to 1.2.4.", trust="conclusion", ref="audit")
    scout.result(content="Upgrade this month.", supersedes=built.advice, sources=[built.fact])
    assert marked() == {built.digest}
    writer.file_put_text(ref="digest.md", content="# Acme\n\n- python-dotenv==1.2.4\n", project="acme")
    assert marked() == set()
    tasks = {each["assignee"]: each["status"] for each in owner.get("/tasks")["items"] if each["status"] != "cancelled"}
    assert tasks == {"agent:scout": "claimed", "agent:writer": "done"}


def test_dismissing_clears_the_marks_and_undoing_the_correction_does_too(owner, scout, built, marked, clock):
    scout.result(content="Acme will move to python-dotenv 1.2.4.", project="acme")
    owner.patch(f"/entries/{built.fact}", content=NEW)
    assert marked() == built.resting
    [item] = outdated_items(owner)
    owner.resolve(item, "dismiss")
    assert marked() == set()
    owner.post(f"/inbox/{item['id']}/undo")
    owner.patch(f"/entries/{built.advice}", trust="conclusion")
    assert marked() == built.resting

    clock.advance(minutes=1)
    follower = scout.result(content="Acme is on python-dotenv 1.2.4.", project="acme")["id"]
    owner.patch(f"/entries/{built.fact}", restore_version=1)
    assert marked() == {follower}
    assert [each["title"] for each in outdated_items(owner)] == ["1 item still says 1.2.4"]


@only_sqlite
@pytest.mark.parametrize("way", ["ratify", "supersede", "conflict", "archive"])
def test_every_way_of_correcting_marks_and_its_undo_clears(orbit, owner, scout, built, marked, way):
    if way == "ratify":
        scout.result(content=NEW, supersedes=built.fact, trust="authoritative", project="acme")
        [item] = owner.inbox(kind="ratification")
        owner.resolve(item, "approve")
    elif way == "conflict":
        scout.result(content=NEW, trust="conclusion", project="acme")
        orbit.work()
        item = next(each for each in owner.inbox(kind="conflict") if each["detail"]["existing"]["id"] == built.fact)
        owner.resolve(item, "replace")
    elif way == "supersede":
        owner.post("/entries", content=NEW, supersedes=built.fact, trust="authoritative", project="acme")
    else:
        owner.delete(f"/entries/{built.fact}")

    assert marked() == built.resting
    assert scout.read(id=built.audit)["outdated"]["now"] == (None if way == "archive" else NEW)
    [listing] = outdated_items(owner)
    if way in ("ratify", "conflict"):
        owner.post(f"/inbox/{item['id']}/undo")
    else:
        owner.resolve(listing, "send_back")
        owner.patch(f"/entries/{built.fact}", archived=False)
    assert (marked(), outdated_items(owner), owner.get("/tasks", status="unfinished")["items"]) == (set(), [], [])


@only_sqlite
def test_rejecting_a_result_marks_who_repeated_it_but_not_its_authors_other_reports(owner, scout, writer, marked):
    wrong = scout.result(content="The Team plan costs $99 a month.")["id"]
    scout.result(content="Checked today: the Team plan costs $99 a month.")
    echo = writer.result(content="I quoted Team at 99 dollars per month.")["id"]
    [item] = owner.inbox("ready_to_file", subject_id=wrong)
    owner.resolve(item, "reject")
    assert marked() == {echo}
    owner.post(f"/inbox/{item['id']}/undo")
    assert marked() == set()


def test_a_corrected_decision_reaches_tables_decisions_and_a_run_that_is_under_way(orbit, owner, scout, writer, marked):
    rule = owner.post("/decisions", text="Keep blog posts under 300 words.", scope="project:blog")["id"]
    rows = [{"format": f"format {n}", "max_words": 300} for n in range(600)] + [
        {"format": "blog post", "max_words": 300}
    ]
    table = scout.table_write(table_ref="limits", key="format", rows=rows, project="blog")["id"]
    own = scout.decide(text="We always keep blog posts under 300 words.", project="blog")["id"]
    scout.result(content="Keep blog posts under 300 words.", project="shop")
    writer.start(project="blog")
    newer = owner.post("/decisions", text="Keep blog posts under 500 words.", supersedes=rule)["id"]
    assert marked() == {table, own}
    assert scout.table_get(table_ref="limits", project="blog")["outdated"]["replaced_by"] == newer

    late = writer.result(content="I kept our blog post under the 300-word limit.")
    assert "marked outdated" in late["warnings"][0]
    owner.patch(f"/decisions/{newer}", text="Keep blog posts under 600 words.")
    scout.table_write(table_ref="limits", rows=[{"format": "tweet", "max_words": 40}], project="blog")
    assert marked() == {table, own, late["id"]}
    given = {each["id"]: each["outdated"] for each in scout.start(project="blog")["active_decisions"]}
    assert (given[newer], given[own]["now"]) == (None, "Keep blog posts under 600 words.")
    scout.table_write(table_ref="limits", rows=[{"format": "blog post", "max_words": 600}])
    scout.decide(id=own, status="closed")
    assert marked() == {late["id"]}
    assert [each["title"] for each in outdated_items(owner)] == ["1 item still says 300"]


@only_sqlite
def test_a_limited_key_learns_nothing_of_a_correction_in_another_project(orbit, owner, scout, built, marked):
    intern = orbit.agent("intern", projects=["shop"])
    own = intern.result(content="Acme has python-dotenv 1.2.2 installed.")["id"]
    before = intern.search(query="dotenv")["hits"]
    owner.patch(f"/entries/{built.fact}", content=NEW)
    assert own in marked()
    assert (intern.search(query="dotenv")["hits"], intern.read(id=own)["outdated"]) == (before, None)

    owner.resolve(outdated_items(owner)[0], "send_back")
    intern.start()
    task = str(intern.task_claim()["task"])
    assert own in task
    assert not any(secret in task for secret in ("1.2.4", built.fact, built.audit))


def test_marks_follow_a_rename_and_a_purge_erases_the_purged_words(orbit, owner, scout, built, marked):
    secret = "Acme, codename Zanzibar, uses python-dotenv 1.2.2."
    owner.patch(f"/entries/{built.fact}", content=secret)
    newer = owner.post("/entries", content=f"{NEW[:-1]} since Quokka.", supersedes=built.fact, project="acme")["id"]
    assert marked() == built.resting
    owner.post("/projects/acme/move", to="clients")
    owner.post("/agents/writer/move", to="author")
    assert orbit.agent("intern", projects=["clients"]).read(id=built.audit)["outdated"]["was"] == secret
    owner.resolve(outdated_items(owner)[0], "send_back")
    assert {each["assignee"] for each in owner.get("/tasks")["items"]} == {"agent:scout", "agent:author"}

    for purged, word in ((built.advice, "No upgrade"), (newer, "Quokka"), (built.fact, "Zanzibar")):
        assert word in orbit.stored_text()
        owner.delete(f"/entries/{purged}", purge=True)
        assert word not in orbit.stored_text()
    assert marked() == {built.audit, built.digest}
    assert scout.read(id=built.audit)["outdated"] == {"id": built.fact, "was": None, "now": None}
    [item] = outdated_items(owner)
    assert item["title"] == "2 items rest on something that was purged"
    owner.resolve(item, "dismiss")
    assert marked() == set()


@only_sqlite
def test_deleting_old_results_spares_a_source_and_takes_the_marks_of_the_rest_along(orbit, owner, scout, writer, clock):
    fact = owner.post("/entries", content=OLD, trust="authoritative")["id"]
    source, stale = scout.result(content="Raw figures")["id"], scout.result(content="All well", sources=[fact])["id"]
    writer.result(content="Summary", sources=[source])
    owner.patch(f"/entries/{fact}", content=NEW)
    orbit.work()
    assert len(outdated_items(owner)) == 1

    owner.patch("/agents/scout", keep_days=30)
    clock.advance(days=60)
    orbit.sweep("delete_what_is_old")
    left = [each["id"] for each in owner.get("/entries")["items"]]
    assert (source in left, stale in left, outdated_items(owner)) == (True, False, [])


def test_an_item_that_is_restored_has_its_mark_again(owner, built, marked):
    owner.patch(f"/entries/{built.fact}", content=NEW)
    assert marked() == built.resting
    for each in (built.audit, built.advice):
        owner.delete(f"/entries/{each}")
    assert marked() == {built.digest}
    for each in (built.audit, built.advice):
        owner.patch(f"/entries/{each}", archived=False)
    assert marked() == built.resting
    assert [each["title"] for each in outdated_items(owner)] == ["3 items still say 1.2.2"]
