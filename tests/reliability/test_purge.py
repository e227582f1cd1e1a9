"""After a purge, no table and no file holds what was purged. To cover another kind, add a function to `KINDS`."""

import hashlib
import random
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, IncompleteRead

import pytest

from app.core.migrate import _copy_aside
from app.core.storage.state import set_state
from app.notifications.schemas import TOPIC_OF
from app.transfer.archive import verified
from tests.files.samples import put, upload
from tests.support.api import refusal
from tests.support.clock import eventually

# The index stores stems in lower case, and this is its own.
MARKER = "zqxwombat"
TEXT = f"The {MARKER} plan costs $49 a month."
TRACES = (MARKER, hashlib.sha256(TEXT.encode()).hexdigest())
sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


def report(orbit, scout):
    for number in (1, 2):
        named = {"ref": MARKER, "title": f"{MARKER} {number}", "tags": [MARKER], "reasoning": TEXT}
        entry = scout.result(content=f"{TEXT} {number}", request_id=f"report-{number}", **named)
    orbit.owner.resolve(*orbit.owner.inbox("ready_to_file", kind="result"), "approve")
    return f"/entries/{entry['id']}"


def disputed_knowledge(orbit, scout):
    entry = orbit.owner.post("/entries", title=MARKER, content="The Pro plan costs $49 a month.", trust="authoritative")
    scout.result(content="We quoted Pro at $59 a month.")
    orbit.work()
    assert MARKER in str(orbit.owner.inbox(kind="conflict"))
    assert MARKER in str(orbit.agent("reader").start(task="Pro plan"))
    return f"/entries/{entry['id']}"


def imported_note(orbit, scout):
    return f"/entries/{orbit.owner.request('POST', f'/imports?path={MARKER}.md', content=TEXT).json()['id']}"


def table(orbit, scout):
    entry = scout.result(content="See the table")
    for number in (1, 2):
        rows = [{MARKER: f"{TEXT} {number}"}]
        scout.table_write(table_ref=MARKER, rows=rows, entry_id=entry["id"], request_id=f"table-{number}")
    return f"/tables/{MARKER}"


def file(orbit, scout):
    entry = scout.result(content="See the file")
    stored = scout.file_put_text(ref=MARKER, content=TEXT, entry_id=entry["id"], request_id="file")
    scout.file_commit(upload_id=put(scout, f"{TEXT} 2".encode(), MARKER), request_id="commit")
    put(scout, TEXT.encode(), "copy")
    put(scout, f"{TEXT} 3".encode(), MARKER)
    orbit.owner.post(f"/files/{stored['id']}/shares", label=MARKER)
    return f"/files/{stored['id']}"


def file_with_proposals(orbit, scout):
    stored = orbit.owner.request("POST", f"/files?ref={MARKER}", content="Mine").json()
    scout.file_put_text(ref=MARKER, content=TEXT, request_id="proposal")
    orbit.owner.resolve(*orbit.owner.inbox(kind="file_change"), "approve")
    orbit.agent("other").file_put_text(ref=MARKER, content=f"{TEXT} 2")
    orbit.owner.patch(f"/files/{stored['id']}", ref=f"{MARKER}-moved", project="elsewhere")
    return f"/files/{stored['id']}"


# Each stores one thing with the marker wherever it can, and returns the path that purges it.
KINDS = (report, disputed_knowledge, imported_note, table, file, file_with_proposals)


def files_with_traces(home):
    found = {path.name: str(path).encode() + path.read_bytes() for path in home.rglob("*") if path.is_file()}
    return [name for name, content in found.items() if any(trace.encode() in content for trace in TRACES)]


def test_no_kind_leaves_a_trace(orbit, owner, scout, receiver, home, database):
    owner.post("/destinations", kind="webhook", url=receiver.url, topics=sorted(set(TOPIC_OF.values())))
    scout.start()
    for kind in KINDS:
        path = kind(orbit, scout)
        orbit.work()
        scout.read(id=scout.search(query=MARKER, project="*")["hits"][0]["id"])
        orbit.runtime.settle()
        if database == "sqlite":
            _copy_aside(orbit.runtime.settings.sqlite_path, "0010")
        owner.delete(path, purge=True)
        rows = [row for row in orbit.stored_text().splitlines() if any(trace in row.lower() for trace in TRACES)]
        assert rows == [], kind.__name__
        assert files_with_traces(home) == [], kind.__name__


@sqlite_only
def test_a_late_repeat_does_not_bring_it_back(orbit, owner, scout):
    call = {"content": TEXT, "request_id": "once"}
    owner.delete(f"/entries/{scout.result(**call)['id']}", purge=True)
    assert (refusal(scout.result, **call).code, MARKER in orbit.stored_text()) == ("answer_purged", False)


@contextmanager
def stalled(orbit, route):
    """An answer of which nothing has been read but its head."""
    with closing(HTTPConnection(orbit.url.removeprefix("http://"))) as client:
        client.connect()
        client.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
        client.request("GET", f"/api/v1{route}", headers={"Authorization": f"Bearer {orbit.owner.key}"})
        yield client.getresponse()


@sqlite_only
def test_a_stalled_download_delays_no_purge_and_is_whole_or_fails(orbit, owner, scout, home, tmp_path, monkeypatch):
    with orbit.runtime.database.write() as session:
        set_state(session, "more than sockets hold", random.Random(1).randbytes(12_000_000).hex())
    first, second = (upload(scout, text.encode(), f"file-{len(text)}") for text in (TEXT, MARKER))
    with stalled(orbit, "/backup") as answer, monkeypatch.context() as little_room:
        little_room.setattr("app.transfer.reading_ahead._MOST_SET_ASIDE", 0)
        assert "warnings" not in owner.delete(f"/files/{first['id']}", purge=True)
        with pytest.raises(IncompleteRead):
            answer.read()
    orbit.work()
    with stalled(orbit, "/backup") as answer:
        assert "warnings" not in owner.delete(f"/files/{second['id']}", purge=True)
        assert files_with_traces(home) == []
        (tmp_path / "backup").write_bytes(answer.read())
    with verified(tmp_path / "backup") as archive:
        assert (archive.manifest.blobs, archive.manifest.lost_blobs) == (1, [])


@sqlite_only
def test_a_purge_waits_for_another_reader_while_agents_write(orbit, owner, scout, home):
    entry = scout.result(content=TEXT)
    with closing(sqlite3.connect(home / "orbit.db")) as reader, ThreadPoolExecutor() as pool:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM entries").fetchall()
        purge = pool.submit(owner.delete, f"/entries/{entry['id']}", purge=True)
        eventually(lambda: not owner.get("/entries")["items"])
        scout.result(content="Not held up")
        assert not purge.done()
        reader.rollback()
        assert (purge.result()["status"], files_with_traces(home)) == ("purged", [])
