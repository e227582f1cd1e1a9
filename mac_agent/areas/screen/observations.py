"""One look at one window, and the check that it still holds."""

import secrets
import threading
from contextlib import suppress
from dataclasses import dataclass

from mac_agent import skipped
from mac_agent.areas.apps import electron
from mac_agent.areas.apps.off_limits import is_browser, screen_objection
from mac_agent.areas.apps.windows import document_objection
from mac_agent.areas.screen import secrecy
from mac_agent.areas.screen.tree import Node, read_tree
from mac_agent.context import Context
from mac_agent.links.reach import Reach, endpoint
from mac_agent.macos import workspace
from mac_agent.macos.accessibility import Element, Gone
from mac_agent.macos.workspace import RunningApp
from mac_protocol.content import line
from mac_protocol.errors import Changed, NotFound, Refused, Unreadable

PATIENCE = 2.0
_KEPT = 10
_MAX_WINDOWS = 40
_INSIDE_A_PAGE = ("about:blank", "about:srcdoc", "blob:", "data:")


@dataclass(frozen=True)
class Observation:
    id: str
    app: RunningApp
    window: Node
    is_whole: bool
    nodes: dict[str, Node]
    setting: tuple[object, ...]  # the documents and dialogs; if they differ, no element means what it did

    @property
    def root(self) -> Element:
        return Element.of_app(self.app.pid, PATIENCE)


def stale(why: str) -> Changed:
    return Changed(f"{why}, so nothing was done. Call observe_screen and name an element of that observation.")


def check_app(context: Context, app: RunningApp) -> None:
    if reason := screen_objection(app, context.settings):
        raise Refused(f"The screen tools leave {line(app.name)} alone: {reason}.")


def address_objection(context: Context, app: RunningApp, url: str) -> str | None:
    """In the owner's browser, the contained browser's rules hold too."""
    if reason := document_objection(context, url):
        return reason
    if not url or not is_browser(app) or url.startswith(_INSIDE_A_PAGE):
        return None
    place = endpoint(url)
    return Reach(context.settings).objection(*place) if place else "it is not an http or https page"


def titled_windows(app: Element) -> dict[Element, str]:
    """An app may list a window that has closed."""
    windows, titles = app.elements("Windows", _MAX_WINDOWS), {}
    for window in windows:
        with suppress(Gone):
            titles[window] = window.text("Title")
    skipped.at_least("windows", len(set(windows)) - len(titles))
    return titles


def observe(context: Context, app: RunningApp, window: Element) -> Observation:
    check_app(context, app)
    if not electron.shows_content(app, window, electron.BUILD_SECONDS):
        raise Unreadable(electron.NO_CONTENT)
    tree, is_whole = read_tree(window)
    nodes = [node for node, _ in tree.walk()]
    documents = [window.text("Document"), *(node.url for node in nodes if node.role == "WebArea")]
    reasons = [reason for url in documents if (reason := address_objection(context, app, url))]
    if is_browser(app) and not any(map(endpoint, documents)):
        reasons.append("the browser does not say which page it shows, so it could be Orbit's dashboard")
    if not reasons and (secret := secrecy.objection(context, app, tree, is_whole=is_whole)):
        reasons.append(secret)
    if reasons:
        raise Refused(f"The screen tools leave this window alone: {reasons[0]}.")
    modal = [each for each in titled_windows(Element.of_app(app.pid, PATIENCE)) if each.get("Modal")]
    dialogs = frozenset([*modal, *(node.element for node in nodes if node.is_dialog)])
    named = {f"e{number}": node for number, node in enumerate(nodes, start=1)}
    # Frames inside a page come and go, so only the window's document and its first page count.
    return Observation(f"screen-{secrets.token_hex(3)}", app, tree, is_whole, named, (*documents[:2], dialogs))


class Observations:
    def __init__(self, context: Context) -> None:
        self._kept: dict[str, Observation] = {}
        self._lock = threading.Lock()

    def keep(self, observation: Observation) -> None:
        with self._lock:
            self._kept = dict([*self._kept.items(), (observation.id, observation)][-_KEPT:])

    def forget(self, app: RunningApp) -> None:
        with self._lock:
            self._kept = {name: kept for name, kept in self._kept.items() if kept.app.pid != app.pid}

    def get(self, observation_id: str) -> Observation:
        if (found := self._kept.get(observation_id)) is None:
            raise stale("That observation is unknown, or from before the last action")
        return found

    def close(self) -> None:
        self._kept = {}


def current(context: Context, observation_id: str, *names: str) -> tuple[Observation, list[Node]]:
    """The window as it is now and the named elements in it, if they are still what the observation showed."""
    then = context.resource(Observations).get(observation_id)
    if unknown := [name for name in names if name not in then.nodes]:
        raise NotFound(f"The observation has no element {unknown[0]}. Use a name that it shows in square brackets.")
    same = [app for app in workspace.running_apps() if (app.pid, app.bundle_id) == (then.app.pid, then.app.bundle_id)]
    if not same:
        raise stale("The app has quit")
    now = observe(context, same[0], then.window.element)
    if now.setting != then.setting:
        raise stale("The window shows another document, or a dialog has opened or closed")
    by_element = {node.element: node for node in now.nodes.values()}
    nodes = []
    for before in (then.nodes[name] for name in names):
        node = by_element.get(before.element)
        if node is None or node.identity != before.identity:
            raise stale("The element has changed or is gone")
        if node.role == "SecureTextField":
            raise Refused("That is a password field, which the screen tools never touch.")
        if not node.url.startswith("javascript:") and (reason := address_objection(context, now.app, node.url)):
            raise Refused(f"The screen tools leave what this element leads to alone: {reason}.")
        nodes.append(node)
    return now, nodes
