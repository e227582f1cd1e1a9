"""What needs the owner, and what they do about it: the cards on this Mac, Orbit's Inbox, and a new task."""

from typing import Any, Literal

from pydantic import BaseModel, Field, TypeAdapter

from mac_agent.control.agent import Agent
from mac_agent.panel.opening import dashboard_page
from mac_protocol.content import owners_line, spelled_out
from mac_protocol.plans import Card

_CARD = TypeAdapter(Card)
_ID = r"^\w{1,64}$"


class Verdict(BaseModel, extra="forbid"):
    id: str
    edits: dict[str, str] | None  # None declines


class Named(BaseModel, extra="forbid"):
    id: str = Field(pattern=_ID)


class Resolution(Named):
    resolution: Literal["approve", "reject", "answer", "dismiss"]
    edits: dict[str, str] | None = None
    option: str | None = None
    text: str | None = None
    draft: str | None = None


class NewTask(BaseModel, extra="forbid"):
    title: str
    details: str = ""
    assignee: str = ""
    project: str = ""
    due: str = ""


def _card(card: Card) -> dict[str, Any]:
    """`shown` spells out the characters that would hide or reorder text."""
    fields = [
        {
            "label": spelled_out(field.label),
            "value": field.text,
            "shown": (shown := spelled_out(field.text)),
            "hides": shown != field.text.replace("\r\n", "\n"),
            "argument": field.argument,
            "kind": field.kind,
        }
        for field in card.fields
    ]
    return {name: spelled_out(getattr(card, name)) for name in ("title", "note", "verb", "warning")} | {
        "fields": fields
    }


class Needs:
    def __init__(self, agent: Agent) -> None:
        self._cards, self._inbox = agent.cards, agent.inbox

    def shown(self) -> list[dict[str, Any]]:
        here = [
            {
                "id": each.call.id,
                "kind": "card",
                "title": owners_line(each.proposal.card.title),
                "by": each.call.caller.name,
                "card": _card(each.proposal.card),
            }
            for each in self._cards.all()
        ]
        return [*here, *map(self._item, self._inbox.items or ())]

    @staticmethod
    def _item(item: dict[str, Any]) -> dict[str, Any]:
        shown = {
            "id": item["id"],
            "kind": item["kind"],
            "title": owners_line(item["title"]),
            "by": item["agent_id"] or "",
        }
        if item["kind"] == "mac_call" and (card := (item["detail"] or {}).get("card")):
            title = f"{card['title']} on {item['detail']['mac']}"
            shown |= {"title": owners_line(title), "card": _card(_CARD.validate_python(card | {"title": title}))}
        return shown | {"subject": item["subject_id"], "opens": dashboard_page(item["id"]).model_dump()}

    def answer_card(self, verdict: Verdict) -> None:
        self._cards.answer(verdict.id, verdict.edits)

    def read_ask(self, ask: Named) -> dict[str, Any]:
        found = self._inbox.send("GET", f"/asks/{ask.id}")
        hides = spelled_out(draft := found["draft"] or "") != draft.replace("\r\n", "\n")
        return {
            "question": spelled_out(found["question"]),
            "options": [{"value": option, "shown": spelled_out(option)} for option in found["options"]],
            "draft": found["draft"] and {"value": draft, "shown": spelled_out(draft), "hides": hides},
        }

    def resolve(self, how: Resolution) -> None:
        try:
            self._inbox.send("POST", f"/inbox/{how.id}/resolve", how.model_dump(exclude={"id"}, exclude_none=True))
        finally:
            self._inbox.refresh(force=True)

    def task_choices(self) -> dict[str, list[str]]:
        def names(path: str, field: str) -> list[str]:
            return [each[field] for each in self._inbox.send("GET", path, limit=200)["items"] if not each["archived"]]

        return {"agents": names("/agents", "id"), "projects": names("/projects", "slug")}

    def add_task(self, task: NewTask) -> dict[str, Any]:
        given = {name: value for name, value in task if value.strip() or name == "title"}
        added = self._inbox.send("POST", "/tasks", given)
        self._inbox.refresh(force=True)
        notice = "That task is there already" if added["duplicate"] else "Added the task"
        return {"notice": " ".join([f"{notice}: {owners_line(added['title'], 60)}.", *added.get("warnings", ())])}
