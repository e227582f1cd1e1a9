"""The menu-bar item with its menu, and the Edit menu that nobody sees."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from mac_agent.macos.frameworks import load
from mac_agent.shell import subclasses

# NSVariableStatusItemLength
_AS_WIDE_AS_NEEDED = -1
# A capital letter adds Shift. There is no Command-Q: the owner would mean the app whose menus are showing.
_EDITING = {"z": "undo:", "Z": "redo:", "x": "cut:", "c": "copy:", "v": "paste:", "a": "selectAll:"}


@dataclass(frozen=True)
class Row:
    """With no title it is a line, and with neither an action nor rows it is grey text."""

    title: str = ""
    action: Callable[[], object] | None = field(default=None, compare=False)
    checked: bool = False
    rows: Sequence["Row"] = ()


def _new_menu() -> Any:
    return load("AppKit").NSMenu.alloc().initWithTitle_("Orbit")


def add_edit_menu(app: Any) -> None:
    """Command-C, -V and the rest reach a text field only as the keys of menu items."""
    bar, edit = _new_menu(), _new_menu()
    for key, action in _EDITING.items():
        edit.addItemWithTitle_action_keyEquivalent_(action.removesuffix(":"), action, key)
    bar.addItemWithTitle_action_keyEquivalent_("Edit", None, "").setSubmenu_(edit)
    app.setMainMenu_(bar)


class MenuBarItem:
    def __init__(self, opening: Callable[[], None]) -> None:
        self._rows: Sequence[Row] = ()
        self._actions: dict[str, Callable[[], object]] = {}
        self._delegate = subclasses.menu_delegate(opening, self._chosen)
        self._menu = _new_menu()
        self._menu.setDelegate_(self._delegate)
        self._item = load("AppKit").NSStatusBar.systemStatusBar().statusItemWithLength_(_AS_WIDE_AS_NEEDED)
        self._item.setMenu_(self._menu)

    def draw(self, symbol: str, text: str, summary: str, rows: Sequence[Row]) -> None:
        appkit, button = load("AppKit"), self._item.button()
        image = appkit.NSImage.imageWithSystemSymbolName_accessibilityDescription_(symbol, "Orbit")
        button.setImage_(image)
        button.setImagePosition_(appkit.NSImageLeft)
        button.setTitle_(text if image is not None else f"Orbit {text}".strip())
        button.setToolTip_(summary)
        if rows != self._rows:  # An open menu would lose its highlight.
            self._rows = rows
            self._menu.removeAllItems()
            self._fill(self._menu, rows)

    def close_menu(self) -> None:
        self._menu.cancelTracking()

    def _chosen(self, title: str) -> None:
        self._actions[title]()

    def _fill(self, menu: Any, rows: Sequence[Row]) -> None:
        for row in rows:
            if not row.title:
                menu.addItem_(load("AppKit").NSMenuItem.separatorItem())
                continue
            item = menu.addItemWithTitle_action_keyEquivalent_(row.title, row.action and subclasses.MENU_ACTION, "")
            item.setState_(int(row.checked))
            if row.action:
                self._actions[row.title] = row.action
                item.setTarget_(self._delegate)
            if row.rows:
                self._fill(submenu := _new_menu(), row.rows)
                item.setSubmenu_(submenu)
