"""The Objective-C classes through which AppKit and WebKit call back. A process can define each only once.

They hold nothing but selectors, since PyObjC makes one of every method. AppKit does not retain a delegate or a target,
so the caller keeps it.
"""

# mypy: disable-error-code="misc, name-defined"

from collections.abc import Callable
from typing import Any

from mac_agent.macos.frameworks import load
from mac_agent.shell.main_thread import guarded

MENU_ACTION = "orbitChosen:"


def panel_class(escaped: Callable[[], None]) -> Any:
    appkit = load("AppKit")

    class OrbitPanel(appkit.NSPanel):
        def canBecomeKeyWindow(self) -> bool:  # A window with no title bar would get no keys.
            return True

        def cancelOperation_(self, sender: Any) -> None:  # An Escape that the page did not take.
            guarded(escaped)

    return OrbitPanel


def window_delegate(
    lost_focus: Callable[[], None], may_load: Callable[[str], bool], failed: Callable[[Any], None]
) -> Any:
    # With WebKit loaded first, PyObjC knows the types of its delegate's methods.
    appkit, webkit = load("AppKit"), load("WebKit")
    allow, cancel = webkit.WKNavigationActionPolicyAllow, webkit.WKNavigationActionPolicyCancel

    class OrbitWindowDelegate(appkit.NSObject):
        def windowDidResignKey_(self, notification: Any) -> None:
            guarded(lost_focus)

        def webView_decidePolicyForNavigationAction_decisionHandler_(self, view: Any, action: Any, decide: Any) -> None:
            url = action.request().URL()
            decide(allow if url is not None and may_load(str(url.absoluteString())) else cancel)

        def webView_didFailProvisionalNavigation_withError_(self, view: Any, navigation: Any, error: Any) -> None:
            guarded(failed, error)

        def draggingSession_sourceOperationMaskForDraggingContext_(self, session: Any, context: int) -> int:
            return int(appkit.NSDragOperationCopy)  # Finder would otherwise move the file.

    return OrbitWindowDelegate.alloc().init()


def menu_delegate(opening: Callable[[], None], chosen: Callable[[str], None]) -> Any:
    appkit = load("AppKit")

    class OrbitMenuDelegate(appkit.NSObject):
        def menuNeedsUpdate_(self, menu: Any) -> None:
            guarded(opening)

        def orbitChosen_(self, item: Any) -> None:
            guarded(chosen, str(item.title()))

    return OrbitMenuDelegate.alloc().init()


def application_delegate(terminating: Callable[[], None]) -> Any:
    appkit = load("AppKit")

    class OrbitApplicationDelegate(appkit.NSObject):
        def applicationWillTerminate_(self, notification: Any) -> None:
            guarded(terminating)

    return OrbitApplicationDelegate.alloc().init()
