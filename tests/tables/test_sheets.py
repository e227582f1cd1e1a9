"""Reading files as people save them. No database is involved."""

import io
from datetime import date, datetime

import pytest
import xlsxwriter

from app.core.arguments.warnings import collect_warnings
from app.core.errors import OrbitError
from app.tables.schemas import FileOptions
from app.tables.sheets.reader import read_file

CLEAN = 'name,zip,value,since\nZoë,01067,1234.5,2024-03-14\n"Müller, J",80331,7,2024-01-02\n'
ROWS = [
    {"name": "Zoë", "zip": "01067", "value": 1234.5, "since": "2024-03-14"},
    {"name": "Müller, J", "zip": "80331", "value": 7, "since": "2024-01-02"},
]
GERMAN = "name;zip;value;since\r\nZoë;01067;1.234,5;14.03.2024\r\nMüller, J;80331;7;02.01.2024\r\n"
TABS = "name\tzip\tvalue\tsince\nZoë\t01067\t1234.5\t3/14/2024\nMüller, J\t80331\t7\t1/2/2024\n"
UNTIDY = {
    "clean": CLEAN.encode(),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "German Excel": GERMAN.encode("cp1252"),
    "Unicode text from Excel": TABS.encode("utf-16"),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "sep line": f"sep=;\r\n{GERMAN}".encode(),
    "title": f"Leads, spring 2024\n\n{GERMAN}".encode(),
    "padded title and a note": f"Leads,,,\nExported:,2024-05-01,,\n,,,\n{CLEAN}".encode(),
    "comment": f"# from the CRM, unchecked, raw\n{CLEAN}".encode(),
    "empty rows": ("\n" + CLEAN.replace("\n", "\n,,,\n \n")).encode(),
    "empty columns": ("," + CLEAN.replace("\n", ",,\n,")).encode(),
    "spaces": CLEAN.replace(",0", " , 0").replace(",zip", ", zip ").encode(),
    "header again": CLEAN.replace('\n"', '\nname,zip,value,since\n"').encode(),
    "code fence": f"```csv\n{CLEAN}```\n".encode(),
    "a name and its value": f"Author,Bo,,\n{CLEAN}".encode(),
    "a title over the middle": f",Leads,,\n{CLEAN}".encode(),
    "words": CLEAN.replace("2024-03-14", "14 Mar 2024").replace("1234.5", '"1,234.50"').encode(),
}


def read(data, key=None, **options):
    return list(read_file(data.encode() if isinstance(data, str) else data, FileOptions(**options), key).rows)


def cause(data, **options):
    with pytest.raises(OrbitError) as caught:
        read(data, **options)
    return caught.value.detail


def column(*texts, **options):
    return [row["v"] for row in read("n;v\n" + "".join(f"x;{text}\n" for text in texts), **options)]


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for cell, values in rows.items():
                sheet.write_row(cell, values)
    return file.getvalue()


@pytest.mark.parametrize("name", UNTIDY)
def test_an_untidy_file_gives_the_clean_files_rows(name):
    assert read(UNTIDY[name]) == ROWS


@pytest.mark.parametrize(
    "texts",
    [
        ("007", "12"),
        ("9007199254740993123", "1"),
        ("+4915112345678",),
        ("555 123 456",),
        ("192.168.100.200",),
        ("12E345",),
        ("1.1", "1.10"),
        ("1.2.24",),
        ("3.9", "3.10", "3.11"),
        ("3.10", "3.11", "3.12"),
        ("1.10", "2.3", "n/a"),
        ("31/02/2024",),
    ],
)
def test_what_only_looks_like_a_number_or_date_stays_text(texts):
    assert column(*texts) == list(texts)


def test_empty_cells_are_null_and_booleans_are_read():
    assert column("TRUE", "", "false") == [True, None, False]


def test_a_key_keeps_its_spelling():
    assert read("id,n\n1.10,1\n01/02/2024,2\n", key="id")[0]["id"] == "1.10"


