"""What a start leaves for later, and that the first callers get it all the same."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from alembic.script import ScriptDirectory

import migrations
from app.core.credentials import finding
from app.core.revisions import known_revisions
from tests.support.clock import eventually
from tests.support.servers import environment, server_process

NOT_AT_THE_START = {
    *("mcp", "mcp_types", "cryptography", "alembic", "psycopg", "apprise", "kingfisher"),
    *("web", "jinja2", "markdown_it", "xlsxwriter", "tomlkit", "httpx2", "apscheduler.schedulers"),
    *("huggingface_hub", "onnxruntime", "tokenizers", "torch", "pypdfium2", "anydoc", "python_calamine", "xlrd"),
}
START = """
import asyncio, sys
import app.serve
from app.core.arguments.inputs import Input
from app.core.http.late_route import LateRoute
from app.core.settings import Settings
from app.main import create_app, open_runtime

async def start_and_stop(app):
    async with app.router.lifespan_context(app):
        pass

with open_runtime(Settings.load()) as runtime:
    app = create_app(runtime, background=False, late_dashboard=True)
    asyncio.run(start_and_stop(app))
routes = [route for route in app.routes if isinstance(route, LateRoute)]
assert len(routes) > 150 and not [route.path for route in routes if "dependant" in vars(route)]
assert not Input.__pydantic_complete__
print(*sys.modules)
"""


@pytest.fixture
def database():
    return "sqlite"


def test_a_start_on_a_current_schema_loads_and_builds_nothing_that_can_wait(home, database_url):
    loaded = subprocess.check_output([sys.executable, "-c", START], env=environment(home), text=True)
    assert NOT_AT_THE_START.intersection(loaded.split()) == set()


def test_callers_who_all_come_as_the_server_starts_are_answered_and_the_background_follows(home, database_url):
    heartbeat = {"agent_id": "scout", "status": "running"}
    calls = [
        ("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}),
        ("/oauth/register", {"redirect_uris": ["http://localhost/back"]}),
        ("/api/v1/tools/heartbeat", heartbeat),
        ("/api/v1/decisions", None),
        ("/sign-in", None),
    ] * 2
    with server_process(home) as orbit, ThreadPoolExecutor(len(calls)) as pool:
        headers = {"Authorization": f"Bearer {(home / 'owner.key').read_text()}", "Accept": "application/json"}
        with httpx2.Client(base_url=orbit.url, headers=headers, trust_env=False, timeout=60) as client:
            answers = list(pool.map(lambda c: client.request("POST" if c[1] else "GET", c[0], json=c[1]), calls))
            assert [answer.text for answer in answers if not answer.is_success] == []
            assert "orbit_heartbeat" in answers[0].text
            client.post("/api/v1/tools/result", json={"agent_id": "scout", "content": "Done."}).raise_for_status()
            eventually(lambda: client.get("/api/v1/status").json()["index_pending"] == 0, seconds=60)
    assert "Warning" not in (home / "server.log").read_text()


def test_the_migrations_file_names_give_alembics_history():
    history = ScriptDirectory(migrations.__path__[0]).walk_revisions()
    assert known_revisions() == [script.revision for script in history][::-1]


@pytest.mark.parametrize("path", ["/nowhere", "/api/v1/downloads/dead"])
def test_a_browsers_first_request_gets_a_page_even_if_it_is_refused(orbit, path):
    answer = orbit.http.get(path, headers={"Accept": "text/html"})
    assert answer.is_client_error and answer.headers["content-type"].startswith("text/html")


def test_the_rules_for_secrets_are_loaded_before_a_call_takes_the_write_lock(orbit, scout, monkeypatch):
    steps, scanner, write = [], finding._loaded_scanner(), orbit.runtime.database.write
    monkeypatch.setattr(finding, "_loaded_scanner", lambda: steps.append("rules") or scanner)
    monkeypatch.setattr(orbit.runtime.database, "write", lambda **how: steps.append("lock") or write(**how))
    scout.heartbeat(status="running")
    assert steps[0] == "rules" and "lock" in steps
