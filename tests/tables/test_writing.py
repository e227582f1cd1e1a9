import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.core.arguments.jsontext import compact
from app.core.tools.flat_schema import flat_schema
from app.features import TOOLS
from tests.support.api import refusal


def counts(written):
    return tuple(written[name] for name in ("version", "inserted", "updated", "deleted", "skipped", "row_count"))


def test_upsert_merges_cells_and_new_columns_appear(leads):
    written = leads.write([{"email": "bo@example.com", "note": "call"}, {"email": "ed@example.com"}])
    assert counts(written) == (2, 1, 1, 0, 0, 5)
    read = leads.get()
    assert read["columns"] == ["email", "name", "stage", "value", "note"]
    assert read["rows"][1] == {"email": "bo@example.com", "name": "Bo", "stage": "Won", "value": 120.5, "note": "call"}


def test_a_key_matches_despite_spaces_and_type_and_keeps_its_spelling(table):
    table.write([{"id": "Straße"}, {"id": 7}, {"id": "007"}, {"id": "1.10"}], key="id")
    assert counts(table.write([{"id": " Straße ", "n": 1}, {"id": "7", "n": 2}, {"id": 1.1}])) == (2, 1, 2, 0, 0, 5)
    assert table.rows()[:3] == [{"id": "Straße", "n": 1}, {"id": 7, "n": 2}, {"id": "007"}]


def test_only_a_mail_address_is_the_same_key_in_another_case(table):
    ids = ["aB3x", "Ab3X", "https://example.com/@a.bc", "https://example.com/@A.bc", "Ana@example.com"]
    table.write([{"id": id, "n": n} for n, id in enumerate(ids)], key="id")
    table.write([{"id": "Ab3X", "n": 8}, {"id": "ANA@example.com", "n": 9}])
    assert [row["n"] for row in table.rows()] == [0, 8, 2, 3, 9]
    for query in ({"where": {"id": "aB3x"}}, {"where": {"ID": ["aB3x"]}}, {"where": {"id": "aB3x"}, "version": 1}):
        assert table.rows(**query) == [{"id": "aB3x", "n": 0}]
    assert table.get(where={"id": {"ne": "aB3x"}})["total"] == 4
    assert table.write([{"id": "AB3X"}, {"id": "aB3x"}], mode="delete")["deleted"] == 1


@pytest.mark.parametrize("mode", [None, "replace"])
def test_two_spellings_of_a_column_in_one_write_are_one_column(table, mode):
    for _ in range(2):
        table.write([{"id": 1, "version": "a"}, {"ID": 2, "Version ": "b"}], key="id", mode=mode)
        assert table.rows() == [{"id": 1, "version": "a"}, {"id": 2, "version": "b"}]
    assert "'version', 'Version'" in refusal(table.write, [{"id": 1, "version": 1, "Version": 2}], mode=mode).detail


@pytest.mark.parametrize("mode", ["upsert", "append", "replace"])
def test_rows_that_share_a_key_lose_no_cell(table, mode):
    assert "has 2 in 'a'" in refusal(table.write, [{"k": 1, "a": 1}, {"k": 1, "a": 2}], key="k", mode=mode).detail
    table.write([{"k": 1, "a": 1}, {"k": 1, "b": 2}], key="k", mode=mode)
    assert table.rows() == [{"k": 1, "a": 1, "b": 2}]


def test_nothing_empty_or_misspelt_erases_anything(leads, owner):
    before, ana = leads.get(), {"email": "ana@example.com"}
    for rows, options in [
        ([], {"mode": "replace"}),
        ("[]", {"mode": "replace"}),
        ("", {"mode": "replace"}),
        ([{}], {"mode": "replace"}),
        ([ana], {"mode": "replace", "key": "emial"}),
        ([ana], {"mode": "delete", "where": {"stage": "lost"}}),
        ([{"email": ""}], {"mode": "delete"}),
        ([{"stage": "won"}], {"mode": "delete"}),
        ([ana | {"stage": "lost"}], {"mode": "delete"}),
        ([ana | {"stag": "won"}], {"mode": "delete"}),
    ]:
        assert refusal(leads.write, rows, **options).status == 422, (rows, options)
    assert refusal(owner.patch, "/tables/leads", key="").status == 422
    assert refusal(owner.post, "/tables/leads/rows", rows=[ana], mode="replace", expected_version="").status == 422
    assert leads.get() == before
    assert leads.write(before["rows"][:1], mode="delete")["deleted"] == 1
    assert leads.write([], mode="replace", expected_version=2)["row_count"] == 0


def test_values_keep_their_json_types(table):
    row = {"big": 2**70, "whole": 1.0, "yes": True, "none": None, "text": "7", "nested": {"b": [1, "null"], "a": {}}}
    table.write([row])
    assert json.dumps(table.rows()) == json.dumps([row])


@pytest.mark.parametrize("row", [{"name": "x"}, {"email": None}, {"email": " "}, {"email": ["a"]}])
def test_a_row_without_its_key_refuses_the_whole_write(leads, row):
    refused = refusal(leads.write, [{"email": "new@example.com", "extra": 1}, row])
    assert refused.status == 422
    assert "Row 2 (rows[1])" in refused.detail and "'email'" in refused.detail
    after = leads.get()
    assert (after["version"], after["total"], len(after["columns"])) == (1, 4, 4)


