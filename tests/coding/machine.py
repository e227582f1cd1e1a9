"""A user's machine with the real `claude` and `codex`: a clean home folder, no account, and a scripted model."""

import os
import shlex
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.coding.model import scripted_model
from tests.coding.network import loopback_only

ROOT = Path(__file__).parents[2]
# The programs themselves. What npm puts on the path only starts these, and needs an install script or Node to do so.
_PROGRAMS = {"claude": "@anthropic-ai/claude-code-*/claude", "codex": "@openai/codex-*/vendor/*/bin/codex"}
_CODEX_CONFIG = """\
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features = {{ plugins = false, apps = false }}

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
stream_max_retries = 0
request_max_retries = 0
"""
HEADLESS = {
    "claude-code": ["claude", "-p", "--output-format", "json"],
    "codex": ["codex", "exec", "--json", "--skip-git-repo-check"],
}


class Machine:
    def __init__(self, folder, orbit_home, model, enter_network, temporary):
        self.model, self.home, self.repository = model, folder / "user", folder / "user/code/shop"
        programs, url = folder / "bin", f"http://127.0.0.1:{model.server_port}"
        for path in (programs, self.home / ".codex", self.repository):
            path.mkdir(parents=True)
        for name, pattern in _PROGRAMS.items():
            found = sorted((ROOT / "tests/node_modules").glob(pattern))
            if not found:
                pytest.skip(f"needs {name}, which `make dev` installs with npm")
            (programs / name).write_text(f'#!/bin/sh\nexec {shlex.join([*enter_network, str(found[0])])} "$@"\n')
            (programs / name).chmod(0o755)
        (self.home / ".codex/config.toml").write_text(_CODEX_CONFIG.format(url=url))
        (self.home / ".gitconfig").write_text("[user]\nname = Owner\nemail = owner@example.com\n")
        # Nothing is inherited, so the clients cannot find the settings or the account of whoever runs the tests.
        self.variables = {
            "HOME": str(self.home),
            "PATH": os.pathsep.join([str(programs), str(Path(sys.executable).parent), "/usr/bin", "/bin"]),
            "PYTHONPATH": str(ROOT),
            "TMPDIR": temporary,
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "ORBIT_HOME": str(orbit_home),
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "not-a-key",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        (self.repository / "prices.txt").write_text("tea 3\n")
        self.run("sh", "-c", "git init -qb main && git add . && git commit -qm Start")

    def start(self, *words, folder=None, variables=None, **options):
        options = {"stdin": subprocess.DEVNULL, "text": True} | options
        environment = self.variables | (variables or {})
        return subprocess.Popen(list(map(str, words)), cwd=folder or self.repository, env=environment, **options)

    def run(self, *words, status=0, stdin="", **options):
        """What it printed, stdout first."""
        process = self.start(*words, **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE), **options)
        out, err = process.communicate(stdin)
        assert process.returncode == status, out + err
        return out + err


@contextmanager
def clean_machine(folder, orbit):
    with (
        scripted_model() as model,
        loopback_only(model.server_port, int(orbit.url.rpartition(":")[2])) as enter_network,
        # Claude Code's sandbox makes sockets there, and pytest's paths can be too long for a socket.
        TemporaryDirectory() as temporary,
    ):
        yield Machine(folder, orbit.home, model, enter_network, temporary)
