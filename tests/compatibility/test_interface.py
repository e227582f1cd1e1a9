import copy

import pytest

from app.core.tools.registry import TOOLS
from tests.compatibility.interface import breaks, describe, facts
from tests.compatibility.releases import RELEASES, read_json

LIMIT = {"type": "integer", "maximum": 50, "default": 10}
SCHEMA = {
    "type": "object",
    "properties": {"limit": LIMIT, "kind": {"anyOf": [{"$ref": "#/$defs/Kind"}, {"type": "null"}]}},
    "$defs": {"Kind": {"type": "string", "enum": ["note", "report"]}},
}


@pytest.fixture
def database():
    return "sqlite"


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_the_interface_has_only_grown(orbit, release):
    assert breaks(read_json(release / "interface.json.xz"), describe(orbit)) == []


def test_a_tool_that_is_removed_is_missed(orbit, monkeypatch):
    before = describe(orbit)
    monkeypatch.delitem(TOOLS, "event")
    assert "orbit_event: removed" in breaks(before, describe(orbit))


@pytest.mark.parametrize(
    ("side", "name"),
    [
        ("takes", "POST /api/v1/keys > body > projects"),
        ("takes", "GET /api/v1/runs > query agent_id"),
        ("takes", "orbit_search > min_trust"),
        ("takes", "Mac tool read_file > path"),
        ("takes", "orbit serve > --port"),
        ("takes", "orbit key create"),
        ("takes", "orbit-mac run > --read-only"),
        ("takes", "Settings > ORBIT_BLOB_URL"),
        ("gives", "POST /api/v1/tools/search > 200 application/json > hits > [] > snippet"),
    ],
)
def test_the_removal_of_each_kind_of_thing_is_found(side, name):
    released = read_json(RELEASES[0] / "interface.json.xz")
    later = copy.deepcopy(released)
    del later[side][name]
    assert breaks(released, later) == [f"{name}: removed"]
    assert breaks(later, released) in ([], [f"{name}: is new and required"])


def changed(side, changes):
    later = SCHEMA | changes | {"properties": SCHEMA["properties"] | changes.get("properties", {})}
    old, new = ({"takes": {}, "gives": {}, side: facts("x", schema)} for schema in (SCHEMA, later))
    return breaks(old, new)


@pytest.mark.parametrize(
    ("changes", "finding"),
    [
        ({"required": ["limit"]}, "x > limit: is now required"),
        ({"required": ["more"], "properties": {"more": {}}}, "x > more: is new and required"),
        ({"properties": {"limit": LIMIT | {"maximum": 49}}}, "x > limit: has a tighter maximum"),
        ({"properties": {"limit": LIMIT | {"minimum": 1}}}, "x > limit: has a tighter minimum"),
        ({"properties": {"limit": LIMIT | {"default": 5}}}, "x > limit: has another default"),
        ({"properties": {"kind": {"$ref": "#/$defs/Kind"}}}, "x > kind: takes fewer types"),
        ({"$defs": {"Kind": {"type": "string", "enum": ["note"]}}}, "x > kind: takes fewer values"),
    ],
)
def test_taking_less_is_a_break(changes, finding):
    assert changed("takes", changes) == [finding]


def test_taking_more_is_not():
    wider = {"limit": LIMIT | {"type": "number", "maximum": 51}, "kind": {}, "more": {"type": "string"}}
    assert changed("takes", {"properties": wider}) == []


def test_an_answer_may_gain_a_field_but_not_a_type():
    assert changed("gives", {"required": ["more"], "properties": {"more": {}}}) == []
    assert changed("gives", {"properties": {"limit": {"type": ["integer", "null"]}}})
