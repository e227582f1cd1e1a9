"""Gets an OpenDocument text, presentation or spreadsheet ready for anydoc."""

from lxml import etree

from orbit_formats.documents.layout import TAB
from orbit_formats.documents.package import Element, Package, attribute, comment_line, enclose, remove
from orbit_formats.raised import DOWN, LEVEL, UP

_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_MARGINS = ("", "-left", "-first")


def prepare(package: Package) -> list[str]:
    shared = package.xml("styles.xml") if "styles.xml" in package else etree.Element("none")
    with package.editing("content.xml") as content:
        # Each of the two parts has automatic styles of its own, under the same names.
        styles = _styles(shared)
        _spell_out(shared, styles)
        _spell_out(content, styles | _styles(content))
        for body in content.iterfind("{*}body/{*}text"):
            body[:0] = _margins(shared, "header")
            body.extend(_margins(shared, "footer"))
        for deleted in list(content.iter(f"{_TEXT}tracked-changes")):
            remove(deleted)
        comments = []
        for comment in list(content.iter("{*}annotation")):
            paragraphs = ["".join(each.itertext()) for each in comment.iter(f"{_TEXT}p")]
            comments.append(comment_line(comment.findtext("{*}creator") or "", paragraphs))
            remove(comment)
        for listed in list(content.iter(f"{_TEXT}list")):
            _join_to_earlier(listed)
    return comments


def _styles(root: Element) -> dict[str, Element]:
    return {attribute(style, "name"): style for style in root.iter("{*}style")}


def _setting(style_name: str, name: str, styles: dict[str, Element]) -> str:
    seen = set()
    while style_name in styles and style_name not in seen:
        seen.add(style_name)
        if value := attribute(styles[style_name].find("{*}text-properties"), name):
            return value
        style_name = attribute(styles[style_name], "parent-style-name")
    return ""


def _spell_out(root: Element, styles: dict[str, Element]) -> None:
    for span in list(root.iter(f"{_TEXT}span")):
        style = attribute(span, "style-name")
        # "super 58%", "sub 58%", "-33% 58%", or "0% 100%" for neither.
        position = _setting(style, "text-position", styles).partition(" ")[0]
        if _setting(style, "display", styles) == "none":
            remove(span)
        elif position.strip("-0.%") and span.find(f"{_TEXT}note") is None:
            enclose(span, DOWN if position.startswith(("sub", "-")) else UP, LEVEL)
    for tab in root.iter(f"{_TEXT}tab"):
        tab.tag, tab.text = f"{_TEXT}span", TAB
    for number in list(root.iter(f"{_TEXT}page-number")):
        remove(number)
    # A shape's paragraphs would run into the paragraph that it is anchored in.
    for shape in root.iterfind(f".//{_TEXT}p//{{*}}custom-shape"):
        for paragraph in shape.iter(f"{_TEXT}p"):
            paragraph.insert(0, etree.Element(f"{_TEXT}line-break"))
            paragraph[0].tail, paragraph.text = paragraph.text, None
            paragraph.append(etree.Element(f"{_TEXT}line-break"))


def _margins(shared: Element, kind: str) -> list[Element]:
    parts = [part for ending in _MARGINS for part in shared.iterfind(f".//{{*}}master-page/{{*}}{kind}{ending}")]
    different = {"".join(part.itertext()): part for part in parts if attribute(part, "display") != "false"}
    return [block for part in different.values() for block in part]


def _join_to_earlier(listed: Element) -> None:
    """A list that goes on at a deeper level starts with an item that only holds that level. anydoc would count it."""
    earlier_id = attribute(listed, "continue-list")
    if not (earlier_id or attribute(listed, "continue-numbering") == "true") or _deeper(listed) is None:
        return
    between: list[Element] = []
    for earlier in listed.itersiblings(preceding=True):
        same_style = attribute(earlier, "style-name") == attribute(listed, "style-name")
        if earlier.tag == listed.tag and len(earlier) and (same_style or attribute(earlier, "id") == earlier_id != ""):
            last = earlier[-1]
            while len(last) and last[-1].tag == listed.tag and len(last[-1]):
                last = last[-1][-1]
            _append(earlier, listed, last, between[::-1])
            return
        between.append(earlier)


def _deeper(listed: Element) -> Element:
    return listed[0][0] if len(listed) and len(listed[0]) and listed[0][0].tag == listed.tag else None


def _append(earlier: Element, later: Element, last_item: Element, between: list[Element]) -> None:
    if (deeper := _deeper(later)) is None:
        last_item.extend(between)
    else:
        holder, item = later[0], earlier[-1]
        if item is last_item:
            item.extend(between)
        else:
            _append(item[-1], deeper, last_item, between)
        item.extend(list(holder))
        later.remove(holder)
    earlier.extend(list(later))
    later.getparent().remove(later)
