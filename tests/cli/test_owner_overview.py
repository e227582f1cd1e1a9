import io
import sys


def test_agents_are_paused_and_resumed_and_their_runs_and_state_shown(cli, scout):
    scout.start(state={"page": 2})
    scout.event(message="Half \x1b[2Jway")
    scout.finish("failed", summary="Broke", cost_usd=1.5)
    assert cli("agent", "pause", "scout").out == "Paused scout.\n"
    assert ("paused" in cli("agent").out, scout.start()["paused"]) == (True, True)
    cli("agent", "resume", "scout")
    assert "Did you mean" in cli("agent", "pause", "scot", status=1).err
    assert cli("agent", "state", "scout", "--clear").out == 'Cleared in general: {"page": 2}\n'
    assert scout.start()["state"] == {}

    [failed] = cli("runs", "--agent", "scout", "--status", "failed", "--json").json["items"]
    assert all(word in cli("runs").out for word in (failed["id"], "$1.50", "Broke", "running"))
    shown = cli("runs", failed["id"]).out
    assert ("Half" in shown, "\x1b" in shown) == (True, False)
    assert cli("runs", "--until", "2030-03-03").out == "No run matches.\n"


def test_tables_are_read_and_notes_written(cli, scout, monkeypatch):
    scout.table_write(table_ref="leads", project="acme", rows=[{"id": 1, "won": False}, {"id": 2, "won": True}])
    assert "acme" in cli("table").out
    assert cli("table", "leads", "--where", '{"id": 1}').out.split() == ["id", "won", "1", "false"]
    assert "1 of 2 rows" in cli("table", "leads", "--limit", 1).out
    scout.table_write(table_ref="leads", rows=[{"id": 3}])
    assert "acme, general" in cli("table", "leads", status=1).err

    note = cli("note", "Call", "Ann", "--project", "acme", "--tag", "todo", "--json").json
    read = scout.read(id=note["id"])
    assert [read[name] for name in ("content", "kind", "author", "tags")] == ["Call Ann", "note", "owner", ["todo"]]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("# Café\n".encode("utf-16"))))
    assert cli("note").out.endswith("in general: Café\n")


def test_status_counts_what_inbox_lists(cli, scout):
    scout.result(content="To read")
    scout.message(text="To answer", needs_reply=True)
    assert cli("status", "--json").json["inbox"] == len(cli("inbox", "--json").json["items"]) == 2
    assert "2 waiting for you" in cli("status").out
