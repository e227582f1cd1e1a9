"""What every page passes through: sign-in, the CSRF check, refusals and the security headers."""

import hmac
from contextlib import nullcontext
from datetime import timedelta
from functools import partial
from http import HTTPStatus
from typing import ClassVar
from urllib.parse import parse_qsl, urlencode

from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import ImmutableMultiDict

from app.access.routing import Handler
from app.access.sign_in import find_sign_in, mark_seen
from app.core.arguments.inputs import describe_problems
from app.core.arguments.jsontext import clean_text, read_body
from app.core.errors import Forbidden, Invalid, OrbitError, Stale, Unauthorized
from app.core.feed.reading import newest_position
from app.core.http.errors import problem_response
from app.core.http.late_route import LateRoute
from web.slots import NAVIGATION
from web.visit import SIGN_IN_COOKIE, Visit

# Room for an entry at its limit with every character percent-encoded.
MAX_FORM_BYTES = 24 * 1024 * 1024
_MOST_FIELDS = 2_000
_MARK_SEEN_EVERY = timedelta(minutes=10)

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; "
    "manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    # With `no-referrer`, browsers post forms from the Origin `null`, which the guard refuses.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_STALE = (
    "Nothing was saved, because this has a newer version than the one you opened. "
    "Copy what you typed, reload the page, and make the change again."
)


class PageRoute(LateRoute):
    needs_sign_in: ClassVar[bool] = True
    # The largest form that a visitor who is not signed in may send.
    open_form_bytes: ClassVar[int] = 16 * 1024

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            visit = request.state.visit = Visit(request)
            try:
                await self._admit(visit)
                response = await handle(request)
            except RequestValidationError as error:
                problems = [{**problem, "loc": problem["loc"][1:]} for problem in error.errors()]
                response = refusal(visit, Invalid(describe_problems(problems)))
            except OrbitError as error:
                response = refusal(visit, error)
            return finished(visit, response)

        return guarded

    async def _admit(self, visit: Visit) -> None:
        # An open page renders itself again as often as it is answered quickly, so it waits in line with the agents.
        async with visit.runtime.entrance.admitted() if visit.request.method == "GET" else nullcontext():
            await visit.runtime.in_thread(partial(recognise, visit))
        if self.needs_sign_in and not visit.sign_in:
            raise Unauthorized("You are signed out. Sign in again in another tab, then send this again.")
        if visit.request.method != "POST":
            return
        if visit.has_form:
            body = await read_body(visit.request, MAX_FORM_BYTES if visit.sign_in else self.open_form_bytes)
            visit.form = await visit.runtime.in_thread(partial(_parse_form, body))
        token = visit.request.headers.get("orbit-csrf") or visit.form.get("_csrf", "")
        if self.needs_sign_in and not hmac.compare_digest(token.encode(), visit.csrf_token.encode()):
            raise Forbidden("This form is from an earlier sign-in or another site, so nothing was done. Send it again.")


class OpenPageRoute(PageRoute):
    needs_sign_in = False


def page_router(rule: type[PageRoute] = PageRoute) -> APIRouter:
    return APIRouter(route_class=rule, include_in_schema=False)


def recognise(visit: Visit) -> None:
    """Find the visitor's sign-in, and what the layout shows on every page."""
    # The first call compiles the shared macros, and here it is off the event loop and outside any transaction.
    visit.request.app.state.templates()
    if not (secret := visit.cookie(SIGN_IN_COOKIE)):
        return
    with visit.runtime.database.read() as session:
        visit.sign_in = find_sign_in(session, secret)
        if visit.sign_in:
            visit.position = newest_position(session)
            visit.badges = {place.path: place.badge(session) for place in NAVIGATION if place.badge}
    if visit.sign_in and visit.now - visit.sign_in.seen_at > _MARK_SEEN_EVERY:
        visit.runtime.write_later(partial(mark_seen, sign_in_id=visit.sign_in.id))


def refusal(visit: Visit, error: OrbitError) -> Response:
    if isinstance(error, Stale):
        error = Stale(_STALE)
    if visit.purpose:
        return problem_response(error)
    if isinstance(error, Unauthorized) and visit.request.method == "GET":
        wanted = visit.url(cursor=visit.query.get("cursor"))
        return visit.redirect("/sign-in" if wanted == "/" else f"/sign-in?{urlencode({'next': wanted})}")
    typed = [(name, text) for name, text in visit.form.multi_items() if text and not name.startswith("_")]
    return visit.render("refused.html", error.status, error=error, typed=typed)


def finished(visit: Visit, response: Response) -> Response:
    if visit.purpose == "submit" and response.status_code == HTTPStatus.SEE_OTHER:
        # A script that followed the redirect would use up the notice that the next page should show.
        response.status_code = HTTPStatus.OK
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _parse_form(body: bytes) -> ImmutableMultiDict[str, str]:
    try:
        fields = parse_qsl(body.decode(errors="replace"), keep_blank_values=True, max_num_fields=_MOST_FIELDS)
    except ValueError:
        raise Invalid(f"A form can have at most {_MOST_FIELDS:,} fields.") from None
    # Browsers send every line break as CRLF, which would make each line of an edit look changed.
    return ImmutableMultiDict([(clean_text(name), clean_text(text).replace("\r\n", "\n")) for name, text in fields])
