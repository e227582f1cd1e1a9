"""The global hotkey. Carbon's is the one kind that needs no permission, and PyObjC does not wrap it."""

import ctypes
from collections.abc import Callable
from contextlib import closing
from ctypes import POINTER, byref, c_int32, c_uint32, c_ulong, c_void_p
from typing import Any

from mac_agent.hotkey import Hotkey
from mac_agent.macos.frameworks import load
from mac_agent.shell.main_thread import guarded
from mac_protocol.errors import Invalid, MacError

_KEYBOARD_EVENTS, _HOTKEY_PRESSED = int.from_bytes(b"keyb"), 5
_EXCLUSIVE = 1
_EXISTS, _INTERNAL_ERROR = -9878, -9868
_MODIFIERS, _OPTION_AND_SHIFT = 0x1B00, 0x0A00
_CHOOSE_ANOTHER = "Choose another, as in `orbit-mac hotkey control+shift+space`."


class _EventType(ctypes.Structure):
    _fields_ = (("event_class", c_uint32), ("kind", c_uint32))


class _HotkeyId(ctypes.Structure):
    _fields_ = (("signature", c_uint32), ("id", c_uint32))


_Handler = ctypes.CFUNCTYPE(c_int32, c_void_p, c_void_p, c_void_p)
# The result, then the arguments. Undeclared, ctypes would cut a pointer to 32 bits.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "GetEventDispatcherTarget": (c_void_p,),
    "InstallEventHandler": (c_int32, c_void_p, _Handler, c_ulong, POINTER(_EventType), c_void_p, POINTER(c_void_p)),
    "RemoveEventHandler": (c_int32, c_void_p),
    "RegisterEventHotKey": (c_int32, c_uint32, c_uint32, _HotkeyId, c_void_p, c_uint32, POINTER(c_void_p)),
    "UnregisterEventHotKey": (c_int32, c_void_p),
    "CopySymbolicHotKeys": (c_int32, POINTER(c_void_p)),
    "CFRelease": (None, c_void_p),
}


def library() -> Any:
    return ctypes.CDLL("/System/Library/Frameworks/Carbon.framework/Carbon")


def _call(name: str, *arguments: Any) -> Any:
    try:
        function = getattr(library(), name)
    except (OSError, AttributeError):
        raise MacError(f"There is no hotkey, since this macOS lacks Carbon's {name}.") from None
    function.restype, function.argtypes = _SIGNATURES[name][0], _SIGNATURES[name][1:]
    return function(*arguments)


def refuse_a_system_shortcut(hotkey: Hotkey) -> None:
    """macOS lets an app register one of its own shortcuts, and then never reports the key."""
    objc, shortcuts = load("objc"), c_void_p()
    if _call("CopySymbolicHotKeys", byref(shortcuts)) or not shortcuts:
        return
    taken = {
        (each.get("kHISymbolicHotKeyCode"), each.get("kHISymbolicHotKeyModifiers", 0) & _MODIFIERS)
        for each in objc.objc_object(c_void_p=shortcuts)
        if each.get("kHISymbolicHotKeyEnabled")
    }
    _call("CFRelease", shortcuts)
    if (hotkey.key_code, hotkey.modifiers) in taken:
        raise Invalid(f"{hotkey.text} is a shortcut of macOS (System Settings > Keyboard). {_CHOOSE_ANOTHER}")


def _refusal(hotkey: Hotkey, status: int) -> MacError:
    if status == _EXISTS:
        return Invalid(f"{hotkey.text} is taken by another app. {_CHOOSE_ANOTHER}")
    if status == _INTERNAL_ERROR and not hotkey.modifiers & ~_OPTION_AND_SHIFT:  # macOS 15.0 and 15.1
        return Invalid(f"This macOS refuses {hotkey.text}, which has neither control nor command. {_CHOOSE_ANOTHER}")
    return MacError(f"macOS did not register the hotkey {hotkey.text} (error {status}).")


class GlobalHotkey:
    """Holds one key at a time. For the main thread, where `pressed` is called too."""

    def __init__(self, pressed: Callable[[], None] = lambda: None) -> None:
        def handle(*_: object) -> int:
            guarded(pressed)
            return 0

        self.held: Hotkey | None = None
        self._callback = _Handler(handle)  # Carbon keeps only its address.
        self._handler, self._registration = c_void_p(), c_void_p()

    def hold(self, hotkey: Hotkey) -> None:
        if hotkey == self.held:
            return
        self._release()
        refuse_a_system_shortcut(hotkey)
        target, status = _call("GetEventDispatcherTarget"), 0
        if not self._handler:
            kind = byref(_EventType(_KEYBOARD_EVENTS, _HOTKEY_PRESSED))
            status = _call("InstallEventHandler", target, self._callback, 1, kind, None, byref(self._handler))
        key = (hotkey.key_code, hotkey.modifiers, _HotkeyId(int.from_bytes(b"Orbt"), 1))
        if status := status or _call("RegisterEventHotKey", *key, target, _EXCLUSIVE, byref(self._registration)):
            raise _refusal(hotkey, status)
        self.held = hotkey

    def close(self) -> None:
        self._release()
        if self._handler:
            _call("RemoveEventHandler", self._handler)
            self._handler = c_void_p()

    def _release(self) -> None:
        if self.held:
            _call("UnregisterEventHotKey", self._registration)
            self.held = None


def try_out(hotkey: Hotkey) -> None:
    """Raises `Invalid` if the key is taken. An app that did not ask to have it alone cannot be noticed."""
    with closing(GlobalHotkey()) as trial:
        trial.hold(hotkey)
