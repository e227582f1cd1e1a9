"""Gets an EPUB book ready for anydoc."""

import re

from orbit_formats.documents.package import Package, enclose
from orbit_formats.limited import Unreadable
from orbit_formats.raised import DOWN, LEVEL, UP

_CHAPTERS = r".*\.(x?html?)"
_RULE = re.compile(r"\.([\w-]{1,100})\s*\{([^{}]*)\}")
_RAISED = re.compile(r"vertical-align:\s*super|relative;\s*top:\s*-")
_LOWERED = re.compile(r"vertical-align:\s*sub|relative;\s*top:\s*0?\.\d")


def prepare(package: Package) -> list[str]:
    # Books that anyone can read list their fonts here too.
    locked = package.read("META-INF/encryption.xml") if "META-INF/encryption.xml" in package else b""
    if re.search(rb"URI=[\"'][^\"']*\.x?html?[\"']", locked):
        raise Unreadable("the book is encrypted against copying")
    sheets = "".join(package.read(name).decode(errors="replace") for name in package.names(r".*\.css"))
    classes = dict(_RULE.findall(sheets))
    for chapter in package.names(_CHAPTERS):
        try:
            _mark_styled(package, chapter, classes)
        except Unreadable:
            _mark_tags(package, chapter)
    return []


def _mark_styled(package: Package, chapter: str, classes: dict[str, str]) -> None:
    with package.editing(chapter) as root:
        for element in root.iter("{*}sup", "{*}sub", "{*}span", "{*}a"):
            if any(outer.tag.endswith(("}sup", "}sub")) for outer in element.iterancestors()):
                continue
            style = element.get("style", "") + "".join(
                classes.get(each, "") for each in element.get("class", "").split()
            )
            if element.tag.endswith("sup") or _RAISED.search(style):
                enclose(element, UP, LEVEL)
            elif element.tag.endswith("sub") or _LOWERED.search(style):
                enclose(element, DOWN, LEVEL)


def _mark_tags(package: Package, chapter: str) -> None:
    """For a chapter that is not well-formed XML, which anydoc still reads."""
    marks = {b"sup": UP, b"sub": DOWN, b"/sup": LEVEL, b"/sub": LEVEL}
    tags = re.compile(rb"<(/?su[pb])\b[^<>]*>")
    package.write(chapter, tags.sub(lambda found: marks[found[1]].encode(), package.read(chapter)))
