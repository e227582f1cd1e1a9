import json

import pytest

from mac_agent.catalog import catalog

WRITE = ("call", "write_file", "--path", "~/a.txt", "--content", "draft")


@pytest.mark.parametrize(
    "arguments",
    [
        ("read_file", '{"path": "~/a.txt", "max_chars": 2}', "--json"),
        ("--json", "read_file", "--path", "~/a.txt", "--max-chars", "2"),
        ("read_file", "--json", "--max_chars=2", '{"path": "~/a.txt"}'),
    ],
)
def test_arguments_come_as_json_or_as_flags(mac, shell, arguments):
    mac.file("a.txt", "hello")
    done = shell("call", *arguments)
    assert done.code == 0 and "\nhe\n" in json.loads(done.out)["text"]


def test_every_tool_has_flags_and_help(shell):
    assert {shell("call", name, "--help").code for name in catalog()} == {0}


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (("read_file", "--path", "~/missing.txt"), 1),
        (("read_fil", "--path", "~/a.txt"), 2),
        (("read_file", "{"), 2),
        (("read_file", "[]"), 2),
        (("read_file", "--pat", "~/a.txt"), 2),
        (("read_file", "--grant", "fils=read"), 2),
        (("search_notes", "--query", "a"), 3),
        (("read_file", "--path", "~/.ssh/id_rsa"), 4),
        (("delete_file", "--path", "~/a.txt"), 4),
        (("--grant", "-read_file", "read_file", "--path", "~/a.txt"), 4),
        (("write_file", "--read-only", "--grant", "*=all"), 4),
    ],
)
def test_exit_codes(mac, shell, arguments, code):
    mac.fakes.automation["com.apple.Notes"] = -1743
    done = shell("call", *arguments)
    assert (done.code, done.out) == (code, "") and done.err


def test_a_flag_cannot_widen_the_policy_of_the_environment(shell, monkeypatch):
    monkeypatch.setenv("ORBIT_MAC_GRANT", "files=read")
    assert shell(*WRITE, "--grant", "files=all", typed="y\n").code == 4


@pytest.mark.parametrize(
    ("typed", "content"),
    [("y\n", "draft"), ("e\none\\ntwo\nyes\n", "one\ntwo"), ("\n", None), ("", None), ("e\n", None)],
)
def test_the_card_is_a_prompt(mac, shell, typed, content):
    done, file = shell(*WRITE, "--json", typed=typed), mac.home / "a.txt"
    assert "Content: draft" in done.err and (file.read_text() if file.exists() else None) == content
    assert (done.code, json.loads(done.out)["status"]) == ((0, "succeeded") if content else (4, "declined"))


def test_a_files_escape_sequences_do_not_reach_the_terminal(mac, shell):
    mac.file("a.txt", "\x1b]0;title\x07")
    assert "\x1b" not in shell("call", "read_file", "--path", "~/a.txt").out


@pytest.mark.parametrize("unknown", [["--overwite"], ["--overwite=yes"], ['{"overwite": true}']])
def test_an_unknown_argument_is_refused_with_the_closest(mac, shell, unknown):
    done = shell("call", "write_file", "--path", "~/a.txt", "--content", "x", *unknown, typed="y\n")
    assert done.code == 2 and "overwrite'?" in done.err and not (mac.home / "a.txt").exists()


@pytest.mark.parametrize("command", [["tools", "--grant", ""], ["call", "read_file", "--grant", " "]])
def test_an_empty_grant_is_not_the_default(shell, command):
    done = shell(*command)
    assert done.code == 2 and "is empty" in done.err


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [("GRANT", "", "is empty"), ("MODEL_URL", " ", "is empty"), ("GRANTS", "*=none", "Did you mean 'GRANT'?")],
)
def test_an_empty_or_misspelled_setting_is_not_the_default(shell, monkeypatch, name, value, said):
    monkeypatch.setenv(f"ORBIT_MAC_{name}", value)
    done = shell("tools")
    assert done.code == 2 and said in done.err
