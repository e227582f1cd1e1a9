"""Merged cells, headers of several rows, formats, formulas and the limits of a workbook."""

import io
import re
import zipfile
from datetime import date, datetime, time

import pytest
import xlsxwriter

from app.core.arguments.warnings import collect_warnings
from app.tables.sheets.formats import number_reader
from tests.tables.test_sheets import cause, column, read, workbook


def built(fill, **options):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, options) as book:
        fill(book, book.add_worksheet())
    return file.getvalue()


def repacked(data, change):
    """`change` takes a part's name and bytes, and gives both."""
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(*change(name, old.read(name)))
    return file.getvalue()


def warned(data):
    with collect_warnings() as warnings:
        return read(data), " ".join(warnings)


def test_merged_cells_fill_their_range_and_group_the_header():
    def fill(_, sheet):
        for cells, text in {"A1:D1": "Harvest", "A2:A3": "Farm", "B2:B3": "Field", "C2:D2": "Pears"}.items():
            sheet.merge_range(cells, text)
        sheet.write_row("C3", ["Picked", "Sold"])
        sheet.merge_range("A4:A5", "Ashby")
        sheet.write_row("B4", ["Top", 9, 7])
        sheet.write("B5", "Low")
        sheet.merge_range("C5:D5", "none")
        sheet.write_row("B6", ["Far", 1])

    rows = read(built(fill))
    assert list(rows[0]) == ["Farm", "Field", "Pears Picked", "Pears Sold"]
    assert [tuple(row.values()) for row in rows] == [
        ("Ashby", "Top", 9, 7),
        ("Ashby", "Low", "none", "none"),
        (None, "Far", 1, None),
    ]


def test_one_merged_name_does_not_make_a_header_of_the_first_row():
    def fill(_, sheet):
        sheet.merge_range("A1:B1", "Name")
        sheet.write("C1", "Town")
        sheet.write_row("A2", ["Ana", "Lee", "York"])
        sheet.write_row("A3", ["Bo", "Ray", "Bath"])

    assert read(built(fill))[0] == {"Name": "Ana", "Name (column B)": "Lee", "Town": "York"}


@pytest.mark.parametrize(
    "header",
    [
        "Farm,2030,,2031,\n,in,out,in,out",
        ",2030,,2031,\nFarm,in,out,in,out",
        "Harvest\n,2030,2030,2031,2031\nFarm,in,out,in,out",
    ],
)
def test_a_text_files_two_header_rows_are_joined(header):
    assert read(f"{header}\nAshby,1,2,3,4\n") == [
        {"Farm": "Ashby", "2030 in": 1, "2030 out": 2, "2031 in": 3, "2031 out": 4}
    ]


def test_a_format_counts_where_it_makes_a_code_or_a_date():
    for code, number, meant in [
        ("00000\\-0000", 5011234, "00501-1234"),
        ("[<=99999]00000;00000-0000", 501, "00501"),
        ("[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", 2025550143, "(202) 555-0143"),
        ('0#" "##" "##', 12345, "01 23 45"),
        ('"INV-"000', 12345, "INV-12345"),
        ("\\0#", 30123, "030123"),
        ("[$-409]d\\-mmm\\-yy;@", 47921, "2031-03-14"),
        ("[h]:mm", 1.5, "36:00:00"),
        ("mm:ss.0", 0.5, "12:00:00"),
        ("yyyy", 1e30, 1e30),
        *((amount, 1200, 1200) for amount in ('0 "days"', "#,##0", "#\\ ##0", "[$€-407]0", "0.00E+00", "General")),
        ('_("$"* #,##0_);[Red]\\(0\\)', 5, 5),
    ]:
        assert number_reader(code, False)(float(number)) == meant, code


@pytest.mark.parametrize("options", [{}, {"date_1904": True, "constant_memory": True}])
def test_cells_keep_their_types(options):
    def fill(book, sheet):
        sheet.write_row("A1", "abcdef")
        moments = (date(2031, 3, 14), datetime.fromisoformat("2031-03-14T09:30"), time(9, 30))
        for index, (moment, built_in) in enumerate(zip(moments, (14, 22, 20), strict=True)):
            sheet.write(1, index, moment, book.add_format({"num_format": built_in}))
        sheet.write_rich_string("D2", "half ", book.add_format({"bold": True}), "bold")
        sheet.write_row("E2", ["a\rb _x0041_", False])

    meant = ["2031-03-14", "2031-03-14T09:30:00", "09:30:00", "half bold", "a\rb _x0041_", False]
    assert list(read(built(fill, **options))[0].values()) == meant


