"""What follows and steers the work: runners, verdicts, conflicts, corrections, supervision and Macs."""

from app.conflicts.jobs import check_for_conflicts, check_later, erase_conflicts, withdraw_expired_conflicts
from app.conflicts.models import Dispute
from app.conflicts.resolutions import CONFLICT_ITEMS
from app.conflicts.tools import check
from app.corrections.judging import judge_repeat
from app.corrections.marking import follow_item, mark_outdated, review_marks_of_table
from app.corrections.noticing import notice_decision, notice_entry, notice_undo, notice_verdict
from app.corrections.purging import erase_from_corrections
from app.corrections.resolutions import OUTDATED_ITEMS
from app.corrections.subjects import CITABLES
from app.events import (
    AgentChanged,
    AskEnded,
    DecisionChanged,
    DecisionFiled,
    EntryChanged,
    EntryFiled,
    FileChanged,
    FileRead,
    FileStored,
    InboxOpened,
    InboxReopened,
    InboxResolved,
    KeyCreated,
    KeyRevoked,
    MessageSent,
    OrbitResumed,
    ProposalDisplaced,
    Purged,
    RunClosed,
    RunCostReported,
    RunOpened,
    RunWentSilent,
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
from app.features.feature import Feature
from app.macs.models import Disclosure, Mac, MacCall
from app.macs.relay_routes import router as relay_routes
from app.macs.resolutions import MAC_CALL_ITEMS
from app.macs.routes import callers_router as macs_callers_routes
from app.macs.routes import router as macs_routes
from app.macs.service import check_mac_grant, wake_macs, wake_resumed_mac
from app.macs.sweeps import erase_mac_content, expire_mac_calls, mark_silent_macs
from app.macs.tools import mac_call, mac_tools
from app.news.models import Untold
from app.news.queueing import prune_news, queue_decision, queue_message
from app.news.telling import OWNERS_NEWS
from app.notifications.outbox import NoticeCheck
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
from app.supervision.absence_listeners import account_for_absence
from app.supervision.answer_wakes import wake_asker, wake_for_missed_answer
from app.supervision.listeners import check_budget, check_for_empty_runs, clear_failures_to_start, follow_settings
from app.supervision.models import Unanswered
from app.supervision.routes import agent_router as supervision_agent_routes
from app.supervision.routes import owner_router as supervision_owner_routes
from app.supervision.sweeps import flag_missed_runs, prune_old_events, renew_budgets
from app.supervision.task_wakes import count_hops, wake_assignee, wake_for_next_task
from app.supervision.wake_listeners import check_wake, report_failed_wake, wake_recipients
from app.verdicts.listeners import (
    take_back_on_return,
    take_back_on_undo,
    tell_of_decision,
    tell_of_displacement,
    tell_of_entry,
    tell_of_hold,
    tell_of_resolution,
)
from app.verdicts.telling import erase_verdicts

OVERSIGHT = [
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
            on(InboxOpened, tell_of_hold),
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
]
