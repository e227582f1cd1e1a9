import pytest

from mac_agent.areas.apps import electron
from mac_agent.cli.options import settings_of
from mac_agent.cli.parser import parse
from tests.mac_agent.fakes.screen import Node

KEY = "-----BEGIN PRIVATE KEY-----\n" + "A" * 64
EXPORT = "name,url,password\nbank,b.example,hunter2\n"
PAGES = [
    ("https://vault.bitwarden.com/#/vault", True),
    ("https://my.1password.eu/app", True),
    ("https://lastpass.com/vault/", True),
    ("https://passwords.google.com", True),
    ("https://support.1password.com/", False),
    ("https://example.com/vault.bitwarden.com/", False),
]


def refused(mac, window, bundle_id="com.example.editor"):
    window.attributes |= Node("Window", frame=(0, 0, 9, 9)).attributes | {"Children": window["Children"]}
    mac.fakes.screen.show(mac.fakes.workspace.start("App", bundle_id), window)
    outline, picture = (mac.call(name).status for name in ("observe_screen", "capture_screen"))
    assert outline == picture != "failed"
    return outline == "refused"


def test_a_window_is_refused_exactly_where_read_file_is(mac):
    for path, text in [
        ("Work/notes.txt", "Hello"),
        ("Work/server.txt", KEY),
        ("Work/list.csv", EXPORT),
        ("Library/Application Support/App/state.txt", "Hello"),
    ]:
        file = mac.file(path, text)
        expected, icon = mac.call("read_file", path=str(file)).status == "refused", {"URL": file.as_uri()}
        assert expected == (file.name != "notes.txt")
        assert refused(mac, Node("Window", Document=file.as_uri())) == expected
        assert refused(mac, Node("Window", Node("Image", **icon)), "com.apple.finder") == expected
        assert refused(mac, Node("Window", Node("Sheet", Node("Image", **icon)))) == expected
    untitled = mac.file("Library/Containers/com.example.editor/Data/Untitled.txt")
    assert not refused(mac, Node("Window", Document=untitled.as_uri()))


def test_a_window_without_a_document_is_judged_by_its_text_title_and_page(mac):
    assert refused(mac, Node("Window", Node("TextArea", Value="\n" * 9000 + KEY)))
    assert refused(mac, Node("Window", *(Node("StaticText", Value=row) for row in KEY.splitlines())))
    assert refused(mac, Node("Window", Node("TextArea", Value=EXPORT)))
    assert refused(mac, Node("Window", Title="Bank passwords.docx — Edited"))
    assert not refused(mac, Node("Window", Title="Secret Santa.txt"))
    assert [
        (url, refused(mac, Node("Window", Node("WebArea", URL=url)), "com.apple.Safari")) for url, _ in PAGES
    ] == PAGES


def test_neither_a_neighbours_title_nor_a_selection_gives_a_secret_away(mac, editor):
    editor.other["Title"], editor.body["SelectedText"] = "prod.env", KEY
    answers = [mac.ok("observe_screen"), mac.call("observe_screen", window="x"), mac.ok("get_frontmost_context")]
    assert not any("prod.env" in each.text or "AAAA" in each.text for each in answers)


@pytest.mark.parametrize("answers", [True, False])
def test_an_electron_app_is_asked_for_its_tree_and_its_title_bar_is_not_the_window(mac, monkeypatch, answers):
    monkeypatch.setattr(electron, "BUILD_SECONDS", 0)
    for name in ("observe_screen", "get_frontmost_context"):
        text = Node("TextArea", Value="Lunch?", SelectedText="Lunch?")
        window, process = Node("Window", Node("Button", Title="Close")), mac.fakes.workspace.start("Chat", "a.chat")
        app = mac.fakes.screen.show_electron(process, window, Node("WebArea", text), answers=answers)
        app["FocusedUIElement"] = text if answers else None
        assert ("Lunch?" if answers else "not yet given") in mac.call(name).text
        assert app["ManualAccessibility"] is True


@pytest.mark.parametrize("trusted", [True, False])
def test_the_app_in_front_is_known_without_a_run_loop(mac, trusted):
    desk, mac.fakes.screen.trusted = mac.fakes.workspace, trusted
    for name in ("First", "Second"):
        desk.start(name, f"com.example.{name}")
        assert mac.ok("get_frontmost_context").data["app"] == name
    desk.locked = True
    assert mac.ok("get_frontmost_context").data["app"] is None


def test_starting_with_the_screen_granted_says_what_it_still_shows(mac, capsys):
    for grant, is_said in [("screen=read", True), ("mail=read", False)]:
        settings_of(parse(["run", "--grant", grant]))
        assert ("any open window" in capsys.readouterr().err) == is_said
