"""What leaves Orbit for an ask: notices, the link that answers it, and the call that resumes a workflow."""

from standardwebhooks import Webhook

from tests.support.api import refusal
from tests.support.receiver import deliver


def test_a_destinations_link_answers_one_ask_and_opening_it_changes_nothing(orbit, owner, scout, receiver):
    hook = {"kind": "webhook", "url": receiver.url, "topics": ["needs_you", "asks"]}
    destination = owner.post("/destinations", **hook)["id"]
    scout.ask(question="Plain?")
    owner.patch(f"/destinations/{destination}", answer_links=True)
    ask, other = scout.ask(question="Send <b>it</b>?", draft="Hi"), scout.ask(question="Other?")
    deliver(orbit)
    plain, linked, others = (body["data"] for body in receiver.bodies)
    assert ("answer_url" in plain, plain["url"]) == (False, f"{orbit.url}/inbox/{plain['item_id']}")
    assert (linked["title"], linked["options"]) == ("scout asks: Send <b>it</b>?", ["approve", "reject"])

    link, before = linked["answer_url"], orbit.stored_text()
    page = orbit.http.get(link, params={"resolution": "answer", "option": "approve"})
    assert ("Send &lt;b&gt;it" in page.text, "Other?" in page.text, orbit.stored_text()) == (True, False, before)
    answer = {"resolution": "answer", "option": "approve", "draft": "é" * 90_000}
    statuses = [orbit.http.post(url, data=answer).status_code for url in (link + "x", link, link)]
    assert (statuses, scout.ask(id=ask["id"])["draft"]) == ([404, 303, 409], answer["draft"])
    assert "Send" not in orbit.http.get(link).text
    deliver(orbit)
    assert (receiver.bodies[-1]["type"], receiver.bodies[-1]["data"]["option"]) == ("ask.ended", "approve")

    owner.patch(f"/destinations/{destination}", answer_links=False)
    assert orbit.http.post(others["answer_url"], data={"resolution": "dismiss"}).status_code == 404
    assert scout.ask(id=other["id"])["status"] == "pending"


def test_the_outcome_is_posted_signed_under_the_origin_and_retried_for_days(orbit, owner, scout, receiver, clock):
    scout.start()
    secret = owner.patch("/agents/scout", resume_origin=f"{receiver.url}/")["signing_secret"]
    assert owner.patch("/agents/scout", resume_origin=receiver.url, role="r")["signing_secret"] is None
    assert secret not in str(owner.get("/agents/scout"))
    for ending in ("s/1", "/../admin", "/%2e%2e/admin", "/..%2fadmin"):
        assert refusal(scout.ask, question="Go?", resume_url=receiver.url + ending).status == 403
    assert refusal(scout.ask, question="Go?", resume_url=receiver.url.replace("http:", "https:")).status == 403

    scout.ask(question="Go?", draft="Hi", resume_url=f"{receiver.url}/12?signature=a")
    owner.resolve(owner.inbox()[0], "answer", option="approve", draft="Dear\tAda")
    receiver.statuses += [409, 503]
    for _ in range(3):
        deliver(orbit)
        clock.advance(hours=20)
    [(headers, body)] = receiver.calls
    outcome = Webhook(secret).verify(body, headers)["data"]
    assert (outcome["status"], outcome["draft"], outcome["edited"]) == ("answered", "Dear\tAda", True)
    assert owner.get("/deliveries", agent_id="scout")["items"] == []

    scout.ask(question="Again?", resume_url=receiver.url)
    owner.patch("/agents/scout", resume_origin=None)
    owner.resolve(owner.inbox(kind="ask")[0], "dismiss")
    deliver(orbit)
    assert (len(receiver.calls), owner.get("/deliveries")["items"][0]["state"]) == (1, "withheld")
