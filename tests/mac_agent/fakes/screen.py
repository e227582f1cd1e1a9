"""The accessibility tree, posted events and `screencapture`. `mac.fakes.screen` is the `Screen`."""

from mac_agent.macos import accessibility
from tests.mac_agent.fakes.frameworks import installed
from tests.mac_agent.fakes.frameworks.foundation import NSURL

NOT_PERMITTED, GONE, NO_ANSWER, UNSUPPORTED, NO_ACTION = -25211, -25202, -25204, -25205, -25206


class Node:
    """An AXUIElement: `Node("Button", Title="OK", actions=["Press"])`. Attributes go without their AX."""

    def __init__(self, role, *children, actions=(), settable=(), frame=None, on_press=None, **attributes):
        self.attributes = {"Role": f"AX{role}", "Children": [], **attributes}
        self.actions, self.settable, self.on_press = list(actions), list(settable), on_press
        self.performed, self.read = [], []
        self.error = self.action_error = 0
        self.patience = None
        if frame:
            self.attributes |= {"Position": Boxed(1, frame[:2]), "Size": Boxed(2, frame[2:])}
        if "URL" in attributes:
            self["URL"] = NSURL(attributes["URL"])
        for child in children:
            self.add(child)

    def __getitem__(self, name):
        return self.attributes.get(name)

    def __setitem__(self, name, value):
        self.attributes[name] = value

    def add(self, child):
        self["Children"].append(child)
        child["Parent"] = self
        return child

    def remove(self):
        self["Parent"]["Children"].remove(self)
        self.error = GONE

    def above(self):
        return [self, *(self["Parent"].above() if self["Parent"] else ())]

    def below(self):
        return [self, *(node for child in self["Children"] for node in child.below())]

    def holds(self, x, y):
        if not self["Position"]:
            return False
        (left, top), (width, height) = self["Position"].value, self["Size"].value
        return left <= x < left + width and top <= y < top + height


class Boxed:
    """An AXValue. Its kind is 1 for a point, 2 for a size and 4 for a range."""

    def __init__(self, kind, value):
        self.kind, self.value = kind, value


class Screen:
    def __init__(self, world):
        self.world = world
        self.apps = {}  # pid -> Node
        self.trusted = self.may_capture = True
        self.secure_input = False
        self.prompts = []
        self.events = []
        self.cover = None  # another app's window, above everything

    def show(self, process, *windows, menus=(), focus=None):
        app = Node("Application", *windows, settable=["Frontmost"], Windows=list(windows), FocusedUIElement=focus)
        app["FocusedWindow"] = windows[0] if windows else None
        app["MenuBar"] = Node("MenuBar", *menus)
        for number, window in enumerate(windows, start=process.pid * 10):
            if window["Position"]:
                process.windows.append((number, window["Title"], (*window["Position"].value, *window["Size"].value)))
        self.apps[process.pid] = app
        return app

    def show_electron(self, process, window, page, *, answers=True):
        """The window holds only its title bar until AXManualAccessibility is set."""
        app = self.show(process, window)
        app.settable.append("ManualAccessibility")
        app["OnManualAccessibility"] = lambda: answers and window.add(Node("Group", page))
        return app

    def _error(self, node):
        return node.error if self.trusted else NOT_PERMITTED

    def AXIsProcessTrusted(self):
        return self.trusted

    def AXIsProcessTrustedWithOptions(self, options):
        self.prompts.append("accessibility")
        return self.trusted

    def AXUIElementCreateApplication(self, pid):
        return self.apps.get(pid) or Node("Application")

    def AXUIElementCreateSystemWide(self):
        front = self.world.desk.front
        return Node("SystemWide", FocusedApplication=front and Node("Application", Pid=front))

    def AXUIElementGetPid(self, node, output):
        return 0, node["Pid"]

    def AXUIElementSetMessagingTimeout(self, node, seconds):
        node.patience = seconds

    def AXUIElementCopyAttributeValue(self, node, name, output):
        node.read.append(name[2:])
        error = self._error(node) or (UNSUPPORTED if node[name[2:]] is None else 0)
        return error, None if error else node[name[2:]]

    def AXUIElementCopyAttributeValues(self, node, name, start, count, output):
        error, values = self.AXUIElementCopyAttributeValue(node, name, output)
        return error, values and values[start : start + count]

    def AXUIElementCopyParameterizedAttributeValue(self, node, name, span, output):
        assert (name, span.kind) == ("AXStringForRange", 4)
        return self._error(node), node["Value"][span.value[0] : sum(span.value)]

    def AXUIElementCopyElementAtPosition(self, system, x, y, output):
        hits = [node for app in self.apps.values() for node in app.below() if node.holds(x, y)]
        return 0, self.cover or hits[-1]

    def AXUIElementCopyActionNames(self, node, output):
        return self._error(node), [f"AX{action}" for action in node.actions]

    def AXUIElementIsAttributeSettable(self, node, name, output):
        return self._error(node), name[2:] in node.settable

    def AXUIElementSetAttributeValue(self, node, name, value):
        if error := self._error(node) or (name[2:] not in node.settable and UNSUPPORTED):
            return error
        if name == "AXSelectedText":
            name, value = "AXValue", (node["Value"] or "") + value
        if name in ("AXFocused", "AXMain"):
            node.above()[-1]["FocusedUIElement" if name == "AXFocused" else "FocusedWindow"] = node
        node[name[2:]] = value
        if then := node[f"On{name[2:]}"]:
            then()
        return 0

    def AXUIElementPerformAction(self, node, action):
        if error := self._error(node) or (action[2:] not in node.actions and NO_ACTION):
            return error
        node.performed.append(action[2:])
        if node.on_press and action == "AXPress":
            node.on_press()
        return node.action_error

    def AXValueCreate(self, kind, value):
        return Boxed(kind, value)

    def AXValueGetValue(self, boxed, kind, output):
        return boxed.kind == kind, boxed.value

    def CGPreflightScreenCaptureAccess(self):
        return self.may_capture

    def CGRequestScreenCaptureAccess(self):
        self.prompts.append("screen")
        return self.may_capture

    def CGEventCreateKeyboardEvent(self, source, key, down):
        return Event(key=key, down=down)

    def CGEventCreateMouseEvent(self, source, kind, point, button):
        return Event(mouse=kind, at=point)

    def CGEventSetFlags(self, event, flags):
        event.details["flags"] = flags

    def CGEventKeyboardSetUnicodeString(self, event, length, text):
        assert length == len(text.encode("utf-16-le")) // 2 <= 20
        event.details["text"] = text

    def CGEventPost(self, tap, event):
        self.events.append(event.details)

    def CGEventPostToPid(self, pid, event):
        self.events.append(event.details | {"pid": pid})


class Event:
    def __init__(self, **details):
        self.details = details


def install(world):
    screen = Screen(world)
    installed(world).define(**{name: getattr(screen, name) for name in vars(Screen) if name[:2] in ("AX", "CG")})
    world.monkeypatch.setattr(accessibility, "secure_input_is_on", lambda: screen.secure_input)
    # The picture is a JPEG's signature and then the arguments, so that a test can see which window was taken.
    script = r'for file; do :; done; printf "\377\330\377%s" "$*" > "$file"'
    world.program("/usr/sbin/screencapture", "sh", "-c", script, "screencapture")
    return screen
