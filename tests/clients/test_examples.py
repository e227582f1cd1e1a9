"""The examples in the docs and in Settings, run as they are written."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from app.access.snippets import Connection, all_snippets
from tests.support.servers import environment

DOCS = Path(__file__).parents[2] / "docs"
INTERPRETERS = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def execute(orbit, tmp_path):
    """As a user whose home folder holds this Orbit's."""
    (tmp_path / ".orbit").symlink_to(orbit.home)
    variables = environment(orbit.home, url=orbit.url) | {"HOME": str(tmp_path), "no_proxy": "*"}
    variables.pop("CLAUDE_CONFIG_DIR", None)

    def execute(language, code):
        return subprocess.check_output([*INTERPRETERS[language], code], env=variables, cwd=tmp_path, text=True)

    return execute


def examples(page):
    return re.findall(r"```(sh|python)\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


def finished_runs(owner):
    return {run["agent_id"] for run in owner.get("/runs")["items"] if run["status"] == "completed"}


def test_the_page_on_connecting(execute, owner, tmp_path):
    for example in examples("guides/connect.md"):
        execute(*example)
    assert finished_runs(owner) == {"disk-report", "scout", "shell"}
    assert (tmp_path / ".claude/skills/orbit/SKILL.md").read_text().startswith("---\nname: orbit\n")


def test_the_page_on_commands(execute, scout):
    scout.result(content="Teapot prices rose")
    assert "Teapot prices rose" in "".join(execute(*example) for example in examples("reference/cli.md"))
    context = scout.start(project="acme")
    assert (len(context["active_decisions"]), len(context["pending_messages"])) == (1, 1)


def test_the_snippets(execute, orbit, tmp_path):
    snippets = {each.client: each.text for each in all_snippets(Connection(orbit.url, orbit.agent_key))}
    execute("python", snippets["python"])
    assert "Hello from Python" in execute("sh", snippets["curl"])
    (tmp_path / "job").touch(0o755)
    (tmp_path / "job").write_text("#!/bin/sh\n")
    execute("sh", "set -a\n" + snippets["cron"].replace("0 7 * * * ", "", 1))
    assert finished_runs(orbit.owner) == {"scout", "my-job"}
