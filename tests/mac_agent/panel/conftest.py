"""`panel()` starts the agent and opens its page in Chromium, as the shell would."""

from contextlib import ExitStack, closing, contextmanager

import pytest
from playwright.sync_api import expect

from mac_agent.control.client import Control
from mac_agent.control.hosting import Host
from tests.mac_agent.assistant.conftest import model
from tests.web.conftest import chromium

__all__ = ["chromium", "model"]


@pytest.fixture
def provider():
    return "openai"


@pytest.fixture
def database():
    return "sqlite"


@contextmanager
def _opened(chromium, control):
    """A script error, a breach of the policy or a request to another address fails the test."""
    link, faults = control.panel_url(), []
    own = link.partition("/#")[0]
    with closing(chromium.new_context(viewport={"width": 720, "height": 480})) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda sent: sent.url.removeprefix("blob:").startswith(own) or faults.append(sent.url))
        page.goto(link)
        expect(page.locator("#standing")).not_to_be_empty()
        yield page
    assert faults == []


@pytest.fixture
def panel(mac, chromium):
    """Gives the page, with `.control`, `.agent`, and the `.events` that the shell was sent. Name this fixture last."""
    with ExitStack() as stack:

        def start(**env):
            mac.configure(env={**mac.agent.settings.env, **env})
            agent, events = stack.enter_context(closing(Host(mac.agent))).agent, []
            control = Control(mac.agent.settings)
            stack.enter_context(agent.listening(lambda event: event.status or events.append(event), shell=True))
            page = stack.enter_context(_opened(chromium, control))
            page.agent, page.control, page.events = agent, control, events
            return page

        yield start
