"""What the tools return: the server's JSON as plain dictionaries. A newer server may add keys."""

from typing import Any, NotRequired, TypedDict


class Answer(TypedDict):
    warnings: list[str]
    # From a write in an open run: what the owner has said or decided since its heartbeat.
    news: NotRequired[list[dict[str, Any]]]


class Outdated(TypedDict):
    id: str
    was: str | None
    now: str | None
    replaced_by: NotRequired[str]


class Decision(TypedDict):
    id: str
    text: str
    rationale: str | None
    scope: str
    source: str
    version: int
    # These are left out when the owner's decisions would not fit otherwise.
    updated_at: NotRequired[str]
    disputed: NotRequired[bool]
    outdated: NotRequired[Outdated | None]
    was: NotRequired[str | None]


class Knowledge(TypedDict):
    id: str
    title: str
    content: str
    version: int
    truncated: bool
    updated_at: str
    disputed: bool
    outdated: Outdated | None
    was: str | None


# `from` is a keyword.
PendingMessage = TypedDict(
    "PendingMessage",
    {
        "id": str,
        "text": str,
        "from": str,
        "sent_at": str,
        "deliveries": int,
        "reply_to": str | None,
        "needs_reply": bool,
        "reply_to_text": NotRequired[str],
        "also_given_to": NotRequired[list[str]],
        "verdict": NotRequired[dict[str, Any]],
    },
)


class LastRun(TypedDict):
    status: str
    summary: str | None
    ended_at: str | None


class Hit(TypedDict):
    id: str
    kind: str
    ref: str | None
    title: str
    snippet: str
    trust: str
    project: str | None
    author: str
    created_at: str
    score: float
    relevance: float
    disputed: bool
    rejected: NotRequired[bool]
    outdated: Outdated | None


class Context(Answer):
    # None when the agent is paused, since no run opens then.
    run_id: str | None
    status: str
    project: str
    now: str
    timezone: str
    paused: bool
    instructions: str
    instructions_version: int
    active_decisions: list[Decision]
    active_knowledge: list[Knowledge]
    withdrawn: NotRequired[list[dict[str, str]]]
    pending_messages: list[PendingMessage]
    answers: list[dict[str, Any]]
    unanswered: list[dict[str, Any]]
    known_projects: list[str]
    tasks: list[dict[str, Any]]
    state: dict[str, Any]
    last_run: LastRun | None
    last_success: LastRun | None
    own_results: list[dict[str, Any]]
    related: list[Hit]
    omitted: dict[str, Any]


class Closed(Answer):
    run_id: str
    status: str
    shipped: list[dict[str, Any]]


class Logged(Answer):
    id: str
    run_id: str | None


class Filed(Answer):
    id: str
    version: int
    trust: str
    pending_review: bool
    duplicate: bool
    # Earlier conclusions that this one may outdate, each with `id`, `title` and `hint`.
    similar: list[dict[str, str]]


class Period(TypedDict):
    words: str
    since: str | None
    until: str | None
    order: str | None


class Found(Answer):
    project: str
    hits: list[Hit]
    period: Period | None
    elsewhere: list[str]


class Listed(Answer):
    items: list[dict[str, Any]]
    next_cursor: str | None
    totals: dict[str, float] | None
    reset: bool


class Item(Answer):
    id: str
    title: str
    content: str
    version: int
    trust: str
    attachments: list[dict[str, Any]]
    links: NotRequired[list[dict[str, str]]]
    backlinks: NotRequired[list[dict[str, str]]]
    sources: list[dict[str, Any]]
    used_by: list[dict[str, Any]]
    rejected: NotRequired[bool]
    outdated: Outdated | None
    next_offset: int | None
    download_url: NotRequired[str | None]
    status: NotRequired[str | None]
    note: NotRequired[str | None]
    successor: NotRequired[dict[str, str] | None]
    expires_at: NotRequired[str | None]


class Items(Answer):
    items: list[Item]
    missing: list[str]


class Decided(Answer):
    id: str
    version: int
    status: str


class Checked(Answer):
    conflicts: list[dict[str, Any]]
    relevant: list[dict[str, Any]]


class Instructions(Answer):
    instructions: str
    version: int


class Registered(Answer):
    agent_id: str
    status: str
    next_run_at: str | None


class Sent(Answer):
    id: str
    recipients: int


class Ask(Answer):
    id: str
    status: str
    question: str
    options: list[str]
    option: str | None
    text: str | None
    draft: str | None
    edited: bool
    task_id: str | None
    project: str


class TableWritten(Answer):
    table_ref: str
    version: int
    inserted: int
    updated: int
    deleted: int
    skipped: int
    row_count: int


class Rows(Answer):
    columns: list[str]
    # Objects, or lists with `compact`.
    rows: list[Any]
    deleted: NotRequired[list[Any]]
    total: int
    outdated: Outdated | None
    version: int
    next_cursor: str | None


class Tables(Answer):
    tables: list[dict[str, Any]]


class Stored(Answer):
    id: str
    ref: str
    version: int
    size: int
    sha256: str


class Upload(Answer):
    upload_id: str
    upload_url: str
    expires_at: str


class MacTools(Answer):
    macs: list[dict[str, Any]]
    tools: list[dict[str, Any]]


class MacCall(Answer):
    call_id: str
    status: str
    text: str
    data: dict[str, Any]
    code: str
    edited: list[str]


class Task(TypedDict):
    id: str
    ref: str | None
    title: str
    details: str | None
    project: str
    assignee: str
    priority: str
    due: str | None
    not_before: str | None
    blocked_by: list[str]
    parent: str | None
    status: str
    ready: bool
    attempts: int
    created_by: str
    claimed_by: str | None
    notes: list[dict[str, str]]
    outcome: str | None
    entry_id: str | None
    cost_usd: float
    runs_without_cost: int


class UpdatedTask(Answer, Task):
    pass


class AddedTask(UpdatedTask):
    duplicate: bool


class ClaimedTask(Task):
    blockers: list[dict[str, Any]]
    children: list[dict[str, Any]]
    earlier_claims: list[dict[str, Any]]
    asks: list[dict[str, Any]]


class Claimed(Answer):
    task: ClaimedTask | None
