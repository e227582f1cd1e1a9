import csv
import io
import zipfile

import pytest

from tests.support.api import refusal

FORMULAS = ["=1+1", "+49 30 1", "-2+3", "@SUM(A1)", "'=quoted", "x;=1+1", "{=1}", "<r><t>x</t></r>"]


def asked(owner, data, **options):
    response = owner.request("POST", "/tables/leads/import", content=data, params=options)
    assert (response.status_code, response.json()["code"]) == (409, "would_overwrite")
    return response.json()


def test_an_import_shows_what_it_would_overwrite_and_waits(leads, owner):
    older = leads.download().content.replace(b"Bo,", b",")
    leads.write([{"email": "ana@example.com", "stage": "unsubscribed"}])
    before = leads.get()
    question = asked(owner, older)
    assert question["overwrites"] == [
        {"row": "ana@example.com", "column": "stage", "stored": "unsubscribed", "imported": "won"},
        {"row": "bo@example.com", "column": "name", "stored": "Bo", "imported": None},
    ]
    assert "from 'unsubscribed' to 'won'" in question["detail"] and leads.get() == before
    assert leads.upload(older, confirm=question["confirm"])["updated"] == 2
    assert (leads.rows()[0]["stage"], leads.rows()[1]["name"]) == ("won", None)


def test_a_confirmation_covers_only_what_was_shown(leads, owner):
    data = b"email,stage\nana@example.com,new\ndi@example.com,new\n"
    first = asked(owner, data)
    assert asked(owner, data.replace(b"new", b"old"), confirm=first["confirm"])["total"] == 1
    leads.write([{"email": "di@example.com", "stage": "unsubscribed"}])
    second = asked(owner, data, confirm=first["confirm"])
    assert second["total"] == 2 and "has changed" in second["detail"]
    leads.write([{"email": "ana@example.com", "note": "no bearing on it"}])
    assert leads.upload(data, confirm=second["confirm"])["updated"] == 2


def test_an_import_that_overwrites_nothing_asks_nothing(leads):
    leads.write([{"email": "ana@example.com", "due": "14.03.2031", "python": "3.10", "value": "1,200"}])
    assert leads.upload(leads.download().content)["skipped"] == 4
    assert leads.upload(b"email,stage\ndi@example.com,new\ned@example.com,new\n")["updated"] == 1


def test_a_file_with_no_rows_replaces_nothing(leads):
    assert "erase all 4 rows" in refusal(leads.upload, b"email,name\n", mode="replace").detail


def test_an_import_is_a_write_with_the_same_options(table, owner):
    first = owner.request("POST", "/tables/leads/import?key=ID&title=People", content=b"id;name\n007;Ana\n8;Bo\n")
    assert (first.status_code, first.json()["inserted"]) == (201, 2)
    data = b"Staff\nID,Name\n007,\n9,Cy\n"
    second = table.upload(data, confirm=asked(owner, data)["confirm"])
    assert (second["inserted"], second["updated"], len(second["warnings"])) == (1, 1, 2)
    assert table.rows() == [{"id": "007", "name": None}, {"id": "8", "name": "Bo"}, {"id": "9", "name": "Cy"}]


def test_a_refusal_names_the_files_row(leads):
    assert "Row 5 has no value in the key" in refusal(leads.upload, b"Title\nemail,name\n\na,A\n,B\n").detail
    assert (
        "Row 3 repeats the 'email' of row 2" in refusal(leads.upload, b"email\na@example.com\nA@example.com\n").detail
    )
    assert leads.get()["version"] == 1


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_an_export_imports_as_the_same_table(table, scout, format):
    rows = [
        {"=name": text, "zip": "00123", "id": "12345678901234567890", "n": -1.5, "ok": True, "note": 'é "a",\nb'}
        for text in FORMULAS
    ]
    table.write(rows)
    table.upload(table.download(format=format).content, ref="copy")
    assert scout.table_get(table_ref="copy")["rows"] == rows


def test_importing_an_untouched_export_changes_no_row(leads):
    leads.write([{"email": "ana@example.com", "tags": ["a"], "size": "7", "price": 2.0}])
    leads.write([{"email": "bo@example.com", "size": 8}])
    assert leads.upload(leads.download().content)["skipped"] == 4


def test_text_that_starts_like_a_formula_stays_text(table):
    table.write([{"=a": text, "n": -5} for text in [*FORMULAS, " =1", "\t=1"]])
    exported = table.download().text
    rows = list(csv.reader(io.StringIO(exported)))
    assert all(row[0].lstrip()[0] not in "=+-@" for row in rows)
    assert rows[1] == ["'=1+1", "-5"] and '"x;=1+1"' in exported
    sheet = zipfile.ZipFile(io.BytesIO(table.download(format="xlsx").content)).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet and b"<t>=1+1</t>" in sheet


def test_any_version_exports_as_json_with_its_types(leads):
    before = leads.rows()
    leads.write([], mode="replace", expected_version=1)
    response = leads.download(format="JSON", version=1)
    assert response.json() == before
    assert 'filename="leads-v1.json"' in response.headers["content-disposition"]
    assert (leads.download(format="json").json(), leads.download().text) == ([], "email,name,stage,value\r\n")


def test_xlsx_refuses_a_cell_that_it_would_cut(table):
    table.write([{"text": "x" * 40_000}])
    response = table.download(format="xlsx")
    assert response.status_code == 413 and "32,767" in response.json()["detail"]


def test_a_ref_in_any_script_makes_a_valid_header(scout, owner):
    scout.table_write(table_ref="名簿", rows=[{"a": 1}])
    assert "%E5%90%8D%E7%B0%BF.csv" in owner.request("GET", "/tables/名簿/export").headers["content-disposition"]
