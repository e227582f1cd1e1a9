"""Only a tool's transaction takes up one of the writers' threads."""

import threading

import pytest

from app.core.tools.registry import Call
from app.files.store import Store
from app.index import service as index
from app.messages.tools import MessageInput
from app.tables.modes import Batch
from tests.support.api import refusal


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def pools(monkeypatch):
    """Watch a function, which still runs, and collect the pools of the threads that call it."""

    def watch(holder, name):
        real, seen = getattr(holder, name), set()

        def watched(*args, **kwargs):
            seen.add(threading.current_thread().name.partition("_")[0])
            return real(*args, **kwargs)

        monkeypatch.setattr(holder, name, watched)
        return seen

    return watch


@pytest.mark.parametrize(
    ("tool", "arguments", "slow_step", "pool"),
    [
        ("heartbeat", {"status": "running", "task": "Check prices"}, (index, "find"), "orbit-prepare"),
        ("result", {"content": "Prices went up."}, (index, "analyse"), "orbit-prepare"),
        ("table_write", {"table_ref": "leads", "rows": [{"a": 1}]}, (Batch, "check"), "orbit-prepare"),
        ("file_put_text", {"ref": "a.txt", "content": "Text"}, (Store, "put"), "orbit-prepare"),
        ("message", {"text": "🪐" * 4_000}, (MessageInput, "parse"), "orbit-prepare"),
        ("message", {"text": "Nothing slow, so no hand-over"}, (MessageInput, "parse"), "orbit-write"),
    ],
    ids=["search", "analysis", "rows", "blob", "large", "small"],
)
def test_slow_work_comes_before_the_writers_thread(scout, pools, tool, arguments, slow_step, pool):
    slow, transaction = pools(*slow_step), pools(Call, "begin")
    getattr(scout, tool)(**arguments)
    assert (slow, transaction) == ({pool}, {"orbit-write"})


def test_refusals_of_either_step_reach_the_caller(scout):
    assert refusal(scout.result, content=" ").status == 422
    assert refusal(scout.result, content="Text", run_id="unknown").status == 404
