import pytest


def test_a_document_and_a_folder_open_without_a_card(mac):
    file = mac.file("Documents/a.pdf")
    file.chmod(0o755)
    mac.ok("open_file", path="~/Documents/a.pdf")
    mac.ok("open_file", path="~/Documents")
    assert (mac.fakes.workspace.opened, mac.cards) == ([file.as_uri(), file.parent.as_uri()], [])


@pytest.mark.parametrize(
    "name",
    [
        *("a.APP/Contents/x", "a.odd/Contents/Info.plist", "a.command", "a.py", "a.scpt", "a.terminal", "a.workflow/x"),
        *("a.shortcut", "a.pkg", "a.mobileconfig", "a.jar", "a.webloc", "a.url", "a.command "),
    ],
)
def test_what_could_run_code_is_only_shown(mac, name):
    mac.file(name)
    path = f"~/{name.split('/')[0]}"
    outcome = mac.call("open_file", path=path)
    assert outcome.status == "refused" and "reveal_in_finder" in outcome.text
    mac.ok("reveal_in_finder", path=path)
    assert (mac.fakes.workspace.opened, len(mac.fakes.workspace.revealed)) == ([], 1)


def test_an_executable_without_a_document_type_is_not_opened(mac):
    mac.file("tool").chmod(0o755)
    assert mac.call("open_file", path="~/tool").status == "refused"


@pytest.mark.parametrize(
    ("original", "status"), [("a.pdf", "succeeded"), ("a.sh", "refused"), (".ssh/a.pdf", "refused"), (None, "refused")]
)
def test_an_alias_opens_only_what_could_be_opened_itself(mac, original, status):
    mac.fakes.files.aliases[mac.file("alias")] = original and mac.file(original)
    assert mac.call("open_file", path="~/alias").status == status


def test_a_link_to_a_script_is_not_opened(mac):
    (mac.home / "a.pdf").symlink_to(mac.file("a.command"))
    assert mac.call("open_file", path="~/a.pdf").status == "refused"


def test_a_file_that_no_app_takes_is_a_failure(mac):
    mac.file("a.xyz")
    mac.fakes.workspace.opens = False
    assert mac.call("open_file", path="~/a.xyz").status == "failed"


def test_finder_may_show_the_library_but_no_secret(mac):
    log = mac.file("Library/Logs/a.log")
    mac.file("Library/Keychains/login.keychain-db")
    mac.ok("reveal_in_finder", path="~/Library/Logs/a.log")
    assert mac.call("reveal_in_finder", path="~/Library/Keychains").status == "refused"
    assert mac.fakes.workspace.revealed == [log]
