"""Fake PyObjC modules that accept only what Apple's SDK declares.

Write a fake in a file of your own, with Apple's class name and PyObjC's method names, and provide it:

    class NSWorkspace(NSObject):
        @classmethod
        def sharedWorkspace(cls):
            return cls()

        def openURL_(self, url):
            self.desk.opened.append(url.text)
            return True

    def install(world):
        frameworks = installed(world)  # `import AppKit` now gives the fake
        frameworks.provide(NSWorkspace, desk=desk)  # keywords become attributes of the provided classes
        frameworks.define(AXIsProcessTrusted=lambda: True)  # functions, and values of extern constants

Enums and literals take their values from the scans; an extern constant is its own name unless defined. The adapter
sees each NSObject through a proxy, so a fake's other attributes are out of its reach. An unknown name, a wrong
argument count or a wrong argument type raises SdkViolation, and `verify` raises it again, in case
the adapter swallowed it. What is newer than `macos` is absent, as it would be there. The scans give no version for
enums, so those are not checked for age. Output arguments come back as in PyObjC: return `(result, output)`.
"""

import sys
from contextlib import nullcontext
from types import ModuleType

import pytest

from tests.mac_agent.fakes.frameworks import foundation, sdk
from tests.mac_agent.fakes.frameworks.bridge import Checked, NSObject, SdkViolation, TooNew, checked_call, wrap
from tests.support import needs

__all__ = ["Frameworks", "NSObject", "SdkViolation", "TooNew", "installed"]


class Frameworks:
    def __init__(self, macos="14.0"):
        self.macos = sdk.version(macos)
        self.violations = []
        self.subclasses = set()
        self._provided = {}
        self._scans = ("Foundation",)
        # Skips here, in the test's own thread, when the scans are not at hand.
        needs.data("mac", "sdk")
        self.provide(*foundation.CLASSES)

    def provide(self, *classes, **state):
        self.define(**{fake.__name__: type(fake.__name__, (fake,), dict(state)) for fake in classes})

    def define(self, **symbols):
        self._provided |= symbols

    def stand_in(self, monkeypatch):
        objc = ModuleType("objc")
        objc.autorelease_pool = nullcontext
        for module in (objc, *map(self._module, sdk.MODULES)):
            monkeypatch.setitem(sys.modules, module.__name__, module)

    def verify(self):
        if self.violations:
            raise SdkViolation("; ".join(self.violations))

    def __enter__(self):
        self._patches = pytest.MonkeyPatch()
        self.stand_in(self._patches)
        return self

    def __exit__(self, kind, *_):
        self._patches.undo()
        if kind is None:
            self.verify()

    def reject(self, message):
        self.violations.append(message)
        raise SdkViolation(message)

    def require(self, declared, label):
        if declared is None:
            self.reject(f"{label} is not in Apple's SDK")
        if sdk.introduced(declared) > self.macos:
            raise TooNew(f"{label} needs macOS {declared['introduced']}")

    def method(self, class_name, name, on_class):
        """Looks only in the frameworks imported so far: a category does not exist until its framework is loaded."""
        if sdk.symbol(self._scans, class_name) is None:
            self.reject(f"class {class_name} is not in Apple's SDK, or its framework was never imported")
        return sdk.methods(self._scans, class_name, on_class).get(name)

    def callback(self, class_name, name):
        """What a subclass's method overrides or implements."""
        return self.method(class_name, name, on_class=False) or sdk.protocol_method(self._scans, name)

    def responds(self, class_name, selector):
        declared = self.method(class_name, selector.replace(":", "_"), on_class=False)
        if declared is None:
            self.reject(f"{class_name}.{selector} is not in Apple's SDK")
        return sdk.introduced(declared) <= self.macos

    def _module(self, name):
        module = ModuleType(name)
        module.__getattr__ = lambda symbol: self._symbol(name, symbol)
        return module

    def _symbol(self, module, name):
        # Tools that walk sys.modules probe for lower-case and dunder names; Apple's all hold a capital.
        if name.startswith("_") or name.islower():
            raise AttributeError(name)
        self._scans = tuple(sorted({*self._scans, *sdk.MODULES[module]}))
        label = f"{module}.{name}"
        section, declared = sdk.symbol(sdk.MODULES[module], name) or self.reject(f"{label} is not in Apple's SDK")
        if section in ("enum", "literals"):
            return declared["value"] if isinstance(declared, dict) else declared
        if section == "classes":
            # The scans date methods, not classes: a class is as old as its oldest method.
            self.require(min(declared["methods"], key=sdk.introduced, default={}), label)
        elif section in ("functions", "externs"):
            self.require(declared, label)
        if section == "externs":
            return wrap(self._provided.get(name, name), self)
        if name not in self._provided:
            self.reject(f"{label} is in the SDK, but no fake was provided")
        if section == "classes":
            return Checked(self._provided[name], self)
        if section == "functions":
            return checked_call(self._provided[name], declared, label, self)
        return self._provided[name]


def installed(world):
    """The one set of modules that all of a world's fakes add to; `mac.fakes.frameworks` in a test."""
    if not hasattr(world, "frameworks"):
        world.frameworks = Frameworks()
        world.frameworks.stand_in(world.monkeypatch)
    return world.frameworks


install = installed
