"""Changing a part of a text, and reading only what is needed."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.files.samples import upload
from tests.support.api import refusal

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


@pytest.mark.parametrize("tool", ["result", "file_put_text"])
def test_racing_appends_and_replacements_all_land_once(orbit, scout, tool):
    first = scout.call(tool, ref="log", content="Price: 49\nOld", mode="append")
    calls = [{"content": f"Line {number}", "mode": "append"} for number in range(6)]
    calls += [{"content": "59", "find": "49", "request_id": "once"}, {"content": "", "find": "\nOld"}]
    agents = [*(orbit.agent(f"writer-{number}") for number in range(6)), scout, scout]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda agent, call: agent.call(tool, ref="log", **call), agents, calls))
    scout.call(tool, ref="log", **calls[6])
    for wrong, status, cause in (
        ({"find": "Line"}, 409, "6 times"),
        ({"find": "49"}, 409, "does not have"),
        ({"find": "59", "expected_version": 1}, 409, "version"),
        ({"find": "59", "mode": "append"}, 422, "not both"),
        ({"find": "59", "ref": "other"}, 404, "nothing under that ref"),
        ({"mode": "append", "ref": None}, 422, "ref"),
    ):
        refused = refusal(scout.call, tool, **{"ref": "log", "content": "x"} | wrong)
        assert (refused.status, cause in str(refused)) == (status, True), wrong
    read = scout.read(id=first["id"])
    assert (read["version"], sorted(read["content"].splitlines())) == (
        9,
        [*(f"Line {n}" for n in range(6)), "Price: 59"],
    )


@sqlite_only
def test_a_patch_keeps_trust_and_review_and_line_ends(orbit, owner, scout):
    scout.result(ref="digest", content="One", title="Digest", trust="conclusion")
    assert scout.result(ref="digest", content="Two", mode="append", find="")["trust"] == "conclusion"
    assert "no text" in str(refusal(scout.result, ref="digest", content="", find="One\nTwo"))
    note = owner.post("/entries", ref="rules", content="Mine")
    file = owner.request("POST", "/files?ref=list.csv", content="a\r\n").json()
    orbit.work()
    for line in ("b", "c"):
        assert scout.result(ref="rules", content=line, mode="append")["pending_review"]
        proposal = scout.file_put_text(ref="list.csv", content=f"{line}\n", mode="append")
    texts = [scout.read(id=note["id"], version=number)["content"] for number in (None, 3)]
    texts += [scout.read(id=each["id"])["content"] for each in (file, proposal)]
    assert [text.split() for text in texts] == [["Mine"], ["Mine", "b", "c"], ["a"], ["a", "b", "c"]]
    assert texts[3] == "a\r\nb\r\nc\r\n"
    upload(scout, b"\x89PNG\0", "picture")
    assert "not UTF-8" in str(refusal(scout.file_put_text, ref="picture", content="x", mode="append"))


@sqlite_only
def test_several_items_and_a_diff(orbit, scout):
    long = scout.result(ref="digest", content="\n".join(f"Line {number}" for number in range(100)))
    short, hidden = scout.result(content="Short"), scout.result(content="Hidden", project="other")
    read = orbit.agent("guest", projects=["general"]).read(ids=[long["id"], hidden["id"], short["id"]], max_chars=25)
    assert [(len(item["content"]), item["next_offset"]) for item in read["items"]] == [(20, 20), (5, None)]
    assert read["missing"] == [hidden["id"]]
    scout.result(ref="digest", find="Line 50", content="Fixed")
    diff = scout.read(ref="digest", changed_since=1)["content"].splitlines()
    assert diff[3:] == [" Line 49", "-Line 50", "+Fixed", " Line 51"]
    assert scout.read(ref="digest", changed_since=2)["content"] == ""
    assert refusal(scout.read, ref="digest", changed_since=3).status == 404


@sqlite_only
def test_the_same_instruction_is_added_once(scout):
    for text in ("Do not use tables", "Be brief", "Do not  use tables\n", "use tables"):
        answer = scout.update_self(instructions=text)
    assert (answer["instructions"], answer["version"]) == ("Do not use tables\n\nBe brief\n\nuse tables", 3)
