"""Choosing what a run is given, and keeping its receipt."""

from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest

from app.agents.models import Agent
from app.asks.answers import answers_for, note_given
from app.core.arguments.slugs import OWNER
from app.core.storage.session import Session
from app.heartbeat import candidates
from app.heartbeat.budget import Part, Turns, chars, share_out
from app.heartbeat.changes import SinceLastRun
from app.heartbeat.excerpts import ever_shorter, grow_excerpts, with_short_rationale, with_short_summary
from app.heartbeat.related import Related
from app.heartbeat.schemas import HeartbeatInput, Omitted, Opened
from app.inbox.problems import clear_problems, raise_problem, standing_problems
from app.inbox.service import NewItem
from app.messages.delivery import Waiting, count_delivery, pending_messages, unanswered_for, waiting_for
from app.news.queueing import forget_news
from app.projects.service import project_slugs
from app.runners.approvals import without_unapproved
from app.runs.acting import Actor
from app.runs.items import items_of, record
from app.runs.models import Run
from app.runs.receipts import add_to_receipt
from app.runs.schemas import Item
from app.search.schemas import Hit
from app.search.searching import as_items
from app.tasks.ready import ready_for

_HOW_TO_FETCH = (
    "orbit_search with query * and kind decision or knowledge; orbit_get with a message's id; "
    "or this heartbeat again with its run_id and a larger max_chars."
)
_MESSAGE_IDS_LISTED = 5
_WITHDRAWN_KEY_CHARS = len('"withdrawn": [], ')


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
        waiting = waiting_for(session, by, self.agent.id) if args.deliver == "all" else []
        waiting = without_unapproved(session, by, waiting)
        given_before = self._given_before() if args.deliver == "all" else set()
        excerpt_chars = args.max_chars // 8
        since = SinceLastRun(session, self.actor, self.run, excerpt_chars)
        owners = list(since.annotate(decisions.owners))
        queues = candidates.by_sender(waiting)
        messages = {
            sender: pending_messages(session, self.actor, queue, given_before, excerpt_chars)
            for sender, queue in queues.items()
        }

        result.instructions = self.agent.instructions
        result.pending_messages = list(islice(chain(*messages.values()), 1))
        # Room is kept for the longest that `omitted` could be.
        result.omitted = _omitted(len(decisions.every), len(knowledge_ids), _not_given(queues, result))
        room = args.max_chars - chars(result)

        from_owner = Part(messages.pop(OWNER))
        room -= from_owner.take(room // 2)
        # A decision binds and the rest only explains it, so the rest shrinks before a decision is left out.
        for form in ever_shorter(owners, excerpt_chars):
            binding = Part(form, may_skip=True)
            used = binding.take(room)
            if not (left_out := len(decisions.owners) - len(binding.taken)):
                break
        room -= used
        answers = Part(answers_for(session, self.actor, room * 3 // 4) if args.deliver == "all" else [])
        room -= answers.take(room)
        room -= from_owner.take(room)

        previous = candidates.last_run_before(session, self.run)
        last_run = Part(with_short_summary(each, excerpt_chars) for each in previous)
        succeeded = candidates.last_success_before(session, self.run, previous)
        last_success = Part(with_short_summary(each, excerpt_chars) for each in succeeded)
        tasks = Part(ready_for(session, self.actor, candidates.TASKS_OFFERED))
        own_results = Part(candidates.own_results(session, self.actor, self.run))
        projects = Part(project_slugs(session, by))
        related = Related(relevant.hits, {*knowledge_ids, *(each.id for each in decisions.every)})
        from_agents = Turns(messages.values())
        unanswered = Part(unanswered_for(session, self.actor, excerpt_chars) if args.deliver == "all" else [])
        own = Part(since.annotate(with_short_rationale(decisions.own, excerpt_chars)))
        others = Turns(since.annotate(with_short_rationale(each, excerpt_chars)) for each in decisions.others.values())
        knowledge = Part(
            each
            for ids in candidates.in_batches(knowledge_ids, room)
            for each in since.annotate_these(ids, candidates.knowledge_texts(session, ids, excerpt_chars))
        )
        withdrawn = Part(since.withdrawn([*(each.id for each in decisions.every), *knowledge_ids]))
        if not left_out:
            room -= _WITHDRAWN_KEY_CHARS * since.has_changes
            room = share_out(
                room,
                [
                    (tasks, 0.25),
                    (last_run, 0.25),
                    (withdrawn, 0.1),
                    (projects, 0.1),
                    (own, 0.3),
                    (from_agents, 0.3),
                    (unanswered, 0.15),
                    (related, 0.2),
                    (others, 0.15),
                    (last_success, 0.2),
                    (own_results, 0.1),
                    (knowledge, 1),
                ],
            )

        result.active_decisions = [*binding.taken, *own.taken, *others.taken]
        result.withdrawn = withdrawn.taken
        result.pending_messages += from_owner.taken + sorted(from_agents.taken, key=lambda each: each.sent_at)
        held = {each.id for part in (result.active_decisions, knowledge.taken, tasks.taken) for each in part}
        room = related.settle(held, room) if not left_out else room
        result.active_knowledge, result.known_projects, result.related = knowledge.taken, projects.taken, related.taken
        result.answers, result.unanswered = answers.taken, unanswered.taken
        result.last_run = last_run.taken[0] if last_run.taken else None
        result.last_success = last_success.taken[0] if last_success.taken else None
        result.own_results, result.tasks = own_results.taken, tasks.taken
        runs = [*zip(last_run.taken, previous, strict=False), *zip(last_success.taken, succeeded, strict=False)]
        grow_excerpts(session, result, room, decisions.every, runs)
        result.omitted = _omitted(
            len(decisions.every) - len(result.active_decisions),
            len(knowledge_ids) - len(knowledge.taken),
            _not_given(queues, result),
        )
        self._report_overflow(left_out, args.max_chars)
        self._keep_receipt(result, given_before)
        if not self.is_new_run:
            told = [each.id for each in result.active_decisions] + [each.id for each in result.pending_messages]
            forget_news(session, self.run, told)

    def _given_before(self) -> set[str]:
        return set() if self.is_new_run else {item.id for item in items_of(self.session, self.run.id, "given")}

    def _keep_receipt(self, result: Opened, given_before: set[str]) -> None:
        lines = {("decision", each.id, each.version) for each in result.active_decisions}
        lines |= {("entry", each.id, each.version) for each in result.active_knowledge}
        add_to_receipt(self.session, self.run, result.instructions_version, lines)
        fresh = [each.id for each in result.pending_messages if each.id not in given_before]
        count_delivery(self.session, self.agent.id, fresh)
        fresh += [each.id for each in result.unanswered if each.id not in given_before]
        record(self.session, self.actor, "given", [Item(kind="message", id=each, version=1) for each in fresh])
        note_given(self.session, self.actor, result.answers)
        if self.is_new_run:
            record(self.session, self.actor, "found", as_items(result.related))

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


def _not_given(queues: dict[str, list[Waiting]], result: Opened) -> list[str]:
    """The ids of the messages that are left out: the owner's, and then one of each sender in turn."""
    given = {each.id for each in result.pending_messages}
    owners, *agents = ([each.id for each in queue if each.id not in given] for queue in queues.values())
    return owners + [each for turn in zip_longest(*agents) for each in turn if each]


def _omitted(decisions: int, knowledge: int, message_ids: list[str]) -> Omitted:
    return Omitted(
        decisions=decisions,
        knowledge=knowledge,
        messages=len(message_ids),
        message_ids=message_ids[:_MESSAGE_IDS_LISTED],
        how_to_fetch=_HOW_TO_FETCH if decisions or knowledge or message_ids else None,
    )