def test_formulas_with_no_value_and_errors_are_named():
    zeros = workbook(One={"A1": ["net", "gross"], "A2": [5, "=A2*2"], "A3": [7, "=A3*2"]})
    assert "formula in B2, B3 is saved as 0" in warned(zeros)[1]
    rows, warnings = warned(repacked(zeros, lambda name, xml: (name, xml.replace(b"</f><v>0</v>", b"</f><v/>"))))
    assert rows[0] == {"net": 5, "gross": None} and "formula in B2, B3 has no saved value" in warnings
    assert warned(repacked(zeros, lambda name, xml: (name, xml.replace(b"</f><v>0", b"</f><v>10", 1))))[1] == ""
    rows, warnings = warned("name,share\nAna,1\nBo,#DIV/0!\n")
    assert [row["share"] for row in rows] == [1, "#DIV/0!"] and "B3 (#DIV/0!)" in warnings


def test_a_row_of_units_is_named_and_leaves_numbers_numbers():
    rows, warnings = warned("room,area,rent\n,m2,EUR\nHall,12.5,300\nLoft,40,900\n")
    assert rows[1] == {"room": "Hall", "area": 12.5, "rent": 300} and "Row 2 looks like units" in warnings


def test_amounts_in_one_currency_become_numbers():
    assert column("$1,200.50", "-$5", "($7)", "USD 3", "9", "n/a") == [1200.5, -5, -7, 3, 9, "n/a"]
    assert column("1.200,50 €", "2 000 €") == [1200.5, 2000]
    for texts in (["$5", "€5"], ["$5", "$1.2M"], ["5%"]):
        assert column(*texts) == texts


def test_untidy_zip_details_do_not_refuse_a_workbook():
    data = workbook(One={"A1": "ab", "A2": [1, 2]})
    other_times = re.sub(rb"(PK\x03\x04.{6}).{4}", rb"\1" + b"\x21\x43\x65\x57", data, flags=re.DOTALL)
    other_names = repacked(data, lambda name, xml: (name.replace("/", "\\").replace("sheet1", "Sheet1"), xml))
    assert read(other_times) == read(other_names) == [{"a": 1, "b": 2}]


def test_empty_space_in_a_workbook_costs_nothing():
    def fill(_, sheet):
        for index, name in enumerate(("first", "last")):
            sheet.write_column(0, index, [name, *range(10_000)])

    # XlsxWriter would itself go through every empty cell.
    def to_the_last_column(name, part):
        return name, part.replace(b'r="B', b'r="XFD').replace(b":B1", b":XFD1").replace(b'"1:2"', b'"1:16384"')

    wide = repacked(built(fill), to_the_last_column)
    assert b'r="XFD10001"' in zipfile.ZipFile(io.BytesIO(wide)).read("xl/worksheets/sheet1.xml")
    assert read(wide)[9_999] == {"first": 9_999, "last": 9_999}


def test_the_limit_on_text_counts_bytes():
    assert "64 MiB" in cause(built(lambda _, sheet: sheet.write_column("A1", ["a", *["語" * 20_000] * 1_200])))


def test_numbers_pasted_in_as_text_are_numbers_unless_the_cells_are_formatted_as_text():
    def fill(book, sheet):
        sheet.write_row("A1", ["amount", "due", "part", "note"], as_text := book.add_format({"num_format": "@"}))
        sheet.write_column("A2", ["$1,200.50", 7, "１２"])
        sheet.write_column("B2", ["14.03.2031"])
        sheet.write_column("C2", ["4711"], as_text)
        sheet.write_column("D2", ["'=as typed"])

    rows = read(built(fill))
    assert [row["amount"] for row in rows] == [1200.5, 7, 12]
    assert list(rows[0].values())[1:] == ["2031-03-14", "4711", "'=as typed"]
    rows, warnings = warned(workbook(One={"A1": ["due", "start date"], "A2": ["01/02/2031", 47921]}))
    assert rows == [{"due": "01/02/2031", "start date": 47921}]
    assert "dates=dmy" in warnings and "lost their format" in warnings
