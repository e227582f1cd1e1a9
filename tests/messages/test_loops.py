"""What a sender and a recipient learn beside a message's own text."""


def test_a_reply_quotes_the_question_only_to_those_who_may_read_it(orbit, owner, scout):
    writer, third = orbit.agent("writer"), orbit.agent("third")
    asked = scout.message(to="agent:writer", text="Draft ready? " + "x" * 3000)["id"]
    reply = writer.message(text="Yes", reply_to=asked)["id"]
    writer.message(text="Over to you", reply_to=asked, to="agent:third")
    [answer] = scout.start(max_chars=2000)["pending_messages"]
    assert (answer["reply_to_text"][:12], len(answer["reply_to_text"])) == ("Draft ready?", 250)
    assert scout.read(id=reply)["note"].endswith("x" * 3000)
    assert "Draft" not in str(third.start())
    assert owner.get("/messages")["items"][0]["reply_to_text"].startswith("Draft ready?")


def test_a_question_acknowledged_without_a_reply_shows_as_unanswered(orbit, owner, scout):
    writer, editor = orbit.agent("writer"), orbit.agent("editor")
    writer.declare(role="r", department="desk"), editor.declare(role="r", department="desk")
    asked = scout.message(to="department:desk", text="Ready?", needs_reply=True)["id"]
    scout.message(to="agent:writer", text="No need to answer")
    owner.post("/messages", to="agent:writer", text="And you?", needs_reply=True)
    writer.start(), editor.start()
    assert scout.start()["unanswered"] == []
    editor.message(text="Yes", reply_to=asked)
    writer.finish(), editor.finish(), scout.finish()

    assert [each["unanswered"] for each in owner.get("/messages", agent_id="writer")["items"]] == [True, False, True]
    for status in ("failed", "idle"):
        [told] = scout.start()["unanswered"]
        assert (told["id"], told["text"], told["by"]) == (asked, "Ready?", ["writer"])
        scout.finish(status)
    assert (scout.start()["unanswered"], scout.read(id=asked)["status"]) == ([], "unanswered")
    writer.message(text="Sorry, yes", reply_to=asked)
    assert scout.read(id=asked).get("status") is None


def test_two_open_runs_hear_that_the_other_has_the_message(owner, scout, clock):
    def others(run_id):
        return scout.start(run_id=run_id)["pending_messages"][0].get("also_given_to")

    owner.post("/messages", to="agent:scout", text="Send the invoice")
    assert (others("a"), others("b"), others("a")) == (None, ["a"], ["b"])
    scout.finish("failed", run_id="a")
    assert others("c") == ["b"]
    clock.advance(hours=1)
    assert others("d") is None
