"""A small software company's agents, and what its owner has told them."""

from app.agents.schemas import AgentUpdate
from app.decisions.changes import file_decision
from app.decisions.schemas import DecisionCreate
from app.entries.editing import create_entry
from app.entries.schemas import EntryCreate
from app.roster.service import update_agent
from app.runs.acting import as_owner
from web.demo import Demo

# Id: role, department, project, surface, manager.
_AGENTS = {
    "chief-of-staff": ("Plans the day and chases loose ends", "operations", "launch", "claude-code", None),
    "bookkeeper": ("Reconciles payments with the ledger", "operations", "finance", "cron", "chief-of-staff"),
    "support": ("Triages tickets and drafts replies", "operations", "support", "n8n", "chief-of-staff"),
    "scout": ("Watches the market and competitors", "growth", "launch", "claude-code", None),
    "pipeline": ("Keeps the sales pipeline current", "growth", "sales", "n8n", "scout"),
    "writer": ("Drafts launch posts and release notes", "growth", "launch", "claude-desktop", "scout"),
    "reviewer": ("Reviews pull requests", "engineering", "platform", "codex", None),
    "uptime": ("Probes the public endpoints", "engineering", "platform", "cron", "reviewer"),
}
_INSTRUCTIONS = {
    "scout": "Check the pricing pages and changelogs of the three main rivals.\nReport only what changed.\n"
    "Propose knowledge only when two sources agree.",
    "support": "Group new tickets by cause before you draft any reply.\nNever promise a date for a fix.",
    "bookkeeper": "Match every payout to an invoice.\nFlag differences over $5, and change nothing in the ledger.",
}
_DECISIONS = [
    ("Nothing goes to a customer until I have approved it.", "all", "Drafts are welcome. Sending is mine."),
    ("Quote annual prices first, and monthly ones only on request.", "department:growth", "Annual plans churn less."),
    ("No schema changes on Fridays.", "project:platform", "Nobody is around to roll one back."),
]
_KNOWLEDGE = {
    "plans": "# Plans and prices\n\nAll prices are per workspace, before tax.\n\n"
    "| Plan | Monthly | Seats | Support |\n|---|--:|--:|---|\n| Starter | $19 | 3 | Email |\n"
    "| Pro | $49 | 10 | Email, within a day |\n| Team | $99 | 25 | Chat |\n\n"
    "## Discounts\n\n- Paying for a year saves two months.\n- Non-profits get 30% off any plan.\n\n"
    "> Anything else needs the owner's approval.",
    "refunds": "# Refund policy\n\nRefunds are allowed within 14 days of a payment.\n\n"
    "They go back to the original payment method and take up to five working days.",
    "voice": "# How we write\n\nShort sentences and plain words. Say what the product does before saying why it "
    "matters, and never compare it with a rival by name.",
}


def fill(demo: Demo) -> None:
    demo.ago(days=8)
    for agent_id, profile in _AGENTS.items():
        fields = ("role", "department", "project", "surface", "reports_to")
        demo.call(agent_id, "declare", **dict(zip(fields, profile, strict=True)))
    for agent_id, text in _INSTRUCTIONS.items():
        demo.runtime.write(update_agent, demo.owner, agent_id, AgentUpdate(instructions=text, monthly_budget_usd=25))
    for text, scope, rationale in _DECISIONS:
        demo.runtime.write(
            file_decision, as_owner(demo.owner), DecisionCreate(text=text, scope=scope, rationale=rationale)
        )
    for ref, content in _KNOWLEDGE.items():
        demo.runtime.write(create_entry, demo.owner, EntryCreate(content=content, ref=ref, trust="authoritative"))
