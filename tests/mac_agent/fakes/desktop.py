"""The application object, menus, windows and web view that the shell uses. `mac.fakes.desktop` is the `Desktop`.

`desktop.script` is a generator that plays the owner inside the run loop. Each `yield check` lets the loop turn until
`check()` is true. After its last line the loop runs until the shell stops it.
"""

import queue
import time
import weakref
from types import SimpleNamespace

from tests.mac_agent.fakes.frameworks import NSObject, installed
from tests.mac_agent.fakes.frameworks.foundation import NSURL, Record

_NONACTIVATING, _ACCESSORY = 128, 1


def point(x, y):
    return SimpleNamespace(x=x, y=y)


def rect(x, y, width, height):
    return SimpleNamespace(origin=point(x, y), size=SimpleNamespace(width=width, height=height))


class Desktop:
    def __init__(self):
        self.script, self.main_queue = iter(()), queue.SimpleQueue()
        self.screens, self.pointer, self.buttons = [(0, 0, 1440, 900)], point(10, 10), 0
        self.app = self.item = self.panel = self.view = None
        self.loaded, self.dragged, self.activities = [], [], []
        self.page_answer = True  # to any script, unless `browser` is a real page
        self.browser = None

    @property
    def title(self):
        return self.item.values["button"].values["title"]

    @property
    def shown(self):
        return self.panel.visible

    def open_menu(self):
        """Its items by title, with those of submenus."""
        menu = self.item.values["menu"]
        menu.delegate().menuNeedsUpdate_(menu)
        return {item.title(): item for item in menu.every_item()}

    def choose(self, title):
        item = self.open_menu()[title]
        getattr(item.target(), item.action().replace(":", "_"))(item)

    def navigates_to(self, link):
        decisions, action = [], WKNavigationAction(request=NSURLRequest(URL=NSURL(link)))
        self.view.delegate().webView_decidePolicyForNavigationAction_decisionHandler_(None, action, decisions.append)
        return decisions == [1]


class OnMain(Record):
    MAIN_THREAD_ONLY = True

    def setDelegate_(self, delegate):
        self.delegate = weakref.ref(delegate)


class NSApplication(OnMain):
    DEFAULTS = (("activationPolicy", 0), ("mainMenu", None))
    stopping = stopped = False

    @classmethod
    def sharedApplication(cls):
        cls.desktop.app = cls.desktop.app or cls()
        return cls.desktop.app

    def stop_(self, sender):
        self.stopping = True

    def postEvent_atStart_(self, event, first):
        self.stopped = self.stopping  # A stop takes effect only after an event.

    def run(self):
        for check in self.desktop.script:
            self._turn_until(check)
        self._turn_until(lambda: self.stopped)

    def _turn_until(self, check):
        deadline = time.monotonic() + 30
        while not check():
            assert not self.stopped and time.monotonic() < deadline, f"line {check.__code__.co_firstlineno} never held"
            try:
                work = self.desktop.main_queue.get(timeout=0.02)
            except queue.Empty:
                continue
            assert work() is None, "PyObjC refuses a result from a void block"


class NSOperationQueue(NSObject):
    @classmethod
    def mainQueue(cls):
        return cls()

    def addOperationWithBlock_(self, block):
        self.desktop.main_queue.put(block)


class NSProcessInfo(Record):
    DEFAULTS = (("systemUptime", 1.0),)

    @classmethod
    def processInfo(cls):
        return cls()

    def beginActivityWithOptions_reason_(self, options, reason):
        self.desktop.activities.append(options)
        return options

    def endActivity_(self, activity):
        self.desktop.activities.remove(activity)


class NSEvent(OnMain):
    @classmethod
    def mouseLocation(cls):
        return cls.desktop.pointer

    @classmethod
    def pressedMouseButtons(cls):
        return cls.desktop.buttons

    @classmethod
    def _make(cls, kind, *details):
        return cls(type=kind)

    otherEventWithType_location_modifierFlags_timestamp_windowNumber_context_subtype_data1_data2_ = _make
    mouseEventWithType_location_modifierFlags_timestamp_windowNumber_context_eventNumber_clickCount_pressure_ = _make


class NSScreen(OnMain):
    @classmethod
    def screens(cls):
        return [cls(frame=rect(x, y, w, h), visibleFrame=rect(x, y, w, h - 24)) for x, y, w, h in cls.desktop.screens]


