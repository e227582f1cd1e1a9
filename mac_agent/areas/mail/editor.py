"""Puts text into a message through Mail's own editor, and reads it back from there.

Mail wraps any `content` that a script sets in a quotation (FB11734014), and hides that from the sender. Pasted text
is the owner's own, so it is pasted.
"""

import time
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from mac_agent.areas.screen import menus
from mac_agent.macos import pasteboard, workspace
from mac_agent.macos.accessibility import Element, Gone
from mac_protocol.content import fold
from mac_protocol.errors import MacError, Unreadable

T = TypeVar("T")
STEP_SECONDS = 8.0
_MAIL = "com.apple.mail"
_PATIENCE = 2.0
_MAX_ELEMENTS = 20_000
_NO_KEYBOARD = "The message's text did not get the keyboard: another window came to the front, or the screen locked."
_NOT_TAKEN = "Mail did not take the text as it was written."


def squeezed(text: str) -> str:
    """Mail rewraps text, so white space does not count. A ">" does."""
    return "".join(unicodedata.normalize("NFC", text).replace("\ufffc", "").split())


def _app() -> Element | None:
    mail = next((app for app in workspace.running_apps() if app.bundle_id == _MAIL), None)
    return Element.of_app(mail.pid, _PATIENCE) if mail else None


def windows() -> list[Element]:
    return app.elements("Windows") if (app := _app()) else []


def _is_in_front() -> bool:
    front = workspace.frontmost_app()
    return front is not None and front.bundle_id == _MAIL


@contextmanager
def focus_kept() -> Iterator[None]:
    """An owner who has moved on to another app meanwhile stays there."""
    front = workspace.frontmost_app()
    try:
        yield
    finally:
        if front and _is_in_front():
            with suppress(MacError):
                Element.of_app(front.pid, _PATIENCE).set("Frontmost", True)


def _soon(look: Callable[[], T | None], otherwise: str) -> T:
    """Mail carries out a request a moment after it accepts it."""
    deadline = time.monotonic() + STEP_SECONDS
    while True:
        with suppress(Gone, Unreadable):
            if found := look():
                return found
        if time.monotonic() >= deadline:
            raise MacError(otherwise)
        time.sleep(0.1)


def _body(window: Element) -> Element | None:
    pending = [window]
    for element in pending:
        if (role := element.text("Role")) == "AXWebArea":
            return element
        if role in ("AXWindow", "AXGroup", "AXSplitGroup", "AXScrollArea") and len(pending) < 500:
            pending += element.elements("Children", 100)
    return None


def _text(body: Element) -> str:
    """As the plain part of the mail would have it, with a ">" for each level of quotation."""
    parts, pending = [], [(body, 0)]
    for _ in range(_MAX_ELEMENTS):
        if not pending:
            break
        element, level = pending.pop()
        level = int(element.get("BlockQuoteLevel") or level)
        if element.text("Role") == "AXStaticText":
            parts.append(">" * level + element.text("Value"))
        else:
            pending += [(child, level) for child in reversed(element.elements("Children", _MAX_ELEMENTS))]
    return "\n".join(parts)


class Editor:
    """The one window of this subject that was not there before."""

    def __init__(self, subject: str, before: list[Element]) -> None:
        def opened() -> tuple[Element, Element, Element] | None:
            new = [each for each in windows() if each not in before]
            named = [each for each in new if fold(each.text("Title")).startswith(fold(subject))]
            if len(named) == 1 and (app := _app()) and (body := _body(named[0])):
                return app, named[0], body
            return None

        self.app, self.window, self.body = _soon(opened, "Mail did not show the message's window.")

    def _has_keyboard(self) -> bool:
        focus = self.app.element("FocusedUIElement")
        in_body = focus is not None and self.body in focus.lineage()
        return in_body and self.app.element("FocusedWindow") == self.window and _is_in_front()

    def _menu_item(self, shortcut: str) -> Element:
        """Unlike a key press, it can reach no other app. By its shortcut, it is the same in every language."""
        return menus.by_shortcut(self.app, shortcut, ["command"]).element

    def _paste(self, text: str) -> None:
        """The clipboard goes back the moment the owner clicks away, or they would paste this text somewhere else."""
        item = self._menu_item("v")

        def has_text() -> bool:
            return squeezed(_text(self.body)) == squeezed(text)

        with pasteboard.borrowed(text) as is_on_clipboard:
            _soon(lambda: item.get("Enabled") or not self._has_keyboard(), _NOT_TAKEN)
            if not self._has_keyboard():
                raise MacError(_NO_KEYBOARD)
            if not is_on_clipboard():
                raise MacError("Something else was copied at the same moment.")
            item.perform("Press")
            _soon(lambda: has_text() or not self._has_keyboard(), _NOT_TAKEN)
        _soon(has_text, _NOT_TAKEN)

    def replace_text(self, text: str) -> None:
        """Raises unless the editor then holds this text, unquoted, and nothing else."""
        self.app.set("Frontmost", True)
        if self.window.can("Raise"):
            self.window.perform("Raise")
        self.body.set("Focused", True)
        select_all = self._menu_item("a")
        _soon(lambda: select_all.get("Enabled") and self._has_keyboard(), _NO_KEYBOARD)
        select_all.perform("Press")
        self._paste(text)
