"""A ping's body, which is whatever a job printed: of any length, in any encoding."""

from contextlib import suppress

from starlette.requests import ClientDisconnect, Request

from app.notifications.outbox import plain_text

KEPT_BYTES = 10_000
# A failure's cause is most often at the end.
_HEAD_BYTES = 2_000
_MOST_READ_BYTES = 16 * 1024 * 1024


async def read_output(request: Request) -> str:
    """A body that is too long or breaks off is cut, since the signal matters more than its text."""
    kept, size = bytearray(), 0
    with suppress(ClientDisconnect):
        async for chunk in request.stream():
            kept += chunk
            size += len(chunk)
            del kept[_HEAD_BYTES : max(_HEAD_BYTES, len(kept) - KEPT_BYTES + _HEAD_BYTES)]
            if size > _MOST_READ_BYTES:
                break
    if size <= KEPT_BYTES:
        return _text(bytes(kept))
    gap = f"[{size - KEPT_BYTES:,} bytes left out]"
    return f"{_text(bytes(kept[:_HEAD_BYTES]))}\n{gap}\n{_text(bytes(kept[_HEAD_BYTES:]))}"


def _text(data: bytes) -> str:
    text = data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", "replace")
    # A cut may split a character at either end. Windows PowerShell posts text in a Western code page.
    if "\ufffd" in text.strip("\ufffd") and text.replace("\ufffd", "").isascii():
        text = data.decode("cp1252", "replace")
    return plain_text(text.replace("\r\n", "\n").replace("\r", "\n")).strip()
