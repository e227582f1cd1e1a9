"""Reading the model-labelled workspaces of corrections.

A set is JSON. The further examples that the judge is fitted on are text, with one workspace in each file:

    = project | The fact, with its {old>new} value.
    + Title | An item that repeats the old value. \\n starts a new line.
    - Title | An item that does not. A title may be empty.
"""

import csv
import io
import json
import re
from pathlib import Path
from typing import Any

from app.corrections.matching.mentions import Text

SETS = Path(__file__).with_name("sets")
EXAMPLES = SETS / "corrections-examples"
TUNING = ("tuning", "studied", "reworded", "lookalikes")

_CHANGE = re.compile(r"\{([^{}>]*)>([^{}]*)\}")
_TABLE = re.compile(r"\w+(?:,\w+)+\n")


def read_set(name_or_path: str | Path) -> dict[str, Any]:
    path = Path(name_or_path) if Path(name_or_path).suffix else SETS / f"corrections-{name_or_path}.json"
    text = path.read_text()
    return dict(json.loads(text)) if path.suffix == ".json" else {"background": [], "corrections": _cases(text)}


def _cases(text: str) -> list[dict[str, Any]]:
    cases: list[dict[str, Any]] = []
    for line in text.splitlines():
        name, said = line[2:].replace("\\n", "\n").split(" | ", 1)
        if line[0] == "=":
            before, after = (_CHANGE.sub(side, said) for side in (r"\1", r"\2"))
            cases.append({"kind": "knowledge", "project": name, "before": before, "after": after, "items": []})
        else:
            item = {"kind": "table" if _TABLE.match(said) else "result", "agent": "writer", "title": name, "text": said}
            cases[-1]["items"].append(item | {"project": cases[-1]["project"], "repeats_old_value": line[0] == "+"})
    return cases


def items_of(labelled: dict[str, Any]) -> list[dict[str, Any]]:
    return [*labelled["background"], *(item for case in labelled["corrections"] for item in case["items"])]


def text_of(item: dict[str, Any], case: dict[str, Any]) -> Text:
    """As the search index would hand it over."""
    body = item["text"]
    if item["kind"] == "table":
        body = "\n".join(" | ".join(row) + " |" for row in csv.reader(io.StringIO(body.strip())))
    title = "" if item["kind"] == "decision" else item.get("title") or ""
    return Text(title, body, item["project"], case["project"] in (None, item["project"]))
