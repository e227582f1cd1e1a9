import os
import re
from pathlib import Path

import pytest

import mac_agent
from mac_agent.macos.automation import automation
from mac_agent.macos.scripts import SHARED, Script, ScriptFailed
from mac_protocol.errors import Invalid, NotPermitted, OutcomeUnknown, TimedOut, TooMuchOutput


@pytest.fixture
def osascript(mac):
    mac.fakes.osascript.app("Mail", {"inbox": {"messages": [{"id": 7, "subject": "Hello", "readStatus": False}]}})
    return mac.fakes.osascript


@pytest.fixture
def script(osascript, tmp_path):
    def write(expression="given"):
        path = tmp_path / "script.js"
        path.write_text(f"function main(given) {{ const mail = Application('com.apple.mail'); return {expression}; }}")
        return Script(path, automation("Mail", "com.apple.mail"))

    return write


def test_text_stays_text(script):
    given = {"text": '"); Application("Mail").quit(); (" \\ \0 \n ü 🙂 $(id) \u2028'}
    assert script().run(given) == given


def test_no_script_defines_a_shared_name_or_depends_on_how_osascript_decodes_it():
    def names(path):
        return set(re.findall(r"^(?:function|const) (\w+)", path.read_text(), re.MULTILINE))

    scripts = [path for path in Path(mac_agent.__file__).parent.rglob("*.js") if path.parent.name != "static"]
    assert [path for path in scripts if names(path) & names(SHARED)] == [SHARED]
    assert len(scripts) > 10 and all(path.read_text().isascii() for path in scripts)


def test_half_an_emoji_is_replaced(script):
    assert script("[given.text.slice(0, 2), given.half]").run({"text": "a🙂", "half": "\ud83d"}) == ["a?", "?"]


def test_an_oversized_argument_starts_nothing(script, osascript):
    with pytest.raises(Invalid, match="512 KB"):
        script().run({"text": "x" * 600_000})
    assert osascript.runs == []


@pytest.mark.parametrize("number", [-1743, -1744])
def test_a_denial_says_where_to_grant_it(script, osascript, number):
    osascript.fail(number)
    with pytest.raises(NotPermitted, match=r"Automation: Mail.*Privacy & Security > Automation"):
        script().change({})


def test_only_the_last_number_of_an_error_is_read(script, osascript):
    osascript.fail(-1728)
    with pytest.raises(ScriptFailed, match="Mail failed with error -1728") as raised:
        script().run({})
    assert raised.value.missing
    assert "Fehler" not in str(raised.value)


def test_an_apple_event_timeout_is_a_timeout(script, osascript):
    osascript.fail(-1712)
    with pytest.raises(TimedOut):
        script().run({})


def test_a_hung_script_is_ended(script, osascript):
    osascript.hang()
    with pytest.raises(TimedOut):
        script().run({}, timeout=1)
    for run in osascript.runs:
        with pytest.raises(ProcessLookupError):
            os.kill(run["pid"], 0)


def test_an_endless_reply_is_ended(script, osascript):
    osascript.flood()
    with pytest.raises(TooMuchOutput):
        script().run({}, max_bytes=100_000)


def test_a_reply_that_is_not_json_is_an_error(script, osascript):
    osascript.garble()
    with pytest.raises(ScriptFailed, match="not JSON"):
        script().run({})


@pytest.mark.parametrize(("number", "raised"), [(-609, OutcomeUnknown), (-10000, OutcomeUnknown), (-600, ScriptFailed)])
def test_a_failed_change_is_unknown_unless_it_cannot_have_started(script, osascript, number, raised):
    osascript.fail(number)
    with pytest.raises(raised):
        script().change({})


def test_the_checker_accepts_the_dictionarys_names(script, osascript):
    assert script("mail.inbox.messages.whose({ readStatus: false }).subject()").run({}) == ["Hello"]
    assert osascript.writes == []
    script("mail.inbox.messages.byId(7).readStatus = true").run({})
    assert osascript.writes == [{"app": "Mail", "set": "message.readStatus", "to": True}]


@pytest.mark.parametrize(
    ("planted", "complaint"),
    [
        ("mail.inbox.messages.title()", 'has no "title"'),
        ("table(mail.inbox.messages, 'id', 'heading')", 'has no "heading"'),
        ("mail.inbox.mails()", 'has no "mails"'),
        ("mail.inbox.messages.whose({ unread: true })()", 'has no "unread"'),
        ("mail.inbox.messages[0].subject = 'x'", "read-only"),
        ("mail.inbox.messages[0].readStatus = 'yes'", "takes boolean"),
        ("mail.reply(mail.inbox.messages[0], { toAll: true })", 'takes no "toAll"'),
        ("mail.Letter({})", 'no class "letter"'),
        ("mail.inbox.messages[0].subject", "call it"),
        ("(() => { try { return mail.postbox() } catch { return 1 } })()", 'has no "postbox"'),
    ],
)
def test_the_checker_rejects_a_planted_wrong_name(script, osascript, planted, complaint):
    with pytest.raises(ScriptFailed):
        script(planted).run({})
    [violation] = osascript.take_violations()
    assert complaint in violation
