"""Every feature and what it brings, the lowest first. What is not listed here does not run."""

from collections.abc import Sequence
from dataclasses import dataclass

from fastapi import APIRouter

from app.access.models import Key, SignIn, SignInLink
from app.access.routes import own_key_router as own_key_routes
from app.access.routes import router as access_routes
from app.access.routes import sign_in_router as sign_in_routes
from app.agents.models import Agent, InstructionsVersion
from app.asks.answers import acknowledge_answers
from app.asks.ending import ASK_ITEMS, dismiss_asks_of_cancelled_task, expire_asks
from app.asks.models import AnswerLink, Ask
from app.asks.resuming import RESUME_CHECK
from app.asks.routes import router as asks_routes
from app.asks.service import ASKS_OF_TASK, erase_asks_of_task
from app.asks.tools import ask
from app.briefing.edition import send_morning_edition
from app.briefing.routes import router as briefing_routes
from app.citations.citing import erase_citations
from app.citations.models import Citation, Correction, Mark
from app.citations.subjects import Citable
from app.conflicts.jobs import check_for_conflicts, check_later, erase_conflicts, withdraw_expired_conflicts
from app.conflicts.models import Dispute
from app.conflicts.resolutions import CONFLICT_ITEMS
from app.conflicts.tools import check
from app.core.background.jobs import JobKind, Loop
from app.core.background.sweeps import Sweep
from app.core.feed.reading import number_feed
from app.core.storage.columns import Base
from app.core.storage.models import AnsweredRequest, FeedItem, Job, StateValue
from app.core.tools.registry import NewsSource, Tool, WriteCheck
from app.core.tools.repeats import forget_old_requests
from app.core.wiring import Wiring
from app.corrections.judging import judge_repeat
from app.corrections.marking import follow_item, mark_outdated, review_marks_of_table
from app.corrections.noticing import notice_decision, notice_entry, notice_undo, notice_verdict
from app.corrections.purging import erase_from_corrections
from app.corrections.resolutions import OUTDATED_ITEMS
from app.corrections.subjects import CITABLES
from app.costs.budgets import check_project_budget, renew_project_budgets
from app.costs.models import Price
from app.costs.prices import follow_agents_model
from app.costs.routes import router as costs_routes
from app.decisions.models import Decision, DecisionVersion
from app.decisions.resolutions import DECISION_ITEMS
from app.decisions.routes import router as decisions_routes
from app.decisions.tools import decide
from app.entries.attachments import erase_attachment
from app.entries.models import Attachment, Entry, EntryVersion
from app.entries.rejections import JudgedClaim
from app.entries.resolutions import RATIFICATION_ITEMS, RESULT_ITEMS
from app.entries.routes import router as entries_routes
from app.entries.sources import Source
from app.entries.tools import result
from app.events import (
    AgentChanged,
    AskEnded,
    CredentialsIndexed,
    DecisionChanged,
    DecisionFiled,
    EntryChanged,
    EntryFiled,
    FileChanged,
    FileRead,
    FileShared,
    FileStored,
    InboxOpened,
    InboxReopened,
    InboxResolved,
    KeyCreated,
    KeyRevoked,
    Listener,
    Logged,
    MessageSent,
    OrbitResumed,
    PingUrlChanged,
    ProblemCleared,
    ProblemRaised,
    ProjectChanged,
    ProposalDisplaced,
    Purged,
    Renamed,
    RunClosed,
    RunCostReported,
    RunOpened,
    RunWentSilent,
    SignInChanged,
    TableChanged,
    TableWritten,
    TaskAdded,
    TaskChanged,
    TaskClaimed,
    TaskFinished,
    TaskReady,
    WakeFailed,
    on,
)
from app.files.content_routes import shared as files_shared_routes
from app.files.content_routes import with_key as files_with_key_routes
from app.files.content_routes import with_link as files_with_link_routes
from app.files.jobs import clear_abandoned_uploads, erase_blob, extract_text, extract_text_again, queue_outdated_texts
from app.files.models import Blob, BlobClaim, File, FileVersion, Share, Upload
from app.files.readers import FILE_READER
from app.files.resolutions import FILE_CHANGE_ITEMS
from app.files.routes import router as files_routes
from app.files.tools import file_commit, file_init, file_put_text
from app.health.metrics_routes import router as metrics_routes
from app.health.routes import open_router as health_open_routes
from app.health.routes import router as health_routes
from app.heartbeat.tools import heartbeat
from app.inbox.kinds import InboxKind
from app.inbox.models import InboxItem
from app.inbox.problems import PROBLEM_ITEMS, WAKE_LOOP_ITEMS
from app.inbox.routes import router as inbox_routes
from app.inbox.service import erase_items, file_old_items
from app.index.jobs import embed_document, follow_a_move, queue_missing_vectors, warm_up_search
from app.index.models import IndexedDocument, PassageVector, Removal, Space
from app.index.reindexing import reindex_documents
from app.links.models import Mention, Place
from app.links.recording import erase_place, find_links, follow_links
from app.listing.tools import list_things
from app.macs.models import Disclosure, Mac, MacCall
from app.macs.relay_routes import router as relay_routes
from app.macs.resolutions import MAC_CALL_ITEMS
from app.macs.routes import callers_router as macs_callers_routes
from app.macs.routes import router as macs_routes
from app.macs.service import check_mac_grant, wake_macs, wake_resumed_mac
from app.macs.sweeps import erase_mac_content, expire_mac_calls, mark_silent_macs
from app.macs.tools import mac_call, mac_tools
from app.messages.models import Delivery, Message
from app.messages.resolutions import QUESTION_ITEMS
from app.messages.routes import router as messages_routes
from app.messages.tools import message
from app.news.models import Untold
from app.news.queueing import prune_news, queue_decision, queue_message
from app.news.telling import OWNERS_NEWS
from app.notifications.jobs import deliver_notices, prune_delivery_log
from app.notifications.listeners import erase_notices, follow_renamed_agent, queue_notices
from app.notifications.models import Destination, Notice
from app.notifications.outbox import NoticeCheck
from app.notifications.routes import router as notifications_routes
from app.oauth.expiry import expire_oauth
from app.oauth.models import OAuthClient, OAuthGrant, OAuthRequest
from app.oauth.routes import protocol as oauth_protocol_routes
from app.oauth.routes import router as oauth_routes
from app.pings.models import PingStart, PingUrl
from app.pings.routes import owner_router as pings_owner_routes
from app.pings.routes import ping_router as ping_routes
from app.projects.models import Alias, Project
from app.retention.listeners import file_waiting_results
from app.retention.sweeps import delete_what_is_old
from app.roster.new_keys import check_new_key
from app.roster.resolutions import INSTRUCTIONS_ITEMS
from app.roster.routes import agent_router as roster_agent_routes
from app.roster.routes import project_router as roster_project_routes
from app.roster.tools import declare, ready, update_self
from app.runners.approvals import START_REQUESTS, follow_start_requests, refuse_unapproved_claim
from app.runners.limits import report_missing_prices
from app.runners.listeners import (
    end_token,
    end_tokens_of_key,
    erase_work,
    excuse_resting_agents,
    follow_agent,
    forget_run_tokens,
    wake_runners,
    watch_cost,
)
from app.runners.models import Cause, Launch, Posting, Runner
from app.runners.routes import router as runners_routes
from app.runners.routes import runner_router as runner_routes
from app.runs.items import erase_titles
from app.runs.lifecycle import mark_silent_runs
from app.runs.models import AgentState, Receipt, ReceiptItem, Run, RunItem, RunSpan, SpanGiven, SpanRuns
from app.runs.routes import router as runs_routes
from app.runs.spans import sum_runs
from app.runs.stream_routes import router as stream_routes
from app.runs.tools import event
from app.search.readers import DECISION_READER, ENTRY_READER, MESSAGE_READER
from app.search.routes import router as search_routes
from app.search.tools import get, search
from app.secrets.raising import ARGUMENT_CHECK, check_earlier_documents, report_credentials
from app.secrets.redacting import SECRET_ITEMS
from app.supervision.absence_listeners import account_for_absence
from app.supervision.answer_wakes import wake_asker, wake_for_missed_answer
from app.supervision.listeners import check_budget, check_for_empty_runs, clear_failures_to_start, follow_settings
from app.supervision.models import Unanswered
from app.supervision.routes import agent_router as supervision_agent_routes
from app.supervision.routes import owner_router as supervision_owner_routes
from app.supervision.sweeps import flag_missed_runs, prune_old_events, renew_budgets
from app.supervision.task_wakes import count_hops, wake_assignee, wake_for_next_task
from app.supervision.wake_listeners import check_wake, report_failed_wake, wake_recipients
from app.sync.models import SyncedFolder, SyncedItem
from app.sync.routes import router as sync_routes
from app.tables.jobs import index_stale_parts
from app.tables.models import Table, TablePart, TableProposal, TableRow, TableVersion
from app.tables.proposals import TABLE_CHANGE_ITEMS
from app.tables.routes import router as tables_routes
from app.tables.sources import TABLE_READER
from app.tables.staging import take_back_broken_imports
from app.tables.tools import table_get, table_list, table_write
from app.tasks.asking import TaskPart
from app.tasks.lifecycle import release_held_tasks
from app.tasks.models import Blocker, Claim, Note, Task
from app.tasks.purging import forget_result
from app.tasks.resolutions import TASK_ITEMS
from app.tasks.routes import router as tasks_routes
from app.tasks.service import TASK_READER
from app.tasks.sweeps import flag_untaken_tasks, follow_task_times
from app.tasks.tools import task_add, task_claim, task_update
from app.transfer.models import Imported
from app.transfer.origins import forget_import
from app.transfer.revocations import log_revocation, log_revocations
from app.transfer.routes import router as transfer_routes
from app.verdicts.listeners import (
    take_back_on_return,
    take_back_on_undo,
    tell_of_decision,
    tell_of_displacement,
    tell_of_entry,
    tell_of_resolution,
)
from app.verdicts.telling import erase_verdicts
from app.why.routes import router as why_routes


