"""Webhooks and wake calls say what the docs show, and everything that they said in 1.0.0."""

import json
import re

import pytest

from tests.compatibility import old_code
from tests.compatibility.answers import changes
from tests.compatibility.notices import send_one_of_each
from tests.compatibility.old_code import ROOT, STORED


@pytest.fixture
def payloads(orbit, receiver):
    send_one_of_each(orbit, receiver)
    return json.loads(json.dumps(receiver.bodies).replace(orbit.url, ""))


def comparable(payload):
    """Ids and times differ on every run, and the wording of a title or a briefing may improve."""
    text = re.sub(r"\b([a-z]{3})_[0-9a-z]{20}\b", r"\1_…", json.dumps(payload))
    payload = json.loads(re.sub(r"T[\d:.]+\+00:00", "T…+00:00", text))
    for name in {"title", "body"} & set(payload.get("data", ())):
        payload["data"][name] = bool(payload["data"][name].strip())
    return payload


def test_every_payload_of_the_release_is_still_sent(payloads):
    unmatched = [comparable(payload) for payload in payloads]
    for released in map(comparable, json.loads((STORED / "webhooks.json").read_text())):
        closest = min(unmatched, key=lambda payload: len(list(changes(released, payload, ""))))
        assert list(changes(released, closest, released.get("type", "wake"))) == []
        unmatched.remove(closest)


def field_types(payload):
    return {name: field_types(value) if isinstance(value, dict) else type(value) for name, value in payload.items()}


@pytest.mark.parametrize("database", ["sqlite"])
def test_the_payloads_are_as_the_docs_show(payloads):
    hooks = [payload for payload in payloads if "type" in payload]
    wakes = [payload for payload in payloads if "type" not in payload]
    for page in ((ROOT / "docs/guides/supervision.md").read_text(), old_code.pages()["docs/supervision.md"]):
        words = set(re.findall(r"`([\w.]+)`", page))
        types = {hook["type"] for hook in hooks}
        assert types <= words
        assert {word for word in words if re.fullmatch(r"[a-z]+\.[a-z]+ed", word)} <= types

        shown = [json.loads(block) for block in re.findall(r"```json\n(.*?)```", page, re.DOTALL) if '"type"' in block]
        assert shown
        for example in shown:
            sent = next(hook for hook in hooks if hook["type"] == example["type"])
            assert list(changes(field_types(example), field_types(sent), example["type"])) == []

        wake_fields = set(re.findall(r'"(\w+)":', re.search(r'\{[^{}]*"hops"[^{}]*\}', page)[0]))
        assert [set(wake) for wake in wakes] == [wake_fields, wake_fields]
        assert {wake["reason"] for wake in wakes} == words & {"run_now", "message"}
