"""Gets a Word document ready for anydoc."""

from itertools import islice

from lxml import etree

from orbit_formats import mime
from orbit_formats.documents import symbols
from orbit_formats.documents.layout import TAB
from orbit_formats.documents.mail import mail_text
from orbit_formats.documents.package import Element, Package, attribute, comment_line
from orbit_formats.html_text import text_of
from orbit_formats.raised import DOWN, EXPONENT, LEVEL, UP

_SHIFTS = {"superscript": UP, "subscript": DOWN}
# In half points.
_LEAST_MOVE = 4
_OFF = ("0", "false", "off")


def prepare(package: Package) -> list[str]:
    main = package.related("", "officeDocument")[0]
    styles = {
        attribute(style, "styleId"): style
        for part in package.related(main, "styles")
        for style in package.xml(part).iterfind("{*}style")
    }

    def read_all(kind: str) -> list[Element]:
        return [_spelt_out(package.xml(part), styles) for part in package.related(main, kind)]

    for part in (*package.related(main, "footnotes"), *package.related(main, "endnotes")):
        with package.editing(part) as notes:
            _spelt_out(notes, styles)
    with package.editing(main) as document:
        for body in _spelt_out(document, styles).iterfind("{*}body"):
            body[:0] = _margins(read_all("header"))
            body.extend(_margins(read_all("footer")))
    return [_inserted(package, part) for part in package.related(main, "aFChunk")] + [
        comment_line(attribute(comment, "author"), [_text(paragraph) for paragraph in comment.iter("{*}p")])
        for comments in read_all("comments")
        for comment in comments
    ]


def _inserted(package: Package, part: str) -> str:
    """Report generators put a web page into the file, and leave it to Word to convert."""
    if part.lower().endswith((".mht", ".mhtml")):
        return mail_text(package.read(part)).text
    if part.lower().endswith((".htm", ".html", ".xhtml")):
        return text_of(mime.decoded(package.read(part), None))
    return ""


def _text(element: Element) -> str:
    return "".join(each.text or "" for each in element.iter("{*}t"))


def _margins(parts: list[Element]) -> list[Element]:
    """The blocks of headers or footers, of which sections often repeat the same one."""
    different = {text: part for part in parts if (text := _text(part)).strip()}
    for part in different.values():
        # Their ids would mean other links in the body.
        for element in part.iter():
            for key in [key for key in element.attrib if "/relationships}" in key]:
                del element.attrib[key]
    return [block for part in different.values() for block in part]


def _spelt_out(root: Element, styles: dict[str, Element]) -> Element:
    _drop_deleted(root)
    # anydoc skips table rows and cells that are inside a content control, and a word that has a reading aid over it.
    etree.strip_elements(root, "{*}sdtPr", "{*}sdtEndPr", "{*}customXmlPr", "{*}rt", "{*}rubyPr", with_tail=False)
    etree.strip_tags(root, "{*}sdt", "{*}sdtContent", "{*}customXml")
    for ruby in list(root.iter("{*}ruby")):
        ruby.tag, ruby.text, ruby[:] = ruby.tag.removesuffix("ruby") + "t", _text(ruby), []
    for box in list(root.iterfind(".//{*}fldChar/{*}ffData/{*}checkBox")):
        _show_tick(box)
    for run in list(root.iter(root.tag.rpartition("}")[0] + "}r")):
        _spell_out(run, styles)
    return root


def _drop_deleted(root: Element) -> None:
    marks = list(root.iter("{*}del", "{*}moveFrom"))
    for mark in marks:
        mark.clear()
    for mark in marks:
        holder = mark.getparent()
        if holder is None or not holder.tag.endswith(("}trPr", "}rPr")):
            continue
        # A paragraph that was deleted whole would still take a clause number.
        whole = next(holder.iterancestors("{*}tr" if holder.tag.endswith("}trPr") else "{*}p"), None)
        if whole is not None and whole.getparent() is not None and (whole.tag.endswith("}tr") or not _text(whole)):
            whole.getparent().remove(whole)


def _show_tick(box: Element) -> None:
    state = next((found for name in ("{*}checked", "{*}default") if (found := box.find(name)) is not None), None)
    field = box.getparent().getparent()
    tick = etree.Element(field.tag.removesuffix("fldChar") + "t")
    tick.text = "☐" if state is None or attribute(state, "val") in _OFF else "☒"
    field.addprevious(tick)


def _setting(properties: Element, name: str, styles: dict[str, Element]) -> Element:
    """One of a run's settings, from the run itself or else from its style."""
    found = properties.find(name)
    style_id, seen = attribute(properties.find("{*}rStyle"), "val"), set()
    while found is None and style_id in styles and style_id not in seen:
        seen.add(style_id)
        found = styles[style_id].find("{*}rPr/" + name)
        style_id = attribute(styles[style_id].find("{*}basedOn"), "val")
    return found


def _is_moved(run: Element) -> bool:
    """Also true where there is no run to be moved against."""
    return run is None or not _text(run) or attribute(run.find("{*}rPr/{*}position"), "val") not in ("", "0")


def _shift_by_hand(run: Element) -> str:
    """Converters from PDF move whole lines, so it must be short. A slight move needs digits of another size."""
    moved, text = attribute(run.find("{*}rPr/{*}position"), "val"), _text(run)
    if not moved.removeprefix("-").isdecimal() or _is_moved(before := _run_before(run)):
        return ""
    size, size_before = (attribute(each.find("{*}rPr/{*}sz"), "val") for each in (run, before))
    is_number = bool(EXPONENT.fullmatch(text.strip()))
    least = _LEAST_MOVE // 2 if is_number and size not in ("", size_before) else _LEAST_MOVE
    if abs(int(moved)) < least or not (is_number or len(text) <= 3):
        return ""
    return DOWN if int(moved) < 0 else UP


def _run_before(run: Element) -> Element:
    """Word puts bookmarks and spelling marks between runs, and may cut a power such as -12 into several."""
    earlier = (each for each in run.itersiblings(run.tag, preceding=True) if _text(each))
    return next((each for each in islice(earlier, 4) if not (_is_moved(each) and _text(each).endswith(LEVEL))), None)


def _spell_out(run: Element, styles: dict[str, Element]) -> None:
    shift = font = ""
    if (properties := run.find("{*}rPr")) is not None and len(properties):
        hidden = _setting(properties, "{*}vanish", styles)
        if hidden is not None and attribute(hidden, "val") not in _OFF:
            run[:] = [child for child in run if not child.tag.endswith("}t")]
        shift = _SHIFTS.get(attribute(_setting(properties, "{*}vertAlign", styles), "val"), "")
        shift = shift or _shift_by_hand(run)
        font = attribute(_setting(properties, "{*}rFonts", styles), "ascii")
    for child in run:
        namespace, _, name = child.tag.rpartition("}")
        if name == "sym":
            text = symbols.shown(chr(int(attribute(child, "char") or "20", 16)), attribute(child, "font"))
        elif name in ("tab", "ptab", "noBreakHyphen"):
            text = "-" if name == "noBreakHyphen" else TAB
        elif name == "t" and child.text and (shift or font.lower() in symbols.FONTS):
            text = symbols.shown(child.text, font)
        else:
            continue
        child.tag, child.text = namespace + "}t", f"{shift}{text}{LEVEL}" if shift else text
        child.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
