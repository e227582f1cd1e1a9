"""Gets a PowerPoint deck ready for anydoc."""

from orbit_formats.documents import symbols
from orbit_formats.documents.package import Package, attribute, comment_line, enclose
from orbit_formats.raised import DOWN, LEVEL, UP


def prepare(package: Package) -> list[str]:
    comments = []
    for slide in package.related(package.related("", "officeDocument")[0], "slide"):
        for part in (slide, *package.related(slide, "notesSlide")):
            _spell_out(package, part)
        for part in package.related(slide, "comments"):
            for comment in package.xml(part).iter("{*}cm"):
                comments.append(comment_line("", [each.text or "" for each in comment.iter("{*}text", "{*}t")]))
    return comments


def _spell_out(package: Package, part: str) -> None:
    with package.editing(part) as root:
        for run in root.iter("{*}r"):
            properties, text = run.find("{*}rPr"), run.find("{*}t")
            if properties is None or text is None or not text.text:
                continue
            if (font := attribute(properties.find("{*}latin"), "typeface")).lower() in symbols.FONTS:
                text.text = symbols.shown(text.text, font)
            elif font := attribute(properties.find("{*}sym"), "typeface"):
                text.text = "".join(symbols.shown(char, font) if char >= "\uf000" else char for char in text.text)
            if (baseline := properties.get("baseline", "")).strip("-0.%"):
                enclose(text, DOWN if baseline.startswith("-") else UP, LEVEL)
