"""The key that shows the panel: as the owner writes it, as a menu shows it, and as macOS takes it."""

import re
from dataclasses import dataclass
from typing import Self

from mac_protocol.content import line
from mac_protocol.errors import Invalid

# In the order in which macOS shows them, with Carbon's controlKey, optionKey, shiftKey and cmdKey.
_MODIFIERS = {"control": ("⌃", 4096), "option": ("⌥", 2048), "shift": ("⇧", 512), "command": ("⌘", 256)}
_OTHER_NAMES = {"ctrl": "control", "alt": "option", "opt": "option", "cmd": "command", "enter": "return"}
_OTHER_NAMES |= {sign: name for name, (sign, _) in _MODIFIERS.items()}
# The kVK_ codes of HIToolbox, which name a key by its place on a US keyboard. No key has the place of a blank.
_CODES = {key: code for code, key in enumerate("asdfhgzxcv bqweryt123465=97-80]ou[ip lj'k;\\,/nm.  `") if key != " "}
_CODES |= {"return": 36, "tab": 48, "space": 49}
_FUNCTION_KEYS = (122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111, 105, 107, 113, 106, 64, 79, 80)
_CODES |= {f"f{number}": code for number, code in enumerate(_FUNCTION_KEYS, 1)}


@dataclass(frozen=True)
class Hotkey:
    text: str  # "option+space"
    label: str  # "⌥Space"
    key_code: int
    modifiers: int  # Carbon's mask, for RegisterEventHotKey

    @classmethod
    def default(cls) -> Self:
        return cls.parse("option+space")

    @classmethod
    def parse(cls, text: str) -> Self:
        words = [_OTHER_NAMES.get(word, word) for word in re.findall(r"[⌃⌥⇧⌘]|\w+|(?<!\w)-|[^\s+-]", text.lower())]
        held = [name for name in _MODIFIERS if name in words]
        keys = [word for word in words if word not in _MODIFIERS]
        if len(keys) != 1 or keys[0] not in _CODES:
            raise Invalid(
                f'"{line(text, 60)}" is no hotkey. Join control, option, shift or command and one key with +, as in '
                "control+option+space. The key is a letter, digit or sign, space, return, tab, or f1 to f19."
            )
        key = keys[0]
        if _CODES[key] not in _FUNCTION_KEYS and held in ([], ["shift"]):
            raise Invalid(f"A hotkey needs control, option or command, or you could no longer type {key}.")
        label = "".join(_MODIFIERS[name][0] for name in held) + key.capitalize()
        return cls("+".join([*held, key]), label, _CODES[key], sum(_MODIFIERS[name][1] for name in held))
