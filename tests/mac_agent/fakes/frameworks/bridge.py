"""The boundary between an adapter and a fake: every name and call that crosses it is checked against the SDK."""

import threading

NUMBERS = {**dict.fromkeys("qQiIsSZB", (int,)), "d": (int, float), "f": (int, float)}


class SdkViolation(AssertionError):
    """The adapter used something that Apple's SDK does not declare."""


class TooNew(AttributeError):
    """Declared, but after the macOS being faked. An AttributeError, as on a Mac, so `hasattr` is a guard."""


class NSObject:
    """Base of fake classes. A fake is named like Apple's class, and its methods like PyObjC's."""

    @classmethod
    def alloc(cls):
        return cls()

    def init(self):
        return self


class Checked:
    """A fake object or class as the adapter sees it: nothing but the SDK's selectors."""

    def __init__(self, target, frameworks):
        vars(self).update(_target=target, _frameworks=frameworks)

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        on_class = isinstance(self._target, type)
        class_name = (self._target if on_class else type(self._target)).__name__
        frameworks, label = self._frameworks, f"{class_name}.{name}"
        declared = frameworks.method(class_name, name, on_class)
        frameworks.require(declared, label)
        if getattr(self._target, "MAIN_THREAD_ONLY", False) and threading.current_thread() != threading.main_thread():
            frameworks.reject(f"{label} was called off the main thread")
        if name in ("respondsToSelector_", "instancesRespondToSelector_"):
            return lambda selector: frameworks.responds(class_name, selector)
        if not hasattr(self._target, name):
            frameworks.reject(f"{label} is in the SDK, but the fake does not implement it")
        return checked_call(getattr(self._target, name), declared, label, frameworks)

    def __setattr__(self, name, value):
        self._frameworks.reject(f"{name} was assigned to; PyObjC sets a property through its setter method")

    def __mro_entries__(self, bases):
        return (type.__new__(_Subclassing, "Base", (), {"parent": self}),)

    def __eq__(self, other):
        return self._target == unwrap(other)

    def __hash__(self):
        return hash(self._target)


class _Subclassing(type):
    """`class OrbitPanel(AppKit.NSPanel)`. macOS would never call a misspelt method, so each must be in the SDK, except
    for an action of Orbit's own, whose name starts with `orbit`."""

    def __new__(cls, name, bases, namespace):
        parent, frameworks = bases[0].parent._target, bases[0].parent._frameworks
        if name in frameworks.subclasses:
            frameworks.reject(f"the class {name} was defined twice in one process")
        frameworks.subclasses.add(name)

        def bridged(selector, function):
            if not selector.startswith("orbit"):
                frameworks.require(frameworks.callback(parent.__name__, selector), f"{name}.{selector}")
            if function.__code__.co_argcount != selector.count("_") + 1:
                frameworks.reject(f"{name}.{selector} takes the wrong number of arguments")
            return lambda *arguments: unwrap(function(*wrap(arguments, frameworks)))

        methods = {key: bridged(key, value) for key, value in namespace.items() if not key.startswith("__")}
        return Checked(type(parent.__name__, (parent,), methods), frameworks)


def checked_call(function, declared, label, frameworks):
    parameters = [parameter for parameter in declared["args"] if parameter["typestr"] != "v"]

    def call(*arguments):
        if len(arguments) < len(parameters) or (len(arguments) > len(parameters) and not declared.get("variadic")):
            frameworks.reject(f"{label} takes {len(parameters)} arguments, not {len(arguments)}")
        passed = list(unwrap(arguments))
        for index, parameter in enumerate(parameters):
            if problem := _mismatch(parameter, passed[index]):
                frameworks.reject(f"argument {index + 1} of {label} {problem}")
            if "callable" in parameter and passed[index] is not None:
                passed[index] = _checked_block(passed[index], parameter["callable"], label, frameworks)
        return wrap(function(*passed), frameworks)

    return call


def _mismatch(parameter, value):
    kind = parameter["typestr"]
    if parameter.get("type_modifier") == "o" and value is not None:
        return "is an output: pass None"
    if kind in NUMBERS and not isinstance(value, NUMBERS[kind]):
        return f"must be a number of type {parameter.get('type_name', kind)}, not {value!r}"
    if kind == "@?" and value is not None and not callable(value):
        return "must be callable"
    if parameter.get("type_name") == "NSString *" and not isinstance(value, str | None):
        return f"must be text, not {value!r}"
    return None


def _checked_block(block, signature, label, frameworks):
    # The scans count the block itself as its first argument.
    expected = len(signature["arguments"]) - 1

    def call(*arguments):
        if len(arguments) != expected:
            frameworks.reject(f"the block of {label} takes {expected} arguments, not {len(arguments)}")
        return unwrap(block(*wrap(arguments, frameworks)))

    return call


def _convert(value, leaf):
    if type(value) in (list, tuple):
        return type(value)(_convert(item, leaf) for item in value)
    if type(value) is dict:
        return {key: _convert(item, leaf) for key, item in value.items()}
    return leaf(value)


def wrap(value, frameworks):
    return _convert(value, lambda item: Checked(item, frameworks) if isinstance(item, NSObject) else item)


def unwrap(value):
    return _convert(value, lambda item: item._target if isinstance(item, Checked) else item)
