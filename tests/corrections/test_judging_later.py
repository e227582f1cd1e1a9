"""What the inference model could not read at once. The model is faked."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from app.conflicts.detector import process
from app.conflicts.detector.inference import AdaptedModel
from app.conflicts.detector.process import ModelProcess, ModelStopped
from app.corrections import judging
from tests.corrections.conftest import NEW, OLD
from tests.support.servers import eventually

REPEAT, LOOKALIKE = "Audit: Acme pins python-dotenv at v1.2.2.", "Acme uses python-dotenv 1.2.2 in a novel."


@pytest.fixture
def model(monkeypatch):
    fake = object.__new__(AdaptedModel)
    fake.process, fake.is_there = SimpleNamespace(call=pytest.fail), True
    monkeypatch.setattr(judging, "inference_model", lambda *_: fake if fake.is_there else None)
    monkeypatch.setattr(judging, "chosen_conflict_model", lambda _: judging.DEFAULT_MODEL)
    monkeypatch.setattr(judging, "REST_SECONDS", 0)
    monkeypatch.setattr(judging, "margins", lambda _, asked: [-1 if "novel" in each.quote else 1 for each in asked])
    return fake


@pytest.fixture
def fact(owner):
    return owner.post("/entries", content=OLD, trust="authoritative")["id"]


@pytest.mark.parametrize("is_late", [False, True])
def test_doubtful_items_wait_for_the_model_which_also_lifts_a_wrong_mark(model, fact, owner, scout, marked, is_late):
    model.is_there = False
    scout.start()
    cites = scout.result(content=f"Read it. {LOOKALIKE}", sources=[fact])["id"]
    if is_late:
        owner.patch(f"/entries/{fact}", content=NEW)
        assert marked() == {cites}
    plain, doubtful, wrong = (scout.result(content=each)["id"] for each in (OLD, REPEAT, LOOKALIKE))
    if not is_late:
        owner.patch(f"/entries/{fact}", content=NEW)
    assert marked() == {cites, plain, wrong}
    assert owner.get("/status")["index_pending"] == 0
    model.is_there = True
    assert marked() == {cites, plain, doubtful}
    [item] = owner.inbox(kind="outdated")
    assert {each["id"] for each in item["detail"]["items"]} == {cites, plain, doubtful}


@pytest.mark.parametrize("database", ["sqlite"])
def test_passages_past_the_budget_are_judged_and_a_reopened_item_counts_anew(model, fact, owner, scout, marked):
    repeats = [scout.result(content=f"{REPEAT} Host {number}.")["id"] for number in range(22)]
    scout.result(content=LOOKALIKE)
    owner.patch(f"/entries/{fact}", content=NEW)
    assert marked() == set(repeats)
    [item] = owner.inbox(kind="outdated")
    owner.resolve(item, "send_back")
    scout.result(content="All is well.", supersedes=repeats[0])
    assert owner.post(f"/inbox/{item['id']}/undo")["title"] == "21 items still say 1.2.2"


def test_a_server_does_not_unwind_a_thread_that_is_still_in_a_model():
    script = """
import atexit, threading, app.serve
threading.Thread(target=threading.Event().wait, name="orbit-model", daemon=True).start()
atexit.register(print, "unwinding")
print("closed")
app.serve.leave_busy_threads()
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout == b"closed\n"


def test_closing_ends_a_model_process_that_does_not_answer(tmp_path):
    model = object.__new__(AdaptedModel)
    model.process = ModelProcess(tmp_path, tmp_path)
    model.process._command = [sys.executable, "-c", "import time; time.sleep(20)"]
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(model.odds, "One.", "Two.")
        eventually(lambda: model.process._child)
        child = model.process._child
        model.close()
    assert (type(asking.exception()), child.returncode) == (ModelStopped, -9)


def test_undoing_a_dismissal_has_the_model_read_what_was_waiting_for_it(model, fact, owner, scout, marked):
    model.is_there = False
    plain, doubtful, wrong = (scout.result(content=each)["id"] for each in (OLD, REPEAT, LOOKALIKE))
    owner.patch(f"/entries/{fact}", content=NEW)
    assert marked() == {plain, wrong}
    [item] = owner.inbox(kind="outdated")
    owner.resolve(item, "dismiss")
    model.is_there = True
    assert marked() == set()
    owner.post(f"/inbox/{item['id']}/undo")
    assert marked() == {plain, doubtful}
    assert [each["id"] for each in owner.inbox(kind="outdated")] == [item["id"]]


@pytest.mark.parametrize("sent", [1, 1_000_000], ids=["while it is read", "while it is written to"])
def test_a_model_process_that_hangs_is_ended(monkeypatch, tmp_path, sent):
    monkeypatch.setattr(process, "ANSWER_SECONDS", 0.1)
    hanging = ModelProcess(tmp_path, tmp_path)
    hanging._command = [sys.executable, "-c", "import signal; signal.pause()"]
    with pytest.raises(ModelStopped):
        hanging.call("odds", "x" * sent)
    assert hanging._child is None