class NSPanel(OnMain):
    DEFAULTS = (
        *dict.fromkeys(("title", "floatingPanel", "hasShadow", "contentView", "frameTopLeftPoint")).items(),
        *(("hidesOnDeactivate", True), ("releasedWhenClosed", True), ("collectionBehavior", 0), ("windowNumber", 7)),
        ("mouseLocationOutsideOfEventStream", point(100, 100)),
    )
    visible = key = False

    def initWithContentRect_styleMask_backing_defer_(self, frame, style, backing, defer):
        self.desktop.panel, self.size, self.style = self, frame[1], style
        return self

    def canBecomeKeyWindow(self):
        return False  # without a title bar

    def orderFrontRegardless(self):
        self.visible = not self.values["hidesOnDeactivate"]  # Its app is never the active one.

    def makeKeyWindow(self):
        self.key = self.visible and self.canBecomeKeyWindow() and bool(self.style & _NONACTIVATING)

    def makeFirstResponder_(self, view):
        self.responder = view
        return True

    def resign(self):
        if self.key:
            self.key = False
            self.delegate().windowDidResignKey_(None)

    def orderOut_(self, sender):
        self.visible = False
        self.resign()

    @property
    def floats_over_full_screen_apps(self):
        joins = self.values["collectionBehavior"] & 257 == 257
        return joins and self.values["floatingPanel"] and self.desktop.app.activationPolicy() == _ACCESSORY


class NSMenuItem(OnMain):
    DEFAULTS = (("title", ""), ("state", 0), ("submenu", None))

    @classmethod
    def separatorItem(cls):
        return cls()

    def setTarget_(self, target):
        self.target = weakref.ref(target)


class NSMenu(OnMain):
    def initWithTitle_(self, title):
        self.items = []
        return self

    def addItem_(self, item):
        self.items.append(item)

    def addItemWithTitle_action_keyEquivalent_(self, title, action, key):
        self.addItem_(item := NSMenuItem(title=title, action=action, keyEquivalent=key))
        return item

    def removeAllItems(self):
        self.items = []

    def cancelTracking(self):
        pass

    def every_item(self):
        for item in self.items:
            yield item
            yield from item.submenu().every_item() if item.submenu() else ()


class NSStatusBarButton(OnMain):
    DEFAULTS = tuple(dict.fromkeys(("image", "imagePosition", "title", "toolTip")).items())


class NSStatusItem(OnMain):
    pass


class NSStatusBar(OnMain):
    @classmethod
    def systemStatusBar(cls):
        return cls()

    def statusItemWithLength_(self, length):
        self.desktop.item = NSStatusItem(button=NSStatusBarButton(), menu=None)
        return self.desktop.item


class NSImage(Record):
    @classmethod
    def imageWithSystemSymbolName_accessibilityDescription_(cls, name, description):
        return cls(name=name)


class NSDraggingItem(OnMain):
    def initWithPasteboardWriter_(self, url):
        self.url = url
        return self

    def setDraggingFrame_contents_(self, frame, image):
        self.frame = frame


class NSURLRequest(Record):
    @classmethod
    def requestWithURL_(cls, url):
        return cls(URL=url)


class WKNavigationAction(OnMain):
    pass


class WKPreferences(OnMain):
    DEFAULTS = (("tabFocusesLinks", False),)


class WKWebsiteDataStore(OnMain):
    @classmethod
    def nonPersistentDataStore(cls):
        return cls()


class WKWebViewConfiguration(OnMain):
    def __init__(self):
        super().__init__(websiteDataStore=None, preferences=WKPreferences())


class WKWebView(OnMain):
    DEFAULTS = (("isLoading", False),)
    setNavigationDelegate_ = OnMain.setDelegate_

    def initWithFrame_configuration_(self, frame, configuration):
        self.desktop.view = self
        return self

    def loadRequest_(self, request):
        link = request.URL().text
        assert self.desktop.navigates_to(link)
        if self.desktop.browser:
            self.desktop.browser.goto(link)
        self.desktop.loaded.append(link)

    def evaluateJavaScript_completionHandler_(self, script, done):
        done(self.desktop.browser.evaluate(script) if self.desktop.browser else self.desktop.page_answer, None)

    def convertPoint_fromView_(self, at, view):
        return at

    def beginDraggingSessionWithItems_event_source_(self, items, event, source):
        operations = source.draggingSession_sourceOperationMaskForDraggingContext_(None, 0)
        self.desktop.dragged += [(item.url.path(), operations) for item in items if item.frame]


def _mouse_in_rect(at, frame, flipped):
    return 0 <= at.x - frame.origin.x < frame.size.width and 0 < at.y - frame.origin.y <= frame.size.height


def install(world):
    desktop, frameworks = Desktop(), installed(world)
    frameworks.provide(
        *(NSObject, NSApplication, NSOperationQueue, NSProcessInfo, NSEvent, NSScreen, NSPanel, NSMenu, NSMenuItem),
        *(NSStatusBar, NSImage, NSDraggingItem, NSURLRequest, WKWebsiteDataStore, WKWebViewConfiguration, WKWebView),
        desktop=desktop,
    )
    frameworks.define(NSMouseInRect=_mouse_in_rect)
    return desktop
