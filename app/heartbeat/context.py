"""Choosing what a run is given, and keeping its receipt."""

from dataclasses import dataclass, field

from app.agents.models import Agent
from app.core.arguments.slugs import OWNER
from app.core.storage.session import Session
from app.heartbeat import candidates
from app.heartbeat.budget import Part, chars, share_out
from app.heartbeat.excerpts import grow_excerpts, with_short_rationale, with_short_summary
from app.heartbeat.schemas import HeartbeatInput, Omitted, Opened
from app.inbox.problems import clear_problems, raise_problem, standing_problems
from app.inbox.service import NewItem
from app.messages.delivery import count_delivery, waiting_for
from app.projects.service import project_slugs
from app.runs.acting import Actor
from app.runs.items import items_of, record
from app.runs.models import Run
from app.runs.receipts import add_to_receipt
from app.runs.schemas import Item
from app.search.schemas import Hit
from app.search.searching import as_items

_HOW_TO_FETCH = (
    "orbit_search with query * and kind decision or knowledge; orbit_get with a message's id; "
    "or this heartbeat again with its run_id and a larger max_chars."
)
_MESSAGE_IDS_LISTED = 5
_SHORTEST_RATIONALE_CHARS = 40


@dataclass(frozen=True)
class Relevant:
    """What a search for the run's task found, before the write lock was taken."""

    knowledge_ids: list[str] = field(default_factory=list)
    hits: list[Hit] = field(default_factory=list)


@dataclass
class Giving:
    session: Session
    actor: Actor
    agent: Agent
    run: Run
    is_new_run: bool

    def fill(self, result: Opened, args: HeartbeatInput, relevant: Relevant) -> None:
        """`result` already holds the run's own fields and the call's warnings, which count towards `max_chars`."""
        session, by = self.session, self.actor.by
        decisions = candidates.decisions_for(session, self.actor)
        knowledge_ids = candidates.knowledge_ids(session, self.run.project, relevant.knowledge_ids)
        waiting = waiting_for(session, by, self.agent.id) if args.deliver == "all" else {}
        given_before = self._given_before() if waiting else set()
        messages = candidates.messages_for(session, waiting, given_before)

        result.instructions = self.agent.instructions
        result.pending_messages = [oldest] if (oldest := next(messages, None)) else []
        # Room is kept for the longest that `omitted` could be.
        result.omitted = _omitted(len(decisions), len(knowledge_ids), list(waiting)[1:])
        room = args.max_chars - chars(result)

        excerpt_chars = args.max_chars // 8
        owners = [each for each in decisions if each.source == OWNER]
        # A decision binds and its rationale only explains, so rationales shrink before a decision is left out.
        for rationale_chars in (excerpt_chars, _SHORTEST_RATIONALE_CHARS):
            binding = Part(with_short_rationale(owners, rationale_chars), may_skip=True)
            used = binding.take(room)
            if not (left_out := len(owners) - len(binding.taken)):
                break
        room -= used
        previous = candidates.last_run_before(session, self.run)
        last_run = Part(with_short_summary(each, excerpt_chars) for each in previous)
        projects, related, more_messages = Part(project_slugs(session, by)), Part(relevant.hits), Part(messages)
        agents = Part(with_short_rationale((each for each in decisions if each.source != OWNER), excerpt_chars))
        knowledge = Part(candidates.knowledge_texts(session, knowledge_ids, excerpt_chars))
        if not left_out:
            shares = [
                (last_run, 0.25),
                (projects, 0.1),
                (more_messages, 0.3),
                (related, 0.2),
                (agents, 0.2),
                (knowledge, 1),
            ]
            room = share_out(room, shares)  # type: ignore[arg-type]

        result.active_decisions = binding.taken + agents.taken
        result.pending_messages += more_messages.taken
        result.active_knowledge, result.known_projects, result.related = knowledge.taken, projects.taken, related.taken
        result.last_run = last_run.taken[0] if last_run.taken else None
        grow_excerpts(session, result, room, decisions, previous[0] if previous else None)
        result.omitted = _omitted(
            len(decisions) - len(result.active_decisions),
            len(knowledge_ids) - len(knowledge.taken),
            list(waiting)[len(result.pending_messages) :],
        )
        self._keep_receipt(result, given_before)
        self._report_overflow(left_out, args.max_chars)

    def _given_before(self) -> set[str]:
        return set() if self.is_new_run else {item.id for item in items_of(self.session, self.run.id, "given")}

    def _keep_receipt(self, result: Opened, given_before: set[str]) -> None:
        lines = {("decision", each.id, each.version) for each in result.active_decisions}
        lines |= {("entry", each.id, each.version) for each in result.active_knowledge}
        add_to_receipt(self.session, self.run, result.instructions_version, lines)
        fresh = [each.id for each in result.pending_messages if each.id not in given_before]
        count_delivery(self.session, self.agent.id, fresh)
        record(self.session, self.actor, "given", [Item(kind="message", id=each, version=1) for each in fresh])
        if self.is_new_run:
            record(self.session, self.actor, "read", as_items(result.related))

    def _report_overflow(self, left_out: int, max_chars: int) -> None:
        agent_id, project = self.agent.id, self.run.project
        if left_out and self.is_new_run:
            title = f"{left_out} of your decisions did not fit in the {max_chars:,} characters that {agent_id} reads"
            detail = {"left_out": left_out, "max_chars": max_chars}
            raise_problem(
                self.session, NewItem("context_overflow", agent_id, title, 1, agent_id, project, detail=detail)
            )
        elif not left_out:
            # Fitting in another project says nothing about the one that overflowed.
            standing = standing_problems(self.session, agent_id)
            if any((item.kind, item.project) == ("context_overflow", project) for item in standing):
                clear_problems(self.session, agent_id, ["context_overflow"])


def _omitted(decisions: int, knowledge: int, message_ids: list[str]) -> Omitted:
    return Omitted(
        decisions=decisions,
        knowledge=knowledge,
        messages=len(message_ids),
        message_ids=message_ids[:_MESSAGE_IDS_LISTED],
        how_to_fetch=_HOW_TO_FETCH if decisions or knowledge or message_ids else None,
    )
