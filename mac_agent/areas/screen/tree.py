"""Reads a window's accessibility tree, within bounds of size and time."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from mac_agent import skipped
from mac_agent.areas.apps.windows import holds_secret
from mac_agent.macos.accessibility import Element, Gone
from mac_protocol.content import defused, line, owners_line

MAX_ELEMENTS = 1500
WALK_SECONDS = 15
TEXT_ROLES = ("TextField", "TextArea", "ComboBox", "SearchField")
_TOGGLES = ("CheckBox", "RadioButton", "DisclosureTriangle")
_DIALOGS = ("Sheet", "Popover", "Dialog", "SystemDialog", "ApplicationDialog", "ApplicationAlertDialog")
_MAX_VALUE = 4000


@dataclass(eq=False)
class Node:
    element: Element
    parent: "Node | None"
    role: str
    subrole: str
    name: str
    value: str
    states: list[str]
    url: str
    holds_secret: bool = False  # anywhere in its text, of which `value` is only the start
    children: list["Node"] = field(default_factory=list)

    @property
    def is_dialog(self) -> bool:
        return self.role in _DIALOGS or self.subrole in _DIALOGS

    @property
    def label(self) -> str:
        name = owners_line(self.name or self.summary, 100)
        return defused(f'{self.role} "{name}"') if name else self.role

    @property
    def summary(self) -> str:
        texts = (node.name or node.value for node, _ in self.walk() if node.role in ("StaticText", "TextField"))
        return line(" ".join(text for text, _ in zip(texts, range(10), strict=False)), 120)

    @property
    def within(self) -> str:
        """The text of the row or dialog around it, which tells one "Delete" from another."""
        node = self.parent
        while node and node.role != "Row" and not node.is_dialog:
            node = node.parent
        return node.summary if node else ""

    @property
    def identity(self) -> tuple[str, ...]:
        """What must still hold when an action runs. Apps use one element for one row after another."""
        state = self.value if self.role in _TOGGLES else ""
        # A title that counts unread mail, or a list that grows, makes neither another window or list.
        is_frame = self.role in ("Window", "ScrollArea", "WebArea", "Table", "Outline", "List")
        return self.role, self.subrole, "" if is_frame else self.label, self.url, state, self.within

    def walk(self) -> Iterator[tuple["Node", int]]:
        pending = [(self, 0)]
        while pending:
            node, depth = pending.pop()
            yield node, depth
            pending += [(child, depth + 1) for child in reversed(node.children)]


def _node(element: Element, parent: Node | None) -> Node:
    role, subrole = (line(element.text(name), 40).removeprefix("AX") for name in ("Role", "Subrole"))
    name = element.text("Title") or element.text("Description") or element.text("PlaceholderValue")
    if "SecureTextField" in (role, subrole):
        return Node(element, parent, "SecureTextField", "", name, "", [], "")
    value = element.get("Value")
    shown = str(value)[: _MAX_VALUE + 1] if isinstance(value, str | int | float) else ""
    states = [state.lower() for state in ("Focused", "Selected") if element.get(state)]
    enabled = element.get("Enabled")
    if enabled is not None and not enabled:
        states.append("disabled")
    return Node(
        element,
        parent,
        role,
        subrole,
        name,
        shown,
        states,
        element.url(),
        isinstance(value, str) and holds_secret(value),
    )


def read_tree(window: Element) -> tuple[Node, bool]:
    """The tree, and whether it is whole. It is read level by level, so that a cut loses only the deepest parts."""
    root, deadline = _node(window, None), time.monotonic() + WALK_SECONDS
    pending, seen, gone = deque([root]), {window}, 0
    while pending:
        parent = pending.popleft()
        if parent.role == "SecureTextField":
            continue
        with suppress(Gone):
            rows = parent.element.elements("VisibleRows") if parent.role in ("Table", "Outline") else []
            for element in rows or parent.element.elements("Children", MAX_ELEMENTS):
                if len(seen) >= MAX_ELEMENTS or time.monotonic() > deadline:
                    return root, False
                if element not in seen:  # Some apps' trees have loops.
                    seen.add(element)
                    try:
                        parent.children.append(_node(element, parent))
                        pending.append(parent.children[-1])
                    except Gone:
                        gone += 1
                        skipped.at_least("elements", gone)
    return root, True


def row(node: Node, name: str, depth: int) -> str | None:
    """None for an element that only holds others."""
    if node.role in ("Group", "Cell", "SplitGroup") and not (node.name or node.value or node.is_dialog):
        return None
    parts = [node.role, f'"{line(node.name, 300)}"' if node.name else "", f"[{name}]", *node.states]
    value = f": {line(node.value, _MAX_VALUE)}" if node.value else ""
    return f"{' ' * min(depth, 12)}- {' '.join(filter(None, parts))}{value}"
