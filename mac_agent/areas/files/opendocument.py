"""The text of the XML inside an OpenDocument file."""

from typing import IO
from xml.parsers import expat

_DELETED = "text:tracked-changes"
_XML_MARKS = {"text:tab": "\t", "text:line-break": "\n", "text:s": " "}
_XML_PARAGRAPHS = ("text:p", "text:h")


def opendocument_text(xml: IO[bytes]) -> str:
    parts: list[str] = []
    hidden = paragraphs = 0

    def start(name: str, _: object) -> None:
        nonlocal hidden, paragraphs
        hidden += name == _DELETED
        paragraphs += name in _XML_PARAGRAPHS
        add(_XML_MARKS.get(name, ""))

    def end(name: str) -> None:
        nonlocal hidden, paragraphs
        add("\n" * (name in _XML_PARAGRAPHS))
        hidden -= name == _DELETED
        paragraphs -= name in _XML_PARAGRAPHS

    def add(text: str) -> None:
        if text and paragraphs and not hidden:
            parts.append(text)

    def refuse_entities(*_: object) -> None:
        raise expat.ExpatError("A document declares no entities.")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, add
    parser.EntityDeclHandler = refuse_entities
    parser.ParseFile(xml)
    return "".join(parts).strip()
