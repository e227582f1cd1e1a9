"""An ask's life: opening, answering, expiring, waiting, and who may see it."""

import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from app.asks.service import topic_of
from tests.support.api import refusal
from tests.support.clock import eventually


def item_of(owner, ask):
    return owner.get("/inbox", subject_id=ask["id"])["items"][0]


def told(ask):
    return tuple(ask[name] for name in ("status", "option", "text", "draft", "edited"))


def in_an_hour(clock):
    return (clock.now + timedelta(hours=1)).isoformat()


def test_an_answer_brings_the_edited_draft_and_is_final(orbit, owner, scout):
    ask = scout.ask(question="Send it?", draft="Hi\r\nBob", request_id="once", options=[], default="", id="")
    assert (told(ask), ask["options"]) == (("pending", None, None, "Hi\r\nBob", False), ["approve", "reject"])
    item, before = item_of(owner, ask), orbit.stored_text()
    assert (item["kind"], item["resolutions"]) == ("ask", ["answer", "dismiss"])
    for bad, cause in [
        ({"option": "maybe"}, "was not offered"),
        ({"text": "ok"}, "option is required"),
        ({"option": "approve", "draft": " "}, "draft is empty"),
        ({"option": "approve", "draft": "x" * 100_001}, "limit is 100,000"),
    ]:
        assert cause in refusal(owner.resolve, item, "answer", **bad).detail
    assert refusal(scout.api.resolve, item, "answer", option="approve").status == 403
    assert "never in a batch" in owner.post("/inbox/resolve", ids=[item["id"]], resolution="dismiss")["summary"]
    assert orbit.stored_text().count("pending") == before.count("pending") == 2

    owner.resolve(item, "answer", option="Approve", text="Warmer", draft="Dear Bob")
    assert told(scout.ask(id=ask["id"])) == ("answered", "approve", "Warmer", "Dear Bob", True)
    again = scout.ask(question="Send it?", draft="Hi\r\nBob", request_id="once", options=[], default="", id="")
    assert (again["id"], again["status"]) == (ask["id"], "answered")
    assert refusal(owner.post, f"/inbox/{item['id']}/undo").status == 409
    assert refusal(owner.resolve, item, "answer", option="reject").status == 409

    same = scout.ask(question="And this?", draft="Hi\r\nBob")
    owner.resolve(item_of(owner, same), "answer", option="approve", draft="Hi\nBob")
    assert told(scout.ask(id=same["id"]))[3:] == ("Hi\r\nBob", False)


def test_a_bad_ask_is_refused_and_stores_nothing(owner, scout):
    for bad, cause in [
        ({"question": " "}, "question is required"),
        ({"options": list("abcdefghi")}, "at most 8"),
        ({"options": "yes, no", "default": "maybe"}, "The options are: yes, no"),
        ({"expires_at": "2020-01-01"}, "in the past"),
        ({"task_id": "tsk_none"}, "no task"),
        ({"id": "ask_none"}, "no ask"),
        ({"resume_url": "http://127.0.0.1/wait"}, "resume_origin"),
    ]:
        assert cause in refusal(scout.ask, **{"question": "Go?"} | bad).detail
    assert (owner.get("/asks")["items"], owner.inbox()) == ([], [])


def test_an_expired_ask_has_its_default_and_takes_no_answer(orbit, owner, scout, clock):
    polled, swept = (
        scout.ask(question="Go?", options=["yes", "no"], default=default, expires_at=in_an_hour(clock))
        for default in ("NO", None)
    )
    clock.advance(hours=1)
    assert "expired" in refusal(owner.resolve, item_of(owner, polled), "answer", option="yes").detail
    assert [len(owner.get("/asks", status=status)["items"]) for status in ("pending", "expired")] == [0, 2]
    assert told(scout.ask(id=polled["id"], wait_seconds=50))[:2] == ("expired", "no")
    orbit.sweep("expire_asks")
    assert (owner.inbox(), told(scout.ask(id=swept["id"]))[:2]) == ([], ("expired", None))


