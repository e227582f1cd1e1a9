"""The elements of other apps' windows, through the accessibility system."""

import ctypes
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mac_agent.macos.frameworks import load
from mac_agent.permissions import Permission, PermissionState
from mac_protocol.errors import Changed, MacError, OutcomeUnknown, Unreadable

_CARBON = "/System/Library/Frameworks/Carbon.framework/Carbon"
_NOT_PERMITTED, _GONE, _NO_ANSWER = -25211, -25202, -25204
# Attributes of Electron and of WebKit, for which this framework has no constants.
_UNDECLARED = ("ManualAccessibility", "BlockQuoteLevel")
_SECURE = "AXSecureTextField"


def _ax() -> Any:
    return load("ApplicationServices")


def _attribute(name: str) -> Any:
    return f"AX{name}" if name in _UNDECLARED else getattr(_ax(), f"kAX{name}Attribute")


ACCESSIBILITY = Permission(
    "Accessibility",
    "Accessibility",
    # macOS does not tell "never asked" from "denied", and asking only leads the owner to System Settings.
    probe=lambda _: PermissionState.GRANTED if _ax().AXIsProcessTrusted() else PermissionState.UNDETERMINED,
    request=lambda _: _ax().AXIsProcessTrustedWithOptions({_ax().kAXTrustedCheckOptionPrompt: True}),
)


def secure_input_is_on() -> bool:
    check = ctypes.CDLL(_CARBON).IsSecureEventInputEnabled
    check.restype = ctypes.c_bool
    return bool(check())


def focused_pid() -> int | None:
    """The process that has the keyboard. None without the permission, or if the app does not answer."""
    ax = _ax()
    if not ax.AXIsProcessTrusted():
        return None
    system = Element(ax.AXUIElementCreateSystemWide(), 1.0).reference
    error, app = ax.AXUIElementCopyAttributeValue(system, _attribute("FocusedApplication"), None)
    if error or app is None:
        return None
    error, pid = ax.AXUIElementGetPid(app, None)
    return None if error else int(pid)


class Gone(Changed):
    """The element no longer exists."""


class Frame(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2


@dataclass(frozen=True)
class Element:
    """Attributes and actions are named as in Apple's constants: "Role" is kAXRoleAttribute, "Press" kAXPressAction."""

    reference: Any
    patience: float = field(compare=False)  # seconds that each question may take

    def __post_init__(self) -> None:
        _ax().AXUIElementSetMessagingTimeout(self.reference, self.patience)

    @classmethod
    def of_app(cls, pid: int, patience: float) -> "Element":
        return cls(_ax().AXUIElementCreateApplication(pid), patience)

    @classmethod
    def at(cls, point: tuple[float, float], patience: float) -> "Element | None":
        """What a click there would hit, in whichever app."""
        found = _answer(*_ax().AXUIElementCopyElementAtPosition(_ax().AXUIElementCreateSystemWide(), *point, None))
        return None if found is None else cls(found, patience)

    def get(self, name: str) -> Any:
        return _answer(*_ax().AXUIElementCopyAttributeValue(self.reference, _attribute(name), None))

    def text(self, name: str) -> str:
        value = self.get(name)
        return str(value) if isinstance(value, str) else ""

    def element(self, name: str) -> "Element | None":
        found = self.get(name)
        return None if found is None else Element(found, self.patience)

    def elements(self, name: str, limit: int = 1000) -> list["Element"]:
        found = _answer(*_ax().AXUIElementCopyAttributeValues(self.reference, _attribute(name), 0, limit, None))
        return [Element(each, self.patience) for each in found or ()]

    def lineage(self, limit: int = 100) -> list["Element"]:
        """This element, its parent, and so on."""
        chain = [self]
        while len(chain) < limit and (parent := chain[-1].element("Parent")):
            chain.append(parent)
        return chain

    def url(self) -> str:
        found = self.get("URL")
        return "" if found is None else str(found if isinstance(found, str) else found.absoluteString())

    def is_secure(self) -> bool:
        return _SECURE in (self.text("Role"), self.text("Subrole"))

    def frame(self) -> Frame | None:
        position = self._pair("Position", _ax().kAXValueTypeCGPoint)
        size = self._pair("Size", _ax().kAXValueTypeCGSize)
        return Frame(*position, *size) if position and size else None

    def selected_text(self, limit: int) -> tuple[str, bool]:
        """At most `limit` characters of the selection, and whether there is more. A long one is not fetched whole."""
        ax = _ax()
        start, length = self._pair("SelectedTextRange", ax.kAXValueTypeCFRange) or (0, 0)
        if length > limit:
            name, part = ax.kAXStringForRangeParameterizedAttribute, (start, limit)
            span = ax.AXValueCreate(ax.kAXValueTypeCFRange, part)
            if found := _answer(*ax.AXUIElementCopyParameterizedAttributeValue(self.reference, name, span, None)):
                # The range counts UTF-16 units, so it may end in half an emoji.
                return str(found).encode(errors="ignore").decode(), True
        text = self.text("SelectedText")
        return text[:limit], len(text) > limit

    def can_set(self, name: str) -> bool:
        return bool(_answer(*_ax().AXUIElementIsAttributeSettable(self.reference, _attribute(name), None)))

    def can(self, action: str) -> bool:
        return f"AX{action}" in (_answer(*_ax().AXUIElementCopyActionNames(self.reference, None)) or ())

    def set(self, name: str, value: object) -> None:
        _check_change(_ax().AXUIElementSetAttributeValue(self.reference, _attribute(name), value))

    def perform(self, action: str) -> None:
        _check_change(_ax().AXUIElementPerformAction(self.reference, getattr(_ax(), f"kAX{action}Action")))

    def _pair(self, name: str, kind: int) -> tuple[Any, Any] | None:
        if (boxed := self.get(name)) is None:
            return None
        ok, pair = _ax().AXValueGetValue(boxed, kind, None)
        return (pair[0], pair[1]) if ok else None


def _answer(error: int, value: Any) -> Any:
    """Any other error says that the element has no such attribute, which apps report in many ways."""
    if error == _NOT_PERMITTED:
        raise ACCESSIBILITY.denied()
    if error == _GONE:
        raise Gone("The element no longer exists. Call observe_screen again.")
    if error == _NO_ANSWER:
        raise Unreadable("The app did not answer the accessibility system in time.")
    return None if error else value


def _check_change(error: int) -> None:
    if error == _NO_ANSWER:
        raise OutcomeUnknown(
            "The app did not confirm the action, which may have happened. Observe before repeating it."
        )
    if _answer(error, True) is None:
        raise MacError(f"The app did not accept the action (accessibility error {error}).")
