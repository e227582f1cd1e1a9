"""One request to the dashboard: who makes it, what it sent, and the ways to answer it."""

import base64
import hmac
import json
import re
from collections.abc import Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Any, TypeVar
from urllib.parse import urlencode, urlsplit

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.datastructures import ImmutableMultiDict

from app.access.routing import runtime_of
from app.access.sign_in import SignInView
from app.core.arguments.inputs import Input
from app.core.arguments.slugs import MAX_NAME_CHARS
from app.core.errors import Invalid
from app.core.principal import Owner
from app.core.runtime import Runtime

Model = TypeVar("Model", bound=Input)

SIGN_IN_COOKIE = "orbit_sign_in"
_NOTICE_COOKIE = "orbit_notice"
_LONGEST_NOTICE = 2 * MAX_NAME_CHARS
# Anyone's text has its < escaped and, inside a tag, its quotation marks, so these match only markup.
_TAG = re.compile(r"<[a-z][^<>]*")
_LINK_START = re.compile(r'\b(?:href|src|action|formaction|data-rows)="(?=/(?!/))')

# Macros and filters are compiled once, so this is how they find the request that they are rendering.
rendering_for: ContextVar["Visit"] = ContextVar("rendering_for")


@dataclass(frozen=True)
class Notice:
    text: str
    # The Inbox items that its Undo button restores.
    undo: Sequence[str] = ()


class Workspace:
    """What the dashboard knows of a running Orbit beyond its database."""

    def __init__(self, _runtime: Runtime) -> None:
        self.is_sample = False


class Visit:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.runtime = runtime_of(request)
        self.is_sample = self.runtime.component(Workspace).is_sample
        self.now = self.runtime.clock()
        self.path: str = request.scope["path"]
        self.query = request.query_params
        self.form: ImmutableMultiDict[str, str] = ImmutableMultiDict()
        self.sign_in: SignInView | None = None
        self.badges: dict[str, int] = {}
        # The feed's newest position before the page read anything, so that its live stream misses nothing.
        self.position = 0
        # `submit` when a script posts a form, `refresh` when it renders the open page again.
        self.purpose = request.headers.get("orbit-purpose")

    @property
    def owner(self) -> Owner:
        assert self.sign_in, "only a signed-in page acts as the owner"
        return Owner(self.sign_in.key_id)

    @property
    def has_form(self) -> bool:
        return self.request.headers.get("content-type", "").startswith("application/x-www-form-urlencoded")

    @property
    def upload(self) -> Request:
        """The request, whose body is a file."""
        if self.has_form:
            raise Invalid("Only the file's name arrived. Uploading from the dashboard needs JavaScript.")
        return self.request

    def from_form(self, model: type[Model], *, without: Sequence[str] = (), **more: Any) -> Model:
        """The fields of the form that the model knows, checked as a REST body would be."""
        known = model.model_fields.keys() - without
        return _parse(model, {name: value for name, value in self.form.items() if name in known} | more)

    def from_query(self, model: type[Model], **more: Any) -> Model:
        return _parse(model, {name: value for name, value in self.query.items() if name in model.model_fields} | more)

    def offset(self, name: str) -> int:
        """A place in a list or a text, from the query."""
        text = self.query.get(name) or "0"
        if not (text.isdecimal() and len(text) < 10):
            raise Invalid(f"{name} must be a whole number.")
        return int(text)

    def url(self, **changes: object) -> str:
        """This page with other query values, from its first page on. None removes one."""
        query = dict(self.query) | {"cursor": None} | changes
        kept = urlencode({name: value for name, value in query.items() if value not in (None, "")})
        return f"{self.request.scope['raw_path'].decode('latin-1')}{'?' * bool(kept)}{kept}"

    def is_under(self, *paths: str) -> bool:
        return any(self.path == path or self.path.startswith(f"{path}/") for path in paths)

    def render(self, template: str, /, status_code: int = 200, **values: Any) -> Response:
        notice = None if self.purpose == "refresh" else self._notice()
        response = HTMLResponse(self.fragment(template, notice=notice, **values), status_code)
        if notice:
            self.set_cookie(response, _NOTICE_COOKIE, "", timedelta())
        return response

    def fragment(self, template: str, /, **values: Any) -> str:
        token = rendering_for.set(self)
        try:
            html: str = self.request.app.state.templates().get_template(template).render(visit=self, **values)
        finally:
            rendering_for.reset(token)
        prefix = self.runtime.settings.public_path
        return _TAG.sub(lambda tag: _LINK_START.sub(rf"\g<0>{prefix}", tag[0]), html) if prefix else html

    def redirect(self, path: str, notice: str | None = None, *, undo: Sequence[str] = ()) -> Response:
        response = RedirectResponse(path, 303)
        if notice:
            packed = json.dumps([notice[:_LONGEST_NOTICE], list(undo)], ensure_ascii=False).encode()
            value = base64.urlsafe_b64encode(packed).decode().rstrip("=")
            self.set_cookie(response, _NOTICE_COOKIE, f"{value}.{self._signed(value)}", timedelta(minutes=1))
        return response

    def back(self, notice: str | None = None, *, undo: Sequence[str] = ()) -> Response:
        """To the page that the form was on."""
        return self.redirect(local_path(self.form.get("_page")), notice, undo=undo)

    @property
    def csrf_token(self) -> str:
        return self._signed("csrf")

    def cookie(self, name: str) -> str:
        return self.request.cookies.get(self._cookie_name(name), "")

    def set_cookie(self, response: Response, name: str, value: str, lifetime: timedelta) -> None:
        public = urlsplit(self.runtime.settings.base_url)
        # Behind a proxy that ends TLS, the request itself is plain HTTP.
        secure = self.request.url.scheme == "https" or public[:2] == ("https", self.request.headers.get("host"))
        name, seconds = self._cookie_name(name), int(lifetime.total_seconds())
        response.set_cookie(name, value, seconds, path=public.path or "/", secure=secure, httponly=True, samesite="lax")

    def _cookie_name(self, name: str) -> str:
        name += self.runtime.settings.public_path.replace("/", "_")
        # Browsers share cookies between the ports of a host, and `orbit demo` may run beside the real Orbit.
        port = self.request.headers.get("host", "").rpartition(":")[2]
        return f"{name}_{port}" if port.isdecimal() else name

    def _signed(self, text: str) -> str:
        return hmac.new(self.cookie(SIGN_IN_COOKIE).encode(), text.encode(), "sha256").hexdigest()[:32]

    def _notice(self) -> Notice | None:
        value, _, signature = self.cookie(_NOTICE_COOKIE).partition(".")
        if not (self.sign_in and hmac.compare_digest(signature.encode(), self._signed(value).encode())):
            return None
        return Notice(*json.loads(base64.urlsafe_b64decode(value + "==")))


def _parse(model: type[Model], fields: dict[str, Any]) -> Model:
    """A box that the owner saw and left blank is no unset variable, so it counts as left out."""
    return model.parse(
        {name: None if name in model.never_empty and not sent else sent for name, sent in fields.items()}
    )


def local_path(wanted: str | None) -> str:
    """`wanted` if it is a path on this site, else the home page."""
    is_local = wanted and wanted.startswith("/") and wanted[1:2] not in ("/", "\\") and wanted.isprintable()
    return wanted if wanted and is_local else "/"


async def _visit(request: Request) -> Visit:
    visit: Visit = request.state.visit
    return visit


CurrentVisit = Annotated[Visit, Depends(_visit)]
