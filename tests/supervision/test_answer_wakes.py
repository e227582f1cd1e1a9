import pytest

from app.supervision.hops import MOST_HOPS
from tests.support.receiver import deliver


@pytest.fixture(autouse=True)
def wakeable(owner, scout, receiver):
    scout.ready()
    owner.patch("/agents/scout", wake_url=receiver.url, resume_origin=receiver.url)


def test_an_answer_wakes_its_agent_unless_it_gets_there_another_way(orbit, owner, scout, receiver, clock):
    def answer():
        owner.resolve(owner.inbox(kind="ask")[0], "answer", text="Yes"), deliver(orbit)
        return woken()

    def woken():
        return [body["ask_id"] for body in receiver.bodies if "reason" in body]

    scout.start(project="shop")
    closed = scout.ask(question="After its run?")["id"]
    scout.finish()
    assert answer() == [closed]
    assert receiver.bodies == [
        {"agent_id": "scout", "reason": "answer", "hops": 0, "ask_id": closed, "project": "shop"}
    ]

    scout.start()
    waited_for = scout.ask(question="While it waits?")["id"]
    answer(), scout.ask(id=waited_for), scout.ask(question="By its resume URL?", resume_url=receiver.url)
    scout.finish()
    assert answer() == [closed]

    scout.start()
    crashed = scout.ask(question="Before a crash?")["id"]
    assert answer() == [closed]
    clock.advance(minutes=31), orbit.sweep("mark_silent_runs"), deliver(orbit)
    assert woken() == [closed, crashed]


def test_an_agent_that_asks_again_at_each_expiry_does_not_wake_itself_for_ever(orbit, owner, scout, receiver, clock):
    for _ in range(MOST_HOPS + 1):
        scout.start(), scout.ask(question="Go?", expires_at=f"{clock().year + 1}-01-01"), scout.finish()
        clock.advance(days=731), orbit.sweep("expire_asks"), deliver(orbit), clock.advance(seconds=1)
    assert (len(receiver.calls), [item["kind"] for item in owner.inbox()]) == (MOST_HOPS, ["wake_loop"])
