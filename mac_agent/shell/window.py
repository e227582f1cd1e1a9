"""The floating window, and the web view in it that shows the panel's page and nothing else."""

import logging
from collections.abc import Callable
from typing import Any

from mac_agent.macos.frameworks import error_text, load
from mac_agent.shell import subclasses
from mac_agent.shell.main_thread import guarded

log = logging.getLogger(__name__)

WIDTH, HEIGHT = 720, 480
PAGE_IS_ALIVE = 'document.getElementById("panel")?.inert === false'
PAGE_HAS_HEARD_THE_AGENT = 'Boolean(document.getElementById("standing")?.textContent)'
_ICON = 48
_LEFT_BUTTON = 1


class Window:
    """`dismissed` is called when the window has hidden itself, and `needs_link` when its page has died."""

    def __init__(self, dismissed: Callable[[], None], needs_link: Callable[[], None]) -> None:
        appkit, webkit = load("AppKit"), load("WebKit")
        self.failure = ""  # why the page last failed to load
        self._dismissed, self._needs_link = dismissed, needs_link
        self._page, self._shown = "", False
        self._delegate = subclasses.window_delegate(self._dismiss, self._is_the_page, self._failed)
        frame = ((0, 0), (WIDTH, HEIGHT))

        configuration = webkit.WKWebViewConfiguration.alloc().init()
        configuration.setWebsiteDataStore_(webkit.WKWebsiteDataStore.nonPersistentDataStore())
        configuration.preferences().setTabFocusesLinks_(True)
        self._view = webkit.WKWebView.alloc().initWithFrame_configuration_(frame, configuration)
        self._view.setNavigationDelegate_(self._delegate)

        # It takes the keyboard while the owner's app stays the active one, which so has it back when the panel goes.
        style = appkit.NSWindowStyleMaskBorderless | appkit.NSWindowStyleMaskNonactivatingPanel
        panel = subclasses.panel_class(self._dismiss).alloc()
        self._panel = panel = panel.initWithContentRect_styleMask_backing_defer_(
            frame, style, appkit.NSBackingStoreBuffered, False
        )
        panel.setTitle_("Orbit")
        panel.setFloatingPanel_(True)
        panel.setHidesOnDeactivate_(False)
        panel.setReleasedWhenClosed_(False)
        panel.setHasShadow_(True)
        panel.setCollectionBehavior_(
            appkit.NSWindowCollectionBehaviorCanJoinAllSpaces | appkit.NSWindowCollectionBehaviorFullScreenAuxiliary
        )
        panel.setContentView_(self._view)
        panel.setDelegate_(self._delegate)

    def load(self, link: str) -> None:
        foundation = load("Foundation")
        self._page, self.failure = link.partition("#")[0], ""
        self._view.loadRequest_(foundation.NSURLRequest.requestWithURL_(foundation.NSURL.URLWithString_(link)))

    def ask_page(self, question: str, answered: Callable[[bool], object]) -> None:
        self._view.evaluateJavaScript_completionHandler_(question, lambda value, error: guarded(answered, bool(value)))

    def show(self) -> None:
        self._move_to_the_pointers_screen()
        self._shown = True
        self._panel.orderFrontRegardless()
        self._panel.makeKeyWindow()
        self._panel.makeFirstResponder_(self._view)
        # Sleep may have cut the page off, and macOS ends a hidden page's process when memory is short.
        if not self._view.isLoading():
            self.ask_page(PAGE_IS_ALIVE, self._revive)

    def hide(self) -> None:
        self._shown = False
        self._panel.orderOut_(None)

    def drag(self, path: str) -> None:
        """The page's own mouse event is gone by now, so the drag starts from a new one."""
        appkit = load("AppKit")
        if not (self._shown and appkit.NSEvent.pressedMouseButtons() & _LEFT_BUTTON):
            return
        pointer = self._panel.mouseLocationOutsideOfEventStream()
        make = appkit.NSEvent.mouseEventWithType_location_modifierFlags_timestamp_windowNumber_context_eventNumber_clickCount_pressure_  # noqa: E501
        now = appkit.NSProcessInfo.processInfo().systemUptime()
        event = make(appkit.NSEventTypeLeftMouseDragged, pointer, 0, now, self._panel.windowNumber(), None, 0, 1, 1.0)
        item = appkit.NSDraggingItem.alloc().initWithPasteboardWriter_(appkit.NSURL.fileURLWithPath_(path))
        at = self._view.convertPoint_fromView_(pointer, None)
        icon = appkit.NSWorkspace.sharedWorkspace().iconForFile_(path)
        item.setDraggingFrame_contents_(((at.x - _ICON / 2, at.y - _ICON / 2), (_ICON, _ICON)), icon)
        self._view.beginDraggingSessionWithItems_event_source_([item], event, self._delegate)

    def _revive(self, alive: bool) -> None:
        if not alive:
            self._needs_link()

    def _dismiss(self) -> None:
        if self._shown:
            self.hide()
            self._dismissed()

    def _is_the_page(self, url: str) -> bool:
        return url.partition("#")[0] == self._page

    def _failed(self, error: Any) -> None:
        if error.code() != load("Foundation").NSURLErrorCancelled:  # which a newer load causes
            self.failure = f"The panel's page did not load: {error_text(error)}."
            log.warning(self.failure)

    def _move_to_the_pointers_screen(self) -> None:
        """Each time, since screens come and go."""
        appkit = load("AppKit")
        pointer, screens = appkit.NSEvent.mouseLocation(), list(appkit.NSScreen.screens())
        under = [screen for screen in screens if appkit.NSMouseInRect(pointer, screen.frame(), False)]
        for screen in (under or screens)[:1]:
            room = screen.visibleFrame()
            left = room.origin.x + max(room.size.width - WIDTH, 0) // 2
            top = room.origin.y + room.size.height - max(room.size.height - HEIGHT, 0) // 3
            self._panel.setFrameTopLeftPoint_((left, top))
