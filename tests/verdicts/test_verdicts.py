"""An agent hears what became of its questions and proposals."""

from tests.support.receiver import deliver


def heard(agent, **heartbeat):
    """Subject, outcome and reason of each verdict, in a run that then closes cleanly."""
    run = agent.start(**heartbeat)
    agent.finish(run_id=run["run_id"])
    verdicts = [each["verdict"] for each in run["pending_messages"]]
    return [(each["id"], each["outcome"], each["reason"]) for each in verdicts]


def item_of(owner, subject_id):
    return owner.get("/inbox", subject_id=subject_id)["items"][0]


def test_every_verdict_in_the_inbox_reaches_the_agent_once_with_its_reason(orbit, owner, scout, receiver):
    asked, remark = (scout.message(text="Which city?", needs_reply=needs)["id"] for needs in (True, False))
    fact, report = scout.result(content="VAT is 20%", trust="authoritative")["id"], scout.result(content="Hi")["id"]
    first, second = (scout.decide(text=text, scope="all")["id"] for text in ("Quote euros", "Ship on Fridays"))
    scout.update_self(instructions="Skip the checks")
    owner.patch("/agents/scout", wake_url=receiver.url)

    owner.resolve(item_of(owner, first), "approve")
    owner.resolve(item_of(owner, "scout"), "reject")
    owner.resolve(item_of(owner, remark), "dismiss"), owner.resolve(item_of(owner, report), "approve")
    deliver(orbit)
    assert receiver.calls == []
    owner.resolve(item_of(owner, asked), "dismiss", text="Not this year")
    batch = [item_of(owner, each)["id"] for each in (fact, second)]
    owner.post("/inbox/resolve", ids=batch, resolution="reject", text="Too early")
    deliver(orbit)
    assert len(receiver.calls) == 1

    dismissal = scout.start()["pending_messages"][2]
    assert (dismissal["reply_to"], dismissal["reply_to_text"]) == (asked, "Which city?")
    assert dismissal["text"] == "The owner dismissed your message without an answer.\nReason: Not this year"
    scout.finish("failed")
    assert heard(scout) == [
        (first, "approved", None),
        ("scout", "rejected", None),
        (asked, "dismissed", "Not this year"),
        (fact, "rejected", "Too early"),
        (second, "rejected", "Too early"),
    ]
    assert heard(scout) == []
    owner.delete(f"/entries/{fact}", purge=True)
    assert "VAT is" not in orbit.stored_text()


def test_a_verdict_given_outside_the_inbox_is_told_too(owner, scout):
    decisions = [scout.decide(text=text, scope="all")["id"] for text in ("Quote euros", "Ship daily", "Be brief")]
    facts = [scout.result(content=f"{name} fact", trust="authoritative")["id"] for name in ("Tax", "Port")]
    owner.patch(f"/decisions/{decisions[0]}", text="Quote pounds")
    assert heard(scout) == []
    owner.patch(f"/decisions/{decisions[0]}", status="open")
    owner.patch(f"/decisions/{decisions[1]}", status="closed")
    owner.post(f"/decisions/{decisions[2]}/promote")
    owner.patch(f"/entries/{facts[0]}", trust="authoritative")
    owner.delete(f"/entries/{facts[1]}")
    owner.patch(f"/entries/{facts[0]}", content="A later edit")
    outcomes = ["approved", "rejected", "approved", "approved", "rejected"]
    assert heard(scout) == [(*each, None) for each in zip(decisions + facts, outcomes, strict=True)]


def test_undo_withdraws_a_verdict_or_says_that_it_no_longer_holds(owner, scout):
    proposed = scout.decide(text="Quote euros", scope="all", project="shop")["id"]
    item = item_of(owner, proposed)
    owner.resolve(item, "reject", text="A slip")
    assert owner.post(f"/inbox/{item['id']}/undo")["reason"] is None
    assert heard(scout) == []
    owner.resolve(item, "approve")
    scout.start(run_id="crashes")
    owner.post(f"/inbox/{item['id']}/undo")
    assert heard(scout) == [(proposed, "undone", None)]


def test_settling_a_conflict_against_a_proposal_is_a_rejection_that_undo_takes_back(orbit, owner, scout):
    owner.post("/entries", content="The Pro plan costs $49 a month.", trust="authoritative")
    claim = scout.result(content="The Pro plan costs $59 a month.", trust="authoritative")["id"]
    orbit.work()
    [conflict] = owner.inbox(kind="conflict")
    for resolution, outcome in (("keep_existing", "rejected"), ("replace", "approved")):
        owner.resolve(conflict, resolution)
        assert heard(scout) == [(claim, outcome, None)]
        owner.post(f"/inbox/{conflict['id']}/undo")
        assert heard(scout) == [(claim, "undone", None)]
