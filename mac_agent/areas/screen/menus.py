"""Finds an item in an app's menus."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from mac_agent.macos.accessibility import Element
from mac_protocol.content import fold, line
from mac_protocol.errors import Ambiguous, Invalid, NotFound

_MAX_ITEMS = 200
_MAX_DEPTH = 4
# Bits of kAXMenuItemCmdModifiersAttribute. Command is assumed, so its bit says that it is absent.
_MODIFIER_BITS = {"shift": 1, "option": 2, "control": 4}
_NO_COMMAND = 8

Titled = list[tuple[str, Element]]


@dataclass(frozen=True)
class MenuItem:
    path: tuple[str, ...]
    element: Element

    @property
    def label(self) -> str:
        return " > ".join(map(line, self.path))


def _titled(elements: Sequence[Element]) -> Titled:
    return [(title, element) for element in elements if (title := element.text("Title"))]


def top_menus(app: Element) -> Titled:
    """Without the first, the Apple menu, which belongs to the system and can shut it down."""
    bar = app.element("MenuBar")
    return _titled(bar.elements("Children", _MAX_ITEMS)[1:]) if bar else []


def items_of(holder: Element) -> Titled:
    """The items of the menu that hangs from a menu's title, an item or a pop-up button."""
    menus = [child for child in holder.elements("Children", 5) if child.text("Role") == "AXMenu"]
    return _titled(menus[0].elements("Children", _MAX_ITEMS)) if menus else []


def pick(wanted: str, items: Titled) -> tuple[str, Element]:
    """By its title, ignoring case, accents and a closing ellipsis."""
    fits = [item for item in items if fold(item[0]) == fold(wanted)]
    fits = fits or [item for item in items if fold(item[0]).rstrip(". ") == fold(wanted).rstrip(". ")]
    if len(fits) == 1:
        return fits[0]
    error, problem = (Ambiguous, "Several items read") if fits else (NotFound, "There is no item")
    offered = ", ".join(f'"{line(title, 80)}"' for title, _ in items[:60]) or "none"
    raise error(f'{problem} "{line(wanted)}". Items, as data: {offered}.', disclosed={"menu items": len(items[:60])})


def by_path(app: Element, path: Sequence[str]) -> MenuItem:
    items, titles = top_menus(app), []
    for wanted in path:
        title, element = pick(wanted, items)
        titles.append(title)
        items = items_of(element)
    if items or len(titles) == 1:
        offered = ", ".join(f'"{line(title, 80)}"' for title, _ in items[:60])
        raise Invalid(f"That is a menu. Add one of its items: {offered}.", disclosed={"menu items": len(items[:60])})
    return MenuItem(tuple(titles), element)


def by_shortcut(app: Element, character: str, modifiers: Collection[str]) -> MenuItem:
    bits = sum(bit for name, bit in _MODIFIER_BITS.items() if name in modifiers)
    bits += 0 if "command" in modifiers else _NO_COMMAND
    pending = [MenuItem((title,), element) for title, element in top_menus(app)]
    for item in pending:
        found = item.element
        if found.text("MenuItemCmdChar").lower() == character and found.get("MenuItemCmdModifiers") == bits:
            return item
        if len(item.path) < _MAX_DEPTH:
            pending += [MenuItem((*item.path, title), element) for title, element in items_of(found)]
    raise NotFound("No item in the app's menus has that shortcut. Use choose_menu or press_element.")
