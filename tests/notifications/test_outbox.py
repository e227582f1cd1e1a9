import pytest
from standardwebhooks import Webhook

from app.notifications.jobs import Courier
from tests.support.api import refusal
from tests.support.clock import eventually
from tests.support.receiver import deliver, receiving
from tests.support.servers import server_process


def log(owner):
    return [(each["state"], each["attempts"]) for each in owner.get("/deliveries")["items"]]


def test_webhooks_are_signed_and_cover_results_decisions_messages_and_problems(orbit, owner, scout, receiver):
    secret = owner.post("/destinations", kind="webhook", url=receiver.url)["signing_secret"]
    scout.start()
    entry = scout.result(content="Naïve leads")
    scout.decide(text="Rule"), scout.message(text="Hello"), scout.finish("failed")
    deliver(orbit)
    payloads = [Webhook(secret).verify(body, headers) for headers, body in receiver.calls]
    assert [each["type"] for each in payloads] == ["entry.filed", "decision.filed", "message.sent", "problem.raised"]
    assert (payloads[0]["data"]["id"], payloads[0]["data"]["title"]) == (entry["id"], "Naïve leads")
    assert secret not in owner.request("GET", "/destinations").text


def test_a_problem_sends_one_notice_with_a_link_and_one_on_recovery(orbit, owner, scout, receiver):
    owner.post("/destinations", url=receiver.apprise_url)
    for _ in range(3):
        scout.start(), scout.finish("failed", summary="No login")
    [item] = owner.inbox()
    owner.resolve(item, "dismiss")
    for _ in range(2):
        scout.start(), scout.finish()
    deliver(orbit)
    assert [body["type"] for body in receiver.bodies] == ["failure", "success"]
    assert receiver.bodies[0]["message"] == f"scout failed: No login\n{orbit.url}/inbox/{item['id']}"


@pytest.mark.parametrize(("schedule", "notices"), [(None, 0), ("@monthly", 2)])
def test_a_silent_run_is_a_notice_only_for_an_agent_with_a_schedule(
    orbit, owner, scout, clock, receiver, schedule, notices
):
    owner.post("/destinations", url=receiver.apprise_url)
    scout.ready(schedule=schedule), scout.start()
    clock.advance(hours=1)
    orbit.sweep("mark_silent_runs")
    assert len(owner.inbox()) == 1
    scout.start(), scout.finish()
    deliver(orbit)
    assert len(receiver.calls) == notices


def test_retries_back_off_and_end_after_three_days(orbit, owner, scout, clock, receiver):
    owner.post("/destinations", kind="webhook", url=receiver.url)
    receiver.statuses = [500] * 4
    scout.result(content="x")
    for seconds, attempts in ((0, 1), (4, 1), (2, 2), (9, 2), (2, 3)):
        clock.advance(seconds=seconds)
        deliver(orbit)
        assert log(owner) == [("pending", attempts)]
    clock.advance(days=3)
    deliver(orbit)
    [failed] = owner.get("/deliveries", state="failed")["items"]
    assert failed["last_error"] == "It answered 500."
    owner.post(f"/deliveries/{failed['id']}/retry")
    deliver(orbit)
    assert log(owner) == [("delivered", 5)]


def test_a_recovery_does_not_overtake_its_problem(orbit, owner, scout, receiver):
    owner.post("/destinations", kind="webhook", url=receiver.url)
    receiver.statuses = [503]
    scout.start(), scout.finish("failed"), deliver(orbit)
    scout.start(), scout.finish(), deliver(orbit)
    assert [body["type"] for body in receiver.bodies] == ["problem.raised", "problem.cleared"]


def test_a_hanging_destination_delays_no_other(orbit, owner, scout, receiver):
    with receiving() as hanging:
        hanging.awake.clear()
        for each in (hanging, receiver):
            owner.post("/destinations", kind="webhook", url=each.url)
        scout.result(content="One"), scout.result(content="Two")
        orbit.runtime.component(Courier).start_due()
        eventually(lambda: len(receiver.calls) == 2)
        assert hanging.calls == []
        hanging.awake.set()
        deliver(orbit)


def test_a_notice_arrives_after_a_500_and_a_restart(home, database_url, receiver):
    receiver.statuses = [500] * 1000
    with server_process(home, database_url) as first:
        first.owner.post("/destinations", url=receiver.apprise_url, topics=["problems"])
        first.agent("scout").finish("failed", summary="No login")
        eventually(lambda: first.owner.get("/deliveries")["items"][0]["last_error"])
        first.process.kill()
    receiver.statuses = []
    with server_process(home, database_url):
        assert "No login" in eventually(lambda: receiver.bodies, seconds=120)[0]["message"]


def test_a_test_notice_says_how_it_went(owner, receiver):
    path = f"/destinations/{owner.post('/destinations', url=receiver.apprise_url)['id']}/test"
    receiver.statuses = [401]
    failed, delivered = owner.post(path), owner.post(path)
    assert (failed["state"], "401" in failed["last_error"], delivered["state"]) == ("failed", True, "delivered")


def test_only_the_owner_sets_a_destination_and_it_must_be_one(owner, scout, receiver):
    assert refusal(scout.api.post, "/destinations", url=receiver.apprise_url).status == 403
    scout.ready()
    assert refusal(scout.ready, wake_url=receiver.url).status == 422
    assert owner.get("/agents/scout")["wake_url"] is None
    for wanted in ({"url": "my phone"}, {"url": "nosuch://x"}, {"kind": "webhook", "url": "file:///tmp/x"}):
        assert "such as" in (detail := refusal(owner.post, "/destinations", **wanted).detail) or "looks like" in detail


def test_the_morning_edition_goes_once_a_day_and_covers_a_night_asleep(orbit, owner, scout, clock, receiver):
    orbit.sweep("send_morning_edition")
    owner.post("/destinations", url=receiver.apprise_url)
    scout.result(content="Overnight leads")
    for hours, editions in ((20, 0), (3, 1), (1, 1), (70, 2)):
        clock.advance(hours=hours)
        orbit.sweep("send_morning_edition"), deliver(orbit)
        assert len(receiver.calls) == editions
    assert ["Overnight leads" in body["message"] for body in receiver.bodies] == [True, False]
