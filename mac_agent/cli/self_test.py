"""`orbit-mac doctor --self-test`: every granted reading tool once. It prints outcomes, and nothing that was read."""

import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mac_agent.calls import Call, Mac
from mac_agent.checks import offered
from mac_agent.schemas import input_schema
from mac_agent.tools import Tool
from mac_protocol.plans import Risk

_SAMPLES = {"query": "meeting", "from": "today", "to": "tomorrow"}
_PLACES = {"query": "Apple Park", "address": "Apple Park", "from": "Cupertino", "to": "Palo Alto"}
_NEED_A_SUBJECT = {"browser": "no page is open", "screen": "it refuses the terminal that is in front"}
_IDS = ("id", "chat_id")
# Tools that read what another has found.
_AFTER_THE_OTHERS = ("read_note", "read_mail", "read_conversation")


def _ids(value: Any) -> Iterator[Any]:
    if isinstance(value, dict):
        yield from (value[name] for name in _IDS if name in value)
        value = list(value.values())
    for each in value if isinstance(value, list) else ():
        yield from _ids(each)


def _arguments(tool: Tool, file: Path, found: Any) -> dict[str, Any] | None:
    schema = input_schema(tool)
    if tool.name in _AFTER_THE_OTHERS:
        return found and {next(name for name in schema["properties"] if name in _IDS): found}
    samples = (_PLACES if tool.area == "maps" else _SAMPLES) | {
        "path": str(file if tool.name == "read_file" else file.parent)
    }
    if tool.name == "search_notes":
        samples["query"] = "*"
    return {name: samples.get(name) for name in schema.get("required", ())}


def self_test(mac: Mac) -> bool:
    readers = [tool for tool in offered(mac.settings) if tool.risk is Risk.READ]
    found: dict[str, Any] = {}
    failures = 0
    with TemporaryDirectory() as folder:
        file = Path(folder, "self-test.txt")
        file.write_text("Orbit")
        for tool in sorted(readers, key=lambda tool: tool.name in _AFTER_THE_OTHERS):
            if (arguments := _arguments(tool, file, found.get(tool.area))) is None or tool.area in _NEED_A_SUBJECT:
                print(f"{tool.name:<24}skipped: {_NEED_A_SUBJECT.get(tool.area, 'nothing was found for it to read')}")
                continue
            started = time.monotonic()
            outcome = mac.call(Call(tool.name, arguments), lambda _: None)
            if tool.name in ("search_notes", "search_mail", "list_conversations"):
                found[tool.area] = next(_ids(outcome.data), None)
            failures += bool(outcome.exit_code)
            verdict = f"FAILED: {outcome.text}" if outcome.exit_code else f"ok in {time.monotonic() - started:.1f} s"
            print(f"{tool.name:<24}{verdict}", flush=True)
    return not failures
