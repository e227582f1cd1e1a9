"""The pages that change who may do what, in a browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.oauth.chat import Chat, query_of
from tests.support.api import Agent, Api
from tests.web.browser import accessibility_faults


@pytest.fixture
def database():
    return "sqlite"


def test_a_merge_first_shows_what_it_is_who_gains_and_what_is_renamed(page, orbit, owner, scout):
    for project in ("acme", "acmee"):
        scout.table_write(table_ref="leads", rows=[{"of": project}], project=project)
    orbit.agent("guest", projects=["acmee"])
    page.goto(f"{orbit.url}/settings/projects")
    page.get_by_role("listitem").filter(has_text="acmee").get_by_role("button", name="Rename").click()
    dialog = page.get_by_role("dialog")
    for name, said in (("fresh", "This renames acmee to fresh"), ("acme", "This merges acmee into acme")):
        dialog.get_by_label("New name").fill(name)
        dialog.get_by_label("New name").press("Enter")
        expect(dialog).to_contain_text(said)
    expect(dialog).to_contain_text("The key guest, which is limited to acmee, gains everything in acme.")
    expect(dialog).to_contain_text("The table leads becomes leads-acmee")
    assert accessibility_faults(page) == [] and len(owner.get("/projects")["items"]) == 2
    dialog.get_by_role("button", name="Rename these and merge").click()
    expect(page.locator("#notices")).to_contain_text("Merged acmee into acme")
    assert {each["table_ref"] for each in owner.get("/tables", project="acme")["items"]} == {"leads", "leads-acmee"}


def test_activity_is_found_under_an_agents_old_name(page, orbit, owner, scout):
    scout.event(message="Counted the walruses")
    owner.post("/agents/scout/move", to="ranger")
    page.goto(f"{orbit.url}/activity?agent_id=scout")
    expect(page.locator("main")).to_contain_text("Counted the walruses")


def test_a_client_gets_an_agent_that_exists_only_if_the_owner_types_it_and_agrees(page, orbit, owner):
    orbit.agent("hr").update_self(instructions="Salaries are secret.")
    callback = f"{orbit.url}/healthz"
    chat = Chat(orbit, client_name="HR", redirect_uris=[callback])
    page.goto(chat.authorize(redirect_uri=callback).headers["location"])
    expect(page.get_by_label("Acts as the agent")).to_have_value("hr-2")
    page.get_by_label("Acts as the agent").fill("HR")
    page.get_by_label("general").check()
    page.get_by_role("button", name="Allow").click()
    expect(page.get_by_role("alert")).to_contain_text("The shared agent key can then no longer act as hr")
    page.get_by_role("button", name="Let it act as hr").click()
    page.wait_for_url(f"{callback}?*")
    assert chat.works(chat.redeem(query_of(page.url)["code"], redirect_uri=callback))
    assert [owner.get("/keys")["items"][0][name] for name in ("agent_id", "projects")] == ["hr", ["general"]]


def test_a_new_key_is_in_every_tab_and_the_snippets_name_its_agent(page, orbit, owner):
    page.goto(f"{orbit.url}/settings/connect")
    tabs, snippet = page.get_by_role("radiogroup"), page.locator(".clients pre:visible")
    tabs.get_by_text("Python", exact=True).click()
    page.get_by_label("Agent", exact=True).fill("Writer")
    page.get_by_role("button", name="Fill in a new key").click()
    expect(snippet).to_contain_text('orbit.run("writer")')
    [key] = re.findall(r"orbit_[\w-]{43}", snippet.inner_text())
    tabs.get_by_text("cron", exact=True).click()
    expect(snippet).to_contain_text(re.compile(f"{key}.*--agent writer ", re.DOTALL))
    assert Agent(Api(orbit.http, key), "writer").start()["run_id"] and accessibility_faults(page) == []


def test_a_key_for_a_project_that_does_not_exist_is_asked_about(page, orbit, owner, scout):
    scout.result(content="x", project="acme")
    page.goto(f"{orbit.url}/settings/keys")
    page.get_by_role("button", name="New key").click()
    page.get_by_label("Name", exact=True).fill("Client")
    page.get_by_label("Projects").fill("acmee")
    page.get_by_role("button", name="Create key").click()
    expect(page.get_by_role("alert")).to_contain_text("There is no project 'acmee' yet. Did you mean 'acme'?")
    assert len(owner.get("/keys")["items"]) == 3
    page.get_by_role("button", name="Create the key anyway").click()
    expect(page.locator("main")).to_contain_text("The key Client is ready")


def test_a_page_on_another_allowed_origin_can_use_mcp_and_oauth_and_nothing_else(chromium, orbit, scout):
    page = chromium.new_page()
    page.goto(orbit.url.replace("127.0.0.1", "localhost") + "/healthz")
    call = """([url, method, key]) => fetch(url, {
        method,
        headers: {Authorization: `Bearer ${key}`, "Content-Type": "application/json", Accept: "application/json"},
        body: method == "POST" ? '{"jsonrpc": "2.0", "id": 1, "method": "ping"}' : undefined,
    }).then((answer) => `${answer.status} ${answer.headers.get("WWW-Authenticate")}`, () => "blocked")"""

    def answer(path, key=scout.key, method="POST"):
        return page.evaluate(call, [orbit.url + path, method, key])

    assert answer("/mcp") == answer("/.well-known/oauth-authorization-server", method="GET") == "200 null"
    assert answer("/mcp", "wrong").startswith("401 Bearer resource_metadata=")
    assert [answer(f"/oauth/{step}")[:3] for step in ("register", "token", "revoke")] == ["400", "401", "401"]
    assert answer("/settings/keys", method="GET") == answer("/api/v1/tools/search") == "blocked"
    page.close()
