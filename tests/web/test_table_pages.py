import pytest
from playwright.sync_api import expect

from tests.web.browser import accessibility_faults, overflows

ROWS = [
    {"name": "Ana", "zip": "01067", "value": 900, "note": "two\r\nlines"},
    {"name": "Bo", "zip": "80331", "value": 120},
    {"name": "<img src=x onerror=alert(1)>", "value": 1500, 'a "b"': [1]},
]


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def path(scout):
    scout.start(run_id="monday")
    return "/tables/" + scout.table_write(table_ref="leads", title="Leads", key="name", rows=ROWS)["id"]


def rows(scout, ref="leads"):
    return scout.table_get(table_ref=ref)["rows"]


def names(page):
    return page.locator(".grid tbody td:nth-child(2)")


def upload(page, name, data):
    page.locator("#import").get_by_label("File").set_input_files({"name": name, "mimeType": "text/csv", "buffer": data})
    page.locator("#import").get_by_role("button", name="Import").click()


def test_the_grid_sorts_filters_and_follows_writes(page, path, scout):
    page.goto("/tables")
    page.get_by_role("link", name="Leads").click()
    page.get_by_role("link", name="value").click()
    expect(names(page)).to_have_text(["Bo", "Ana", ROWS[2]["name"]])
    page.get_by_label("Column", exact=True).select_option("value")
    page.get_by_label("Test").select_option("lt")
    page.get_by_label("Value", exact=True).first.fill("1000")
    expect(names(page)).to_have_text(["Bo", "Ana"])
    scout.table_write(table_ref="leads", rows=[{"name": "Cy", "value": 1}])
    expect(names(page)).to_have_text(["Cy", "Bo", "Ana"])
    page.get_by_label("Find in any cell").fill("8033")
    expect(names(page)).to_have_text(["Bo"])


def test_editing_changes_only_the_cells_that_were_typed_in(page, path, scout):
    page.goto(path)
    page.get_by_role("cell", name="900").click()
    page.keyboard.type("950")
    page.keyboard.press("Enter")
    expect(page.get_by_role("cell", name="950")).to_be_visible()
    assert rows(scout)[0] == ROWS[0] | {"value": 950}

    page.get_by_role("button", name="Add a row").click()
    page.keyboard.type("Bo")
    page.locator("#row").get_by_label("zip").fill("00501")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Another row already has that name")
    page.locator("#row .cell").first.fill("Di")
    page.keyboard.press("Enter")
    expect(names(page)).to_have_count(4)
    assert rows(scout)[3] == {"name": "Di", "zip": "00501"}

    page.get_by_role("button", name="Edit row 2").click()
    page.get_by_role("button", name="Delete row").click()
    expect(names(page)).to_have_text(["Ana", ROWS[2]["name"], "Di"])


def test_a_file_goes_in_and_comes_out(page, scout):
    page.goto("/tables")
    page.get_by_role("button", name="Import a spreadsheet").click()
    upload(page, "Due dates.csv", b"job;due\nTax;01/02/2031\n")
    expect(page.get_by_role("alert")).to_contain_text("dates=dmy")
    page.get_by_text("How to read the file").click()
    page.locator("[name=dates]").select_option("dmy")
    page.locator("#import").get_by_role("button", name="Import").click()
    expect(page.get_by_text("'01/02/2031' is 2031-02-01")).to_be_visible()
    page.get_by_role("link", name="Open the table").click()

    page.get_by_role("button", name="Import").click()
    upload(page, "more.csv", b"job,due\nRent,2031-03-01\n")
    expect(names(page)).to_have_text(["Tax", "Rent"])
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert download.value.suggested_filename == "due-dates.csv"
    assert download.value.path().read_bytes() == b"job,due\r\nTax,2031-02-01\r\nRent,2031-03-01\r\n"


def test_an_import_asks_before_it_overwrites(page, path, scout):
    page.goto(path)
    page.get_by_role("button", name="Import").click()
    upload(page, "older.csv", b"name,zip,value\nAna,,900\nBo,80331,100\n")
    listed = page.get_by_role("region", name="What would be overwritten").locator("tbody tr")
    expect(listed).to_have_text(["Ana zip 01067 Empty", "Bo value 120 100"])
    assert (rows(scout), accessibility_faults(page)) == (ROWS, [])

    scout.table_write(table_ref="leads", rows=[{"name": "Ana", "value": 950}])
    page.get_by_role("button", name="Overwrite").click()
    expect(listed).to_have_text(["Ana zip 01067 Empty", "Ana value 950 900", "Bo value 120 100"])
    page.get_by_role("button", name="Overwrite").click()
    expect(page.get_by_text("Imported the file: 2 changed")).to_be_visible()
    assert [(row.get("zip"), row["value"]) for row in rows(scout)] == [(None, 900), ("80331", 100), (None, 1500)]

    page.get_by_role("button", name="Import").click()
    page.get_by_label("What to do").select_option("replace")
    upload(page, "one.csv", b"name,value\nAna,900\nBo,100\n")
    expect(page.get_by_role("alert")).to_contain_text("overwrite 2 stored cells and delete 1 stored row")


