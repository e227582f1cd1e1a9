"""What the other features stand on: keys, the index, the Inbox, notices, agents and their runs."""

from app.access.models import Key, SignIn, SignInLink
from app.access.routes import own_key_router as own_key_routes
from app.access.routes import router as access_routes
from app.access.routes import sign_in_router as sign_in_routes
from app.agents.models import Agent, InstructionsVersion
from app.citations.citing import erase_citations
from app.citations.models import Citation, Correction, Mark
from app.core.feed.reading import number_feed
from app.core.storage.models import AnsweredRequest, FeedItem, Job, StateValue
from app.core.tools.repeats import forget_old_requests
from app.costs.budgets import check_project_budget, renew_project_budgets
from app.costs.models import Price
from app.costs.prices import follow_agents_model
from app.costs.routes import router as costs_routes
from app.events import (
    AgentChanged,
    DecisionFiled,
    EntryFiled,
    InboxOpened,
    MessageSent,
    ProblemCleared,
    ProblemRaised,
    ProjectChanged,
    Purged,
    Renamed,
    RunCostReported,
    TaskAdded,
    TaskChanged,
    TaskClaimed,
    TaskFinished,
    on,
)
from app.features.feature import Feature
from app.inbox.models import InboxItem
from app.inbox.problems import PROBLEM_ITEMS, WAKE_LOOP_ITEMS
from app.inbox.routes import router as inbox_routes
from app.inbox.service import erase_items, file_old_items
from app.index.jobs import embed_document, follow_a_move, queue_missing_vectors, warm_up_search
from app.index.memory import keep_releasing_memory
from app.index.models import IndexedDocument, PassageVector, Removal, Space
from app.index.reindexing import reindex_documents
from app.notifications.jobs import deliver_notices, prune_delivery_log
from app.notifications.listeners import erase_notices, follow_renamed_agent, queue_notices
from app.notifications.models import Destination, Notice
from app.notifications.routes import router as notifications_routes
from app.pings.models import PingStart, PingUrl
from app.pings.routes import owner_router as pings_owner_routes
from app.pings.routes import ping_router as ping_routes
from app.projects.models import Alias, Project
from app.runs.items import erase_titles
from app.runs.lifecycle import mark_silent_runs
from app.runs.models import AgentState, Receipt, ReceiptItem, Run, RunItem, RunSpan, SpanGiven, SpanRuns
from app.runs.routes import router as runs_routes
from app.runs.spans import sum_runs
from app.runs.stream_routes import router as stream_routes
from app.runs.tools import event

BASICS = [
    Feature("core", tables=[FeedItem, Job, AnsweredRequest, StateValue], sweeps=[number_feed, forget_old_requests]),
    Feature("access", tables=[Key, SignIn, SignInLink], routers=[access_routes, own_key_routes, sign_in_routes]),
    Feature(
        "index",
        tables=[IndexedDocument, Removal, Space, PassageVector],
        listeners=[on(Renamed, follow_a_move)],
        jobs=[embed_document, reindex_documents],
        sweeps=[queue_missing_vectors],
        loops=[warm_up_search, keep_releasing_memory],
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
]
