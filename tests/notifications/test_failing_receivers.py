import socketserver
import threading
from contextlib import suppress

import pytest

from app.notifications import channels
from app.notifications.outbox import tell
from tests.support.api import refusal
from tests.support.receiver import deliver


@pytest.fixture
def webhook(owner, receiver):
    return owner.post("/destinations", kind="webhook", url=receiver.url)["id"]


def types(receiver):
    return [body["type"] for body in receiver.bodies]


def retry_for(orbit, clock, turns, seconds):
    for _ in range(turns):
        clock.advance(seconds=seconds), deliver(orbit)


@pytest.mark.parametrize("refusals", [2, 3, 7])
def test_a_recovery_waits_for_its_problem_however_often_that_is_refused(
    orbit, owner, scout, clock, receiver, webhook, refusals
):
    receiver.statuses = [500] * refusals
    scout.start(), scout.finish("failed"), deliver(orbit)
    owner.post("/agents/scout/move", to="ranger")
    scout.start(), scout.finish(), deliver(orbit)
    retry_for(orbit, clock, refusals, 600)
    assert types(receiver) == ["problem.raised", "problem.cleared"]


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_backlog_of_refused_notices_keeps_its_pace_and_holds_up_no_alarm(
    orbit, owner, scout, clock, receiver, webhook, monkeypatch
):
    tried = []

    def refusing_results(notice, *_how):
        tried.append(notice.title)
        if notice.type == "entry.filed":
            raise channels.NotDelivered("It answered 400.")

    monkeypatch.setattr(channels, "send", refusing_results)
    with orbit.runtime.database.write() as session:
        for number in range(201):
            tell(session, webhook, "entry.filed", f"Result {number}", "/", {"id": f"ent_{number}"})
    scout.start(), scout.finish("failed"), deliver(orbit)
    assert tried[0] == "A run of scout failed"
    retry_for(orbit, clock, 10, 2)
    assert tried.count("Result 0") == tried.count("Result 200") == 3


def test_a_recovery_that_is_never_taken_does_not_hold_up_the_next_alarm(orbit, owner, scout, clock, receiver, webhook):
    scout.start(), scout.finish("failed"), deliver(orbit)
    receiver.statuses = [400] * 7
    scout.start(), scout.finish()
    retry_for(orbit, clock, 6, 100)
    clock.advance(seconds=61)
    scout.start(), scout.finish("failed"), deliver(orbit)
    retry_for(orbit, clock, 1, 3600)
    assert types(receiver) == ["problem.raised", "problem.raised"]
    [outdated] = owner.get("/deliveries", state="withheld")["items"]
    assert "later notice" in refusal(owner.post, f"/deliveries/{outdated['id']}/retry").detail


@pytest.mark.parametrize("change", [{"enabled": False}, {"topics": []}, {"topics": ["problems"]}])
def test_a_destination_gets_nothing_that_it_no_longer_takes(orbit, owner, scout, clock, receiver, webhook, change):
    receiver.statuses = [500]
    scout.result(content="Salaries"), deliver(orbit)
    owner.patch(f"/destinations/{webhook}", **change)
    retry_for(orbit, clock, 1, 6)
    [notice] = owner.get("/deliveries", state="withheld")["items"]
    assert (refusal(owner.post, f"/deliveries/{notice['id']}/retry").status, receiver.calls) == (409, [])


def test_empty_topics_are_never_the_default_ones(owner, receiver):
    assert "topics is empty" in refusal(owner.post, "/destinations", kind="webhook", url=receiver.url, topics="").detail
    assert owner.post("/destinations", kind="webhook", url=receiver.url, topics=[])["topics"] == []


def test_a_briefing_that_waits_does_not_carry_what_was_purged(orbit, owner, scout, clock, receiver):
    owner.post("/destinations", kind="webhook", url=receiver.url, topics=["briefing"])
    entry = scout.result(content="Walrus password")
    orbit.sweep("send_morning_edition")
    owner.delete(f"/entries/{entry['id']}", purge=True), deliver(orbit)
    assert types(receiver) == ["briefing"]
    assert "Walrus" not in str(receiver.bodies) + orbit.stored_text()


class _Trickle(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError):
            self.request.sendall(b"HTTP/1.1 200 OK\r\nX-Slow: ")
            while not self.server.over.wait(0.05):
                self.request.sendall(b"x")
        self.server.hung_up.set()


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize(("kind", "scheme"), [("webhook", "http"), ("apprise", "json"), ("wake", "http")])
def test_an_answer_that_trickles_is_cut_off(orbit, owner, scout, monkeypatch, kind, scheme):
    monkeypatch.setattr(channels, "TIMEOUT_SECONDS", 1)
    with socketserver.TCPServer(("127.0.0.1", 0), _Trickle) as server:
        server.over, server.hung_up = threading.Event(), threading.Event()
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"{scheme}://127.0.0.1:{server.server_address[1]}/hook"
        if kind == "wake":
            scout.ready(), owner.patch("/agents/scout", wake_url=url), owner.post("/agents/scout/wake")
        else:
            owner.post("/destinations", kind=kind, url=url), scout.start(), scout.finish("failed")
        sending = threading.Thread(target=deliver, args=(orbit,))
        sending.start()
        hung_up = server.hung_up.wait(60)
        server.over.set(), sending.join()
    assert (hung_up, owner.get("/deliveries")["items"][0]["last_error"]) == (True, "It did not answer within 1 s.")
