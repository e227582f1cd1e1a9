"""JSON from callers: bounded in size and depth, and free of the characters that databases refuse."""

import json
import math
import re
from typing import Any

from starlette.requests import ClientDisconnect, Request

from app.core.errors import Invalid, TooLarge

MAX_BODY_BYTES = 8 * 1024 * 1024
MAX_DEPTH = 32

# NUL, and surrogates: `json.loads` has joined the pairs, so any that remain are halves.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_TOO_DEEP = f"The JSON is nested more than {MAX_DEPTH} levels deep. Flatten it, or send the deep part as text."


async def read_body(request: Request, limit: int = MAX_BODY_BYTES) -> bytes:
    refusal = f"The request body is over the limit of {limit / 1024**2:g} MiB ({limit:,} bytes). Send less at a time."
    if int(request.headers.get("content-length", 0)) > limit:
        raise TooLarge(refusal)
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise TooLarge(refusal)
    except ClientDisconnect:
        raise Invalid("The connection closed before the request body was complete.") from None
    return bytes(body)


def parse_json(text: bytes | str) -> Any:
    try:
        return json.loads(text, strict=False)
    except RecursionError:
        raise Invalid(_TOO_DEEP) from None
    except ValueError as error:
        raise Invalid(f"The body is not valid JSON: {error}.") from None


def clean_text(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def clean(value: Any, depth: int = 1) -> Any:
    """A copy of a parsed JSON value that both databases can store."""
    if isinstance(value, str):
        return clean_text(value)
    if isinstance(value, float) and not math.isfinite(value):
        raise Invalid(f"{value} is not a JSON number. Send a finite number, or text.")
    if not isinstance(value, dict | list):
        return value
    if depth > MAX_DEPTH:
        raise Invalid(_TOO_DEEP)
    if isinstance(value, list):
        return [clean(item, depth + 1) for item in value]
    return {clean_text(name): clean(item, depth + 1) for name, item in value.items()}


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
