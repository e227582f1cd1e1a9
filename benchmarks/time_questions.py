"""Questions about time: files a set of dated entries, sets the clock to the set's "now", and asks every question.

    python -m benchmarks.time_questions [--held-out]

Without the option it scores the set that the ranking was tuned on, and lists the misses. The held-out set's misses are
never shown, so that nothing gets tuned to it.
"""

import argparse
import json
import tempfile
from datetime import datetime
from pathlib import Path
from typing import Any

from app.core.background.jobs import JobKind, work_once
from app.core.principal import AgentPrincipal
from app.core.runtime import Runtime
from app.core.settings import Settings
from app.core.tools.invoke import call_tool
from app.core.tools.registry import Tool
from app.index.meaning.loaded_models import Meaning
from app.index.meaning.spaces import EMBED
from app.main import open_runtime

TARGET = 0.85
_CALLER = AgentPrincipal("benchmark", role="agent")


def call(runtime: Runtime, name: str, **arguments: Any) -> Any:
    return json.loads(call_tool(runtime, runtime.wiring.of(Tool)[name], _CALLER, arguments)[1].json)


def first_hits(data: dict[str, Any], home: Path) -> list[str | None]:
    """For each question, the set's id of the entry that comes first."""
    now = datetime.fromisoformat(data["now"])
    settings = Settings(home=home, timezone=data["timezone"], conflict_model="none")
    with open_runtime(settings, lambda: now) as runtime:
        ids = {}
        for entry in sorted(data["entries"], key=lambda each: datetime.fromisoformat(each["created_at"])):
            now = datetime.fromisoformat(entry["created_at"])
            filed = call(runtime, "result", agent_id=entry["agent"], title=entry["title"], content=entry["text"])
            ids[filed["id"]] = entry["id"]
        now = datetime.fromisoformat(data["now"])
        if (loading := runtime.component(Meaning).embedder) and not loading.within(300):
            raise SystemExit(f"The embedding model is unavailable: {loading.problem}")
        while work_once(runtime, runtime.wiring.of(JobKind)[EMBED]):
            pass
        found = (call(runtime, "search", query=each["query"])["hits"] for each in data["questions"])
        return [ids[hits[0]["id"]] if hits else None for hits in found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--held-out", action="store_true")
    held_out = parser.parse_args().held_out
    data = json.loads(
        (Path(__file__).parent / "sets" / f"time-{'held-out' if held_out else 'tuning'}.json").read_bytes()
    )
    with tempfile.TemporaryDirectory(prefix="orbit-benchmark-") as home:
        answered = list(zip(data["questions"], first_hits(data, Path(home)), strict=True))
    shares = {}
    for about_time, name in ((True, "About time"), (False, "Not about time")):
        right = [each["answer"] == first for each, first in answered if each["about_time"] == about_time]
        shares[about_time] = sum(right) / len(right)
        print(f"{name}: {sum(right)} of {len(right)} right first ({shares[about_time]:.0%})")
    for each, first in answered:
        if not held_out and each["answer"] != first:
            print(f"  {each['query']}: {first}, not {each['answer']}")
    raise SystemExit("The target was missed." if shares[True] < TARGET else 0)


if __name__ == "__main__":
    main()
