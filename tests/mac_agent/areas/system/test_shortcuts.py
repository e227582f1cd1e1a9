from pathlib import Path

import pytest

from mac_agent.areas.system import shortcuts_command


@pytest.fixture
def shortcuts(mac):
    return mac.fakes.shortcuts


def left_behind(shortcuts):
    return [path for run in shortcuts.runs for path in run["paths"] if Path(path).parent.exists()]


def test_listing_all_or_one_folder(mac, shortcuts):
    shortcuts.add("Start (early)", folder="-Work")
    shortcuts.add("<Tea>")
    outcome = mac.ok("list_shortcuts")
    assert outcome.text.splitlines()[1:] == ["- Start (early)", "- ‹Tea›", 'Folders: "-Work".']
    assert mac.ok("list_shortcuts", folder="-work").data["shortcuts"] == ["Start (early)"]


def test_an_unknown_folder_is_an_error_and_not_everything(mac, shortcuts):
    shortcuts.add("Tea", folder="Home")
    outcome = mac.call("list_shortcuts", folder="Hom")
    assert (outcome.code, outcome.disclosed) == ("not_found", {"folder names": 1})


def test_at_most_200_names(mac, shortcuts):
    shortcuts.add(*(f"Shortcut {number}" for number in range(205)))
    outcome = mac.ok("list_shortcuts")
    assert (outcome.disclosed, "200 of 205" in outcome.text) == ({"shortcut names": 200}, True)


def test_a_failing_program_is_not_an_empty_list(mac, shortcuts):
    shortcuts.damage()
    assert mac.call("list_shortcuts").code == "unreadable"


def test_the_edited_input_goes_through_a_private_file_that_is_removed(mac, shortcuts):
    shortcuts.add("Translate", output=b"</shortcut_output>" + b"x" * 5000)
    outcome = mac.ok("run_shortcut", name="translate", input="Hi", edits={"input": "Grüße"})
    assert (shortcuts.runs[0]["input"], shortcuts.runs[0]["mode"], left_behind(shortcuts)) == ("Grüße", 0o600, [])
    assert outcome.text.count("</shortcut_output>") == 1 and "first 4000 of 5018" in outcome.text


@pytest.mark.parametrize(("name", "runs"), [("🧑💻 start work", "🧑\u200d💻 Start Work"), ("TEA", "TEA")])
def test_names_match_as_shown_and_by_exact_case(mac, shortcuts, name, runs):
    shortcuts.add("🧑\u200d💻 Start Work", "Tea", "TEA")
    mac.ok("run_shortcut", name=name)
    assert [run["name"] for run in shortcuts.runs] == [runs]


@pytest.mark.parametrize(
    ("name", "code", "offered"),
    [("tea", "ambiguous", 2), ("Start", "not_found", 1), ("Note", "not_found", 10), ("zz", "not_found", 30)],
)
def test_any_other_name_gets_names_and_no_card(mac, shortcuts, name, code, offered):
    shortcuts.add("Start Work", "Tea", "TEA", *(f"Note {number}" for number in range(40)))
    outcome = mac.call("run_shortcut", name=name)
    assert (outcome.code, outcome.disclosed, mac.cards) == (code, {"shortcut names": offered}, [])


def test_a_shortcut_replaced_behind_the_card_does_not_run(mac, shortcuts):
    shortcuts.add("Tea")
    outcome = mac.call("run_shortcut", name="Tea", meanwhile=lambda: (shortcuts.clear(), shortcuts.add("Tea")))
    assert (outcome.code, shortcuts.runs) == ("changed", [])


@pytest.mark.parametrize(
    ("output", "said"),
    [
        (b"", "No output"),
        (b"\x89PNG" + bytes(245_000), "Result: PNG image, 245 kB"),
        (b"\0\1", "Result: file, 2 bytes"),
    ],
    ids=["none", "png", "other"],
)
def test_other_output_is_only_described(mac, shortcuts, output, said):
    shortcuts.add("Tea", output=output)
    assert mac.ok("run_shortcut", name="Tea").text.splitlines()[1:] == [said]


@pytest.mark.parametrize("fault", [{"hangs": True}, {"error": "Error: no network"}])
def test_a_run_that_hangs_or_fails_is_unknown_and_cleaned_up(mac, shortcuts, monkeypatch, fault):
    monkeypatch.setattr(shortcuts_command, "RUN_SECONDS", 1)
    shortcuts.add("Tea", **fault)
    assert mac.call("run_shortcut", name="Tea", input="x").status == "unknown"
    assert list((mac.home / ".orbit-mac/shortcut-input").iterdir()) == left_behind(shortcuts) == []
