import json
import subprocess
from types import SimpleNamespace

import pytest

from app.cli.main import main
from tests.support import needs
from tests.support.servers import environment

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def user_home(tmp_path, monkeypatch):
    """An empty home for the user, so that no test reads or writes a real configuration."""
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    for name in ("XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "user"


@pytest.fixture
def cli(home, user_home, monkeypatch, capsys):
    """Runs `orbit` in this process. With `--json`, the result's `.json` is what it printed."""
    monkeypatch.setenv("ORBIT_HOME", str(home))

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as exited:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert exited.value.code == status, out + err
        return SimpleNamespace(out=out, err=err, json=json.loads(out) if "--json" in arguments and out else None)

    return run


@pytest.fixture
def start(home):
    def start(script, *options, agent="job", **settings):
        words = ["sh", "-c", script] if isinstance(script, str) else script
        command = [needs.program("orbit"), "run", "--agent", agent, *options, "--", *words]
        return subprocess.Popen(command, env=environment(home, **settings), **PIPES)

    return start


@pytest.fixture
def run(start):
    def run(*arguments, stdin=b"", **settings):
        process = start(*arguments, **settings)
        out, err = process.communicate(stdin)
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    return run
