"""What `orbit connect --hooks` does to the user's files, and `--undo`."""

import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.cli.client_json import rewritten

OWN_HOOK = '{"hooks":[{"type":"command","command":"say \\u00e9"}]}'
FILES = {
    ".claude.json": '{"history":["\\ud83d", 1.50],"mcpServers":{"other":{"command":"x"}}}',
    ".claude/settings.json": (
        '\ufeff{\r\n\t"permissions": { "allow": ["Read"], "deny": [] },\r\n'
        f'\t"hooks": {{\r\n\t\t"Stop": [\r\n\t\t\t{OWN_HOOK}\r\n\t\t],\r\n\t\t"SessionEnd": []\r\n\t}}\r\n}}'
    ),
    ".codex/hooks.json": f'{{"hooks": {{"Stop": [{OWN_HOOK}]}}}}\n\n',
}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_undo_gives_back_every_byte(machine, client):
    config = machine.home / ".codex/config.toml"
    servers = "[mcp_servers.other]  # mine\ncommand = 'x'\n\n# The model\n[model_providers"
    config.write_text(config.read_text().replace("[model_providers", servers))
    (machine.home / ".claude").mkdir()
    for name, text in FILES.items():
        (machine.home / name).write_bytes(text.encode())
    before = contents(machine.home)

    assert "trusted" not in machine.run("orbit", "connect", client, "--hooks")
    installed = {path: path.read_bytes() for path in before}
    hooks = machine.home / (".codex/hooks.json" if client == "codex" else ".claude/settings.json")
    assert OWN_HOOK in hooks.read_text() and len(json.loads(hooks.read_bytes())["hooks"]["Stop"]) == 2
    if client == "codex":
        # The user's own hook is no more trusted than it was.
        trusted = tomllib.loads(config.read_text())["hooks"]["state"]
        assert len(trusted) == 5 and f"{hooks}:stop:0:0" not in trusted
    machine.run("orbit", "connect", client, "--hooks")
    assert {path: path.read_bytes() for path in before} == installed

    machine.run("orbit", "connect", client, "--undo")
    assert {path: path.read_bytes() for path in before} == before
    assert not list(machine.home.glob("*/skills/orbit"))


def test_undo_keeps_what_the_user_has_added_since_and_other_folders(cli, orbit, user_home, monkeypatch):
    monkeypatch.chdir(user_home)
    cli("connect", "claude-code", "--hooks")
    cli("connect", "claude-code", "--undo")
    assert contents(user_home) == {}
    cli("connect", "claude-code", "--write")
    assert list(contents(user_home)) == [user_home / ".claude.json"]

    connected, path = contents(user_home), user_home / ".claude/settings.json"
    cli("connect", "claude-code", "--hooks")
    cli("connect", "claude-code", "--hooks", "--here")
    path.write_text(path.read_text().replace('"mcp__orbit"', '"mcp__orbit", "Read"'))
    cli("connect", "claude-code", "--undo")
    assert path.read_text().count("orbit_coding.hook") == 5
    assert "with --here" in cli("connect", "claude-code", "--undo", status=1).err
    cli("connect", "claude-code", "--undo", "--here")
    assert json.loads(path.read_text()) == {"permissions": {"allow": ["Read"]}}
    assert contents(user_home) == connected | {path: path.read_bytes()}


@pytest.mark.parametrize("broken", ['{"hooks": ', '{"hooks": []}', '{"permissions": {"allow": "all"}}'])
def test_settings_that_cannot_be_edited_leave_everything_as_it_is(cli, orbit, user_home, broken):
    (user_home / ".claude").mkdir()
    (user_home / ".claude/settings.json").write_text(broken)
    before = contents(user_home)
    assert "settings.json was left as it is" in cli("connect", "claude-code", "--hooks", status=1).err
    assert contents(user_home) == before


VALUES = st.recursive(
    st.none() | st.integers(0, 2) | st.booleans() | st.sampled_from(["", "é", '"],']),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner, max_size=3),
    max_leaves=8,
)


@settings(deadline=None)
@given(VALUES, VALUES, st.sampled_from([None, 0, 4, "\t"]), st.sampled_from([(",", ":"), (" , ", " : ")]))
def test_rewritten_json_says_the_new_value_and_an_addition_can_be_taken_back(old, new, indent, separators):
    text = json.dumps({"a": old}, indent=indent, separators=separators)
    assert json.dumps(json.loads(rewritten(text, {"a": new})), sort_keys=True) == json.dumps({"a": new}, sort_keys=True)
    assert rewritten(rewritten(text, {"a": old, "z": new}), {"a": old}) == text