@dataclass(frozen=True)
class Feature:
    name: str
    tables: Sequence[type[Base]] = ()
    routers: Sequence[APIRouter] = ()
    tools: Sequence[Tool] = ()
    # An event's listeners run in the order of this file.
    listeners: Sequence[Listener] = ()
    jobs: Sequence[JobKind] = ()
    sweeps: Sequence[Sweep] = ()
    loops: Sequence[Loop] = ()
    inbox_kinds: Sequence[InboxKind] = ()
    # For `orbit_get`.
    readers: Sequence[Source] = ()
    notice_checks: Sequence[NoticeCheck] = ()
    task_parts: Sequence[TaskPart] = ()
    citables: Sequence[Citable] = ()
    news: Sequence[NewsSource] = ()
    write_checks: Sequence[WriteCheck] = ()

    def named_parts(self) -> list[object]:
        return [
            *self.tools,
            *self.write_checks,
            *self.jobs,
            *self.sweeps,
            *self.loops,
            *self.inbox_kinds,
            *self.readers,
            *self.notice_checks,
            *self.task_parts,
            *self.citables,
            *self.news,
        ]


FEATURES = [
    Feature("core", tables=[FeedItem, Job, AnsweredRequest, StateValue], sweeps=[number_feed, forget_old_requests]),
    Feature("access", tables=[Key, SignIn, SignInLink], routers=[access_routes, own_key_routes, sign_in_routes]),
    Feature(
        "index",
        tables=[IndexedDocument, Removal, Space, PassageVector],
        listeners=[on(Renamed, follow_a_move)],
        jobs=[embed_document, reindex_documents],
        sweeps=[queue_missing_vectors],
        loops=[warm_up_search],
    ),
    Feature(
        "inbox",
        tables=[InboxItem],
        routers=[inbox_routes],
        listeners=[on(Purged, erase_items)],
        sweeps=[file_old_items],
        inbox_kinds=[*PROBLEM_ITEMS, WAKE_LOOP_ITEMS],
    ),
    Feature(
        "notifications",
        tables=[Destination, Notice],
        routers=[notifications_routes],
        listeners=[
            on(ProblemRaised, queue_notices),
            on(ProblemCleared, queue_notices),
            on(InboxOpened, queue_notices),
            on(EntryFiled, queue_notices),
            on(DecisionFiled, queue_notices),
            on(MessageSent, queue_notices),
            on(TaskAdded, queue_notices),
            on(TaskClaimed, queue_notices),
            on(TaskChanged, queue_notices),
            on(TaskFinished, queue_notices),
            on(Renamed, follow_renamed_agent),
            on(Purged, erase_notices),
        ],
        sweeps=[prune_delivery_log],
        loops=[deliver_notices],
    ),
    Feature("projects", tables=[Project, Alias]),
    Feature("agents", tables=[Agent, InstructionsVersion]),
    Feature(
        "runs",
        tables=[Run, AgentState, RunItem, Receipt, ReceiptItem, RunSpan, SpanRuns, SpanGiven],
        routers=[runs_routes, stream_routes],
        tools=[event],
        listeners=[on(Purged, erase_titles)],
        sweeps=[mark_silent_runs, sum_runs],
    ),
    Feature("citations", tables=[Citation, Correction, Mark], listeners=[on(Purged, erase_citations)]),
    Feature(
        "costs",
        tables=[Price],
        routers=[costs_routes],
        listeners=[
            on(AgentChanged, follow_agents_model),
            on(RunCostReported, check_project_budget),
            on(ProjectChanged, check_project_budget),
            on(Renamed, check_project_budget),
        ],
        sweeps=[renew_project_budgets],
    ),
    Feature("pings", tables=[PingUrl, PingStart], routers=[ping_routes, pings_owner_routes]),
    Feature(
        "decisions",
        tables=[Decision, DecisionVersion],
        routers=[decisions_routes],
        tools=[decide],
        inbox_kinds=[DECISION_ITEMS],
    ),
    Feature(
        "messages", tables=[Message, Delivery], routers=[messages_routes], tools=[message], inbox_kinds=[QUESTION_ITEMS]
    ),
    Feature(
        "entries",
        tables=[Entry, EntryVersion, Attachment, JudgedClaim],
        routers=[entries_routes],
        tools=[result],
        listeners=[on(Purged, erase_attachment)],
        inbox_kinds=[RESULT_ITEMS, RATIFICATION_ITEMS],
    ),
    Feature(
        "tables",
        tables=[Table, TableVersion, TableRow, TablePart, TableProposal],
        routers=[tables_routes],
        tools=[table_write, table_get, table_list],
        jobs=[index_stale_parts],
        sweeps=[take_back_broken_imports],
        inbox_kinds=[TABLE_CHANGE_ITEMS],
        readers=[TABLE_READER],
    ),
    Feature(
        "files",
        tables=[Blob, BlobClaim, File, FileVersion, Upload, Share],
        routers=[files_with_key_routes, files_with_link_routes, files_shared_routes, files_routes],
        tools=[file_put_text, file_init, file_commit],
        jobs=[erase_blob, extract_text, extract_text_again],
        sweeps=[clear_abandoned_uploads, queue_outdated_texts],
        inbox_kinds=[FILE_CHANGE_ITEMS],
        readers=[FILE_READER],
    ),
    Feature(
        "tasks",
        tables=[Task, Blocker, Note, Claim],
        routers=[tasks_routes],
        tools=[task_add, task_claim, task_update],
        listeners=[on(RunClosed, release_held_tasks), on(RunWentSilent, release_held_tasks), on(Purged, forget_result)],
        sweeps=[follow_task_times, flag_untaken_tasks],
        inbox_kinds=TASK_ITEMS,
        readers=[TASK_READER],
    ),
    Feature(
        "asks",
        tables=[Ask, AnswerLink],
        routers=[asks_routes],
        tools=[ask],
        listeners=[
            on(TaskFinished, dismiss_asks_of_cancelled_task),
            on(RunClosed, acknowledge_answers),
            on(Purged, erase_asks_of_task),
        ],
        sweeps=[expire_asks],
        inbox_kinds=[ASK_ITEMS],
        notice_checks=[RESUME_CHECK],
        task_parts=[ASKS_OF_TASK],
    ),
    Feature(
        "links",
        tables=[Place, Mention],
        listeners=[on(EntryFiled, follow_links), on(EntryChanged, follow_links), on(Purged, erase_place)],
        jobs=[find_links],
    ),
    Feature(
        "runners",
        tables=[Runner, Posting, Launch, Cause],
        routers=[runners_routes, runner_routes],
        listeners=[
            on(TaskReady, wake_runners),
            on(TaskChanged, wake_runners),
            on(TaskFinished, wake_runners),
            on(MessageSent, wake_runners),
            on(AskEnded, wake_runners),
            on(TaskClaimed, refuse_unapproved_claim),
            on(RunCostReported, watch_cost),
            on(RunClosed, end_token),
            on(RunWentSilent, end_token),
            on(KeyRevoked, end_tokens_of_key),
            on(AgentChanged, follow_agent),
            on(Purged, erase_work),
        ],
        sweeps=[follow_start_requests, excuse_resting_agents, report_missing_prices, forget_run_tokens],
        inbox_kinds=[START_REQUESTS],
    ),
    Feature(
        "verdicts",
        listeners=[
            on(InboxResolved, tell_of_resolution),
            on(DecisionChanged, tell_of_decision),
            on(EntryChanged, tell_of_entry),
            on(ProposalDisplaced, tell_of_displacement),
            on(InboxReopened, take_back_on_undo),
            on(InboxOpened, take_back_on_return),
            on(Purged, erase_verdicts),
        ],
    ),
    Feature(
        "conflicts",
        tables=[Dispute],
        tools=[check],
        listeners=[
            on(EntryFiled, check_later),
            on(EntryChanged, check_later),
            on(DecisionFiled, check_later),
            on(DecisionChanged, check_later),
            on(Purged, erase_conflicts),
        ],
        jobs=[check_for_conflicts],
        sweeps=[withdraw_expired_conflicts],
        inbox_kinds=[CONFLICT_ITEMS],
    ),
    Feature(
        "corrections",
        listeners=[
            on(EntryFiled, notice_entry),
            on(EntryChanged, notice_entry),
            on(DecisionChanged, notice_decision),
            on(InboxResolved, notice_verdict),
            on(InboxReopened, notice_undo),
            on(EntryFiled, follow_item),
            on(DecisionFiled, follow_item),
            on(FileStored, follow_item),
            on(TableWritten, follow_item),
            on(EntryChanged, follow_item),
            on(DecisionChanged, follow_item),
            on(FileChanged, follow_item),
            on(FileRead, follow_item),
            on(TableChanged, follow_item),
            on(Purged, erase_from_corrections),
        ],
        jobs=[mark_outdated, judge_repeat, review_marks_of_table],
        inbox_kinds=[OUTDATED_ITEMS],
        citables=CITABLES,
    ),
    Feature(
        "news",
        tables=[Untold],
        listeners=[
            on(MessageSent, queue_message),
            on(DecisionFiled, queue_decision),
            on(DecisionChanged, queue_decision),
        ],
        sweeps=[prune_news],
        news=[OWNERS_NEWS],
    ),
    Feature(
        "supervision",
        tables=[Unanswered],
        routers=[supervision_owner_routes, supervision_agent_routes],
        listeners=[
            on(OrbitResumed, account_for_absence),
            on(RunOpened, clear_failures_to_start),
            on(RunClosed, check_for_empty_runs),
            on(RunCostReported, check_budget),
            on(AgentChanged, follow_settings),
            on(MessageSent, wake_recipients),
            on(TaskAdded, count_hops),
            on(TaskChanged, count_hops),
            on(TaskReady, wake_assignee),
            on(RunClosed, wake_for_next_task),
            on(AskEnded, wake_asker),
            on(RunClosed, wake_for_missed_answer),
            on(RunWentSilent, wake_for_missed_answer),
            on(WakeFailed, report_failed_wake),
        ],
        sweeps=[flag_missed_runs, prune_old_events, renew_budgets],
        notice_checks=[NoticeCheck("wake", check_wake)],
    ),
    Feature(
        "macs",
        tables=[Mac, MacCall, Disclosure],
        routers=[relay_routes, macs_routes, macs_callers_routes],
        tools=[mac_tools, mac_call],
        listeners=[on(KeyCreated, check_mac_grant), on(AgentChanged, wake_resumed_mac), on(MessageSent, wake_macs)],
        sweeps=[expire_mac_calls, mark_silent_macs, erase_mac_content],
        inbox_kinds=[MAC_CALL_ITEMS],
    ),
    Feature(
        "search", routers=[search_routes], tools=[search, get], readers=[ENTRY_READER, DECISION_READER, MESSAGE_READER]
    ),
    Feature(
        "roster",
        routers=[roster_agent_routes, roster_project_routes],
        tools=[declare, ready, update_self],
        listeners=[on(KeyCreated, check_new_key)],
        inbox_kinds=[INSTRUCTIONS_ITEMS],
    ),
    Feature(
        "transfer",
        tables=[Imported],
        routers=[transfer_routes],
        listeners=[
            on(Purged, forget_import),
            on(KeyRevoked, log_revocation),
            on(FileShared, log_revocation),
            on(SignInChanged, log_revocation),
            on(PingUrlChanged, log_revocation),
        ],
        sweeps=[log_revocations],
    ),
    Feature("sync", tables=[SyncedFolder, SyncedItem], routers=[sync_routes]),
    Feature("retention", listeners=[on(AgentChanged, file_waiting_results)], sweeps=[delete_what_is_old]),
    Feature(
        "secrets",
        listeners=[
            on(CredentialsIndexed, report_credentials),
            on(Logged, report_credentials),
            on(RunClosed, report_credentials),
        ],
        sweeps=[check_earlier_documents],
        inbox_kinds=[SECRET_ITEMS],
        write_checks=[ARGUMENT_CHECK],
    ),
    Feature("heartbeat", tools=[heartbeat]),
    Feature("why", routers=[why_routes]),
    Feature("listing", tools=[list_things]),
    Feature("briefing", routers=[briefing_routes], sweeps=[send_morning_edition]),
    Feature("health", routers=[metrics_routes, health_open_routes, health_routes]),
    Feature(
        "oauth",
        tables=[OAuthClient, OAuthRequest, OAuthGrant],
        routers=[oauth_protocol_routes, oauth_routes],
        sweeps=[expire_oauth],
    ),
]

WIRING = Wiring(
    (part for feature in FEATURES for part in feature.named_parts()),
    (listener for feature in FEATURES for listener in feature.listeners),
)
TOOLS = WIRING.of(Tool)
