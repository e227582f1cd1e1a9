"""Carbon's hotkeys, as C function pointers, so that ctypes converts each argument as on a Mac.

The SDK data has no Carbon. The signatures and numbers are those that other projects' bindings give.
"""

import sys
from ctypes import CFUNCTYPE, POINTER, Structure, c_int32, c_uint32, c_ulong, c_void_p
from functools import cache
from types import SimpleNamespace

from mac_agent.hotkey import Hotkey
from mac_agent.shell import carbon
from tests.mac_agent.fakes.frameworks import installed

_TARGET, _REFERENCE, _SHORTCUTS = 0x6000_0000_0010, 0x6000_0000_0020, 0x6000_0000_0030
_FN = 1 << 17  # in the modifiers of a shortcut that has a function key


class _Pair(Structure):
    _fields_ = (("first", c_uint32), ("second", c_uint32))


def _key(text):
    return Hotkey.parse(text).key_code, Hotkey.parse(text).modifiers


class Carbon:
    def __init__(self):
        self.other_apps = []  # hotkeys that they hold exclusively
        self.system = {"command+space": True, "control+f2": True, "control+space": False}  # whether it is turned on
        self.refuses_option_alone = False  # as macOS 15.0 does
        self.registered, self._handler = {}, None

    def holds(self, text):
        return list(self.registered.values()) == [_key(text)]

    def press(self, text):
        assert self.holds(text) and CFUNCTYPE(c_int32, c_void_p, c_void_p, c_void_p)(self._handler)(1, 2, None) == 0

    def shortcuts(self, c_void_p):
        assert c_void_p.value == _SHORTCUTS
        return [
            {
                "kHISymbolicHotKeyCode": _key(text)[0],
                "kHISymbolicHotKeyModifiers": _key(text)[1] | _FN * ("+f" in text),
                "kHISymbolicHotKeyEnabled": enabled,
            }
            for text, enabled in self.system.items()
        ]

    def library(self):
        def install(target, handler, count, kinds, data, reference):
            if (target, count, kinds[0].first, kinds[0].second) != (_TARGET, 1, 1801812322, 5):
                return -50
            self._handler, reference[0] = self._handler or handler, handler
            return 0

        def remove(reference):
            self._handler = None if reference == self._handler else self._handler
            return 0

        def register(code, modifiers, name, target, options, reference):
            if target != _TARGET or options > 1:
                return -50
            if self.refuses_option_alone and not modifiers & (256 | 4096):
                return -9868
            if (code, modifiers) in self.registered.values() or (
                options and (code, modifiers) in map(_key, self.other_apps)
            ):
                return -9878
            reference[0] = _REFERENCE + ((code + modifiers) << 8)
            self.registered[reference[0]] = code, modifiers
            return 0

        def copy_shortcuts(array):
            array[0] = _SHORTCUTS
            return 0

        out = POINTER(c_void_p)
        return SimpleNamespace(
            GetEventDispatcherTarget=CFUNCTYPE(c_void_p)(lambda: _TARGET),
            InstallEventHandler=CFUNCTYPE(c_int32, c_void_p, c_void_p, c_ulong, POINTER(_Pair), c_void_p, out)(install),
            RemoveEventHandler=CFUNCTYPE(c_int32, c_void_p)(remove),
            RegisterEventHotKey=CFUNCTYPE(c_int32, c_uint32, c_uint32, _Pair, c_void_p, c_uint32, out)(register),
            UnregisterEventHotKey=CFUNCTYPE(c_int32, c_void_p)(lambda at: 0 if self.registered.pop(at) else -50),
            CopySymbolicHotKeys=CFUNCTYPE(c_int32, out)(copy_shortcuts),
            CFRelease=CFUNCTYPE(None, c_void_p)(lambda _: None),
        )


def install(world):
    fake = Carbon()
    installed(world)
    sys.modules["objc"].objc_object = fake.shortcuts
    world.monkeypatch.setattr(carbon, "library", cache(fake.library))
    return fake
