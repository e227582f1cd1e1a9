"""xls and ods. LibreOffice saved the two files in `workbooks` from one sheet."""

import io
import zipfile
from pathlib import Path

import pytest

from tests.tables.test_layouts import repacked, warned
from tests.tables.test_sheets import cause

FOLDER = Path(__file__).parent / "workbooks"
COLUMNS = {
    "region": ["North  East", "North  East"],
    "zip": ["02134", "10001"],
    "plus": ["02134-1021", "10001-1234"],
    "phone": ["555-1234", "(555) 987-6543"],
    "invoice": ["INV-007", "INV-123"],
    "amount": [1200.5, -3],
    "count": [1500, 20],
    "share": [0.15, 1],
    "when": ["2031-03-14T12:00:00", "2031-03-15"],
    "at": ["09:00:00", "12:00:00"],
    "took": ["30:00:00", "48:00:00"],
    "text": ["12", "1.10"],
    "paid": [True, False],
    "ratio": ["#DIV/0!", 6],
}


@pytest.mark.parametrize("name", ["formats.xls", "formats.ods"])
def test_formats_errors_and_merged_cells_are_read_as_in_xlsx(name):
    data = (FOLDER / name).read_bytes()
    rows, warnings = warned(data)
    assert {column: [row[column] for row in rows] for column in rows[0]} == COLUMNS
    assert warnings == "There is an error in place of a value in N2 (#DIV/0!). It was imported as that text."
    assert "damaged" in cause(data[:1500])


def ods(*rows):
    with zipfile.ZipFile(io.BytesIO(data := (FOLDER / "formats.ods").read_bytes())) as package:
        start = package.read("content.xml").decode().partition("<office:body>")[0]
    sheet = f'<table:table table:name="A">{"".join(rows)}</table:table>'
    content = f"{start}<office:body><office:spreadsheet>{sheet}</office:spreadsheet></office:body>"
    content += "</office:document-content>"
    return repacked(data, lambda name, part: (name, content if name == "content.xml" else part))


def row(*cells, times=1):
    return f'<table:table-row table:number-rows-repeated="{times}">{"".join(cells)}</table:table-row>'


def word(text, times=1):
    repeated = f'table:number-columns-repeated="{times}"'
    return f'<table:table-cell {repeated} office:value-type="string"><text:p>{text}</text:p></table:table-cell>'


def test_an_ods_spells_out_repeats_within_the_limits_and_names_what_was_never_calculated():
    header, total = row(word("item"), word("net")), row(word("Total"), '<table:table-cell table:formula="of:=1"/>')
    nothing = row('<table:table-cell table:number-columns-repeated="16384"/>', times=1_000_000)
    rows, warnings = warned(ods(header, row(word("x", 2), times=2), total, nothing))
    assert rows == [{"item": "x", "net": "x"}] * 2 + [{"item": "Total", "net": None}]
    assert "The formula in B4 has no saved value" in warnings
    assert "may be a total: Row 4 ('Total')" in warnings
    assert "100,000 rows" in cause(ods(header, row(word("x"), times=10**9)))
    assert "200 columns" in cause(ods(header, row(word("x", 10**9))))
