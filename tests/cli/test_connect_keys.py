"""`orbit connect` keeps a key out of git, and never swaps a key for one that reaches further."""

import json
import re
import subprocess

import pytest

from app.access.snippets import MCP_CLIENTS
from app.cli.client_configs import config_path
from tests.support.servers import serving


def git(*arguments):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    return subprocess.check_output(["git", *who, *map(str, arguments)], text=True, stderr=subprocess.PIPE)


def stages_a_key():
    git("add", "-A")
    return "orbit_" in git("diff", "--cached")


def key_in(path):
    return re.search(r"orbit_[\w-]{43}", path.read_text())[0]


@pytest.fixture
def repository(tmp_path, user_home, monkeypatch):
    git("init", tmp_path / "repository")
    monkeypatch.chdir(tmp_path / "repository")
    git("commit", "--allow-empty", "-m", "First")
    return tmp_path / "repository"


@pytest.mark.parametrize("client", ["cursor", "codex"])
@pytest.mark.parametrize("place", ["root", "subfolder", "worktree", "unignored", "not yet a repository"])
def test_a_projects_key_is_never_staged(cli, orbit, repository, monkeypatch, client, place):
    folder = {"root": repository, "unignored": repository, "subfolder": repository / "a [b] *"}.get(place)
    folder = folder or repository.with_name("other")
    if place == "worktree":
        git("worktree", "add", folder)
    if place == "unignored":
        (repository / ".gitignore").write_text("!*.json\n!*.toml")
    folder.mkdir(exist_ok=True)
    monkeypatch.chdir(folder)
    cli("connect", client, "--here", "--write")
    if place == "not yet a repository":
        git("init")
    assert key_in(config_path(client, this_folder=True)) and not stages_a_key()


def test_a_named_file_and_a_link_into_a_repository_of_dotfiles_are_ignored_too(cli, orbit, repository, user_home):
    (user_home / ".claude.json").symlink_to(repository / "claude.json")
    cli("connect", "claude-code", "--write")
    cli("connect", "claude-desktop", "--file", "desktop.json")
    assert key_in(repository / "claude.json") and not stages_a_key()


def test_a_tracked_file_is_left_alone_and_no_key_is_made(cli, owner, repository):
    (repository / ".cursor").mkdir()
    (repository / ".cursor/mcp.json").write_text("{}")
    git("add", "-A")
    assert "git tracks it" in cli("connect", "cursor", "--here", "--write", "--project", "acme", status=1).err
    assert not stages_a_key() and len(owner.get("/keys")["items"]) == 3


@pytest.mark.parametrize("client", MCP_CLIENTS)
def test_writing_again_keeps_a_limited_key_until_it_is_revoked(cli, owner, client):
    path = config_path(client, this_folder=False)
    cli("connect", client, "--write", "--project", "acme")
    limited = key_in(path)
    cli("connect", client, "--write")
    assert key_in(path) == limited
    owner.delete(f"/keys/{next(key['id'] for key in owner.get('/keys')['items'] if key['projects'])}")
    assert "revoked" in cli("connect", client, "--write", status=1).err
    assert key_in(path) == limited


def test_a_new_agents_key_keeps_the_projects_of_the_one_it_replaces(cli, owner):
    cli("connect", "cursor", "--write", "--project", "acme")
    cli("connect", "cursor", "--write", "--agent", "coder")
    assert [key["projects"] for key in owner.get("/keys")["items"] if key["agent_id"] == "coder"] == [["acme"]]


def test_a_revoked_key_that_had_no_limits_gives_way_to_the_shared_one(cli, orbit, owner, tmp_path):
    old = owner.post("/keys", name="old")
    owner.delete(f"/keys/{old['id']}")
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"orbit": {"env": {"ORBIT_KEY": old["key"]}}}}))
    cli("connect", "claude-desktop", "--file", tmp_path / "mcp.json")
    assert key_in(tmp_path / "mcp.json") == orbit.agent_key


def test_a_key_that_comes_from_a_variable_is_not_replaced(cli, orbit, tmp_path):
    (tmp_path / "config.toml").write_text('[mcp_servers.orbit]\nbearer_token_env_var = "ACME_KEY"\n')
    assert "somewhere else" in cli("connect", "codex", "--file", tmp_path / "config.toml", status=1).err


def test_the_owners_key_is_not_handed_out_while_orbit_is_down(cli, settings, clock, monkeypatch):
    with serving(settings, clock) as orbit:
        monkeypatch.setenv("ORBIT_KEY", orbit.owner.key)
    assert cli("connect", "cursor", status=1).out == ""


def test_the_snippets_name_the_agent_that_the_key_is_bound_to(cli, orbit, monkeypatch):
    monkeypatch.setenv("ORBIT_KEY", orbit.agent("writer", role="agent").key)
    printed = cli("connect").out
    assert 'orbit.run("writer")' in printed and "--agent writer " in printed
