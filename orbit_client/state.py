"""A program edits its whole state, and Orbit takes only what changed."""

import json
from collections.abc import Mapping
from typing import Any


def changes_between(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    """The `state` argument that turns one into the other. It leaves alone what another run has written meanwhile."""
    # Compared as JSON, since in Python True equals 1.
    changed = {key: value for key, value in after.items() if _json(value) != _json(before.get(key))}
    return {key: None for key in before if key not in after} | changed


def _json(value: Any) -> str:
    return json.dumps(value, default=str)
