"""One attempt to deliver a notice. Apprise and the HTTP client load on first use, since most starts need neither."""

import asyncio
import base64
import logging
import secrets
from urllib.parse import urlsplit

from pydantic import HttpUrl

from app.core.arguments.jsontext import compact
from app.core.errors import Invalid
from app.core.times import system_clock
from app.notifications.apprise_process import AppriseProcess, load_apprise
from app.notifications.models import Destination, Notice

TIMEOUT_SECONDS = 15
_APPRISE_TYPES = {"problem.raised": "failure", "problem.cleared": "success"}

# Its warnings can quote a destination's address. They go to the delivery log, which only the owner reads.
logging.getLogger("apprise").propagate = False


class NotDelivered(Exception):
    pass


def new_signing_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


def shown_url(kind: str, url: str) -> str:
    """The address without its secrets. Refuses one that cannot work."""
    if kind == "webhook":
        try:
            parts = urlsplit(str(HttpUrl(url)))
        except ValueError:
            raise Invalid("url: a webhook's address looks like https://example.com/hooks/orbit.") from None
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}/…"
    services = load_apprise(url)
    if len(services) != 1:
        raise Invalid(
            "url: this is not one Apprise address, such as ntfys://ntfy.sh/my-topic or "
            "mailtos://user:password@example.com. For your own program's address, choose the kind webhook."
        )
    # Apprise's own masking keeps what is secret for some services, such as an ntfy topic.
    return f"{services[0].service_name} ({url.partition(':')[0]}://…)"


def send(notice: Notice, destination: Destination | None, apprise: AppriseProcess) -> None:
    try:
        if notice.signing_secret:
            _post_signed(notice, str(notice.url), notice.signing_secret)
        elif destination is None:
            _post(str(notice.url), compact(notice.payload), {})
        elif destination.kind == "webhook":
            _post_signed(notice, destination.url, str(destination.signing_secret))
        else:
            _notify(notice, destination, apprise)
    except TimeoutError:
        raise NotDelivered(f"It did not answer within {TIMEOUT_SECONDS} s.") from None


def _notify(notice: Notice, destination: Destination, apprise: AppriseProcess) -> None:
    data = notice.payload["data"]
    # Declared as plain text, which Apprise escapes for each service: a summary cannot add markup or ping a channel.
    error = apprise.notify(
        destination.url,
        TIMEOUT_SECONDS,
        body=data.get("body") or f"{notice.title}\n{data.get('answer_url') or data['url']}",
        title=notice.title if "body" in data else "Orbit",
        notify_type=_APPRISE_TYPES.get(notice.type, "info"),
        body_format="text",
    )
    if error:
        raise NotDelivered(error)


def _post_signed(notice: Notice, url: str, secret: str) -> None:
    from standardwebhooks import Webhook

    # The receiver compares the time with its own clock.
    body, now = compact(notice.payload), system_clock()
    headers = {
        "webhook-id": notice.id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret).sign(notice.id, now, body),
    }
    _post(url, body, headers)


def _post(url: str, body: str, headers: dict[str, str]) -> None:
    import httpx2

    from orbit_client.local_network import advice

    async def post() -> int:
        # The client's own time-out is for each read, and never ends an answer that comes a byte at a time.
        async with (
            httpx2.AsyncClient(timeout=None) as client,
            asyncio.timeout(TIMEOUT_SECONDS),
            # As a stream, so that an answer's body is never read, however long or slow it is.
            client.stream("POST", url, content=body, headers=headers) as response,
        ):
            return response.status_code

    headers |= {"content-type": "application/json", "user-agent": "Orbit"}
    try:
        status = asyncio.run(post())
    except httpx2.HTTPError as error:
        raise NotDelivered(f"{type(error).__name__}: {error}{advice(url, error)}") from None
    if not httpx2.codes.is_success(status):
        raise NotDelivered(f"It answered {status}.")
