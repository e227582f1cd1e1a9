import pytest
from playwright.sync_api import expect

from tests.files.samples import pdf, upload
from tests.web.browser import accessibility_faults, overflows

_SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><script>localStorage.ran = 1</script></svg>'


@pytest.fixture
def database():
    return "sqlite"


def choose(page, name, data):
    page.locator("#upload [type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": data})
    page.locator("#upload").get_by_role("button", name="Upload", exact=True).click()


def test_the_owner_uploads_two_versions_and_goes_back_to_the_first(orbit, page, scout):
    page.goto("/files")
    page.get_by_role("button", name="Upload a file").click()
    choose(page, "Plan für Q3.md", b"# Goals\n\nShip **early**.")
    expect(page.locator("#preview")).to_contain_text("Reading the file")
    orbit.work()
    expect(page.locator("#preview strong")).to_have_text("early")
    page.get_by_role("button", name="Upload a new version").click()
    choose(page, "plan-2.md", b"Ship late.")
    page.get_by_role("link", name="Version 1").click()
    page.get_by_role("button", name="Restore this version").click()
    expect(page.locator("#facts")).to_contain_text("3 of 3")
    assert scout.read(ref="plan-für-q3.md")["content"] == "# Goals\n\nShip **early**."
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.path().read_bytes() == b"# Goals\n\nShip **early**."


def test_a_refused_upload_says_why_in_its_dialog(orbit, page):
    orbit.runtime.settings.max_upload_bytes = 1000
    page.goto("/files")
    page.get_by_role("button", name="Upload a file").click()
    choose(page, "large.bin", b"x" * 3_000_000)
    expect(page.locator("#upload .refusal")).to_contain_text("over the limit of 1,000 bytes")


def test_a_link_is_shared_and_revoked_and_the_file_archived_and_purged(orbit, page, scout):
    page.goto(f"/files/{scout.file_put_text(ref='a.csv', content='a,b')['id']}")
    page.get_by_role("button", name="Share").click()
    page.get_by_role("button", name="Make a link").click()
    url = page.locator(".file-share pre").inner_text()
    assert orbit.http.get(url).text == "a,b"
    assert accessibility_faults(page) == []
    page.set_viewport_size({"width": 375, "height": 700})
    assert not overflows(page)
    page.get_by_role("button", name="Revoke").click()
    expect(page.locator(".file-share")).to_have_count(0)
    assert orbit.http.get(url).json()["code"] == "not_found"
    stranger = page.context.browser.new_page()
    assert stranger.goto(url).status == 404
    expect(stranger.get_by_role("heading")).to_have_text("This link does not work")
    stranger.close()
    page.get_by_role("button", name="Archive").click()
    expect(page.locator("main")).to_contain_text("This file is archived")
    page.get_by_role("button", name="Purge").click()
    page.locator("#confirm").get_by_role("button", name="Purge").click()
    expect(page.locator("main")).to_contain_text("No files yet")


def test_uploaded_html_and_svg_are_shown_but_never_run(page, scout, owner):
    html = scout.file_put_text(ref="a.html", content="<script>localStorage.ran = 1</script>")
    svg = scout.file_put_text(ref="a.svg", content=_SVG)
    page.goto(f"/files/{html['id']}")
    expect(page.locator("#preview")).to_have_text("<script>localStorage.ran = 1</script>")
    page.goto(f"/files/{svg['id']}")
    assert page.locator("#preview img").evaluate("picture => picture.naturalWidth") == 40
    for file in (html, svg):
        for url in (f"/files/{file['id']}/content?inline=true", owner.post(f"/files/{file['id']}/shares")["url"]):
            with page.expect_download():
                page.evaluate("url => { location = url }", url)
    assert page.evaluate("localStorage.length && localStorage.ran || null") is None


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_csv_file_is_shown_as_a_table(site, scout, separator):
    lines = ["name|price", '"<b>Tea</b>, green"|2.5', *["Coffee|3"] * 300]
    file = scout.file_put_text(ref="a.csv", content="\n".join(lines).replace("|", separator))
    assert ">&lt;b&gt;Tea&lt;/b&gt;, green</div></td><td>" in site.get(f"/files/{file['id']}").text
    assert "the first 200 rows and 2 columns" in site.read(f"/files/{file['id']}")


def test_a_pdf_is_framed_and_a_scan_says_that_it_is_not_searchable(orbit, site, scout):
    file = upload(scout, pdf(""), "scan.pdf")
    orbit.work()
    assert "Not searchable: the PDF has no text" in site.read(f"/files/{file['id']}")
    framed = site.get(f"/files/{file['id']}/content", inline=True)
    assert (framed.headers["content-disposition"][:6], framed.content) == ("inline", pdf(""))
    assert orbit.http.get(f"/files/{file['id']}/content").status_code == 303


def test_a_picture_is_shown_and_a_long_name_is_given_whole(page, scout):
    name = f"{'screenshot_' * 12}.png"
    file = upload(scout, page.screenshot(clip={"x": 0, "y": 0, "width": 30, "height": 20}), name=name)
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(f"/files/{file['id']}")
    assert page.locator("#preview img").evaluate("picture => picture.naturalWidth") == 30
    expect(page.locator("#facts")).to_contain_text(name)
    assert not overflows(page)


def test_similar_names_make_two_files_and_only_a_rename_renames(page, owner, scout):
    for name, data in (("C++ notes.md", b"one"), ("C# notes.md", b"two"), ("c# Notes.md", b"three")):
        page.goto("/files")
        page.get_by_role("button", name="Upload a file").click()
        choose(page, name, data)
        expect(page.locator("#facts")).to_contain_text(name)
    page.get_by_role("button", name="Upload a new version").click()
    choose(page, "copy.txt", b"three")
    expect(page.locator("body")).to_contain_text("Nothing new: this is already version 2 of c# Notes.md")
    assert {each["ref"]: (each["name"], each["version"]) for each in owner.get("/files")["items"]} == {
        "c-notes.md": ("C++ notes.md", 1),
        "c-notes-2.md": ("c# Notes.md", 2),
    }
    page.get_by_role("button", name="Rename or move").click()
    dialog = page.locator("#move")
    dialog.get_by_label("Ref").fill("c-notes.md")
    dialog.get_by_role("button", name="Save").click()
    expect(dialog.locator(".refusal")).to_contain_text("already has a file")
    dialog.get_by_label("Project").fill("code")
    dialog.get_by_label("Name").fill("Sharp.md")
    dialog.get_by_role("button", name="Save").click()
    expect(page.locator("body")).to_contain_text("Saved as Sharp.md, with the ref c-notes.md in code.")
    assert scout.read(ref="c-notes.md", project="code")["title"] == "Sharp.md"
