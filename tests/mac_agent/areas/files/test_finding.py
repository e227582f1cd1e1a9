import os
from datetime import datetime, timedelta

import pytest

from mac_agent.areas.files import spotlight
from tests.mac_agent.harness import ZONE


def names(outcome):
    return [file["name"] for file in outcome.data["files"]]


def search(mac, query, **more):
    return names(mac.ok("search_files", query=query, **more))


def test_every_keyword_must_start_a_word_whatever_its_case_and_accents(mac):
    mac.file("Documents/a.txt", "Invoices from Müller")
    mac.file("Documents/b.txt", "Invoices from Meier")
    assert search(mac, "INVOICE muller") == ["a.txt"]
    assert search(mac, "voice") == []


def test_name_matches_come_first_and_each_group_is_newest_first(mac):
    mac.file("Documents/tax old.txt", days_old=9)
    mac.file("Documents/tax new.txt", days_old=8)
    mac.file("Documents/older.txt", "tax", days_old=2)
    mac.file("Documents/newer.txt", "tax", days_old=1)
    assert search(mac, "tax") == ["tax new.txt", "tax old.txt", "newer.txt", "older.txt"]


def test_the_limit_says_that_more_match(mac):
    for age in range(3):
        mac.file(f"Documents/plan {age}.txt", days_old=age)
    outcome = mac.ok("search_files", query="plan", limit=2)
    assert (names(outcome), outcome.data["truncated"]) == (["plan 0.txt", "plan 1.txt"], True)
    assert outcome.disclosed == {"file names": 2}


@pytest.mark.parametrize("query", ['x"||kMDItemFSName=="*', "x\\", "t*t"])
def test_a_keyword_is_never_query_syntax(mac, query):
    mac.file("Documents/a.txt", "text")
    assert search(mac, query) == []


@pytest.mark.parametrize(
    ("kind", "found"), [("text", "a.txt"), ("code", "a.py"), ("pdf", "a.pdf"), ("document", "a.docx")]
)
def test_kinds(mac, kind, found):
    for name in ("a.txt", "a.py", "a.pdf", "a.docx"):
        mac.file(f"Documents/{name}")
    assert search(mac, "*", kind=kind) == [found]


def test_a_day_as_a_bound_is_whole_when_it_has_25_hours(mac):
    for name, moment in {
        "before": (24, 23, 59),
        "first": (25, 0, 0),
        "last": (25, 23, 59),
        "after": (26, 0, 0),
    }.items():
        os.utime(mac.file(f"Documents/{name}"), (datetime(2026, 10, *moment, tzinfo=ZONE).timestamp(),) * 2)
    assert search(mac, "*", modified_after="2026-10-25", modified_before="2026-10-25") == ["last", "first"]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"query": "*"}, "together with kind"),
        ({"query": "a b c d e f g h i j k"}, "11 keywords"),
        ({"query": "a", "limit": 51}, "limit"),
        ({"query": "a", "kind": "movie"}, "'video'"),
        ({"query": "a", "modified_after": "2026-02-02", "modified_before": "2026-02-01"}, "earlier than"),
    ],
)
def test_a_search_that_cannot_work_says_why(mac, arguments, reason):
    outcome = mac.call("search_files", arguments)
    assert outcome.code == "invalid" and reason in outcome.text


@pytest.mark.parametrize("folder", [None, "~", "/"])
def test_only_the_default_places_are_searched(mac, folder):
    for path in (
        *("loose.txt", "Library/Caches/a.txt", ".hidden/b.txt", "Documents/.c.txt", "Documents/key.pem"),
        "Documents/credentials.json",
        *("Documents/Some.app/Contents/d.txt", "Documents/Talk.key/e.txt"),
    ):
        mac.file(path, "quokka")
    mac.file("Library/Mobile Documents/com~apple~Keynote/Documents/cloud.txt", "quokka")
    outcome = mac.ok("search_files", query="quokka", folder=folder)
    assert [(item["title"], item["subtitle"]) for item in outcome.items] == [("cloud.txt", "iCloud Drive ▸ Keynote")]


def test_latest_downloads(mac):
    mac.file("Downloads/a.zip")
    mac.file("Documents/b.zip")
    assert mac.ok("search_files", query="*", folder="~/Downloads").data["files"][0]["path"] == "~/Downloads/a.zip"


def test_a_broken_spotlight_is_no_empty_result(mac):
    mac.file("Documents/a.txt")
    mac.fakes.world.program(spotlight.MDFIND, "false")
    assert mac.call("search_files", query="a").code == "unreadable"


def test_recent_files_go_by_the_later_of_use_and_change(mac):
    mac.fakes.files.use(mac.file("Documents/opened.txt", days_old=90), mac.now - timedelta(days=1))
    mac.file("Documents/changed.txt", days_old=2)
    mac.file("Documents/old.txt", days_old=31)
    assert names(mac.ok("recent_files")) == ["opened.txt", "changed.txt"]


def test_recent_files_list_folders_only_by_kind(mac):
    for folder in ("Documents/Project", "Documents/Some.app"):
        (mac.home / folder).mkdir(parents=True)
        os.utime(mac.home / folder, (mac.now.timestamp(),) * 2)
    assert names(mac.ok("recent_files")) == []
    assert names(mac.ok("recent_files", kind="folder")) == ["Project"]


def test_a_folder_is_listed_in_pages_without_its_secrets(mac):
    for name in ("b.txt", "A.txt", "c.txt", ".notes", ".env", "server.pem"):
        mac.file(f"Project/{name}")
    first = mac.ok("list_folder", path="~/Project", limit=2)
    assert names(first) == ["A.txt", "b.txt"] and "offset 2" in first.text
    assert names(mac.ok("list_folder", path="~/Project", offset=2)) == ["c.txt"]
    counted = mac.ok("list_folder", path="~/Project", include_hidden=True)
    assert names(counted) == ["A.txt", "b.txt", "c.txt"] and "no tool shows: 2" in counted.text


def test_a_name_is_neutralised_and_leads_back_to_its_file(mac):
    mac.file("Documents/<b>\u200bold\nplan.txt", "found")
    [file] = mac.ok("list_folder", path="~/Documents").data["files"]
    assert file["path"] == "~/Documents/‹b›old plan.txt"
    assert "\nfound\n" in mac.ok("read_file", path=file["path"]).text
