import re

from tests.support.api import Api
from tests.web.browser import text_of


def secret_in(text):
    return re.search(r"orbit_[\w-]{43}", text)


def test_a_new_key_has_its_limits_and_is_shown_once(site, owner):
    limits = {"agent_id": "Night Job", "projects": "Q3 Launch, sales", "confirm": "q3-launch,sales"}
    assert secret_in(site.do("/settings/keys", name="job", **limits))
    assert not secret_in(site.read("/settings/keys"))
    key = owner.get("/keys")["items"][0]
    assert (key["agent_id"], key["projects"]) == ("night-job", ["q3-launch", "sales"])


def test_a_snippet_comes_with_a_key_that_works(site, orbit):
    snippet = site.do("/settings/connect?client=cursor", name="Cursor")
    assert "mcpServers" in snippet and f"{orbit.url}/mcp" in snippet
    assert Api(orbit.http, secret_in(snippet)[0]).post("/tools/search", query="*")["hits"] == []


def test_the_skill_can_be_downloaded(site):
    assert "orbit_heartbeat" in site.get("/settings/SKILL.md").text


def confirmed(site, path, to):
    return site.do(path, to=to, confirm=re.search(r'name="confirm" value="(\w+)"', site.post(path, to=to).text)[1])


def test_misspelled_names_are_merged_and_archived(site, owner, orbit, scout):
    scout.result(content="One", project="launch")
    orbit.agent("scuot").result(content="Two", project="lanch")
    assert "Merged lanch into launch" in confirmed(site, "/settings/projects/lanch/move", "Launch")
    assert "Merged scuot into scout" in confirmed(site, "/settings/agents/scuot/move", "scout")
    assert {(entry["author"], entry["project"]) for entry in owner.get("/entries")["items"]} == {("scout", "launch")}
    site.do("/settings/projects/launch/archive", archived=True)
    site.do("/settings/agents/scout/archive", archived=True)
    assert "launch Archived" in site.read("/settings/projects") and "scout Archived" in site.read("/settings/agents")


def test_a_merge_whose_refs_clash_names_them(site, scout):
    for project in ("launch", "lanch"):
        scout.result(content="A plan", ref="plan", project=project)
    assert "The entry plan becomes plan-lanch" in text_of(site.post("/settings/projects/lanch/move", to="launch"))
