"""What waits for the owner this morning."""

from app.decisions.changes import file_decision
from app.decisions.schemas import DecisionCreate
from app.messages.schemas import MessageCreate
from app.messages.sending import send_message
from app.runs.acting import as_owner
from web.demo import Demo

_PROPOSAL = (
    "# Teams of five or more convert best\n\nTrials that invite **five or more people** in their first week become "
    "customers 41% of the time, against 9% for the rest. Onboarding should ask for invitations before anything else."
)


def fill(demo: Demo) -> None:
    demo.ago(minutes=58)
    _message(demo, "agent:scout", "How are people reacting to the end of that free tier?")
    decision = DecisionCreate(text="Hold the launch post until the import fix has shipped.", scope="project:launch")
    demo.runtime.write(file_decision, as_owner(demo.owner), decision)

    demo.ago(minutes=52)
    run = demo.call("scout", "heartbeat", status="running", task="Follow up on the free tier and trial conversion")
    demo.call("scout", "search", query="plans and prices")
    demo.wait(90)
    demo.call("scout", "event", message="Read 46 forum replies")
    demo.wait(60)
    demo.call("scout", "event", message="One forum limited our requests, so its last page is missing", level="warning")
    answer = "Mostly badly. About a third of the replies ask where to move, and several mention us."
    demo.call("scout", "message", text=answer, reply_to=run["pending_messages"][0]["id"])
    demo.wait(200)
    reasoning = "Compared 212 trials from the last two quarters. The gap holds in each."
    demo.call("scout", "result", content=_PROPOSAL, trust="authoritative", reasoning=reasoning)
    lesson = "Check the forums too: price changes show up there first."
    demo.call("scout", "update_self", instructions=lesson, reason="The forums knew a day before the changelog.")
    demo.call("scout", "heartbeat", status="idle", summary="Proposed one finding", cost_usd=0.52, tokens=67_400)

    demo.ago(minutes=37)
    demo.call("bookkeeper", "heartbeat", status="running", task="Fetch this month's card statement")
    demo.wait(14)
    demo.call("bookkeeper", "event", message="The bank answered 401", level="error")
    demo.call("bookkeeper", "heartbeat", status="failed", summary="The bank's access token has expired")

    demo.ago(minutes=24)
    demo.call("support", "heartbeat", status="running", task="Answer an escalated ticket")
    demo.wait(120)
    question = "A customer on the Team plan wants a refund on day 34. Shall I make an exception?"
    demo.call("support", "message", text=question, needs_reply=True)
    rule = {"text": "Link to the import workaround wherever CSV comes up.", "scope": "all"}
    demo.call("support", "decide", **rule, rationale="It caused six of today's 14 tickets.")
    demo.call("support", "heartbeat", status="idle", summary="Asked about a late refund", cost_usd=0.06)

    demo.ago(minutes=20)
    _message(demo, "department:engineering", "The import fix is the priority today.")
    demo.call("writer", "ready", timeout_seconds=4 * 3600)
    demo.call("writer", "heartbeat", status="running", task="Draft the migration guide")
    demo.wait(150)
    demo.call("writer", "event", message="Outlined five sections")


def _message(demo: Demo, to: str, text: str) -> None:
    demo.runtime.write(send_message, as_owner(demo.owner), MessageCreate(to=to, text=text))
