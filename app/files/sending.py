"""A version's bytes as a response, whole or in part, and never as something that a browser would run."""

import re
from collections.abc import Callable
from http import HTTPStatus

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from app.core.errors import OrbitError
from app.core.http.errors import problem_response
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.files.blobs import key_of
from app.files.models import FileVersion
from app.files.naming import PDF, disposition
from app.files.store import store_of

PICTURES = frozenset({"image/avif", "image/bmp", "image/gif", "image/jpeg", "image/png", "image/webp"})

_RANGE = re.compile(r"bytes=([0-9]{0,19})-([0-9]{0,19})", re.IGNORECASE)
# The dashboard trusts scripts and styles from its own origin.
_LOADABLE = re.compile("script|^text/css$")
_INERT = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src 'self' data:"
# Browsers do not start their PDF viewer in a sandbox. It has an origin of its own.
_VIEWER = "script-src 'none'; frame-ancestors 'self'"


class RangeNotSatisfiable(OrbitError):
    status = 416
    code = "range_not_satisfiable"


def send_version(
    runtime: Runtime, request: Request, find: Callable[[Session], FileVersion], *, inline: bool = False
) -> Response:
    """`inline` lets a browser show a picture or a PDF. Anything else is a download in any case."""
    with runtime.database.read(snapshot=True) as session:
        version = find(session)
        key = key_of(session, version)
    headers = _headers(version, inline and (version.content_type in PICTURES or version.content_type == PDF))
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=HTTPStatus.NOT_MODIFIED, headers=headers)
    unchanged = request.headers.get("if-range", headers["ETag"]) == headers["ETag"]
    span = _span(request.headers.get("range", ""), version.size) if unchanged else None
    start, end = span or (0, version.size)
    if span and start >= end:
        refusal = problem_response(RangeNotSatisfiable(f"Range: the file has only {version.size:,} bytes."))
        refusal.headers["Content-Range"] = f"bytes */{version.size}"
        return refusal
    if span:
        headers["Content-Range"] = f"bytes {start}-{end - 1}/{version.size}"
    headers["Content-Length"] = str(end - start)
    chunks = () if request.method == "HEAD" else store_of(runtime).read(key, span)
    return StreamingResponse(chunks, HTTPStatus.PARTIAL_CONTENT if span else HTTPStatus.OK, headers)


def _headers(version: FileVersion, inline: bool) -> dict[str, str]:
    return {
        "Content-Type": "text/plain" if _LOADABLE.search(version.content_type) else version.content_type,
        "Content-Disposition": disposition(version.name, inline=inline),
        "Content-Security-Policy": _VIEWER if inline and version.content_type == PDF else _INERT,
        "X-Content-Type-Options": "nosniff",
        "X-Robots-Tag": "noindex",
        "Referrer-Policy": "no-referrer",
        # A copy in a cache would outlive a purge or a revoked link.
        "Cache-Control": "no-store",
        "Accept-Ranges": "bytes",
        "ETag": f'"{version.sha256}"',
    }


def _span(header: str, size: int) -> tuple[int, int] | None:
    """None for the whole file, which HTTP allows as the answer to several ranges or to one that makes no sense."""
    match = _RANGE.fullmatch(header.strip())
    if not (match and any(match.groups()) and size):
        return None
    first, last = match.groups()
    if not first:
        return max(size - int(last), 0), size
    if last and int(last) < int(first):
        return None
    return int(first), min(int(last) + 1, size) if last else size
