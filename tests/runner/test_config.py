"""runner.toml, and the commands that write, check and install it."""

import plistlib
import sys

import pytest

from orbit_client import NotConfigured
from orbit_runner.config import load
from tests.cli.conftest import cli, database, user_home  # noqa: F401
from tests.support import needs

GOOD = '''max_parallel = 2

[agents.job]
kind = "command"
prompt = """Two
lines"""
command = [
    "sh",
]
folder = "/"
'''
MISTAKES = [
    ("max_parallel = 2", "max_parallel = 0", 1, "whole number"),
    ('"command"', '"comand"', 4, "must be one of"),
    ('"command"', "“command”", 4, "straight quotes"),
    ('lines"""', "lines", 5, "not valid TOML"),
    ('"sh",', '"no-such-program",', 7, "no program 'no-such-program'"),
    ('[\n    "sh",\n]', '"sh job.sh"', 7, "must be a list"),
    ('folder = "/"', 'foldr = "/"', 10, "Did you mean folder?"),
    ('folder = "/"', "", 3, "needs a line with folder"),
    ('"/"', '"shop"', 10, "must start with /"),
    ('"/"', '"/no/such"', 10, "no folder /no/such"),
    ('"/"\n', '"/"\nworktree = true', 11, "git repository"),
    ('"/"\n', '"/"\nworktree = "no"', 11, "true or false"),
    ('"/"\n', '"/"\nschedule = "7 * *"', 11, "not a schedule"),
    ('"/"\n', '"/"\naccept_from = ["team:x"]', 11, "team:x"),
    ('"/"\n', '"/"\nmax_usd = nan', 11, "above 0"),
    ('"/"\n', '"/"\nmax_parallel = 1', 11, "belongs at the top"),
    ('"/"\n', '"/"\nenv.ORBIT_KEY = "x"', 11, "cannot set"),
    ('"/"\n', '"/"\n[agents.Job]', 11, "same agent"),
    ('"/"\n', '"/"\n[agents.job]', 11, "not valid TOML"),
    ("agents.job", "agents.owner", 3, "cannot be an agent's name"),
    ("agents.job", "agent.job", 3, "Did you mean agents?"),
]


def test_each_mistake_names_its_line_however_the_file_was_saved(home):
    path = home / "runner.toml"
    path.write_text(GOOD)
    clean = load(home)
    for encoding, newline in (("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")):
        path.write_text(GOOD, encoding, newline=newline)
        assert load(home) == clean
        for old, new, line, words in MISTAKES:
            path.write_text(GOOD.replace(old, new), encoding, newline=newline)
            with pytest.raises(NotConfigured) as caught:
                load(home)
            assert str(caught.value).startswith(f"{path}, line {line}: ") and words in str(caught.value), new


def test_init_writes_a_file_that_check_accepts_and_a_service_can_run(cli, orbit, owner, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    assert "orbit runner init" in cli("runner", status=1).err
    (folder := tmp_path / 'My "Shop"').mkdir()
    cli("runner", "init", "--folder", folder)
    assert [(each.folder, each.project) for each in load(orbit.home).agents.values()] == [(str(folder), "my-shop")]
    assert "exists already" in cli("runner", "init", status=1).err
    assert "accepts the key" in cli("runner", "check").out
    assert (owner.get("/runners")["items"], owner.get("/agents")["items"]) == ([], [])

    monkeypatch.setenv("ORBIT_OWNER_KEY", owner.key)
    unit = cli("service", "install", "--runner", "--print").out
    assert '"runner"\n' in unit and "PATH=/usr/bin:/bin" in unit and owner.key not in unit
    with monkeypatch.context() as on_a_mac:
        on_a_mac.setattr(sys, "platform", "darwin")
        assert plistlib.loads(cli("service", "install", "--runner", "--print").out.encode())["Label"].endswith("runner")

    monkeypatch.setenv("ORBIT_KEY", owner.key)
    assert "role runner, not owner" in cli("runner", "check", status=1).err


def test_claude_code_starts_without_its_sandbox_only_if_the_file_says_so(cli, orbit, tmp_path, monkeypatch):  # noqa: F811
    (programs := tmp_path / "bin").mkdir()
    for name in ("claude", "bwrap"):
        (programs / name).touch(0o755)
    (programs / "git").symlink_to(needs.program("git"))
    monkeypatch.setenv("PATH", str(programs))
    monkeypatch.setattr(sys, "platform", "linux")
    for words in (("init", "--folder", programs), ("check",), ()):
        refusal = cli("runner", *words, status=1).err
        assert all(each in refusal for each in ("line 5", "sandbox needs socat.", "sandbox = false"))
    path = orbit.home / "runner.toml"
    path.write_text((written := path.read_text()) + "sandbox = false\n")
    assert load(orbit.home).agents["coder"].options["sandbox"] is False
    path.write_text(written)
    (programs / "socat").touch(0o755)
    assert "sandbox" not in load(orbit.home).agents["coder"].options
