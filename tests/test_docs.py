import re
from pathlib import Path

from app.core.settings import Settings
from app.reference import reference_page

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


def test_the_tool_reference_is_current():
    page = (ROOT / "docs/reference/tools.md").read_text()
    assert page == reference_page(), "run: python -m app.reference > docs/reference/tools.md"


def test_every_setting_is_described():
    page = (ROOT / "docs/reference/configuration.md").read_text()
    assert [name for name in Settings.model_fields if f"`ORBIT_{name.upper()}`" not in page] == []


def test_links_between_pages_lead_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
