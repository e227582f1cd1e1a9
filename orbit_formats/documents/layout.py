"""anydoc's model of a document as plain text. Its Markdown would put backslashes into addresses and names."""

import re
from collections.abc import Iterator

import anydoc

from orbit_formats.raised import DOWN, LEVEL, UP, written_out

# anydoc makes a space of a real tab.
TAB = "\ufdd3"

_STRUCK = "\ufdd4"
# People type a plain hyphen when they search for a non-breaking one.
_PLAIN = str.maketrans({TAB: "\t", "\u2011": "-", "\u00ad": None})
_PICTURE = re.compile(r"\[image: .*?\]")
_FRACTION = re.compile(r"\\frac\s*\{\s*([\w.,]+)\s*\}\s*\{\s*([\w.,]+)\s*\}")
_SCRIPT = re.compile(r"([_^])\{([^{}]*)\}")
_ROMAN = list(
    zip((1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1), "m cm d cd c xc l xl x ix v iv i".split(), strict=True)
)


def as_text(document: anydoc.Document, after: list[str]) -> str:
    layout = _Layout({note.id: number for number, note in enumerate(document.notes, 1)})
    notes = [f"[{layout.note_numbers[note.id]}] {layout.one_line(note.blocks)}" for note in document.notes]
    text = "\n\n".join("\n".join(lines) for lines in (layout.lines(document.blocks), notes, after))
    text = written_out(text.translate(_PLAIN)).replace(_STRUCK * 2, "").replace(_STRUCK, "~~")
    # The descriptions of pictures alone would make a scan pass for text.
    return re.sub(r"\n{3,}", "\n\n", text).strip() if _PICTURE.sub("", text).strip() else ""


class _Layout:
    def __init__(self, note_numbers: dict[str, int]) -> None:
        self.note_numbers = note_numbers

    def one_line(self, blocks: list[anydoc.Block]) -> str:
        return " ".join(" ".join(self.lines(blocks)).replace(TAB, " ").split())

    def lines(self, blocks: list[anydoc.Block]) -> Iterator[str]:
        for block in blocks:
            if block.list:
                yield from self._items(block.list)
            elif block.table:
                for row in block.table.grid:
                    cells = [self.one_line(slot.cell.blocks) if slot.cell else "" for slot in row]
                    if any(cells):
                        yield "\t".join(cells).rstrip()
            elif block.blocks:
                yield from self.lines(block.blocks)
            elif block.text:
                yield _equation(block.text) if block.kind == "math" else block.text
            elif line := self._inline(block.content or []).strip():
                yield f"\n{line}" if block.kind == "heading" else line

    def _items(self, listed: anydoc.List) -> Iterator[str]:
        for number, item in enumerate(listed.items, listed.start):
            lines = list(self.lines(item.blocks))
            # An item that starts with a list only holds the deeper level, and shows no number of its own.
            if lines and not item.blocks[0].list:
                lines[0] = f"{item.marker_label or _marker(listed.marker, number)} {lines[0].lstrip()}"
            yield from lines

    def _inline(self, content: list[anydoc.Inline]) -> str:
        pieces, was_apart = [""], False
        for each in content:
            if piece := self._piece(each):
                # 2 followed by the fraction 3/4 is not 23/4.
                is_apart = each.kind in ("math", "image")
                touches = pieces[-1][-1:].isalnum() and piece[0].isalnum()
                pieces.append(f" {piece}" if touches and (is_apart or was_apart) else piece)
                was_apart = is_apart
        return "".join(pieces)

    def _piece(self, inline: anydoc.Inline) -> str:
        text = inline.text or ""
        match inline.kind:
            case "link":
                label = self._inline(inline.content or [])
                address = inline.target.value if inline.target and inline.target.kind == "external" else ""
                is_shown = address.removeprefix("mailto:").rstrip("/") in label
                return label if is_shown else f"{label} ({address})"
            case "note_ref":
                return f"[{self.note_numbers.get(inline.note_id or '', '*')}]"
            case "math":
                return _equation(text)
            case "line_break":
                return "\n"
            case "checkbox":
                return "☒ " if inline.checked else "☐ "
            case "image":
                return f"[image: {' '.join(inline.alt.split())}]" if inline.alt else ""
        return f"{_STRUCK}{text}{_STRUCK}" if inline.style and inline.style.strike and text.strip() else text


def _equation(latex: str) -> str:
    """A lone fraction, or what has only powers and indices, is written as people type it. The rest stays LaTeX."""
    if fraction := _FRACTION.fullmatch(latex.strip()):
        return f"{fraction[1]}/{fraction[2]}"
    simple = _SCRIPT.sub(lambda found: f"{UP if found[1] == '^' else DOWN}{found[2]}{LEVEL}", latex)
    return f"${latex}$" if re.search(r"[\\{}]", simple) else simple


def _marker(kind: str, number: int) -> str:
    if kind == "bullet":
        return "-"
    written = str(number)
    if kind.endswith("alpha") and 0 < number < 1000:
        written = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    elif kind.endswith("roman") and 0 < number < 4000:
        written = ""
        for value, letters in _ROMAN:
            times, number = divmod(number, value)
            written += letters * times
    return f"{written.upper() if kind.startswith('upper') else written}."
