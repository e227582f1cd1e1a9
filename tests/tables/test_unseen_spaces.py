from importlib import import_module

from alembic.migration import MigrationContext
from alembic.operations import Operations

from app.tables import comparing


def test_an_unseen_space_makes_no_second_row_or_column(table):
    table.upload(b"full name,net value\nAna Lee,1\n", key="full name")
    table.upload("full\u00a0name,net\u00a0\u200bvalue\nBo\u00a0Kim,1\u00a0200\nAna\u202fLee\u200b,1\n".encode())
    assert table.write([{"full name": "Bo Kim", "net value": 1300}])["updated"] == 1
    rows = [{"full name": "Ana Lee", "net value": 1}, {"full name": "Bo\u00a0Kim", "net value": 1300}]
    assert table.rows() == table.rows(where={"full name": ["\ufeffAna Lee", "Bo Kim"]}) == rows
    assert table.rows(where={"full name": "Bo Kim"}) == table.rows(where={"full name": {"contains": "o k"}}) == rows[1:]
    # A joiner changes the letters beside it.
    assert table.write([{"full name": "می\u200cروم"}, {"full name": "میروم"}])["inserted"] == 2


def test_rows_stored_before_keep_matching_even_those_that_look_alike(orbit, table, monkeypatch):
    names = ["Ana\u00a0Lee", "Ana Lee", "Bo\u00a0Kim", "\u200b", "CY@example.com\u200b"]
    with monkeypatch.context() as before:
        before.setattr(comparing, "_as_seen", str)
        table.write([{"name": name, "n": "12\u200b", "city": "Le\u00a0Mans"} for name in names], key="name")
        table.write([{"name": names[2], "n": 3}])
    with orbit.runtime.database.engine.begin() as connection:
        connection.exec_driver_sql("ALTER TABLE tables DROP COLUMN twin_keys")
        with Operations.context(MigrationContext.configure(connection)):
            import_module("migrations.versions.0037_unseen_spaces").upgrade()
    assert table.names(where={"city": "le mans", "n": {"gt": 11}}, version=1) == names

    typed = [*names[:2], "Bo Kim", names[3], "cy@example.com"]
    assert table.write([{"name": name, "n": n} for n, name in enumerate(typed)])["updated"] == 5
    assert [[row["n"] for row in table.rows(where={"name": name})] for name in typed[:3]] == [[0], [1], [2]]
    assert table.upload(table.download().content)["row_count"] == 5
    assert table.write([{"name": names[0]}], mode="delete")["deleted"] == 1
    assert table.write([{"name": names[0], "n": 9}])["updated"] == 1
    assert table.names() == names[1:]
