"""Calls that the fuzzer once had answered 500. It would not be sure to make them again."""


def test_a_json_export_with_an_unknown_option_is_refused(orbit, scout):
    scout.table_write(table_ref="stock", rows=[{"kettles": 3}])
    plain, untidy = (
        orbit.owner.request("GET", "/tables/stock/export", params={"format": "json"} | more)
        for more in ({}, {"colour": "red"})
    )
    assert b"kettles" in plain.content
    assert (untidy.status_code, "colour" in untidy.json()["detail"]) == (422, True)