def test_the_grid_names_the_cells_that_it_cannot_compare(page, path, scout):
    scout.table_write(table_ref="leads", rows=[{"name": "Cy", "value": "$2,000"}, {"name": "Di", "value": "n/a"}])
    page.goto(f"{path}?column=value&test=gte&value=1,600")
    expect(names(page)).to_have_text(["Cy"])
    expect(page.get_by_text("Left out the rows with 'n/a'")).to_be_visible()
    scout.table_write(table_ref="leads", rows=[{"name": "Di", "value": "about 3000"}])
    expect(page.get_by_role("alert")).to_contain_text("'about 3000' (name 'Di')")
    page.get_by_role("link", name="Show the rows").click()
    expect(names(page)).to_have_count(5)


def test_the_key_is_dropped_in_the_settings(site, path, scout):
    site.do(path, title="Leads", key="")
    assert scout.table_get(table_ref="leads")["key"] is None


def test_the_pages_are_accessible_and_fit_a_phone(page, path, scout):
    scout.table_write(table_ref="leads", rows=[{"name": "Bo", "value": 5}])
    page.set_viewport_size({"width": 375, "height": 700})
    for address in ("/tables", path, f"{path}/history", f"{path}/history/2"):
        page.goto(address)
        assert (accessibility_faults(page), overflows(page)) == ([], False), address


def test_history_shows_which_run_changed_what_and_leads_back(site, path, scout):
    scout.table_write(table_ref="leads", rows=[{"name": "Bo", "value": 5}])
    assert "Version 2 1 changed scout Run: monday" in site.read(f"{path}/history")
    assert "Changed Bo 80331 120 5" in site.read(f"{path}/history/2")
    assert "This is version 1 of 2" in site.read(path, version=1)
    site.do(f"{path}/revert", version=1, expected_version=2)
    assert rows(scout) == ROWS


def test_the_grid_has_pages(site, scout):
    written = scout.table_write(table_ref="long", rows=[{"n": n} for n in range(120)])
    assert "101 to 120 of 120 rows" in site.read(f"/tables/{written['id']}", offset=100, order_by="-n")


def test_a_table_is_archived_restored_and_purged(site, path):
    site.do(path, archived="true")
    assert "No tables yet" in site.read("/tables") and "is archived" in site.read(path)
    site.do(path, archived="false")
    assert "Leads" in site.read("/tables")
    site.do(f"{path}/purge")
    assert site.get(path).status_code == 404


def test_what_is_typed_takes_its_columns_type_and_columns_are_added(page, path, scout):
    scout.table_write(table_ref="leads", rows=[{"name": "Bo", "value": "1,200"}])
    page.goto(path)

    def save(button, fields):
        page.get_by_role("button", name=button).click()
        page.get_by_text("Add a column").evaluate("summary => summary.parentNode.open = true")
        for name, text in fields.items():
            page.locator(f"#row [name='{name}']").fill(text)
        page.locator("#row").get_by_role("button", name="Save").click()

    save("Edit row 2", {"cell.2": "1200", "cell.3": "2.50"})
    expect(page.get_by_role("cell", name="2.50")).to_be_visible()
    save("Add a row", {"cell.0": "Di", "cell.1": "1.10", "cell.2": "1,500", "new_column": "rev", "new_value": "3.10"})
    expect(names(page)).to_have_count(4)
    assert rows(scout)[1::2] == [
        ROWS[1] | {"value": 1200, "note": "2.50"},
        {"name": "Di", "zip": "1.10", "value": 1500, "rev": "3.10"},
    ]
    for button, name in (("Edit row 1", "due"), ("Add a row", "owner")):
        save(button, {"new_column": name})
        expect(page.get_by_role("columnheader", name=name)).to_be_visible()
    save("Edit row 1", {"new_column": "Zip"})
    expect(page.get_by_role("alert")).to_contain_text("There is a column 'zip' already")
    assert (rows(scout)[0], len(rows(scout))) == (ROWS[0], 4)


def test_only_new_rows_are_added_to_a_table_with_no_key_and_it_can_be_moved(page, scout):
    page.goto("/tables/" + scout.table_write(table_ref="log", rows=[{"job": "Tax"}])["id"])
    page.get_by_role("button", name="Import").click()
    upload(page, "log.csv", b"job\nTax\nRent\n")
    expect(names(page)).to_have_text(["Tax", "Rent"])
    page.get_by_role("button", name="Settings").click()
    page.locator("#table-settings").get_by_label("Name").fill("Jobs 2031")
    page.locator("#table-settings").get_by_label("Project").fill("home")
    page.locator("#table-settings").get_by_role("button", name="Save").click()
    expect(page.get_by_text("The table is now jobs-2031 in the project home")).to_be_visible()
    assert scout.table_get(table_ref="jobs-2031", project="home")["total"] == 2


def test_the_inbox_shows_what_an_agents_write_would_change(page, path, owner, scout):
    owner.post("/tables/leads/rows", rows=[], entry_id=owner.post("/entries", content="Our leads.")["id"])
    scout.table_write(table_ref="leads", rows=[{"name": "Bo", "value": 5}])
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto("/inbox")
    expect(page.get_by_role("region", name="Changed rows").locator("tbody tr")).to_have_text(["Changed Bo 80331 120 5"])
    assert (accessibility_faults(page), overflows(page)) == ([], False)
    page.locator(".item").get_by_role("button", name="Approve").click()
    expect(page.locator(".item")).to_have_count(0)
    assert rows(scout)[1]["value"] == 5
