"""The loader, and proof that the fake frameworks reject what Apple's SDK does not declare."""

import sys
import threading

import pytest

from mac_agent.macos.frameworks import load, wait_for
from mac_protocol.errors import MacError, TimedOut
from tests.mac_agent.fakes.frameworks import Frameworks, NSObject, SdkViolation, TooNew
from tests.mac_agent.fakes.frameworks.foundation import MAIN_QUEUE, Record


class EKEventStore(NSObject):
    """Implements wrong names too, so that only the SDK check can refuse them."""

    def saveEvent_span_commit_error_(self, *arguments):
        return True, None

    def saveEvent_(self, event):
        return True

    def requestFullAccessToEventsWithCompletion_(self, handler):
        handler(True)


class EKEvent(Record):
    DEFAULTS = (("title", "Lunch"), ("attendees", None), ("allDay", True))


class MKMapItem(Record):
    DEFAULTS = (("location", "here"),)


def provided(macos="14.0"):
    frameworks = Frameworks(macos)
    frameworks.provide(EKEventStore, EKEvent, MKMapItem, type("EKDiary", (NSObject,), {}))
    frameworks.define(AXIsProcessTrusted=lambda *_: True, AXIsTrusted=lambda: True)
    return frameworks


def new(module, name):
    return getattr(load(module), name).alloc().init()


def store():
    return new("EventKit", "EKEventStore")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: load("EventKit").EKDiary, "EKDiary is not in"),
        (lambda: load("EventKit").EKSpanAllEvents, "EKSpanAllEvents is not in"),
        (lambda: load("EventKit").CNContactGivenNameKey, "CNContactGivenNameKey is not in"),
        (lambda: load("HIServices").AXIsTrusted(), "AXIsTrusted is not in"),
        (lambda: load("HIServices").AXIsProcessTrusted(1), "takes 0 arguments, not 1"),
        (lambda: load("EventKit").EKEventStore.reset(), "reset is not in"),
        (lambda: store().saveEvent_(None), "saveEvent_ is not in"),
        (lambda: store().saveEvent_span_commit_error_(None, 0, True), "takes 4 arguments, not 3"),
        (lambda: store().saveEvent_span_commit_error_(None, "this", True, None), "must be a number"),
        (lambda: store().saveEvent_span_commit_error_(None, 0, True, []), "is an output"),
        (lambda: store().requestFullAccessToEventsWithCompletion_(print), "block .* takes 2 arguments"),
        (lambda: store().reset(), "does not implement"),
        (lambda: new("EventKit", "EKEvent").allDay(), "allDay is not in"),
        (lambda: new("EventKit", "EKEvent").setAttendees_([]), "setAttendees_ is not in"),
        (lambda: new("EventKit", "EKEvent").setTitle_(5), "must be text"),
        (lambda: setattr(new("EventKit", "EKEvent"), "title", "x"), "setter"),
    ],
)
def test_a_planted_mistake_is_rejected(mistake, message):
    with pytest.raises(SdkViolation, match=message), provided():
        mistake()


def test_a_swallowed_violation_still_fails():
    with pytest.raises(SdkViolation, match="saveEvent_"), provided(), pytest.raises(SdkViolation):
        store().saveEvent_(None)


def test_declared_and_inherited_selectors_pass():
    with provided():
        event = new("EventKit", "EKEvent")
        event.setTitle_("Dinner")
        assert event.title() == "Dinner"
        assert store().saveEvent_span_commit_error_(event, 0, True, None) == (True, None)


@pytest.mark.parametrize(
    ("module", "name", "value"),
    [
        ("AppKit", "NSApplicationActivationPolicyAccessory", 1),
        ("ApplicationServices", "kAXRoleAttribute", "AXRole"),
        ("Contacts", "CNAuthorizationStatusAuthorized", 3),
        ("CoreAudio", "kAudioDevicePropertyMute", int.from_bytes(b"mute")),
        ("CoreLocation", "kCLErrorDenied", 1),
        ("EventKit", "EKAuthorizationStatusAuthorized", 3),
        ("Foundation", "NSDateComponentUndefined", 2**63 - 1),
        ("MapKit", "MKDirectionsTransportTypeTransit", 4),
        ("Photos", "PHAssetMediaSubtypePhotoLive", 8),
        ("Quartz", "kCGEventLeftMouseDown", 1),
    ],
)
def test_constants_come_from_the_scans(module, name, value):
    with Frameworks():
        assert getattr(load(module), name) == value


def test_what_is_newer_than_the_faked_macos_needs_a_guard():
    with provided():
        item = new("MapKit", "MKMapItem")
        assert not item.respondsToSelector_("location")
        assert not hasattr(load("MapKit"), "MKAddress")
        with pytest.raises(TooNew, match="macOS 26"):
            item.location()
    with provided("26.0"):
        assert new("MapKit", "MKMapItem").location() == "here"


def test_a_missing_framework_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "EventKit", None)
    with pytest.raises(MacError, match="`mac` extra"):
        load("EventKit")


def test_a_callback_from_another_thread_is_returned():
    assert wait_for(lambda done: threading.Thread(target=done, args=(1, None)).start(), "Photos", 30) == (1, None)


def test_a_main_queue_callback_arrives_only_while_pumping():
    with Frameworks():
        assert wait_for(lambda done: MAIN_QUEUE.put(lambda: done("here")), "Maps", 30, pump=True) == ("here",)
    with pytest.raises(TimedOut, match=r"Maps did not answer within 0\.01 seconds"):
        wait_for(lambda done: None, "Maps", 0.01)
