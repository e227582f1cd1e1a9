"""The optional arguments of each tool. `None` means the same as leaving one out."""

from datetime import date
from typing import Any, Literal, TypedDict

Trust = Literal["exploratory", "conclusion", "authoritative"]
Time = str | date


class Agent(TypedDict, total=False):
    agent_id: str | None


class InRun(Agent, total=False):
    run_id: str | None


class InProject(InRun, total=False):
    project: str | None


class Repeatable(InRun, total=False):
    request_id: str | None


class Write(Repeatable, InProject, total=False):
    pass


class Opening(TypedDict, total=False):
    run_id: str | None
    task: str | None
    project: str | None
    surface: str | None
    max_chars: int | None
    deliver: Literal["all", "context", "none"] | None


class Heartbeat(Agent, Opening, total=False):
    summary: str | None
    state: dict[str, Any] | None
    cost_usd: float | None
    model: str | None
    tokens: int | None
    input_tokens: int | None
    cached_tokens: int | None
    cache_write_tokens: int | None
    output_tokens: int | None
    request_id: str | None
    started_at: str | None
    ended_at: str | None


class Event(Write, total=False):
    level: Literal["info", "warning", "error"] | None
    news: bool | None


class Result(Write, total=False):
    title: str | None
    trust: Trust | None
    kind: Literal["report", "note"] | None
    tags: list[str] | None
    ref: str | None
    reasoning: str | None
    sources: list[str] | None
    mode: Literal["replace", "append"] | None
    find: str | None
    supersedes: str | None
    expected_version: int | None
    expires_at: Time | None


class Search(InProject, total=False):
    kind: str | None
    min_trust: Trust | None
    author: str | None
    tags: list[str] | None
    folder: str | None
    since: Time | None
    until: Time | None
    limit: int | None
    sort: Literal["relevance", "newest"] | None
    max_chars: int | None


class List(InProject, total=False):
    agent: str | None
    status: str | None
    since: Time | None
    until: Time | None
    limit: int | None
    cursor: str | None


class GetSeveral(InRun, total=False):
    max_chars: int | None


class Get(InProject, total=False):
    ids: list[str] | None
    changed_since: int | None
    ref: str | None
    kind: str | None
    version: int | None
    offset: int | None
    max_chars: int | None


class Decide(Write, total=False):
    scope: str | None
    rationale: str | None
    expires_at: Time | None
    supersedes: str | None
    sources: list[str] | None
    id: str | None
    status: Literal["done", "closed"] | None


class UpdateSelf(Write, total=False):
    mode: Literal["append", "replace"] | None
    reason: str | None
    expected_version: int | None


class Declare(Agent, total=False):
    name: str | None
    department: str | None
    project: str | None
    surface: str | None
    cadence: str | None
    reports_to: str | None


class Ready(Agent, total=False):
    timezone: str | None
    grace_seconds: int | None
    timeout_seconds: int | None


class Message(Write, total=False):
    to: str | None
    reply_to: str | None
    needs_reply: bool | None


class TaskEdits(Repeatable, total=False):
    assignee: str | None
    priority: Literal["low", "normal", "high"] | None
    due: Time | None
    not_before: Time | None
    blocked_by: list[str] | None


class TaskAdd(TaskEdits, total=False):
    details: str | None
    project: str | None
    parent: str | None
    ref: str | None
    review: bool | None


class TaskUpdate(TaskEdits, total=False):
    status: Literal["done", "failed", "cancelled", "open"] | None
    note: str | None
    entry_id: str | None


class Ask(Write, total=False):
    options: list[str] | None
    draft: str | None
    default: str | None
    expires_at: str | None
    task_id: str | None
    wait_seconds: float | None
    resume_url: str | None
    id: str | None


class TableWrite(Write, total=False):
    mode: Literal["append", "upsert", "replace", "delete"] | None
    key: str | None
    title: str | None
    entry_id: str | None
    expected_version: int | None


class TableGet(InProject, total=False):
    group_by: list[str] | None
    aggregate: dict[str, str | list[str]] | None
    changed_since: int | None
    compact: bool | None
    where: dict[str, Any] | None
    order_by: str | None
    columns: list[str] | None
    limit: int | None
    cursor: str | None
    version: int | None


class File(Write, total=False):
    name: str | None
    content_type: str | None
    sources: list[str] | None
    entry_id: str | None
    expected_version: int | None


class TextFile(File, total=False):
    mode: Literal["replace", "append"] | None
    find: str | None


class FileCommit(Repeatable, total=False):
    sha256: str | None
    sources: list[str] | None


class MacTools(InRun, total=False):
    mac: str | None
    area: str | None


class MacCall(Repeatable, total=False):
    mac: str | None
    wait_seconds: int | None
    call_id: str | None
