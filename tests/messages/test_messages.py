from tests.support.api import refusal


def pending(agent, **heartbeat):
    return [(each["text"], each["deliveries"]) for each in agent.start(**heartbeat)["pending_messages"]]


def test_a_message_survives_a_lost_reply_a_failed_run_and_a_silent_one(orbit, owner, scout, clock):
    owner.post("/messages", to="agent:scout", text="Try Leeds")
    assert pending(scout, run_id="a") == pending(scout, run_id="a") == [("Try Leeds", 1)]
    scout.finish("failed")
    assert pending(scout) == [("Try Leeds", 2)]
    clock.advance(hours=1)
    orbit.sweep("mark_silent_runs")
    assert pending(scout) == [("Try Leeds", 3)]
    scout.finish()
    assert pending(scout) == []


def test_a_clean_close_acknowledges_only_what_that_run_was_given(owner, scout):
    owner.post("/messages", to="agent:scout", text="Early")
    assert pending(scout, deliver="context") == []
    owner.post("/messages", to="agent:scout", text="Late")
    scout.finish()
    assert pending(scout) == [("Early", 1), ("Late", 1)]


def test_a_reply_acknowledges_and_goes_to_the_sender(orbit, scout):
    writer = orbit.agent("writer")
    writer.start()
    asked = scout.message(to="agent:writer", text="Draft ready?")
    assert writer.read(id=asked["id"])["content"] == "Draft ready?"
    writer.message(text="Yes", reply_to=asked["id"])
    [answer] = scout.start()["pending_messages"]
    assert (answer["from"], answer["text"], pending(writer)) == ("agent:writer", "Yes", [])


def test_a_group_message_goes_to_each_agent_then_in_it(orbit, owner, scout):
    writer, late = orbit.agent("writer"), orbit.agent("late")
    scout.declare(role="r", project="launch"), writer.start(project="launch"), orbit.agent("other").start()
    assert owner.post("/messages", to="project:launch", text="Ship Friday")["recipients"] == 2
    assert scout.message(to="all", text="Hello")["recipients"] == 2
    assert (pending(late, project="launch"), pending(scout)) == ([], [("Ship Friday", 1)])
    [thread] = owner.get("/messages", agent_id="scout", limit=5)["items"][1:]
    assert [(each["agent_id"], each["state"]) for each in thread["deliveries"]] == [
        ("scout", "delivered"),
        ("writer", "waiting"),
    ]


def test_an_agent_cannot_read_or_answer_anothers_message(orbit, owner, scout):
    message = owner.post("/messages", to="agent:writer", text="Private")
    assert refusal(scout.read, id=message["id"]).status == 404
    assert refusal(scout.message, text="x", reply_to=message["id"]).status == 404


def test_the_owners_answer_can_be_undone_until_it_is_delivered(owner, scout):
    scout.message(text="Which city?", needs_reply=True)
    [item] = owner.inbox()
    assert refusal(owner.resolve, item, "reply").status == 422
    owner.resolve(item, "reply", text="Hull")
    owner.post(f"/inbox/{item['id']}/undo")
    owner.resolve(item, "reply", text="Leeds")
    [answer] = scout.start()["pending_messages"]
    assert (answer["from"], answer["text"], answer["reply_to"]) == ("owner", "Leeds", item["subject_id"])
    assert refusal(owner.post, f"/inbox/{item['id']}/undo").status == 409


def test_answering_in_the_thread_clears_the_question(owner, scout):
    owner.post("/messages", text="Leeds", reply_to=scout.message(text="Which city?", needs_reply=True)["id"])
    assert (owner.inbox(), pending(scout)) == ([], [("Leeds", 1)])


def test_a_message_that_nobody_would_get_is_refused(orbit, owner, scout):
    assert scout.message(to="all", text="Anyone?")["recipients"] == 0
    assert "nobody would get" in refusal(owner.post, "/messages", to="department:slaes", text="Stop").detail
    assert len(owner.get("/messages")["items"]) == 1


def test_a_message_to_a_new_name_waits_and_its_sender_is_told_of_similar_ones(orbit, owner, scout):
    orbit.agent("sales-eu").start(), orbit.agent("sales-uk").start()
    for sent in (scout.message(to="agent:sales-us", text="A"), owner.post("/messages", to="agent:sales-us", text="B")):
        assert "Did you mean 'sales-uk' or 'sales-eu'?" in sent["warnings"][0]
    assert pending(orbit.agent("sales-us")) == [("B", 1), ("A", 1)]


def test_an_empty_address_never_means_a_group(orbit, owner, scout):
    scout.start()
    first = owner.post("/messages", to="all", text="Hello")
    assert refusal(owner.post, "/messages", to="", text="Your salary").status == 422
    assert "to is empty" in refusal(owner.post, "/messages", to="", reply_to=first["id"], text="Your salary").detail
    assert len(owner.get("/messages")["items"]) == 1
