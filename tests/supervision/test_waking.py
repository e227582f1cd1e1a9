import pytest

from app.supervision.wake_listeners import MOST_HOPS
from tests.support.api import refusal
from tests.support.receiver import deliver, receiving


def woken(receiver):
    return [(body["agent_id"], body["reason"]) for body in receiver.bodies]


def test_run_now_and_a_waiting_message_call_the_wake_url(orbit, owner, scout, receiver):
    scout.ready()
    assert "no wake_url" in refusal(owner.post, "/agents/scout/wake").detail
    owner.patch("/agents/scout", wake_url=receiver.url)
    owner.post("/agents/scout/wake"), deliver(orbit)
    owner.post("/messages", to="all", text="One"), owner.post("/messages", to="all", text="Two"), deliver(orbit)
    owner.patch("/agents/scout", paused=True)
    owner.post("/messages", to="all", text="Three"), deliver(orbit)
    assert woken(receiver) == [("scout", "run_now"), ("scout", "message")]


def test_two_agents_do_not_wake_each_other_without_end(orbit, owner, clock, receiver):
    agents = {name: orbit.agent(name) for name in ("ping", "pong")}
    for name, agent in agents.items():
        agent.ready(), owner.patch(f"/agents/{name}", wake_url=receiver.url)
    owner.post("/agents/ping/wake")
    for turn in range(20):
        deliver(orbit)
        if len(receiver.calls) == turn:
            break
        name = woken(receiver)[-1][0]
        agents[name].start()
        clock.advance(minutes=25)
        agents[name].message(to=f"agent:{'pong' if name == 'ping' else 'ping'}", text="Your turn")
        agents[name].finish()
    assert len(receiver.calls) == 1 + MOST_HOPS
    assert owner.get("/deliveries")["items"][0]["state"] == "withheld"

    owner.post("/messages", to="agent:ping", text="Go on"), deliver(orbit)
    assert len(receiver.calls) == 2 + MOST_HOPS


def test_an_agent_asks_what_waits_without_opening_a_run(orbit, owner):
    scout = orbit.agent("scout", role="agent")
    assert not scout.api.get("/agents/scout/pending")["pending"]
    owner.post("/messages", to="agent:scout", text="Hello")
    assert scout.api.get("/agents/scout/pending") == {
        "agent_id": "scout",
        "pending": True,
        "messages": 1,
        "tasks": 0,
        "paused": False,
    }
    assert refusal(scout.api.get, "/agents/writer/pending").status == 403
    assert (owner.get("/runs")["items"], scout.start()["pending_messages"][0]["deliveries"]) == ([], 1)


@pytest.fixture
def pair(orbit, owner, receiver):
    agents = orbit.agent("ping"), orbit.agent("pong")
    for agent, name in zip(agents, ("ping", "pong"), strict=True):
        agent.ready(), owner.patch(f"/agents/{name}", wake_url=receiver.url)
    return agents


@pytest.mark.parametrize("change", [{"paused": True}, {"archived": True}, {"wake_url": None}, "a run"])
@pytest.mark.parametrize("reason", ["message", "run_now"])
def test_a_retry_is_withheld_once_its_reason_is_gone(orbit, owner, clock, receiver, pair, change, reason):
    receiver.statuses = [500]
    owner.post("/messages", to="agent:ping", text="Go") if reason == "message" else owner.post("/agents/ping/wake")
    deliver(orbit)
    pair[0].start() if change == "a run" else owner.patch("/agents/ping", **change)
    clock.advance(seconds=6), deliver(orbit)
    assert (receiver.calls, owner.get("/deliveries")["items"][0]["state"]) == ([], "withheld")


def test_a_retry_goes_to_the_new_address(orbit, owner, clock, receiver, pair):
    receiver.statuses = [500]
    owner.post("/messages", to="agent:ping", text="Go"), deliver(orbit)
    with receiving() as new:
        owner.patch("/agents/ping", wake_url=new.url)
        clock.advance(seconds=6), deliver(orbit)
        assert (woken(receiver), woken(new)) == ([], [("ping", "message")])


def test_a_wake_that_is_given_up_is_a_problem_until_a_run_begins(orbit, owner, clock, receiver, pair):
    receiver.statuses = [404] * 2
    owner.post("/messages", to="agent:ping", text="Go"), deliver(orbit)
    clock.advance(minutes=16), deliver(orbit)
    assert [item["title"] for item in owner.inbox()] == ["ping could not be woken. It answered 404."]
    pair[0].start()
    assert owner.inbox() == []


@pytest.mark.parametrize("asks_in_a_run", [True, False])
def test_unrelated_jobs_do_not_add_up_their_hops(orbit, owner, receiver, pair, asks_in_a_run):
    ping, pong = pair
    for _ in range(4):
        asks_in_a_run and ping.start()
        question = ping.message(to="agent:pong", text="Price?")
        asks_in_a_run and ping.finish()
        deliver(orbit), pong.start(), pong.message(reply_to=question["id"], text="$4"), pong.finish()
        deliver(orbit), ping.start(), ping.finish()
    assert [body["hops"] for body in receiver.bodies] == [1, 2] * 4


@pytest.mark.parametrize("style", ["replies", "takes no messages", "opens no run", "one long run", "after closing"])
def test_the_owner_is_told_of_each_loop_that_is_stopped(orbit, owner, receiver, pair, style):
    def loop():
        before, last = len(receiver.calls), None
        owner.post("/agents/ping/wake")
        for turn in range(1 + MOST_HOPS):
            deliver(orbit)
            agent, other = pair[turn % 2], ("pong", "ping")[turn % 2]
            if style != "opens no run":
                run_id = "long" if style == "one long run" else None
                agent.start(run_id=run_id, deliver="none" if style == "takes no messages" else "all")
            if style == "after closing":
                agent.finish()
            last = agent.message(to=f"agent:{other}", text="Yours", reply_to=last if style == "replies" else None)["id"]
            if style in ("replies", "takes no messages"):
                agent.finish()
        deliver(orbit)
        return [body["hops"] for body in receiver.bodies[before:]]

    for _ in range(1 if style == "one long run" else 2):
        assert loop() == list(range(1 + MOST_HOPS))
        [item] = owner.inbox()
        assert item["title"] == "Stopped a loop: pong would have woken ping after 5 wakes in a row"
        owner.resolve(item, "dismiss")
