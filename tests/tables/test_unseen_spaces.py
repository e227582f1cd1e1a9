def test_a_no_break_space_makes_no_second_column_and_is_named_in_a_cell(table):
    table.upload(b"full name,net value\nAna Lee,1\n", key="full name")
    imported = table.upload("full\u00a0name,net\u00a0value\nBo\u00a0Kim,1\u00a0200\n".encode())
    assert table.get()["columns"] == ["full name", "net value"]
    assert table.rows()[1] == {"full name": "Bo\u00a0Kim", "net value": 1200}
    assert any("no-break or zero-width space in A2, as" in warning for warning in imported["warnings"])
