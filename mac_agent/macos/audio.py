"""The output device's volume, through Core Audio. It uses ctypes, as PyObjC's own notes doubt its binding."""

import ctypes
from dataclasses import dataclass
from typing import Any

from mac_protocol.errors import MacError, NotFound

_SYSTEM_OBJECT = 1
_DEFAULT_OUTPUT, _UID, _NAME, _VOLUME, _MUTE = b"dOut", b"uid ", b"lnam", b"volm", b"mute"
_GLOBAL, _OUTPUT = b"glob", b"outp"
_MAIN, _STEREO = (0,), (1, 2)
_UTF8 = 0x08000100


@dataclass(frozen=True)
class Device:
    number: int  # Core Audio hands these out again, so only `uid` names a device for good
    uid: str
    name: str
    level: int | None  # None where macOS cannot change it
    muted: bool
    can_mute: bool


def library(name: str) -> Any:
    return ctypes.CDLL(f"/System/Library/Frameworks/{name}.framework/{name}")


@dataclass(frozen=True)
class _Property:
    owner: int
    selector: bytes
    scope: bytes = _GLOBAL
    element: int = 0

    def _call(self, function: str, *arguments: object) -> int:
        address = (ctypes.c_uint32 * 3)(int.from_bytes(self.selector), int.from_bytes(self.scope), self.element)
        return int(getattr(library("CoreAudio"), function)(ctypes.c_uint32(self.owner), address, *arguments))

    def is_settable(self) -> bool:
        settable = ctypes.c_ubyte()
        return self._call("AudioObjectIsPropertySettable", ctypes.pointer(settable)) == 0 and bool(settable.value)

    def get(self, kind: Any) -> Any:
        value, size = kind(), ctypes.c_uint32(ctypes.sizeof(kind))
        _check(self._call("AudioObjectGetPropertyData", 0, None, ctypes.pointer(size), ctypes.pointer(value)))
        return value.value

    def set(self, value: Any) -> None:
        _check(self._call("AudioObjectSetPropertyData", 0, None, ctypes.sizeof(value), ctypes.pointer(value)))

    def text(self) -> str:
        foundation, buffer = library("CoreFoundation"), ctypes.create_string_buffer(2048)
        string = ctypes.c_void_p(self.get(ctypes.c_void_p))
        if string.value:
            foundation.CFStringGetCString(string, buffer, ctypes.c_long(len(buffer)), ctypes.c_uint32(_UTF8))
            foundation.CFRelease(string)
        return buffer.value.decode()


def _check(status: int) -> None:
    if status:
        raise MacError(f"Core Audio failed with status {status}.")


def _controls(device: int, selector: bytes) -> list[_Property]:
    """The device's main control or, where it has none, those of its first two channels."""
    for elements in (_MAIN, _STEREO):
        controls = [_Property(device, selector, _OUTPUT, element) for element in elements]
        if settable := [control for control in controls if control.is_settable()]:
            return settable
    return []


def output_device() -> Device:
    number = _Property(_SYSTEM_OBJECT, _DEFAULT_OUTPUT).get(ctypes.c_uint32)
    if not number:
        raise NotFound("This Mac has no sound output device.")
    levels = [control.get(ctypes.c_float) for control in _controls(number, _VOLUME)]
    mutes = [control.get(ctypes.c_uint32) for control in _controls(number, _MUTE)]
    uid, name = _Property(number, _UID).text(), _Property(number, _NAME).text()
    level = round(100 * max(levels)) if levels else None
    return Device(number, uid, name, level, muted=bool(mutes) and all(mutes), can_mute=bool(mutes))


def set_level(device: Device, level: int) -> None:
    for control in _controls(device.number, _VOLUME):
        control.set(ctypes.c_float(level / 100))


def set_muted(device: Device, muted: bool) -> None:
    for control in _controls(device.number, _MUTE):
        control.set(ctypes.c_uint32(muted))
