"""Each kind of page that a link leads to, so a page that is added later is checked too."""

import pytest

from tests.web.browser import accessibility_faults, addresses, overflows
from web.demo import DemoClock
from web.demo.workspace import fill_workspace

LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def clock():
    return DemoClock()


def faults_of(page, address):
    page.set_viewport_size(LAPTOP)
    page.goto(address)
    faults = accessibility_faults(page)
    page.set_viewport_size(PHONE)
    return [f"{address}: {fault}" for fault in faults + ["scrolls sideways"] * overflows(page)]


@pytest.mark.timeout(900)
@pytest.mark.parametrize("filled", [False, True], ids=["empty", "sample data"])
def test_no_page_has_a_serious_accessibility_fault_or_scrolls_sideways(page, site, orbit, clock, filled):
    if filled:
        fill_workspace(orbit.runtime, clock)
    pages = list(addresses(site))
    assert len(pages) > (30 if filled else 10)
    assert [fault for address in pages for fault in faults_of(page, address)] == []


def test_signing_in_and_a_phones_menu_are_accessible(page):
    page.set_viewport_size(PHONE)
    page.goto("/nowhere")
    page.get_by_role("button", name="More").click()
    assert accessibility_faults(page) == []
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/sign-in")
    assert accessibility_faults(page) == []


def test_the_check_finds_a_planted_fault(page):
    page.goto("/settings")
    page.evaluate("document.querySelector('h1').style.color = 'light-dark(#111, #222)'")
    assert [fault.split(": ")[:2] for fault in accessibility_faults(page)] == [["dark", "color-contrast"]]


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_every_link_in_the_sample_workspace_leads_to_a_labelled_page(site, orbit, clock):
    fill_workspace(orbit.runtime, clock)
    assert all("Sample data." in site.read(address) for address in addresses(site, each=3))
