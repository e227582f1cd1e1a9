"""`mode=append` and `find`: a write that sends only the part of a text that changes."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from app.core.arguments.fields import MAX_CONTENT_CHARS, at_most
from app.core.arguments.inputs import FreeText, Input, is_blank
from app.core.errors import Conflict, NotFound, TooLarge

Passage = Annotated[str, FreeText, at_most(MAX_CONTENT_CHARS), AfterValidator(lambda t: None if is_blank(t) else t)]


class Patchable(Input):
    mode: Literal["replace", "append"] | None = Field(None, description="append adds content to the ref's text.")
    find: Passage | None = Field(None, description="The one passage of it that content replaces.")

    @model_validator(mode="before")
    @classmethod
    def _no_blank_passage(cls, sent: Any) -> Any:
        """Taken as left out, it would put a few words in the place of the whole text."""
        if not (isinstance(sent, dict) and is_blank(sent.get("find"))):
            return sent
        ref, mode = sent.get("ref"), sent.get("mode")
        if ref is not None and not is_blank(ref) and (mode is None or is_blank(mode)):
            raise ValueError(
                "find is empty, or only spaces or 'null'. Send the passage with some of the text around it, or leave "
                "find out to replace the whole text. Nothing was changed"
            )
        return sent

    @model_validator(mode="after")
    def _one_way_and_a_ref(self) -> Self:
        if self.find and self.mode == "append":
            raise ValueError("Send find or mode append, not both")
        if self.is_patch and not getattr(self, "ref", None):
            raise ValueError(f"{'find' if self.find else 'mode append'} needs the ref of the text to change")
        return self

    @property
    def is_patch(self) -> bool:
        return bool(self.find) or self.mode == "append"

    def patched(self, text: str | None, content: str) -> str:
        """`text` is None if the ref has none yet."""
        if text is None and self.find:
            raise NotFound("find: this project has nothing under that ref. Check ref and project.")
        if not text and not self.find:
            return content
        text = text or ""
        newline = "\r\n" if "\r\n" in text and text.count("\n") == text.count("\r\n") else "\n"
        content = _with_newlines(content, newline)
        if self.find:
            at = _only_place(text, passage := _with_newlines(self.find, newline))
            text = text[:at] + content + text[at + len(passage) :]
        elif content:
            text += content if text.endswith("\n") or content.startswith(newline) else newline + content
        if len(text) > MAX_CONTENT_CHARS:
            raise TooLarge(
                f"The text would be {len(text):,} characters long, and the limit is {MAX_CONTENT_CHARS:,}. "
                "Go on under another ref."
            )
        return text


def _with_newlines(text: str, newline: str) -> str:
    return text if newline == "\n" else text.replace("\r\n", "\n").replace("\n", newline)


def _only_place(text: str, passage: str) -> int:
    if (at := text.find(passage)) < 0:
        raise Conflict(
            "find: the newest version does not have that passage. Read it with orbit_get, and copy the passage "
            "exactly. Nothing was changed."
        )
    if text.find(passage, at + 1) >= 0:
        raise Conflict(
            f"find: that passage occurs {max(text.count(passage), 2):,} times. Send more of the text around it, "
            "so that it occurs once. Nothing was changed."
        )
    return at
