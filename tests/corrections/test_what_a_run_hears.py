import pytest


def test_the_heartbeat_dates_disputes_and_says_what_changed_since_the_last_run(orbit, owner, scout, clock):
    edited, replaced, closed, same = (
        owner.post("/decisions", text=text)["id"]
        for text in ("Ship on Tuesdays.", "Invoice monthly.", "Use the old logo.", "Keep posts under 300 words.")
    )
    filler = "The harbour is busy. " * 200
    fact = owner.post("/entries", content=f"{filler}Berths cost $40.", trust="authoritative")["id"]
    assert {each["was"] for each in scout.start()["active_decisions"]} == {None}
    rival = scout.decide(text="Keep posts under 500 words.")["id"]
    scout.finish()
    clock.advance(hours=1)
    owner.patch(f"/decisions/{edited}", text="Ship on Fridays.")
    newer = owner.post("/decisions", text="Invoice weekly.", supersedes=replaced)["id"]
    owner.patch(f"/decisions/{closed}", status="closed")
    owner.patch(f"/entries/{fact}", content=f"{filler}Berths cost $45.")
    orbit.work()

    context = scout.start()
    given = {each["id"]: each for each in context["active_decisions"]}
    assert {name: (each["was"], each["disputed"]) for name, each in given.items()} == {
        edited: ("Ship on Tuesdays.", False),
        newer: ("Invoice monthly.", False),
        same: (None, True),
        rival: (None, True),
    }
    assert given[edited]["updated_at"] == context["active_knowledge"][0]["updated_at"] > given[same]["updated_at"]
    assert context["active_knowledge"][0]["was"].endswith("Berths cost $40.")
    assert context["withdrawn"] == [{"id": closed, "was": "Use the old logo."}]
    scout.finish()
    clock.advance(hours=1)
    again = scout.start()
    assert ({each["was"] for each in again["active_decisions"]}, "withdrawn" in again) == ({None}, False)


def test_a_write_in_an_open_run_brings_the_owners_news_once(orbit, owner, scout):
    ended = owner.post("/decisions", text="Email Acme daily.")["id"]
    owner.post("/messages", to="agent:scout", text="Before the run")
    run_id = scout.start(project="sales")["run_id"]
    assert "news" not in scout.event(message="quiet")

    stop = owner.post("/messages", to="agent:scout", text="Send nothing to Acme today")["id"]
    rule = owner.post("/decisions", text="Quote in euros.", scope="project:sales")["id"]
    owner.patch(f"/decisions/{ended}", status="closed")
    owner.post("/decisions", text="For others.", scope="project:support")
    orbit.agent("writer").message(to="agent:scout", text="Not from the owner")
    # Neither a keep-alive nor a line that a runner logs uses the news up.
    assert "news" not in scout.start(run_id=run_id, deliver="none") | scout.event(message="output", news=False)

    first = scout.result(content="Draft", request_id="one")
    assert {each["id"]: (each["text"], each.get("status")) for each in first["news"]} == {
        stop: ("Send nothing to Acme today", None),
        rule: ("Quote in euros.", "open"),
        ended: ("Email Acme daily.", "closed"),
    }
    assert scout.result(content="Draft", request_id="one") == first
    assert "news" not in scout.event(message="again")
    assert rule in [each["id"] for each in owner.get(f"/runs/{run_id}")["receipt"]["decisions"]]

    answered = owner.post("/messages", to="agent:scout", text="Still there?")["id"]
    assert [each["id"] for each in scout.ask(question="May I?")["news"]] == [answered]
    scout.message(reply_to=answered, text="Yes")
    scout.finish()
    assert {each["text"] for each in scout.start()["pending_messages"]} == {
        "Send nothing to Acme today",
        "Not from the owner",
    }


@pytest.mark.parametrize("database", ["sqlite"])
def test_news_keeps_to_a_keys_projects_and_is_not_given_after_a_further_heartbeat(orbit, owner):
    intern = orbit.agent("intern", projects=["shop"])
    run_id = intern.start()["run_id"]
    moved = owner.post("/decisions", text="Open at nine.", scope="project:shop")["id"]
    owner.post("/messages", to="agent:intern", text="Hello")
    intern.start(run_id=run_id)
    assert "news" not in intern.event(message="up to date")

    owner.patch(f"/decisions/{moved}", text="Buy Initech.", scope="project:board")
    [news] = intern.event(message="later")["news"]
    assert (news["status"], news["text"], news["scope"]) == ("closed", "Open at nine.", "project:shop")
