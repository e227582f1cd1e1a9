"""What webhooks and wake calls send. Users' programs read these fields, so they do not follow an event's renames."""

# ruff: noqa: UP013 (one form for all, since a class cannot have the field `from`)
from typing import Literal, TypedDict

About = TypedDict("About", {"id": str | None, "agent_id": str | None, "project": str | None})
ItemData = TypedDict("ItemData", {"item_id": str, "kind": str})
RecoveryData = TypedDict("RecoveryData", {"item_id": str, "kinds": list[str]})
EntryData = TypedDict("EntryData", {"version": int, "trust": str, "pending_review": bool})
DecisionData = TypedDict("DecisionData", {"version": int, "status": str, "scope": str})
MessageData = TypedDict("MessageData", {"from": str, "to": str, "recipients": list[str]})
TaskData = TypedDict("TaskData", {"status": str, "assignee": str})
TaskWake = TypedDict(
    "TaskWake", {"agent_id": str, "reason": Literal["task"], "hops": int, "task_id": str, "project": str}
)
AnswerWake = TypedDict(
    "AnswerWake", {"agent_id": str, "reason": Literal["answer"], "hops": int, "ask_id": str, "project": str}
)
Wake = TypedDict("Wake", {"agent_id": str, "reason": Literal["message", "run_now"], "hops": int})
