"""Turns Playwright's accessibility tree of a page into rows for a model, and the elements that actions may name."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from mac_protocol.content import defused, line, owners_line

Node = Mapping[str, Any] | str
_DIALOGS = ("dialog", "alertdialog")
_CONTAINERS = ("row", "listitem", "article", *_DIALOGS)
_STATES = ("checked", "disabled", "expanded", "pressed", "selected", "level")
_MAX_INDENT = 12
_MAX_TEXT = 5000


@dataclass(frozen=True)
class Element:
    """What must still hold when an action runs. `within` tells one row's "Delete" from another's."""

    role: str
    name: str
    text: str
    url: str
    checked: str
    within: str

    @property
    def label(self) -> str:
        name = owners_line(self.name or self.text, 100)
        return defused(f'{self.role} "{name}"') if name else self.role


@dataclass
class Outline:
    rows: list[str] = field(default_factory=list)
    elements: dict[str, Element] = field(default_factory=dict)
    dialogs: list[str] = field(default_factory=list)


def outline(tree: Sequence[Node], passwords: Collection[str]) -> Outline:
    """`passwords` are the values of the page's password fields, which Playwright puts in the tree like any text."""
    found = Outline()
    secrets = {" ".join(password.split()) for password in passwords} - {""}
    pending = [(node, 0, "") for node in reversed(tree)]
    while pending:
        node, depth, within = pending.pop()
        indent = " " * min(depth, _MAX_INDENT)
        if isinstance(node, str):
            found.rows.append(f"{indent}- {line(_hidden(node, secrets), _MAX_TEXT)}")
            continue
        role, ref = line(node.get("role"), 40), node.get("ref")
        if role in _CONTAINERS:
            within = _summary(node, secrets)
        if role in _DIALOGS:
            found.dialogs.append(f"{ref} {node.get('name', '')}")
        name, text, url = (_hidden(str(node.get(key, "")), secrets) for key in ("name", "text", "url"))
        element = Element(role, name, text, url, str(node.get("checked", "")), within)
        if ref:
            found.elements[ref] = element
        is_wrapper = role == "generic" and not (name or text or node.get("cursor"))
        if not is_wrapper:
            found.rows.append(f"{indent}- {_row(node, element)}")
        pending += [(child, depth + (not is_wrapper), within) for child in reversed(node.get("children", ()))]
    return found


def _hidden(text: str, secrets: Collection[str]) -> str:
    for secret in secrets:
        # A field's value can also turn up inside the name of a control that shares its label.
        if text == secret or len(secret) > 3:
            text = text.replace(secret, "(hidden)")
    return text


def _row(node: Mapping[str, Any], element: Element) -> str:
    parts = [element.role]
    if element.name:
        parts.append(f'"{line(element.name, 300)}"')
    if ref := node.get("ref"):
        parts.append(f"[{ref}]")
    parts += [key if node[key] is True else f"{key}={node[key]}" for key in _STATES if node.get(key)]
    if placeholder := node.get("placeholder"):
        parts.append(f'placeholder="{line(placeholder, 100)}"')
    if element.url:
        parts.append(f"url={line(element.url, 300)}")
    return " ".join(parts) + (f": {line(element.text, _MAX_TEXT)}" if element.text else "")


def _texts(node: Node) -> Iterator[str]:
    pending = [node]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            yield node
        elif text := node.get("name") or node.get("text"):
            yield str(text)
        else:
            pending += reversed(node.get("children", ()))


def _summary(node: Node, secrets: Collection[str]) -> str:
    summary = ""
    for text in _texts(node):
        summary += " " + _hidden(text, secrets)
        if len(summary) > 120:
            break
    return line(summary, 120)
