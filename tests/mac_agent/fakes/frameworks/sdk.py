"""What Apple's SDK declares, read from PyObjC's scans of its headers."""

import gzip
import json
from functools import cache
from pathlib import Path

from tests.support import needs

# The scans that each PyObjC module exports: a module re-exports those it depends on.
MODULES = {
    "Foundation": ("Foundation",),
    "AppKit": ("AppKit", "Foundation"),
    "ApplicationServices": ("HIServices", "CoreGraphics"),
    "HIServices": ("HIServices",),
    "Quartz": ("CoreGraphics",),
    "Contacts": ("Contacts", "Foundation"),
    "CoreAudio": ("CoreAudio",),
    "CoreLocation": ("CoreLocation", "Foundation"),
    "EventKit": ("EventKit", "Foundation"),
    "MapKit": ("MapKit", "CoreLocation", "Foundation"),
    "Photos": ("Photos", "Foundation"),
    "WebKit": ("WebKit", "AppKit", "Foundation"),
}
# NSObject's own methods are declared by the runtime, whose headers were not scanned: name -> argument types.
RUNTIME_METHODS = {
    True: {"alloc": "", "new": "", "instancesRespondToSelector_": ":"},
    False: {"init": "", "copy": "", "mutableCopy": "", "description": "", "isEqual_": "@", "respondsToSelector_": ":"},
}
# CoreLocation's scan lacks its best-known class. This one property is stated here, not checked.
_COORDINATE = {"selector": "coordinate", "class_method": False, "args": []}
UNSCANNED_CLASSES = {"CoreLocation": {"CLLocation": {"protocols": [], "methods": [_COORDINATE]}}}


@cache
def scan(name):
    # The test data has no scan of WebKit, so an excerpt of one lies beside this file.
    excerpt = Path(__file__).with_name(f"{name}.fwinfo")
    opener, file = (open, excerpt) if excerpt.exists() else (gzip.open, needs.data("mac", "sdk", f"{name}.fwinfo.gz"))
    with opener(file, "rt", encoding="utf-8") as lines:
        definitions = json.loads("".join(line for line in lines if not line.startswith("//")))["definitions"]
    definitions["classes"] |= UNSCANNED_CLASSES.get(name, {})
    return definitions


def version(text):
    """'14.4' as (14, 4). The scans write a version without a minor part as '14.-1'."""
    major, _, rest = text.partition(".")
    return int(major), max(int(rest.partition(".")[0] or 0), 0)


def introduced(declaration):
    return version(declaration.get("introduced", "10.0"))


def symbol(scans, name):
    """The section ('classes', 'functions', 'enum', …) and declaration of a top-level name, or None."""
    for definitions in map(scan, scans):
        for section in ("classes", "functions", "enum", "literals", "externs", "structs", "expressions"):
            if name in definitions[section]:
                return section, definitions[section][name]
        if name in definitions["aliases"]:
            return symbol(scans, definitions["aliases"][name])
    return None


def protocol_method(scans, name):
    """The declaration of a method that a delegate may have, by its PyObjC name, or None."""
    declared = (
        m for each in scans for protocol in scan(each)["formal_protocols"].values() for m in protocol["methods"]
    )
    return next((method for method in declared if method["selector"].replace(":", "_") == name), None)


@cache
def methods(scans, class_name, on_class):
    """A class's methods by PyObjC name, with those of its categories, protocols and superclasses."""
    found = {
        name: {"args": [{"typestr": typestr} for typestr in types]} for name, types in RUNTIME_METHODS[on_class].items()
    }
    declarations = [scan(name)["classes"][class_name] for name in scans if class_name in scan(name)["classes"]]
    for declaration in declarations:
        if parent := declaration.get("super"):
            found |= methods(scans, parent, on_class)
    protocols = [
        scan(name)["formal_protocols"].get(protocol, {"methods": []})
        for declaration in declarations
        for protocol in declaration["protocols"]
        for name in scans
    ]
    for declaration in protocols + declarations:
        found |= {m["selector"].replace(":", "_"): m for m in declaration["methods"] if m["class_method"] == on_class}
    return found
