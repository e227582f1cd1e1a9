"""The checks of `orbit doctor`. A running server's own word counts over this shell's settings, which may differ."""

import os
import shutil
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any, Literal
from zoneinfo import ZoneInfo

import httpx2

from app.cli.checkup_database import describe_database
from app.cli.owner import owner_client
from app.core.errors import CannotStart
from app.core.home import exposed_in
from app.core.settings import LOOPBACK_NAMES, Settings
from app.index.meaning.encoders import chosen_model, load_encoder
from app.oauth.issuer import protects_tokens
from orbit_client import NotConfigured, OrbitError, Refused
from orbit_client.spelling import misspelling_of
from orbit_coding.session import ENDED
from orbit_wrapper import spool

_LOW_DISK_BYTES = 500 * 1024**2
_MOST_SKEW_SECONDS = 60

Verdict = tuple[Literal["ok", "warning", "problem"], str]


@dataclass(frozen=True)
class Running:
    url: str
    status: dict[str, Any]
    # How far its clock is ahead of this machine's.
    skew_seconds: float


def checkup() -> Iterator[tuple[str, Verdict]]:
    try:
        settings = Settings.load()
    except CannotStart as error:
        yield "settings", ("problem", str(error))
        return
    yield "home", _home(settings)
    server, verdict = _server()
    yield "server", verdict
    yield "database", _database(settings, server)
    yield "model", _served_model(server) if server else _local_model(settings)
    yield "clock", _clock(settings, server)
    yield "public URL", _public_url(settings, server)


def _home(settings: Settings) -> Verdict:
    home = settings.home
    if not home.exists():
        return "warning", f"{home} does not exist yet. `orbit serve` creates it."
    if not home.is_dir() or not os.access(home, os.R_OK | os.W_OK | os.X_OK):
        return "problem", f"{home} is not a folder that this user may write to."
    if exposed := exposed_in(home):
        return "problem", (
            f"The mode of {', '.join(map(str, exposed))} lets other users read. Restart Orbit, which restricts "
            "that, or use chmod 600 on a file and chmod 700 on a folder."
        )
    if home.stat().st_mode & stat.S_IWOTH and not home.stat().st_mode & stat.S_ISVTX:
        return "problem", f"Other users can replace the files in {home}. Restrict that with chmod 700."
    free = shutil.disk_usage(home).free
    if free < _LOW_DISK_BYTES:
        return "warning", f"{home} has only {free // 1024**2} MiB free. Writes are refused once the disk is full."
    if reports := spool.waiting():
        return "warning", (
            f"Reports of `orbit run` wait to be sent: {len(reports)} in {reports[0].parent}. Each needs a run with "
            "the server and key that it was made for."
        )
    if sessions := list(home.glob(f"hooks/sessions/*{ENDED}")):
        return "warning", f"Reports of coding sessions wait to be sent: {len(sessions)}. The next session sends them."
    if refused := spool.set_aside():
        return "warning", f"Output of `orbit run` could not be sent: see the .refused files in {refused[0].parent}."
    return "ok", f"{home}, {free / 1024**3:.1f} GiB free"


def _server() -> tuple[Running | None, Verdict]:
    try:
        with owner_client(timeout=10) as orbit:
            status = orbit.api.get("/status")
            sent_at = orbit.api.http.get(f"{orbit.api.url}/healthz").headers.get("date")
    except Refused as refusal:
        return None, ("problem", f"It refused the owner's key. {refusal}")
    except NotConfigured as error:
        # A key file that is missing only means that Orbit has not been started yet.
        is_set = any(name in os.environ or misspelling_of(name) for name in ("ORBIT_KEY", "ORBIT_URL"))
        return None, ("problem" if is_set else "warning", str(error))
    except (OrbitError, httpx2.RequestError) as error:
        return None, ("warning", str(error))
    skew = (parsedate_to_datetime(sent_at) - datetime.now(UTC)).total_seconds() if sent_at else 0
    server = Running(orbit.api.url, status, skew)
    if status["version"] != version("orbit"):
        return server, ("warning", f"It is version {status['version']}, and this is {version('orbit')}. Restart it.")
    return server, ("ok", f"Orbit {status['version']} at {server.url}")


def _database(settings: Settings, server: Running | None) -> Verdict:
    if (
        server
        and not settings.database_url
        and (server.status["database"] != "sqlite" or not settings.sqlite_path.exists())
    ):
        return "ok", f"{server.status['database']}, which the server can read"
    try:
        return "ok", describe_database(settings)
    except CannotStart as error:
        return "problem", str(error)


def _served_model(server: Running) -> Verdict:
    index = server.status["search"]
    how = "with the former model" if index.get("former_in_use") else "by keyword"
    if index["state"] == "unavailable":
        return "problem", f"The server cannot load {index['model']} ({index['problem']}), and searches {how}."
    if index["state"] == "loading":
        return "warning", f"The server is still loading {index['model']}, and searches {how} until then."
    if index.get("reranker_state") == "unavailable":
        return "warning", f"The server cannot load the reranker {index['reranker']}. Its log says why."
    if index["state"] == "off":
        return "ok", "None, by choice: search is by keyword"
    return "ok", f"{index['model']}, {index['embedded']:,} of {index['total']:,} items embedded"


def _local_model(settings: Settings) -> Verdict:
    if (name := chosen_model(settings)) is None:
        return "ok", "None, by choice: search is by keyword"
    try:
        return "ok", f"{name}, {len(load_encoder(name).encode_query('Orbit'))} dimensions"
    except Exception as error:  # The hub, the tokenizer and each runtime have errors of their own.
        return "problem", f"Cannot load {name}, so search would be by keyword only: {error}"


def _clock(settings: Settings, server: Running | None) -> Verdict:
    zone = server.status["timezone"] if server else settings.timezone
    there, here = datetime.now(ZoneInfo(zone)), datetime.now(UTC).astimezone()
    if server and abs(server.skew_seconds) > _MOST_SKEW_SECONDS:
        return "warning", f"The server's clock is {abs(server.skew_seconds):.0f} s off this machine's."
    if there.utcoffset() != here.utcoffset():
        return "warning", (
            f"It is {there:%H:%M} in Orbit's zone, {zone}, and {here:%H:%M} on this machine. Days and schedules "
            "follow Orbit's; ORBIT_TIMEZONE sets it."
        )
    return "ok", f"{zone}, where it is {there:%H:%M}"


def _public_url(settings: Settings, server: Running | None) -> Verdict:
    url = server.status["public_url"] if server else settings.base_url
    is_local = httpx2.URL(url).host in LOOPBACK_NAMES
    if server and url != server.url:
        try:
            httpx2.get(f"{url}/healthz", timeout=10, trust_env=not is_local).raise_for_status().json()["status"]
        except (httpx2.HTTPError, ValueError, KeyError, TypeError) as error:
            cause = str(error).partition("\n")[0] or type(error).__name__
            return "problem", f"{url} does not lead to Orbit from here ({cause}). Check ORBIT_PUBLIC_URL and the proxy."
    if not protects_tokens(url):
        return "warning", f"{url} is not HTTPS: keys travel in the clear, and OAuth is off."
    return "ok", f"{url}, for this machine only" if is_local else url
