"""What the characters of symbol fonts show. Read as letters, 5 µg would be 5 mg."""

_SYMBOL = dict(
    zip(
        [*range(0x21, 0x7F), *range(0xA1, 0xF0)],
        "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"
        "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪",
        strict=True,
    )
)
_WINGDINGS = dict(zip(b"\xfc\xfb\xfe\xfd\x78\xa8\x6f\x71\xe0\xdf\xa7JL", "✓✗☑☒☒☐☐☐→←▪☺☹", strict=True))
FONTS = {"symbol": _SYMBOL, "wingdings": _WINGDINGS}


def shown(text: str, font: str) -> str:
    """Office stores such a character either as its code, or as that plus 0xF000."""
    codes = FONTS.get(font.lower(), {})
    return "".join(codes.get(ord(char) - 0xF000) or codes.get(ord(char), char) for char in text)
