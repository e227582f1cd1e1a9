import io
import zipfile

import pytest

from tests.support.api import refusal

URL = "https://example.com/report?a=1,2"


def cited(item):
    return [(each["id"] or each["url"], each["version"]) for each in item["sources"]]


def test_results_decisions_and_files_cite_versions_and_each_source_shows_its_uses(orbit, owner, scout):
    fact = scout.result(content="One", ref="fact")["id"]
    scout.result(content="Two", ref="fact")
    table = scout.table_write(table_ref="leads", rows=[{"name": "a"}])["id"]
    result = scout.result(content="Report", ref="report", sources=f"{fact}, {URL} {table}")["id"]
    decision = scout.decide(text="Ship weekly.", sources=[result, result])["id"]
    file = scout.file_put_text(ref="a.txt", content="a", sources=[decision])["id"]
    upload = scout.file_init(ref="b.bin", size=1, sources=[fact])
    orbit.http.put(upload["upload_url"], content=b"b")
    binary = scout.file_commit(upload_id=upload["upload_id"])["id"]

    assert cited(scout.read(id=result)) == [(fact, 2), (URL, None), (table, 1)]
    assert cited(owner.get(f"/decisions/{decision}")) == [(result, 1)]
    assert cited(owner.get(f"/files/{file}")) == [(decision, 1)]
    assert [(each["id"], each["title"]) for each in scout.read(id=fact)["used_by"]] == [
        (binary, "b.bin"),
        (result, "Report"),
    ]

    # A new version keeps the sources until it names others.
    scout.result(content="Report, again", ref="report")
    owner.patch(f"/entries/{result}", trust="conclusion")
    owner.patch(f"/decisions/{decision}", rationale="Habit")
    scout.file_put_text(ref="a.txt", content="aa")
    assert [len(scout.read(id=each)["sources"]) for each in (result, decision, file)] == [3, 1, 1]
    exported = zipfile.ZipFile(io.BytesIO(owner.request("GET", "/export").content))
    assert f"sources:\n- {fact}\n- {URL}\n" in exported.read("general/entries/Report, again.md").decode()
    scout.file_put_text(ref="b.bin", content="c", sources=[])
    assert [each["id"] for each in scout.read(id=fact)["used_by"]] == [result]
    assert cited(scout.read(id=binary, version=1)) == [(fact, 2)]

    owner.delete(f"/entries/{fact}", purge=True)
    assert cited(scout.read(id=result)) == [(URL, None), (table, 1)]


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_source_that_is_unknown_or_hidden_is_refused_alike_and_nothing_is_saved(orbit, owner, scout):
    secret = owner.post("/entries", content="Merger talks", project="board")["id"]
    shared = owner.post("/entries", content="Rates", trust="authoritative", project="*", sources=[secret, URL])["id"]
    owner.post("/entries", content="Merger plan", project="board", sources=[shared])
    limited = orbit.agent("intern", projects=["acme"])
    limited.event(message="here")

    for tool, arguments in [
        ("result", {"content": "x"}),
        ("decide", {"text": "x"}),
        ("file_put_text", {"ref": "x", "content": "x"}),
        ("file_init", {"ref": "x", "size": 1}),
    ]:
        hidden, unknown = (refusal(limited.call, tool, sources=[each], **arguments) for each in (secret, "ent_0"))
        assert (hidden.status, hidden.detail.replace(secret, "ent_0")) == (unknown.status, unknown.detail)
        assert "sources: there is nothing with the id 'ent_0'" in unknown.detail
    assert "neither a URL nor the id" in refusal(scout.result, content="x", sources=["the pricing page"]).detail
    assert refusal(scout.result, content="x", sources=[f"{URL}{n}" for n in range(101)]).status == 422
    assert [hit["id"] for hit in limited.search(query="*")["hits"]] == [shared]
    assert (limited.read(id=shared)["sources"], limited.read(id=shared)["used_by"]) == ([], [])


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_run_tells_what_it_opened_from_what_came_up(orbit, owner, scout):
    opened, passed = (owner.post("/entries", content=f"Harbour fees, {each}")["id"] for each in ("spring", "autumn"))
    run_id = scout.start()["run_id"]
    scout.search(query="harbour fees")
    scout.read(id=opened)
    orbit.work()

    run = owner.get(f"/runs/{run_id}")
    assert [[each["id"] for each in run[name]] for name in ("read", "found")] == [[opened], [passed]]


@pytest.mark.parametrize("database", ["sqlite"])
def test_an_empty_value_is_left_out_and_only_an_empty_list_erases(scout):
    for tool, fixed in (("result", {"ref": "report"}), ("file_put_text", {"ref": "a.txt"})):
        filed = scout.call(tool, content="First", sources=[URL], **fixed)["id"]
        for number, sent in enumerate(([""], [" ", None, "null"], '[""]', ["", URL])):
            [warning] = scout.call(tool, content=f"Draft {number}", sources=sent, **fixed)["warnings"]
            assert warning.startswith("sources: an empty one") and cited(scout.read(id=filed)) == [(URL, None)]
        scout.call(tool, content="Last", sources=[], **fixed)
        assert cited(scout.read(id=filed)) == []

    tagged = scout.result(content="One", ref="tagged", tags=["a"])["id"]
    for sent, left in (([""], 1), (",", 1), ([], 0)):
        scout.result(content=f"Tagged {sent}", ref="tagged", tags=sent)
        assert len(scout.read(id=tagged)["tags"]) == left
