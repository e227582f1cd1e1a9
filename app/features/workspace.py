"""What spans the whole workspace, such as search, the heartbeat, the briefing and backups."""

from app.briefing.edition import send_morning_edition
from app.briefing.routes import router as briefing_routes
from app.events import (
    AgentChanged,
    CredentialsIndexed,
    FileShared,
    KeyCreated,
    KeyRevoked,
    Logged,
    PingUrlChanged,
    Purged,
    RunClosed,
    SignInChanged,
    on,
)
from app.features.feature import Feature
from app.health.metrics_routes import router as metrics_routes
from app.health.routes import open_router as health_open_routes
from app.health.routes import router as health_routes
from app.heartbeat.tools import heartbeat
from app.listing.tools import list_things
from app.oauth.expiry import expire_oauth
from app.oauth.models import OAuthClient, OAuthGrant, OAuthRequest
from app.oauth.routes import protocol as oauth_protocol_routes
from app.oauth.routes import router as oauth_routes
from app.retention.listeners import file_waiting_results
from app.retention.sweeps import delete_what_is_old
from app.roster.new_keys import check_new_key
from app.roster.resolutions import INSTRUCTIONS_ITEMS
from app.roster.routes import agent_router as roster_agent_routes
from app.roster.routes import project_router as roster_project_routes
from app.roster.tools import declare, ready, update_self
from app.search.readers import DECISION_READER, ENTRY_READER, MESSAGE_READER
from app.search.routes import router as search_routes
from app.search.tools import get, search
from app.secrets.raising import ARGUMENT_CHECK, check_earlier_documents, report_credentials
from app.secrets.redacting import SECRET_ITEMS
from app.sync.models import SyncedFolder, SyncedItem
from app.sync.routes import router as sync_routes
from app.transfer.models import Imported
from app.transfer.origins import forget_import
from app.transfer.revocations import log_revocation, log_revocations
from app.transfer.routes import router as transfer_routes
from app.why.routes import router as why_routes

WORKSPACE = [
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
