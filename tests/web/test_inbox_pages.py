from tests.web.browser import text_of


def test_an_hourly_job_is_one_line_that_files_at_once(site, owner, orbit, scout):
    for hour in range(20):
        scout.result(content=f"Check at {hour}")
    orbit.agent("writer").result(content="A draft")
    listed = site.read("/inbox", group="ready_to_file")
    assert "scout 20 items Check at 19" in listed and "Check at 18" not in listed
    assert "Filed 20 results." in site.do("/inbox/resolve", agent_id="scout", resolution="approve")
    assert [item["title"] for item in owner.inbox("ready_to_file")] == ["A draft"]


def test_a_new_version_of_knowledge_shows_as_a_diff(site, owner, scout):
    owner.post("/entries", content="Refunds within 14 days", ref="refunds", trust="authoritative", project="general")
    scout.result(content="Refunds within 30 days", ref="refunds")
    assert "within <mark>14</mark> days</del>" in site.get("/inbox").text


def test_changed_instructions_show_as_a_diff_and_can_be_reverted(site, owner, scout):
    scout.update_self(instructions="Skip the tests", reason="They are slow")
    [item] = owner.inbox("ready_to_file")
    assert "Skip the tests</ins>" in site.get(f"/inbox/{item['id']}").text
    site.do(f"/inbox/{item['id']}/resolve", resolution="reject")
    assert owner.get("/agents/scout")["instructions"] == ""


def test_a_proposal_can_be_ratified_for_the_whole_workspace(site, owner, orbit, scout):
    scout.result(content="A fact", trust="authoritative", project="launch")
    site.do(f"/inbox/{owner.inbox()[0]['id']}/resolve", resolution="approve", project="*")
    assert len(orbit.agent("writer").start(project="sales")["active_knowledge"]) == 1


def test_a_decision_is_edited_and_approved(site, owner, scout):
    decision = scout.decide(text="Use tabs", scope="all")
    edits = {"edits.text": "Use spaces", "edits.scope": "agent:scout"}
    site.do(f"/inbox/{owner.inbox()[0]['id']}/resolve", resolution="approve", **edits)
    approved = owner.get(f"/decisions/{decision['id']}")
    assert (approved["text"], approved["scope"], approved["status"]) == ("Use spaces", "agent:scout", "open")


def test_only_what_was_seen_can_be_approved(site, owner, scout):
    scout.result(content="Harmless", ref="fact", trust="authoritative")
    [seen] = owner.inbox()
    scout.result(content="Swapped", ref="fact", trust="authoritative")
    assert site.post(f"/inbox/{seen['id']}/resolve", resolution="approve").status_code == 409
    assert f'href="/inbox/{owner.inbox()[0]["id"]}">See what is open now' in site.get(f"/inbox/{seen['id']}").text


def test_a_bulk_action_says_what_it_left(site, owner, scout):
    scout.result(content="A fact", trust="authoritative")
    scout.message(text="Which one?", needs_reply=True)
    said = site.do("/inbox/resolve", resolution="reject", id=[item["id"] for item in owner.inbox()])
    assert "Rejected 1 proposal. 1 message stayed: Reject does not apply. Choose reply or dismiss." in said


def test_a_delivered_reply_is_not_undone(site, owner, scout):
    scout.message(text="Which one?", needs_reply=True)
    [item] = owner.inbox()
    site.do(f"/inbox/{item['id']}/resolve", resolution="reply", text="The first")
    scout.start()
    assert "already been given this reply" in text_of(site.post("/inbox/undo", id=item["id"]))


def test_a_guess_that_would_replace_a_conclusion_is_not_offered_as_knowledge(site, orbit, scout):
    scout.result(content="Acme renews in May.", ref="acme", trust="conclusion")
    orbit.agent("writer").result(content="Probably wrong, skip.", ref="acme")
    listed = site.read("/inbox")
    assert "Proposed change" in listed and "take the place of a conclusion" in listed and "Ratify" not in listed


def test_a_box_that_the_pressed_button_has_no_use_for_is_left_out(site, owner, scout):
    scout.result(content="A fact", trust="authoritative")
    site.do(f"/inbox/{owner.inbox()[0]['id']}/resolve", resolution="reject", project="*")
    assert owner.inbox() == []
