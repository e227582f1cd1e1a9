"""Resolving several items at once, and saying what was done to each kind."""

from collections import Counter

from sqlalchemy import select

from app.core.errors import Conflict, Invalid, NotFound
from app.core.principal import Owner
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.inbox.kinds import InboxKind
from app.inbox.models import InboxItem
from app.inbox.problems import PROBLEM_KINDS
from app.inbox.resolving import resolve_item, spelled_plainly
from app.inbox.schemas import Done, ItemView, Refusal, Resolve, ResolvedMany, ResolveMany
from app.inbox.service import get_item, item_view
from app.projects.aliases import current_slug

_NOUNS = dict.fromkeys(PROBLEM_KINDS, "problem") | {
    "result": "result",
    "ratification": "proposal",
    "decision": "decision",
    "instructions": "instruction change",
    "question": "message",
    "ask": "ask",
    "conflict": "conflict",
    "file_change": "file change",
    "table_change": "table change",
    **dict.fromkeys(("task", "task_review", "failed_task"), "task"),
    "stalled_task": "task warning",
    "mac_call": "Mac request",
}
_VERBS = {
    "approve": "Approved",
    "reject": "Rejected",
    "reject_as_false": "Rejected as false",
    "dismiss": "Dismissed",
    "reply": "Replied to",
    "done": "Finished",
    "cancel": "Cancelled",
    "retry": "Reopened",
    "keep_existing": "Kept the existing side of",
    "replace": "Took the new side of",
    "keep_both": "Kept both sides of",
}
_VERBS_OF_KIND = {
    ("result", "approve"): "Filed",
    ("result", "reject"): "Archived",
    ("task_review", "reject"): "Sent back",
    ("instructions", "approve"): "Kept",
    ("instructions", "reject"): "Reverted",
}


def batch_resolutions(session: Session, item: ItemView) -> list[str]:
    if not session.wiring.of(InboxKind)[item.kind].in_batches:
        return []
    return [each for each in item.resolutions if (item.kind, each) != ("mac_call", "approve")]


def resolve_many(runtime: Runtime, owner: Owner, how: ResolveMany) -> ResolvedMany:
    """Each item has its own transaction, so one that is refused holds back no other."""
    if (how.ids is None) == (how.agent_id is None):
        raise Invalid("Send either ids or agent_id.")
    with runtime.database.read() as session:
        agent_id = how.agent_id and current_slug(session, "agent", how.agent_id)
        of_agent = select(InboxItem.id).filter_by(group="ready_to_file", agent_id=agent_id)
        ids = how.ids if how.ids is not None else list(session.scalars(of_agent))
    done, refused = [], []
    for item_id in dict.fromkeys(ids):
        kind = None
        try:
            with runtime.database.write() as session:
                item = item_view(session, get_item(session, item_id))
                kind = item.kind
                resolved = _resolve(session, owner, item, how)
            done.append(Done.model_validate(resolved))
        except (Conflict, Invalid, NotFound) as error:
            refused.append(Refusal(id=item_id, kind=kind, detail=error.detail))
    return ResolvedMany(
        resolved=[each.id for each in done], done=done, refused=refused, summary=_summary(done, refused)
    )


def _resolve(session: Session, owner: Owner, item: ItemView, how: ResolveMany) -> ItemView:
    resolution, offered = spelled_plainly(how.resolution), batch_resolutions(session, item)
    if item.resolutions and not offered:
        raise Conflict("This kind is resolved on its own card, never in a batch.")
    # Filing all that an agent has ready includes its messages that ask for no reply.
    if how.agent_id and resolution == "approve" and "dismiss" in offered:
        resolution = "dismiss"
    if resolution in item.resolutions and resolution not in offered:
        raise Conflict("A Mac call is approved on its own card, never in a batch.")
    if offered and resolution not in offered:
        wanted, choices = resolution.replace("_", " ").capitalize(), " or ".join(offered).replace("_", " ")
        raise Invalid(f"{wanted} does not apply. Choose {choices}.")
    return resolve_item(session, owner, item.id, Resolve(resolution=resolution, text=how.text))


def _summary(done: list[Done], refused: list[Refusal]) -> str:
    did = Counter(
        (_VERBS_OF_KIND.get((each.kind, each.resolution)) or _VERBS[each.resolution], _noun(each.kind)) for each in done
    )
    left = Counter((_noun(each.kind), each.detail) for each in refused)
    sentences = [f"{verb} {_counted(count, noun)}." for (verb, noun), count in did.items()]
    sentences += [f"{_counted(count, noun)} stayed: {why}" for (noun, why), count in left.items()]
    return " ".join(sentences) or "There was nothing to resolve."


def _noun(kind: str | None) -> str:
    return _NOUNS.get(kind or "", "item")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