def test_a_refused_first_write_leaves_no_table(table, scout):
    assert "needs key" in refusal(table.write, [{"a": 1}], mode="upsert").detail
    assert refusal(table.write, [{"a": 1}], mode="delete", key="a").status == 404
    assert scout.table_list()["tables"] == []


def test_a_column_in_another_case_is_the_same_column(leads):
    written = leads.write([{"Email": "ana@example.com", "STAGE ": "lost"}], key="EMAIL")
    assert "'stage'" in written["warnings"][0]
    assert leads.rows()[0] == {"email": "ana@example.com", "name": "Ana", "stage": "lost", "value": 900}


def test_a_key_can_be_given_later_if_it_tells_the_rows_apart(table):
    table.write([{"id": 1, "kind": "a"}, {"id": 2, "kind": "a "}])
    assert "rows 1 and 2 both have" in refusal(table.write, [{"kind": "b"}], key="kind").detail
    assert counts(table.write([{"id": "2", "kind": "b"}], key="id")) == (2, 0, 1, 0, 0, 2)


def test_another_key_needs_a_replacement(leads):
    assert "mode replace" in refusal(leads.write, [{"name": "Ana"}], key="name").detail
    leads.write([{"name": "Ana"}], key="name", mode="replace")
    assert (leads.get()["key"], leads.get()["columns"], leads.get(version=1)["key"]) == ("name", ["name"], "email")


def test_expected_version_guards_a_write(leads):
    assert refusal(leads.write, [{"email": "x"}], expected_version=0).code == "stale_version"
    assert leads.write([{"email": "x"}], expected_version=1)["version"] == 2


def test_a_repeated_request_writes_once(table):
    assert table.write([{"a": 1}], request_id="r") == table.write([{"a": 1}], request_id="r")
    assert table.get()["total"] == 1


@pytest.mark.parametrize("rows", [{"email": "a"}, '[{"email": "a"}]', '{"email": "a"}', ['{"email": "a"}']])
def test_one_row_however_it_is_sent(table, rows):
    table.write(rows, mode=" Append ", key="null")
    assert table.rows() == [{"email": "a"}]


def test_characters_that_databases_refuse_are_replaced(table):
    table.write([{"a\0b": "x\0 \ud83d", "list": ["\0"]}], key="a\0b")
    assert table.rows(where={"a\0b": "x\0 \ud83d"}) == [{"a\ufffdb": "x\ufffd \ufffd", "list": ["\ufffd"]}]


def test_limits_hold_and_say_what_they_are(table):
    table.write([{"k": "k" * 200, "n" * 200: "é" * 32_768} | {f"c{n}": n for n in range(198)}], key="k")
    past = {
        "10,000": [{"k": n} for n in range(10_001)],
        "201 columns": [{"k": 1, "one more": 1}],
        "64 KiB": [{"k": 1, "c1": "é" * 32_769}],
        "column name": [{"k": 1, "n" * 201: 1}],
        "the key in 'k'": [{"k": "k" * 201}],
    }
    for cause, rows in past.items():
        refused = refusal(table.write, rows)
        assert refused.status == 413 and cause in refused.detail
    for cause, rows in {"not a JSON object": [[1, 2]], "no cells": [{}], "empty name": [{" ": 1}]}.items():
        assert cause in refusal(table.write, rows).detail
    assert table.get()["version"] == 1


def test_parallel_writers_lose_no_rows_or_cells(orbit, table):
    def work(name):
        agent = orbit.agent(name)
        writes = ([{"id": "shared", f"{name}{n}": n}, {"id": f"{name}-{n}"}] for n in range(5))
        return [agent.table_write(table_ref="leads", key="id", rows=rows)["version"] for rows in writes]

    with ThreadPoolExecutor(8) as pool:
        versions = [version for each in pool.map(work, "abcdefgh") for version in each]
    assert sorted(versions) == list(range(1, 41))
    read = table.get()
    assert (read["total"], len(read["rows"]), len(read["rows"][0]), len(read["columns"])) == (41, 41, 41, 41)


def test_a_run_records_the_write(leads, scout):
    scout.start()
    leads.write([{"email": "x"}])
    assert [(item["kind"], item["ref"], item["version"]) for item in scout.finish()["shipped"]] == [
        ("table", "leads", 2)
    ]


def test_a_limited_key_sees_only_its_projects_tables(orbit, table, scout):
    table.write([{"a": 1}], project="secret")
    guest = orbit.agent("guest", projects=["open"])
    assert guest.table_list(project="*")["tables"] == []
    assert "secret" not in refusal(guest.table_get, table_ref="leads").detail
    assert refusal(guest.table_get, table_ref="leads", project="secret").status == 404
    assert "secret" in refusal(scout.table_get, table_ref="leads", project="general").detail
    assert [each["table_ref"] for each in scout.table_list(project="secret")["tables"]] == ["leads"]


def test_the_tools_take_little_of_an_agents_context(orbit):
    tools = [tool for name, tool in TOOLS.items() if name.startswith("table_")]
    listed = [{"name": t.full_name, "description": t.description, "inputSchema": flat_schema(t.input)} for t in tools]
    assert len(listed) == 3 and len(compact(listed)) <= 2_900
