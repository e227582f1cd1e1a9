"""Orbit behind a real proxy, at an address with a path."""

import asyncio
import re
import socket
import subprocess
from contextlib import closing
from pathlib import Path

import httpx2
import pytest
from mcp.client.auth import OAuthClientProvider
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata
from playwright.sync_api import expect

from app.core.errors import CannotStart
from app.core.settings import Settings
from orbit_client import Orbit
from tests.clients.mcp_sessions import over_http
from tests.oauth.chat import CALLBACK, query_of
from tests.oauth.test_mcp_client import Storage
from tests.support import needs
from tests.web.browser import launched


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture(params=[("/tools/orbit", "keep"), ("/agents", "strip")], ids=["kept", "stripped"])
def settings(request, settings):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [needs.program("node"), Path(__file__).with_name("proxy.js"), str(port), *request.param]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as proxy:
        public = f"http://127.0.0.1:{int(proxy.stdout.readline())}{request.param[0]}"
        yield settings.model_copy(update={"listen_port": port, "public_url": public})
        proxy.terminate()


def test_pages_forms_uploads_and_the_live_feed_stay_under_the_path(orbit, scout, settings):
    public, faults = settings.public_url, []
    scout.table_write(table_ref="leads", rows=[{"name": "Acme"}])
    entry = scout.result(title="Markup", content='Write `<a href="/inbox">` for a link.')
    with launched() as browser, closing(browser.new_context()) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("response", lambda got: (got.status < 400 and got.url.startswith(public)) or faults.append(got.url))
        page.goto(f"{public}/inbox/?group=ready_to_file")
        page.locator("[name=key]").fill(orbit.owner.key)
        page.keyboard.press("Enter")
        page.wait_for_url(f"{public}/inbox?group=ready_to_file")
        assert {cookie["path"] for cookie in context.cookies()} == {httpx2.URL(public).path}

        page.goto(f"{public}/activity")
        scout.start(task="Count the kettles")
        expect(page.locator("main")).to_contain_text("Count the kettles")
        page.get_by_role("link", name=re.compile("Count the kettles")).first.click()
        page.wait_for_url(f"{public}/runs/*")
        page.keyboard.press("c")
        page.locator("dialog[open] [name=title]").fill("Order kettles")
        page.keyboard.press("Enter")
        expect(page.locator("#notices")).to_contain_text("Order kettles")

        page.goto(f"{public}/files")
        page.get_by_role("button", name="Upload a file").click()
        page.locator("#upload [type=file]").set_input_files({"name": "a.txt", "mimeType": "", "buffer": b"Ship"})
        page.locator("#upload").get_by_role("button", name="Upload").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download").click()
        assert download.value.path().read_bytes() == b"Ship"

        page.goto(f"{public}/vault/{entry['id']}")
        expect(page.locator("main code").first).to_have_text('<a href="/inbox">')
        page.goto(f"{public}/tables")
        page.get_by_role("link", name="leads").click()
        expect(page.locator("[data-rows]")).to_have_count(1)
        paths = page.evaluate(
            "[...document.querySelectorAll('*')].flatMap(each => [...each.attributes])"
            ".filter(each => each.value.startsWith('/') && !['value', 'data-key'].includes(each.name))"
            ".map(each => each.value)"
        )
        assert paths and [path for path in paths if not path.startswith(f"{httpx2.URL(public).path}/")] == []
    assert faults == []


def test_the_client_mcp_and_oauth_work_under_the_path(orbit, settings, tmp_path):
    public, answers = settings.public_url, []
    (report := tmp_path / "report.bin").write_bytes(b"\x00\x01" * 1000)
    with Orbit(public, orbit.owner.key) as client, client.run("scout") as run:
        file = run.upload(report)
    assert orbit.http.get(orbit.owner.post(f"/files/{file['id']}/shares")["url"]).content == report.read_bytes()
    assert orbit.http.get(f"{public}/openapi.json").json()["servers"] == [{"url": httpx2.URL(public).path}]

    async def as_the_owner(url):
        consent = orbit.http.get(url).headers["location"]
        assert consent.startswith(f"{public}/oauth/consent/")
        approved = orbit.owner.post(f"/oauth/requests/{consent.rpartition('/')[2]}/approve", agent_id="chat")
        answers.append(approved["redirect_url"])

    async def callback():
        return AuthorizationCodeResult(**query_of(answers[-1]))

    async def file_a_result():
        metadata = OAuthClientMetadata(client_name="Chat", redirect_uris=[CALLBACK])
        auth = OAuthClientProvider(f"{public}/mcp", metadata, Storage(), as_the_owner, callback)
        async with over_http(f"{public}/mcp", auth=auth) as mcp:
            return (await mcp.call_tool("orbit_result", {"content": "Filed"})).structured_content

    assert orbit.owner.get(f"/entries/{asyncio.run(file_a_result())['id']}")["author"] == "chat"
    discovery = f"{orbit.url}/.well-known/oauth-authorization-server{httpx2.URL(public).path}"
    assert orbit.http.get(discovery).json()["issuer"] == public


@pytest.mark.parametrize("ending", ["/orbit?x=1", "/#orbit", "/my orbit", "//orbit", "/a/../b"])
def test_an_address_that_cannot_start_a_link_stops_the_start(ending):
    with pytest.raises(CannotStart, match="ORBIT_PUBLIC_URL"):
        Settings.load(public_url=f"https://example.com{ending}")
