import json
import shlex
import stat
import tomllib

import pytest

from app.access.snippets import MCP_CLIENTS, Connection, mcp_snippet
from app.cli.client_configs import config_path
from tests.support.api import Api, refusal


def existing(client, content):
    path = config_path(client, this_folder=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


@pytest.mark.parametrize("client", MCP_CLIENTS)
def test_printing_changes_nothing_and_writing_twice_changes_no_more(cli, orbit, user_home, client):
    assert orbit.agent_key in cli("connect", client).out
    assert not list(user_home.iterdir())
    path = config_path(client, this_folder=False)
    cli("connect", client, "--write")
    written = path.read_text()
    cli("connect", client, "--write")
    assert path.read_text() == written and orbit.agent_key in written and orbit.url in written
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_json_file_keeps_what_it_holds(cli, orbit):
    before = {"theme": "dünkel \ud83d", "mcpServers": {"other": {"command": "x"}, "orbit": {"command": "old", "t": 9}}}
    path = existing("cursor", b"\xef\xbb\xbf" + json.dumps(before).encode())
    cli("connect", "Cursor", "--write")
    entry = {"t": 9, "url": f"{orbit.url}/mcp", "headers": {"Authorization": f"Bearer {orbit.agent_key}"}}
    assert json.loads(path.read_text()) == before | {"mcpServers": {"other": {"command": "x"}, "orbit": entry}}


@pytest.mark.parametrize(
    "servers",
    [
        '[mcp_servers.other]\ncommand = "x"  # why\n\n[tui]\non = true\n\n[mcp_servers.orbit]\ncommand = "old"\n',
        'mcp_servers = { other = { command = "x" } }  # why\n',
        'mcp_servers.other.command = "x"  # why\nlater = 1\n',
    ],
)
def test_a_toml_file_keeps_its_settings_and_comments(cli, orbit, servers):
    path = existing("codex", f'model = "m"\n{servers}'.encode())
    expected = tomllib.loads(path.read_text())
    cli("connect", "codex", "--write")
    headers = {"Authorization": f"Bearer {orbit.agent_key}"}
    expected["mcp_servers"]["orbit"] = {"url": f"{orbit.url}/mcp", "http_headers": headers}
    assert tomllib.loads(path.read_text()) == expected and "# why" in path.read_text()


def test_a_symlinked_file_stays_a_symlink(cli, orbit, user_home):
    (user_home / "dotfile").write_text("")
    (user_home / ".claude.json").symlink_to("dotfile")
    cli("connect", "claude-code", "--write")
    assert orbit.agent_key in (user_home / "dotfile").read_text()


@pytest.mark.parametrize("content", [b"{oops", b"[]", b'{"mcpServers": []}', b"\xff\xfe"])
def test_a_file_that_cannot_be_edited_is_left_alone_and_no_key_is_made(cli, owner, content):
    path = existing("cursor", content)
    assert str(path) in cli("connect", "cursor", "--write", "--project", "acme", status=1).err
    assert (path.read_bytes(), len(owner.get("/keys")["items"])) == (content, 3)


def test_a_project_gets_a_bound_key_limited_to_it(cli, orbit, user_home, monkeypatch):
    monkeypatch.chdir(user_home)
    cli("connect", "claude-code", "--project", "Q3 Launch", "--here", "--write")
    entry = json.loads((user_home / ".claude.json").read_text())["projects"][str(user_home)]["mcpServers"]["orbit"]
    api = Api(orbit.http, entry["headers"]["Authorization"].removeprefix("Bearer "))
    assert api.post("/tools/declare", role="Coder")["agent_id"] == "claude-code-q3-launch"
    assert refusal(api.post, "/tools/search", query="*", project="other").status == 404


def test_the_owners_key_is_never_handed_to_a_client(cli, owner, monkeypatch):
    monkeypatch.setenv("ORBIT_KEY", owner.key)
    assert owner.key not in cli("connect").out


def test_an_unknown_client_is_refused_with_the_known_ones(cli):
    assert "claude-desktop" in cli("connect", "claude", status=1).err


def test_a_key_stays_one_word_of_a_command():
    snippet = mcp_snippet("claude-code", Connection("http://orbit.example", "a'b $(c)"))
    assert shlex.split(snippet.text)[-1] == "Authorization: Bearer a'b $(c)"
