"""What the owner has selected in the app in front, read by the rules of `get_frontmost_context`."""

import uuid
from collections import deque
from contextlib import suppress
from urllib.parse import urlsplit

from mac_agent.areas.apps.off_limits import is_browser
from mac_agent.areas.apps.windows import document_objection
from mac_agent.calls import Call, Mac
from mac_agent.context import Context
from mac_agent.control.messages import Selected, Selection
from mac_agent.macos import workspace
from mac_agent.macos.accessibility import Element
from mac_protocol.errors import MacError

_PATIENCE = 0.25
_MOST_ELEMENTS = 60
_MAY_HOLD_THE_PAGE = ("AXWindow", "AXGroup", "AXSplitGroup", "AXTabGroup", "AXScrollArea")


def read_selection(mac: Mac) -> Selection:
    if not mac.settings.macos:
        return Selection(id=_new_id())
    outcome = mac.call(Call("get_frontmost_context", {}), lambda _: None)
    if outcome.status != "succeeded" or not (seen := outcome.data)["app"]:
        return Selection(id=_new_id(), notes=[f"The selection was not read. {outcome.text}"])
    [item] = outcome.items  # It has the names as the owner knows them, and `seen` as a model is given them.
    chips = [Selected(id=_new_id(), kind="file", value=path) for path in item["details"].values()]
    if seen["selected_text"].strip():
        chips.append(Selected(id=_new_id(), kind="text", value=seen["selected_text"], title=seen["app"]))
    # The tool gives no title for a window that is off limits.
    if seen["window_title"] and (address := _page_address(mac.context(), seen["bundle_id"])):
        chips.append(Selected(id=_new_id(), kind="page", value=address, title=item["subtitle"]))
    notes = [note.removeprefix("[Truncated: showing").removesuffix("]") for note in seen["notes"]]
    return Selection(
        id=_new_id(), app=seen["app"], chips=chips, notes=[f"Took{note}" if note[0] == " " else note for note in notes]
    )


def _new_id() -> str:
    return uuid.uuid4().hex


def _page_address(context: Context, bundle_id: str) -> str:
    with suppress(MacError, ValueError):
        app = workspace.frontmost_app()
        if app and app.bundle_id == bundle_id and is_browser(app):
            window = Element.of_app(app.pid, _PATIENCE).element("FocusedWindow")
            address = (window.text("Document") or _web_area_address(window)) if window else ""
            parts = urlsplit(address)
            if parts.scheme in ("http", "https") and not document_objection(context, address):
                # A password can stand before the host, and a sign-in's token after the #.
                fragment = "" if "=" in parts.fragment else parts.fragment
                return parts._replace(netloc=parts.netloc.rpartition("@")[2], fragment=fragment).geturl()
    return ""


def _web_area_address(window: Element) -> str:
    """From the window down, since the focus may be in the address bar or in a frame."""
    pending = deque([window])
    for _ in range(_MOST_ELEMENTS):
        if not pending:
            break
        element = pending.popleft()
        if (role := element.text("Role")) == "AXWebArea":
            return element.url()
        if role in _MAY_HOLD_THE_PAGE:
            pending += element.elements("Children", 20)
    return ""
