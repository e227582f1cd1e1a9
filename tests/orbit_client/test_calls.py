import random
from datetime import date
from decimal import Decimal

import httpx2
import pytest

from orbit_client import Refused, Unreachable


def test_the_tools_work_inside_a_run_and_warn_of_nothing(client, caplog):
    with client.run("scout") as run:
        assert run.declare("Scout")["status"] and run.ready("@daily")["next_run_at"]
        assert run.update_self("Be brief")["instructions"] == "Be brief"
        decision = run.decide("Quote euros", expires_at=date(2031, 1, 31))
        assert run.get(run.search("euros")["hits"][0]["id"])["id"] == decision["id"]
        assert run.decide(id=decision["id"], status="done")["status"] == "done"
        run.table_write("leads", [{"name": "Ada", "seen": date(2030, 1, 2), "value": Decimal("1.10")}], key="name")
        assert run.table_get("leads")["rows"] == [{"name": "Ada", "seen": "2030-01-02", "value": "1.10"}]
        assert len(run.table_list()["tables"]) == 1
    assert [record.message for record in caplog.records if record.name == "orbit_client"] == []


def test_a_warning_is_logged_as_well_as_returned(client, caplog):
    client.declare("Writer", agent_id="writer")
    [warning] = client.call("orbit_event", message="Hello", agent_id="writter")["warnings"]
    assert "writter" in warning and warning in caplog.text


@pytest.mark.parametrize("size", [0, 3_000_000])
def test_a_file_goes_up_and_comes_back(client, tmp_path, size):
    content = random.Random(1).randbytes(size)
    (tmp_path / "Chart 1.bin").write_bytes(content)
    with client.run("scout", project="acme") as run:
        stored = run.upload(tmp_path / "Chart 1.bin")
        assert run.upload(tmp_path / "Chart 1.bin")["version"] == 1
    client.download(stored["id"], tmp_path / "copy")
    assert (stored["ref"], (tmp_path / "copy").read_bytes()) == ("chart-1.bin", content)
    assert run.closed["shipped"][0]["id"] == stored["id"]


def test_a_refused_download_leaves_the_target_as_it_was(client, tmp_path):
    (tmp_path / "copy").write_text("mine")
    with pytest.raises(Refused):
        client.download("file_unknown", tmp_path / "copy")
    assert (tmp_path / "copy").read_text() == "mine"


def test_a_download_is_private_and_one_that_breaks_off_leaves_the_target_as_it_was(client, tmp_path):
    stored = client.file_put_text("pay.txt", "salary", agent_id="scout")
    client.download(stored["id"], tmp_path / "copy")
    assert (tmp_path / "copy").stat().st_mode & 0o077 == 0

    class BreaksOff(httpx2.SyncByteStream):
        def __iter__(self):
            yield b"sal"
            raise httpx2.ReadError("reset")

    client.api.http.event_hooks["response"] = [lambda response: setattr(response, "stream", BreaksOff())]
    with pytest.raises(Unreachable):
        client.download(stored["id"], tmp_path / "copy")
    assert (tmp_path / "copy").read_text() == "salary"