def test_an_ambiguous_value_is_refused_until_an_option_settles_it():
    assert "Row 3: '01/02/2024' in 'v' is 2024-02-01 with dates=dmy" in cause("n,v\na,01/01/2024\nb,01/02/2024")
    assert column("01/02/2024 1:05 PM", dates="mdy") == ["2024-01-02T13:05:00"]
    assert "1.234 with decimal=point, and 1234 with decimal=comma" in cause("n;v\na;1.234")
    assert column("1.234", decimal="comma") == [1234]
    assert column("1.234", "01/02/2024", types="text") == ["1.234", "01/02/2024"]
    assert read("a;b\n1.234;0,5") == [{"a": 1234, "b": 0.5}]


def test_headers_that_are_not_titles():
    assert read("email\na@example.com\n") == [{"email": "a@example.com"}]
    assert read(",name\n0,Ana\n1,Bo\n")[1] == {"column A": 1, "name": "Bo"}
    assert read("name,2023,2024\nAna,1,2\n") == [{"name": "Ana", "2023": 1, "2024": 2}]
    assert read("a,b,c\nx\n") == [{"a": "x", "b": None, "c": None}]
    assert read("0,1\na,b\n", header_row=1) == [{"0": "a", "1": "b"}]


def test_a_guess_is_reported():
    with collect_warnings() as warnings:
        read(f"Leads\n{GERMAN}".encode("cp1252"))
    assert [warning.split()[0] for warning in warnings] == ["The", "Took", "Wrote"]


def test_prices_keep_being_numbers_and_a_columns_name_can_tell_versions():
    assert column("3.10", "4.25", "7") == [3.1, 4.25, 7]
    assert read("price,version\n9.50,22.10\n9.75,20.04\n")[0] == {"price": 9.5, "version": "22.10"}


def test_a_word_among_numbers_or_dates_does_not_hold_them_back():
    assert column("1.200", "n/a", "950,50") == [1200, "n/a", 950.5]
    assert column("14.03.2031", "tbd", "ask Bo", "01.02.2031") == ["2031-03-14", "tbd", "ask Bo", "2031-02-01"]
    assert "dates=dmy" in cause("n;v\na;01/02/2031\nb;tbd")


def test_a_named_order_of_dates_also_holds_for_dots():
    assert column("03.04.2031", dates="mdy") == ["2031-03-04"]


@pytest.mark.parametrize(
    ("rows", "kept", "warned"),
    [
        ("Ana,1 Bo,2.5 Subtotal,3.5 Total,9 Cy,4 Totals,16.5", "Ana Bo Total Cy", ["Left", "Imported"]),
        ("Ana,1 Bo,2 Total,3 Cy,4 Di,5 Total,9 Sum,12", "Ana Bo Cy Di", ["Left"]),
        ("Ana,$1 Bo,$2 Total,$3", "Ana Bo", ["Left", "Wrote"]),
        ("Ana,5 Sum,5 Bo,2 Cy,3 Total,5 Di,1", "Ana Sum Bo Cy Total Di", ["Imported"]),
        ("Ana,1 Bo,2 Total,7", "Ana Bo Total", ["Imported"]),
        ("Ana,1 Bo,2 ,3", "Ana Bo None", ["Imported"]),
        ("Shell,London Total,Paris", "Shell Total", []),
    ],
)
def test_only_a_row_that_the_figures_prove_a_total_is_left_out(rows, kept, warned):
    data = "name,value\n" + rows.replace(" ", "\n")
    with collect_warnings() as warnings:
        assert " ".join(str(row["name"]) for row in read(data)) == kept
    assert [warning.split()[0] for warning in warnings] == warned
    assert len(read(data, totals="keep")) == len(rows.split())


def test_a_company_called_total_stays_even_if_its_figure_is_the_sum():
    assert len(read("name,city,staff\nShell,London,1\nEni,Rome,2\nTotal,Paris,3\n")) == 3
    assert len(read("name,value\nAna,1\nBo,2\nTotal,7\n", totals="skip")) == 2


def test_what_may_be_a_footnote_needs_a_choice():
    data = "name,value\nAna,1\nBo,2\n\nSource: the CRM\n"
    assert "totals=skip" in cause(data)
    assert (len(read(data, totals="skip")), len(read(data, totals="keep"))) == (2, 3)


