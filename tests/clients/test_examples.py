"""The examples in Settings, run as they are written. Those in the docs are run by `tests/compatibility`."""

import subprocess
import sys

import pytest

from app.access.snippets import Connection, all_snippets
from tests.support.servers import environment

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


def finished_runs(owner):
    return {run["agent_id"] for run in owner.get("/runs")["items"] if run["status"] == "completed"}


def test_the_snippets(execute, orbit, tmp_path):
    snippets = {each.client: each.text for each in all_snippets(Connection(orbit.url, orbit.agent_key))}
    execute("python", snippets["python"])
    assert "Hello from Python" in execute("sh", snippets["curl"])
    (tmp_path / "job").touch(0o755)
    (tmp_path / "job").write_text("#!/bin/sh\n")
    execute("sh", "set -a\n" + snippets["cron"].replace("0 7 * * * ", "", 1))
    assert finished_runs(orbit.owner) == {"scout", "my-job"}
