"""A day in which Orbit sends every type of webhook, and wakes an agent for each reason."""

from tests.support.receiver import deliver

TOPICS = ["problems", "needs_you", "briefing", "results", "decisions", "messages"]


def send_one_of_each(orbit, receiver):
    """Returns the webhook destination. The payloads are in `receiver.bodies`."""
    owner, scout = orbit.owner, orbit.agent("scout")
    hook = owner.post("/destinations", kind="webhook", url=receiver.url, topics=TOPICS)
    owner.post(f"/destinations/{hook['id']}/test")
    orbit.sweep()
    scout.start(project="sales")
    scout.result(content="Three leads")
    scout.decide(text="Every report names its source.", scope="all")
    scout.message(text="Shall I include teapots?", needs_reply=True)
    scout.finish("failed", summary="The printer was out of paper.")
    scout.start(project="sales")
    scout.result(content="Four leads")
    scout.finish()
    owner.post("/entries", content="The warehouse is in Köln.")
    owner.post("/decisions", text="Quote prices in euros.")
    owner.patch("/agents/scout", wake_url=receiver.url)
    deliver(orbit)
    owner.post("/agents/scout/wake")
    deliver(orbit)
    owner.post("/messages", to="agent:scout", text="Look at kettles next.")
    deliver(orbit)
    orbit.clock.advance(days=1)
    orbit.sweep()
    deliver(orbit)
    return hook