@pytest.mark.parametrize(("name", "encoding"), [("Иван", "cp1251"), ("Wałęsa", "cp1250"), ("Müller", "mac-roman")])
def test_another_code_page_is_not_stored_garbled(name, encoding):
    data = f"name\n{name}\n".encode(encoding)
    assert "encoding" in cause(data)
    assert read(data, encoding=encoding) == [{"name": name}]


def test_an_error_cell_keeps_its_text():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["name", "Ana", "Bo"])
        sheet.write_column("B1", ["share", 1])
        sheet.write_formula("B3", "=1/0", None, "#DIV/0!")
        sheet.write_formula("A4", "=NA()", None, "#N/A")
    assert [tuple(row.values()) for row in read(file.getvalue())] == [("Ana", 1), ("Bo", "#DIV/0!"), ("#N/A", None)]


def test_a_sheet_with_one_column_of_data_is_not_passed_over():
    data = workbook(About={"A1": "ab", "A2": "cd"}, List={"A1": ["email"], "A2": ["ana@example.com"]})
    assert "'About', 'List'" in cause(data)


def test_negatives_as_accountants_write_them():
    assert column("(1,234.50)", "2.25-", "−3") == [-1234.5, -2.25, -3]


def test_another_encoding_can_be_named():
    assert read("имя\nИван\n".encode("cp1251"), encoding="windows-1251") == [{"имя": "Иван"}]
    assert "encoding:" in cause("a\n1\n", encoding="hex")


@pytest.mark.parametrize(
    ("data", "named"),
    [
        (b"", "empty"),
        (b"a,b\n1,2\n3,4,5\n6,7\n", "Row 3 has 3 cells"),
        (b"name\nAna\nLee, K\nBo\n", "Row 3 has 2 cells"),
        (b'a,b\n1,"open\n2,3\n', "Row 2 has a quotation mark"),
        (b"a,b,a\n1,2,3\n", "Columns A and C are both called 'a'"),
        (b"ana@example.com,5\nbo@example.com,6\n", "looks like a value"),
        (b'[{"a": 1}]', "JSON"),
        ("a,b\n1,2".encode("utf-16-le"), "utf-16-le"),
        (b"PK\x03\x04 and no more", "damaged"),
        (b"a\n" + b"x\n" * 100_001, "100,000"),
        (b"a,b\n" + b"xy," * 10_000_000, "Row 2 has more than 16,384 cells"),
        (b"a,b\n" + b'"x\n",' * 20_000, "Row 2 has more than 16,384 cells"),
        (b",".join(b"c%0199d" % n for n in range(200)) + b"\n" + b"x,y\n" * 2000, "64 MiB"),
        (b"c," * 201 + b"\n", "200 columns"),
        (b"a\n" + b"x" * 200_000, "64 KiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_names_the_cause(data, named):
    assert named in cause(data)


def test_a_workbook_with_a_cover_sheet_and_a_title():
    leads = {
        "B1": ["Leads"],
        "B3": ["name", "zip", "value", "since"],
        "B4": ["Zoë", "01067", 1234.5, date(2024, 3, 14)],
        "B6": ["Müller, J", "80331", 7, datetime.fromisoformat("2024-01-02")],
    }
    assert read(workbook(Cover={"A1": ["Read me"]}, Leads=leads)) == ROWS


def test_zeros_that_a_cells_format_shows_are_kept():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet()
        sheet.write_row("B2", ["zip", "n"])
        sheet.write_column("B3", [501, 80331, "none"], book.add_format({"num_format": "00000"}))
        sheet.write("C3", 7, book.add_format({"num_format": "0.00"}))
    assert [tuple(row.values()) for row in read(file.getvalue())] == [("00501", 7), ("80331", None), ("none", None)]


def test_a_workbook_with_two_tables_needs_a_choice():
    data = workbook(One={"A1": "ab", "A2": [1, 2]}, Two={"A1": "cd", "A2": [3, True]})
    assert "'One', 'Two'" in cause(data)
    assert "no sheet 'Three'" in cause(data, sheet="Three")
    assert read(data, sheet="two") == [{"c": 3, "d": True}]
