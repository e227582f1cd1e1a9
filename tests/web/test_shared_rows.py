import json
from contextlib import ExitStack

import pytest

from web.feed import ActivityQuery, list_entries
from web.visit import Visit


def next_rows(lines):
    return next(json.loads(line[5:])["rows"] for line in lines if '"kinds"' in line)


@pytest.mark.parametrize("database", ["sqlite"])
def test_open_activity_pages_share_a_rendering_and_each_keeps_its_filter(site, scout, monkeypatch):
    rendered, fragment = [], Visit.fragment
    monkeypatch.setattr(Visit, "fragment", lambda *args, **values: rendered.append(1) or fragment(*args, **values))

    def opened(streams, query=""):
        lines = streams.enter_context(site.http.stream("GET", f"/live?rows=true{query}")).iter_lines()
        assert next(lines) == "event: quiet"
        return lines

    scout.event(message="Before")
    with ExitStack() as streams:
        pages = [opened(streams) for _ in range(3)]
        scout.event(message="All is well")
        [rows] = {next_rows(page) for page in pages}
        assert ("All is well" in rows, len(rendered)) == (True, 1)
        errors = opened(streams, "&level=error")
        scout.event(message="Still well")
        assert ["Still well" in next_rows(page) for page in (*pages, errors)] == [True, True, True, False]


def test_activity_pages_through_one_agents_errors(orbit, scout, site):
    for number in range(3):
        scout.event(message=f"Fault {number}", level="error")
        scout.event(message="Mere doubt", level="warning")
        orbit.agent("writer").event(message="Not ours", level="error")
    site.read("/activity")
    query, pages = ActivityQuery(agent_id="scout", level="error", limit=2), []
    for _ in range(2):
        page = orbit.runtime.read(list_entries, query, 10**9)
        pages.append([entry.text for entry in page.items])
        query.cursor = page.next_cursor
    assert (pages, query.cursor) == ([["Fault 2", "Fault 1"], ["Fault 0"]], None)
