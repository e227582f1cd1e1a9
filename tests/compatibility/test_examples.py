"""The examples in today's docs and in those of 1.0.0, run as they are written against a real server."""

import os
import shutil
import socket
import subprocess
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.compatibility import old_code
from tests.compatibility.examples import commands
from tests.compatibility.old_code import ROOT, STORED
from tests.mac_agent.launcher import running
from tests.support.clock import eventually

PAGES = {str(path.relative_to(ROOT)): path.read_text() for path in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]}
PAGES |= {f"1.0.0/{name}": text for name, text in old_code.pages().items()}
# What the examples take for granted in the reader's home folder.
FILES = {
    "Notes/Plan.md": "# Plan\nShip in May.\n",
    "deck.pdf": "%PDF-1.4\n",
    "leads.csv": "email,stage,value\ninfo@example.com,won,900\n",
}
# A route, and words that it must answer after the page's examples.
EFFECTS = {
    "1.0.0/README.md": ("/runs", "Three leads"),
    "1.0.0/docs/api.md": ("/decisions", "department:sales"),
    "1.0.0/docs/backup.md": ("/entries?project=research", "Plan"),
    "1.0.0/docs/cli.md": ("/messages", "Look at kettles next"),
    "1.0.0/docs/connect.md": ("/entries", "Hello from curl"),
    "1.0.0/docs/files.md": ("/files", "deck.pdf"),
    "1.0.0/docs/mac-calls.md": ("/macs/studio/calls", "list_events"),
    "1.0.0/docs/spreadsheets.md": ("/tables/leads/rows?project=sales", "info@example.com"),
    "1.0.0/docs/tables.md": ("/tables", "leads"),
}


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def clock():
    return lambda: datetime.now(UTC)


@pytest.fixture
def follow(orbit, tmp_path, request):
    """Types a page's examples into one terminal, as a reader whose home folder holds this Orbit's."""
    reader = tmp_path / "reader"
    for folder in ("Notes", "Desktop", "Backups"):
        (reader / folder).mkdir(parents=True)
    for name, content in FILES.items():
        (reader / name).write_text(content)
    shutil.copy(STORED / "backup.zip", reader / "orbit-2031-01-31.zip")
    (reader / ".orbit").symlink_to(orbit.home)
    orbit.agent("scout").declare(role="Watches prices")
    orbit.owner.post("/entries", content="Teapot prices rose", project="sales")

    def follow(page):
        script = "\n".join(commands(page)).replace(":7420", f":{orbit.url.rpartition(':')[2]}")
        # Only these, so that no example can reach the configuration of the person who runs the tests.
        variables = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
        variables |= {"HOME": str(reader), "ORBIT_EMBEDDING_MODEL": "none", "BROWSER": "true"}
        variables["AGENT_KEY"] = orbit.agent_key
        if "orbit-mac run" in script:
            variables["MAC_KEY"] = orbit.agent("laptop", role="mac").key
        with ExitStack() as stack:
            if "/tools/mac_" in script:
                settings = {"ORBIT_URL": orbit.url, "ORBIT_KEY": orbit.agent("studio", role="mac").key}
                stack.enter_context(running(request.getfixturevalue("mac"), "run", **settings))
                eventually(lambda: any(mac["online"] for mac in orbit.owner.get("/macs")["items"]))
                variables["AGENT_KEY"] = orbit.agent("scout", mac_access=True).key
            # A proxy that accepts nothing keeps the examples on this machine.
            closed = stack.enter_context(socket.socket())
            closed.bind(("127.0.0.1", 0))
            variables |= {"all_proxy": f"http://127.0.0.1:{closed.getsockname()[1]}", "no_proxy": "127.0.0.1,localhost"}
            command = ["bash", "-c", f"{Path(__file__).with_name('terminal.sh').read_text()}\nset -x\n{script}"]
            options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            return subprocess.run(command, env=variables, cwd=reader, text=True, timeout=300, **options)

    return follow


@pytest.mark.parametrize("name", sorted({name for name, page in PAGES.items() if any(commands(page))} | set(EFFECTS)))
def test_the_examples_work(name, follow, orbit, owner):
    done = follow(PAGES[name])
    assert done.returncode == 0, done.stdout[-3000:]
    if name in EFFECTS:
        path, words = EFFECTS[name]
        assert words in owner.request("GET", path).raise_for_status().text
    # `orbit run` succeeds even when Orbit refuses its report.
    assert list(orbit.home.glob("spool/*.*")) == []


@pytest.mark.parametrize(
    "block",
    [
        "```sh\ncurl -s localhost:7420/api/v1/decisions | cat\ntrue\n```",
        "```console\n$ false\n```",
        "```python\nraise SystemExit(1)\n```",
        "```ruby\nputs 1\n```",
        "```\norbit status\n```",
        "<!-- not run: -->\n```sh\nfalse\n```",
    ],
    ids=["refused call", "console", "python", "unknown language", "no language", "mark without a reason"],
)
def test_a_wrong_example_fails(block, follow):
    assert follow(block).returncode != 0


def test_a_mark_excuses_only_the_next_example():
    assert list(commands("<!-- not run: needs a Mac -->\n```sh\nfirst\n```\n\n```sh\nsecond\n```")) == ["second\n"]
