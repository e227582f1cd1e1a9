from datetime import timedelta

from fastapi import Response

from app.access import sign_in
from app.access.rate import FailedSignIns
from app.core.errors import RateLimited, Unauthorized
from web.routing import OpenPageRoute, page_router
from web.visit import SIGN_IN_COOKIE, CurrentVisit, Visit, local_path

open_router = page_router(OpenPageRoute)
router = page_router()

# The most that browsers allow. The server ends a sign-in sooner, once it has gone unused.
_COOKIE_LIFETIME = timedelta(days=400)


@open_router.get("/sign-in")
def sign_in_page(visit: CurrentVisit, code: str = "") -> Response:
    """A link's code is 256 random bits, so it is not rate-limited: nobody can lock the owner out by guessing."""
    wanted = local_path(visit.query.get("next"))
    problem = None
    if code:
        try:
            secret = visit.runtime.write(sign_in.sign_in_with_link, code, visit.request.headers.get("user-agent", ""))
            return _signed_in(visit, secret, wanted)
        except Unauthorized as error:
            problem = error.detail
    if visit.sign_in:
        return visit.redirect(wanted)
    return visit.render("sign_in.html", 401 if problem else 200, wanted=wanted, problem=problem)


@open_router.post("/sign-in")
def sign_in_with_key(visit: CurrentVisit) -> Response:
    wanted, request = local_path(visit.form.get("next")), visit.request
    limit = visit.runtime.component(FailedSignIns)
    try:
        with limit.attempt(request.client.host if request.client else ""), visit.runtime.database.write() as session:
            secret = sign_in.sign_in_with_key(session, visit.form.get("key", ""), request.headers.get("user-agent", ""))
    except (Unauthorized, RateLimited) as error:
        if visit.purpose:
            raise
        return visit.render("sign_in.html", error.status, wanted=wanted, problem=error.detail)
    return _signed_in(visit, secret, wanted)


@router.post("/sign-out")
def sign_out(visit: CurrentVisit) -> Response:
    assert visit.sign_in
    visit.runtime.write(sign_in.revoke_sign_in, visit.owner, visit.sign_in.id)
    response = visit.redirect("/sign-in")
    visit.set_cookie(response, SIGN_IN_COOKIE, "", timedelta())
    return response


def _signed_in(visit: Visit, secret: str, wanted: str) -> Response:
    response = visit.redirect(wanted)
    visit.set_cookie(response, SIGN_IN_COOKIE, secret, _COOKIE_LIFETIME)
    return response