def test_a_wait_ends_with_the_answer_and_holds_no_connection(orbit, owner, scout):
    asks = [scout.ask(question=f"Name {number}?") for number in range(12)]
    with ThreadPoolExecutor(len(asks)) as pool:
        waits = [pool.submit(scout.ask, id=ask["id"], wait_seconds=3600) for ask in asks]
        eventually(lambda: all(topic_of(ask["id"]) in orbit.runtime.bus._callbacks for ask in asks))
        # There are more waits than the server has threads or connections.
        for number, ask in enumerate(asks):
            owner.resolve(item_of(owner, ask), "answer" if number else "dismiss", text=str(number))
        outcomes = [(wait.result()["status"], wait.result()["text"]) for wait in waits]
    assert outcomes == [("dismissed", "0"), *(("answered", str(number)) for number in range(1, 12))]


def test_answers_come_in_heartbeats_until_a_run_that_saw_them_closes_cleanly(owner, scout, clock):
    def answers(**heartbeat):
        return [(each["question"], each["status"]) for each in scout.start(**heartbeat)["answers"]]

    first, long = scout.ask(question="First?"), scout.ask(question="Long?", draft="x" * 20_000)
    scout.ask(question="Late?", expires_at=in_an_hour(clock))
    assert answers() == []
    owner.resolve(item_of(owner, first), "answer", text="Leeds")
    owner.resolve(item_of(owner, long), "answer", option="approve")
    scout.finish()
    clock.advance(hours=1)
    assert answers(deliver="context") == []
    scout.finish()
    assert answers(run_id="a") == [("First?", "answered"), ("Long?", "answered"), ("Late?", "expired")]
    shortened = scout.start(run_id="b")["answers"][1]
    assert (shortened["draft"], shortened["truncated"], shortened["also_given_to"]) == (None, True, ["a"])
    scout.finish("failed", run_id="a"), scout.finish("failed", run_id="b")
    assert len(answers()) == 3
    waited = scout.ask(question="Waited?")
    owner.resolve(item_of(owner, waited), "dismiss")
    assert scout.ask(id=waited["id"])["status"] == "dismissed"
    scout.finish()
    assert answers() == []


def test_a_task_waits_for_its_ask_and_is_claimed_again_with_the_answer(orbit, owner, scout):
    def standing():
        found = owner.get(f"/tasks/{task['id']}")
        return found["status"], found["attempts"]

    task = owner.post("/tasks", title="Chase the invoice")
    scout.start(), scout.task_claim()
    ask, other = scout.ask(question="How firmly?"), scout.ask(question="Secret recipient?")
    scout.finish()
    owner.resolve(item_of(owner, ask), "answer", text="Gently")
    assert (ask["task_id"], standing()) == (task["id"], ("waiting", 0))
    owner.resolve(item_of(owner, other), "dismiss")
    assert standing() == ("open", 0)
    writer = orbit.agent("writer")
    writer.start()
    assert [each["text"] for each in writer.task_claim()["task"]["asks"]] == ["Gently", None]
    owner.delete(f"/tasks/{task['id']}", purge=True)
    assert "Secret recipient" not in orbit.stored_text()


def test_an_ask_is_its_agents_own_and_follows_renames_into_export_and_purge(orbit, owner):
    scout = orbit.agent("scout", projects=["shop", "garden"])
    ask = scout.ask(question="Use the password hunter2?", project="shop")
    limited = orbit.agent("scout", projects=["garden"])
    assert refusal(owner.delete, f"/asks/{ask['id']}", purge=True).status == 409
    owner.resolve(item_of(owner, ask), "answer", text="No")
    assert [refusal(agent.ask, id=ask["id"]).status for agent in (limited, orbit.agent("writer"))] == [404, 404]
    assert limited.start()["answers"] == []

    owner.post("/agents/scout/move", to="ranger"), owner.post("/projects/shop/move", to="store")
    assert scout.ask(id=ask["id"])["project"] == "store"
    exported = zipfile.ZipFile(io.BytesIO(owner.request("GET", "/export").content))
    [stored] = json.loads(exported.read("store/asks/asks.json"))
    assert (stored["agent_id"], stored["text"]) == ("ranger", "No")
    owner.delete(f"/asks/{ask['id']}", purge=True)
    assert "hunter2" not in orbit.stored_text()
